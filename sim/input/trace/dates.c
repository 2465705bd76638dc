/* strptime reads each part of a date: the day, the clock and the offset. The parts are read one after the other because
 * it knows neither fractions of a second nor the names of zones. */
#include "input/trace/dates.h"

#include "base/units.h"
#include "base/vector.h"
#include "simcluster/types.h"

#include <locale.h>
#include <string.h>
#include <time.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>

#define MINUTE (60 * SIM_SECOND)
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { LONGEST_DATE = 159, NO_YEAR = -1900 };

/* strptime also takes fewer digits than a field has, so a format without separators gives its length. */
struct time_format {
    const char *format;
    int length;
};

static bool is_letter(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26;
}

static const char *after_gaps(const char *at)
{
    while (*at == ' ' || *at == ',')
        at++;
    return at;
}

/* In English, whatever locale a program that embeds the library has set. Returns the text after the match, or NULL. */
static const char *match(const char *text, const char *format, struct tm *out)
{
    const locale_t english = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    *out = (struct tm){.tm_year = NO_YEAR};
    const char *end = strptime_l(text, format, out, english);
    freelocale(english);
    return end;
}

/* ---- The day ---- */

/* A copy with the same positions, in which `-` parts numbers and blanks surround names, so that few formats do. */
static void unify_separators(const char *text, char *out)
{
    static const char *const long_abbreviations[] = {"sept", "tues", "thur", "thurs"};
    size_t at = 0;
    for (; text[at]; at++) {
        const bool separates = text[at] == '-' || text[at] == '/' || text[at] == '.';
        const bool parts_numbers = separates && at && is_digit(text[at - 1]) && is_digit(*after_gaps(text + at + 1));
        out[at] = (char)(parts_numbers ? '-' : separates || text[at] == ',' ? ' ' : text[at]);
    }
    out[at] = '\0';
    for (char *word = strpbrk(out, "sStT"); word; word = strpbrk(word + 1, "sStT"))
        for (size_t i = 0; i < COUNT_OF(long_abbreviations) && is_letter(word[1]); i++)
            if (slice_is_word((struct slice){word, strspn(word, LETTERS)}, long_abbreviations[i]))
                memset(word + 3, ' ', strlen(long_abbreviations[i]) - 3);
}

/* Whether the match did not stop inside a number, nor take a short one for a whole year or the hour for a year. */
static bool ends_well(const struct time_format *row, const char *text, const char *end)
{
    const char last = row->format[strlen(row->format) - 1];
    int digits = 0;
    while (end - digits > text && is_digit(end[-1 - digits]))
        digits++;
    if (row->length)
        return digits == row->length && *end;
    if (last == 'y')
        return digits == 2 && !is_digit(*end) && *end != ':';
    return last == 'Y' ? digits == 4 : digits == 2 || !is_digit(*end);
}

static const struct time_format *day_formats(const char *text, size_t leading_digits, bool year_leads)
{
    static const struct time_format long_year_first[] = {{"%Y-%m-%d", 0}, {"%Y %b %d", 0}, {"%Y%m%d", 8}, {NULL, 0}};
    static const struct time_format month_name_first[] = {{"%b %d %y", 0}, {"%b %d %Y", 0}, {"%b %d-%y", 0},
                                                          {"%b %d-%Y", 0}, {"%b %d", 0},    {NULL, 0}};
    static const struct time_format short_number_first[] = {{"%y-%m-%d", 0}, {"%y %b %d", 0}, {"%d-%m-%y", 0},
                                                            {"%d-%m-%Y", 0}, {"%m-%d-%y", 0}, {"%m-%d-%Y", 0},
                                                            {"%d %b %y", 0}, {"%d %b %Y", 0}, {NULL, 0}};
    enum { SHORT_YEAR_FIRST_FORMATS = 2 };
    if (!leading_digits)
        return is_letter(*text) ? month_name_first : NULL;
    if (leading_digits > 2)
        return leading_digits > 3 ? long_year_first : NULL;
    return year_leads ? short_number_first : short_number_first + SHORT_YEAR_FIRST_FORMATS;
}

