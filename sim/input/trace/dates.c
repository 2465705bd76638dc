#include "input/trace/dates.h"

#include "base/units.h"
#include "base/vector.h"
#include "simcluster/types.h"

#include <string.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>

#define MINUTE (60 * SIM_SECOND)

struct cursor {
    const char *at, *end;
};

static bool take(struct cursor *cursor, const char *any_of)
{
    for (; *any_of && cursor->at < cursor->end; any_of++)
        if (*cursor->at == *any_of) {
            cursor->at++;
            return true;
        }
    return false;
}

/* Also the no-break spaces that spreadsheets put before AM and PM. */
static void skip_gaps(struct cursor *cursor)
{
    while (cursor->at < cursor->end && (*cursor->at == ' ' || *cursor->at == ',' || (*cursor->at & 0x80)))
        cursor->at++;
}

/* Returns how many digits there were. */
static int take_digits(struct cursor *cursor, int most, int *out)
{
    int count = 0;
    for (*out = 0; count < most && cursor->at < cursor->end && is_digit(*cursor->at); count++)
        *out = *out * 10 + (*cursor->at++ - '0');
    return count;
}

static struct slice word_at(const struct cursor *cursor)
{
    struct slice word = {cursor->at, 0};
    while (word.text + word.length < cursor->end && (unsigned)((word.text[word.length] | 0x20) - 'a') < 26)
        word.length++;
    return word;
}

/* Takes one of the names, or its first three letters or more. Returns its position from 1, or 0. */
static int take_name(struct cursor *cursor, const char *const *names, size_t count)
{
    const struct slice word = word_at(cursor);
    for (size_t i = 0; i < count && word.length >= 2; i++) {
        size_t same = 0;
        while (same < word.length && (word.text[same] | 0x20) == names[i][same])
            same++;
        if (same == word.length && (same >= 3 || !names[i][same])) {
            cursor->at += word.length;
            take(cursor, ".");
            return (int)i + 1;
        }
    }
    return 0;
}

static int take_month(struct cursor *cursor)
{
    static const char *const months[] = {"january", "february", "march",     "april",   "may",      "june",
                                         "july",    "august",   "september", "october", "november", "december"};
    return take_name(cursor, months, COUNT_OF(months));
}

static void skip_weekday(struct cursor *cursor)
{
    static const char *const days[] = {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
    if (take_name(cursor, days, COUNT_OF(days)))
        skip_gaps(cursor);
}

/* ---- The day ---- */

/* Two digits are 1969 to 2068, as in strptime. */
static bool take_year(struct cursor *cursor, struct date *date)
{
    const int digits = take_digits(cursor, 4, &date->year);
    if (digits == 2)
        date->year += date->year < 69 ? 2000 : 1900;
    return digits == 2 || digits == 4;
}

/* Leaves the year 0 if the clock comes before it, as `date` prints. */
static bool take_after_month_name(struct cursor *cursor, struct date *date)
{
    skip_gaps(cursor);
    take(cursor, "-");
    if (!take_digits(cursor, 2, &date->day))
        return false;
    skip_gaps(cursor);
    take(cursor, "-");
    return (cursor->end - cursor->at > 2 && memchr(cursor->at, ':', 3)) || take_year(cursor, date);
}

static bool take_after_year(struct cursor *cursor, struct date *date)
{
    const bool separated = take(cursor, "-/.");
    if (!take_digits(cursor, 2, &date->month) && !(date->month = take_month(cursor)))
        return false;
    if (separated != take(cursor, "-/.") || !take_digits(cursor, 2, &date->day))
        return false;
    return separated || cursor->at < cursor->end;
}

static bool take_after_short_number(struct cursor *cursor, int first, struct date *date)
{
    const bool dotted = take(cursor, "."), slashed = !dotted && take(cursor, "/-");
    skip_gaps(cursor);
    date->day = first;
    date->month = take_month(cursor);
    if (date->month) {
        take(cursor, "-/ ");
        return take_year(cursor, date);
    }
    if (!(dotted || slashed) || !take_digits(cursor, 2, &date->month) || !take(cursor, dotted ? "." : "/-"))
        return false;
    if (slashed)
        *date = (struct date){.month = first, .day = date->month, .order_open = true};
    return take_year(cursor, date);
}

static bool take_day(struct cursor *cursor, struct date *date)
{
    int first;
    skip_weekday(cursor);
    const int digits = take_digits(cursor, 4, &first);
    if (!digits) {
        date->month = take_month(cursor);
        return date->month && take_after_month_name(cursor, date);
    }
    if (digits <= 2)
        return take_after_short_number(cursor, first, date);
    date->year = first;
    return digits == 4 && take_after_year(cursor, date);
}

/* ---- The clock and the zone ---- */

static int64_t take_milliseconds(struct cursor *cursor)
{
    int fraction = 0, finer;
    if (!take(cursor, ".,"))
        return 0;
    for (int digits = take_digits(cursor, 3, &fraction); digits < 3; digits++)
        fraction *= 10;
    take_digits(cursor, 9, &finer);
    return fraction;
}

static bool take_clock(struct cursor *cursor, struct date *date)
{
    static const char *const halves[] = {"am", "pm"};
    int hour, minute, second = 0;
    if (!take_digits(cursor, 2, &hour))
        return true;
    const bool separated = take(cursor, ":");
    if (take_digits(cursor, 2, &minute) != 2)
        return false;
    const bool has_seconds = separated ? take(cursor, ":") : cursor->at < cursor->end && is_digit(*cursor->at);
    if (has_seconds && take_digits(cursor, 2, &second) != 2)
        return false;
    const int64_t milliseconds = take_milliseconds(cursor);
    skip_gaps(cursor);
    const int half = take_name(cursor, halves, COUNT_OF(halves));
    if (hour > (half ? 12 : 23) || minute > 59 || second > 60)
        return false;
    hour = half ? hour % 12 + 12 * (half - 1) : hour;
    date->clock = hour * SIM_HOUR + minute * MINUTE + second * SIM_SECOND + milliseconds;
    return true;
}

/* CST, IST and BST are left out, since each names several zones. */
static void take_zone_name(struct cursor *cursor, struct date *date)
{
    static const struct {
        const char *name;
        int hours;
    } zones[] = {{"z", 0},    {"utc", 0},  {"gmt", 0},  {"wet", 0},  {"west", 1},  {"cet", 1},   {"cest", 2},
                 {"eet", 2},  {"eest", 3}, {"jst", 9},  {"kst", 9},  {"aest", 10}, {"aedt", 11}, {"est", -5},
                 {"edt", -4}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7}};
    const struct slice word = word_at(cursor);
    for (size_t i = 0; i < COUNT_OF(zones) && word.length && !date->zoned; i++)
        if (slice_is_word(word, zones[i].name)) {
            cursor->at += word.length;
            date->offset = zones[i].hours * SIM_HOUR;
            date->zoned = true;
        }
}