/* Leaves the year 0 if the clock comes before it, as `date` prints. */
static const char *read_day(const char *text, bool year_leads, struct date *date)
{
    char unified[LONGEST_DATE + 1];
    struct tm parts;
    unify_separators(text, unified);
    const char *after_weekday = is_letter(*text) ? match(unified, "%a ", &parts) : NULL;
    const char *day = after_weekday ? after_weekday : unified;
    const size_t digits = strspn(day, "0123456789");
    for (const struct time_format *row = day_formats(day, digits, year_leads); row && row->format; row++) {
        const char *end = match(day, row->format, &parts);
        if (!end || !ends_well(row, day, end))
            continue;
        *date = (struct date){.year = parts.tm_year - NO_YEAR, .month = parts.tm_mon + 1, .day = parts.tm_mday};
        const bool day_leads = strncmp(row->format, "%d-", 3) == 0, month_leads = strncmp(row->format, "%m-", 3) == 0;
        const bool is_dotted = text[day - unified + (ptrdiff_t)digits] == '.';
        if (month_leads && is_dotted)
            return NULL;
        date->order_open = (day_leads || month_leads) && !is_dotted;
        date->has_short_year = (day_leads || month_leads) && strchr(row->format, 'y');
        date->year_may_lead = date->has_short_year && day_leads && digits == 2 && parts.tm_year % 100 <= 31;
        if (date->order_open && day_leads)
            date->month = parts.tm_mday, date->day = parts.tm_mon + 1;
        return text + (end - unified);
    }
    return NULL;
}

/* ---- The clock and the zone ---- */

static const char *read_fraction(const char *at, struct date *date)
{
    if (*at != '.' && *at != ',')
        return at;
    for (int64_t worth = 100; is_digit(*++at); worth /= 10)
        date->clock += (*at - '0') * worth;
    return at;
}

static const char *read_clock(const char *at, struct date *date)
{
    static const struct time_format formats[] = {{"%H:%M:%S", 0}, {"%H:%M", 0}, {"%H%M%S", 6}, {"%H%M", 4}};
    struct tm parts;
    const char *end = NULL;
    if (!is_digit(*at))
        return at;
    for (size_t i = 0; i < COUNT_OF(formats) && !end; i++) {
        end = match(at, formats[i].format, &parts);
        if (end && (formats[i].length ? end - at != formats[i].length : !is_digit(end[-2])))
            end = NULL;
    }
    if (!end)
        return NULL;
    end = after_gaps(read_fraction(end, date));
    const bool is_morning = strncasecmp(end, "am", 2) == 0;
    if (is_morning || strncasecmp(end, "pm", 2) == 0) {
        if (parts.tm_hour > 12)
            return NULL;
        parts.tm_hour = parts.tm_hour % 12 + (is_morning ? 0 : 12);
        end += 2 + (end[2] == '.');
    }
    date->clock += parts.tm_hour * SIM_HOUR + parts.tm_min * MINUTE + parts.tm_sec * SIM_SECOND;
    return end;
}

/* strptime's %Z skips a name without its offset. CST, IST and BST are left out, since each names several zones. */
static const char *read_zone_name(const char *at, struct date *date)
{
    static const struct {
        const char *name;
        int hours;
    } zones[] = {{"z", 0},    {"utc", 0},  {"gmt", 0},  {"wet", 0},  {"west", 1},  {"cet", 1},   {"cest", 2},
                 {"eet", 2},  {"eest", 3}, {"jst", 9},  {"kst", 9},  {"aest", 10}, {"aedt", 11}, {"est", -5},
                 {"edt", -4}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7}};
    const struct slice word = {at, is_letter(*at) ? strspn(at, LETTERS) : 0};
    for (size_t i = 0; i < COUNT_OF(zones) && word.length; i++)
        if (slice_is_word(word, zones[i].name)) {
            date->offset = zones[i].hours * SIM_HOUR;
            date->zoned = true;
            return at + word.length;
        }
    return at;
}

/* strptime wants two digits for the hours, and GMT+1 has one. */
static const char *read_offset(const char *at, struct date *date)
{
    enum { MOST_HOURS = 14 };
    const bool is_short = is_digit(at[1]) && !is_digit(at[2]);
    char padded[sizeof "+00:00"] = {at[0], '0'};
    struct tm parts;
    strncpy(padded + 1 + is_short, at + 1, sizeof padded - 2 - is_short);
    const char *end = match(padded, "%z", &parts);
    if (!end || date->offset || labs(parts.tm_gmtoff) / 3600 > MOST_HOURS)
        return NULL;
    date->offset = parts.tm_gmtoff * SIM_SECOND;
    date->zoned = true;
    return at + (end - padded) - is_short;
}

static const char *read_zone(const char *at, struct date *date)
{
    at = read_zone_name(after_gaps(at), date);
    if (*at != '+' && *at != '-')
        return at;
    at = read_offset(at, date);
    if (!at)
        return NULL;
    /* Go writes the zone's name after its offset; Java and JavaScript do so in brackets. */
    at = after_gaps(at);
    const char *end = at + strlen(at);
    return (*at == '(' || *at == '[') && (end[-1] == ')' || end[-1] == ']') ? end : at + strspn(at, LETTERS);
}

static bool parse(struct slice written, bool year_leads, struct date *out)
{
    char text[LONGEST_DATE + 1] = {0};
    struct tm parts;
    if (written.length > LONGEST_DATE)
        return false;
    /* Spreadsheets put a no-break space before AM and PM. */
    for (size_t i = 0; i < written.length; i++)
        text[i] = (char)(written.text[i] & 0x80 ? ' ' : written.text[i]);
    const char *at = read_day(text, year_leads, out);
    at = at ? read_clock(after_gaps(at + (*at == 'T' || *at == 't' || *at == '_')), out) : NULL;
    at = at ? read_zone(at, out) : NULL;
    if (!at)
        return false;
    at = after_gaps(at);
    if (out->year)
        return !*at;
    if (strlen(at) != strlen("2025") || match(at, "%Y", &parts) != at + strlen(at))
        return false;
    out->year = parts.tm_year - NO_YEAR;
    return true;
}

bool date_parse(struct slice text, struct date *out)
{
    return parse(text, false, out);
}

bool date_parse_year_first(struct slice text, struct date *out)
{
    return parse(text, true, out);
}

bool date_wall_time(const struct date *date, int64_t *out)
{
    struct tm parts = {.tm_year = date->year + NO_YEAR, .tm_mon = date->month - 1, .tm_mday = date->day};
    const time_t midnight = timegm(&parts);
    /* timegm moves a day that does not exist, such as 30 February, to another month. */
    if (date->year < 1 || parts.tm_mon != date->month - 1 || parts.tm_mday != date->day)
        return false;
    *out = midnight * SIM_SECOND + date->clock;
    return true;
}

/* Milliseconds, if the text ends in the clock of 2025-03-04T10:00:00; else -1. */
static int64_t iso_clock(struct slice text)
{
    const size_t start = strlen("2025-03-04T");
    if (text.length != start + strlen("10:00:00") || text.text[start + 2] != ':' || text.text[start + 5] != ':')
        return -1;
    int64_t seconds = 0;
    for (const char *at = text.text + start; at < text.text + text.length; at += 3) {
        if (!is_digit(at[0]) || at[0] > '5' || !is_digit(at[1]))
            return -1;
        seconds = seconds * 60 + (int64_t)(at[0] - '0') * 10 + (at[1] - '0');
    }
    return seconds * SIM_SECOND < 24 * SIM_HOUR ? seconds * SIM_SECOND : -1;
}

void day_cache_keep(struct day_cache *cache, struct slice text, int64_t wall_time)
{
    const int64_t clock = iso_clock(text);
    if (clock < 0 || text.text[4] != '-' || text.text[7] != '-' || !strchr("T ", text.text[10]))
        return;
    memcpy(cache->text, text.text, sizeof cache->text);
    cache->midnight = wall_time - clock;
}

bool day_cache_find(const struct day_cache *cache, struct slice text, int64_t *wall_time)
{
    const int64_t clock = iso_clock(text);
    *wall_time = cache->midnight + clock;
    return clock >= 0 && memcmp(cache->text, text.text, sizeof cache->text) == 0;
}

/* ---- Zones by name, through ICU, since the C library has only one zone for a whole process ---- */

bool zone_open(struct zone *zone, const char *name)
{
    enum { LONGEST_NAME = 64 };
    UChar id[LONGEST_NAME], canonical[LONGEST_NAME];
    *zone = (struct zone){.offset_quarter = INT64_MIN};
    struct date fixed = {0};
    const char *end = read_zone(name, &fixed);
    const bool is_fixed = end && !*end;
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