static bool take_zone(struct cursor *cursor, struct date *date)
{
    skip_gaps(cursor);
    take_zone_name(cursor, date);
    const int sign = take(cursor, "-") ? -1 : take(cursor, "+");
    if (!sign)
        return true;
    int hours, minutes;
    if (date->offset || !take_digits(cursor, 2, &hours))
        return false;
    take(cursor, ":");
    if (take_digits(cursor, 2, &minutes) == 1 || hours > 14 || minutes > 59)
        return false;
    date->offset = sign * (hours * SIM_HOUR + minutes * MINUTE);
    date->zoned = true;
    /* Go writes the zone's name after its offset; Java and JavaScript do so in brackets. */
    skip_gaps(cursor);
    const bool bracketed = take(cursor, "([") && (cursor->end[-1] == ')' || cursor->end[-1] == ']');
    cursor->at = bracketed ? cursor->end : cursor->at + word_at(cursor).length;
    return true;
}

bool date_parse(struct slice text, struct date *out)
{
    struct cursor cursor = {text.text, text.text + text.length};
    *out = (struct date){0};
    if (!take_day(&cursor, out))
        return false;
    take(&cursor, "Tt_");
    skip_gaps(&cursor);
    if (!take_clock(&cursor, out) || !take_zone(&cursor, out))
        return false;
    skip_gaps(&cursor);
    return (out->year || take_digits(&cursor, 4, &out->year) == 4) && cursor.at == cursor.end;
}

bool date_wall_time(const struct date *date, int64_t *out)
{
    static const int days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    enum { DAYS_BEFORE_1970 = 719162 };
    const bool leap = date->year % 4 == 0 && (date->year % 100 != 0 || date->year % 400 == 0);
    if (date->year < 1 || date->month < 1 || date->month > 12 || date->day < 1 ||
        date->day > days_before[date->month] - days_before[date->month - 1] + (leap && date->month == 2))
        return false;
    const int64_t years = date->year - 1;
    const int64_t days = years * 365 + years / 4 - years / 100 + years / 400 + days_before[date->month - 1] +
                         (leap && date->month > 2) + date->day - 1;
    *out = (days - DAYS_BEFORE_1970) * 24 * SIM_HOUR + date->clock;
    return true;
}

/* ---- Zones by name, through ICU, since the C library has only one zone for a whole process ---- */

bool zone_open(struct zone *zone, const char *name)
{
    enum { LONGEST_NAME = 64 };
    UChar id[LONGEST_NAME], canonical[LONGEST_NAME];
    *zone = (struct zone){.offset_quarter = INT64_MIN};
    struct cursor cursor = {name, name + strlen(name)};
    struct date fixed = {0};
    const bool is_fixed = take_zone(&cursor, &fixed) && cursor.at == cursor.end;
    zone->offset = fixed.offset;
    /* CET, as a zone, has summer time. */
    if (is_fixed && (!fixed.offset || strpbrk(name, "+-")))
        return true;
    UErrorCode status = U_ZERO_ERROR;
    UBool known = false;
    int32_t length = 0;
    u_strFromUTF8(id, LONGEST_NAME, &length, name, -1, &status);
    ucal_getCanonicalTimeZoneID(id, length, canonical, LONGEST_NAME, &known, &status);
    /* ICU's own three-letter names mislead: its BST is Bangladesh's. */
    if (known && (is_fixed || length > 3))
        zone->calendar = ucal_open(id, length, "", UCAL_GREGORIAN, &status);
    return zone->calendar || is_fixed;
}

void zone_close(struct zone *zone)
{
    if (zone->calendar)
        ucal_close(zone->calendar);
    zone->calendar = NULL;
}

int64_t zone_unix_time(struct zone *zone, int64_t wall_time)
{
    const int64_t quarter = wall_time / (15 * MINUTE);
    if (zone->calendar && quarter != zone->offset_quarter) {
        UErrorCode status = U_ZERO_ERROR;
        int32_t standard = 0, summer = 0;
        ucal_setMillis(zone->calendar, (UDate)wall_time, &status);
        ucal_getTimeZoneOffsetFromLocal(zone->calendar, UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER, &standard, &summer,
                                        &status);
        zone->offset = (int64_t)standard + summer;
        zone->offset_quarter = quarter;
    }
    return wall_time - zone->offset;
}
