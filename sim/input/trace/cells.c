#include "input/trace/cells.h"

#include "input/trace/conventions.h"
#include "model/limits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_QUOTED = 60 };

bool cell_is_default(const struct reading *reading, enum field field)
{
    const struct setting *fallback = reading->options->fields[field].fallback;
    return fallback && reading->cells[field].text == fallback->text;
}

bool cell_error(const struct reading *reading, enum field field, const char *problem)
{
    struct slice cell = reading->cells[field];
    const struct setting *fallback = reading->options->fields[field].fallback;
    const bool cut = cell.length > LONGEST_QUOTED;
    cell.length = cut ? LONGEST_QUOTED : cell.length;
    return error_at(reading->error, cell_is_default(reading, field) ? fallback->where : reading->where,
                    "%s \"%.*s%s\" %s", field_name(field), (int)cell.length, cell.length ? cell.text : "",
                    cut ? "..." : "", problem);
}

bool cell_is_missing(struct slice cell)
{
    return !cell.length ||
           (!is_digit(cell.text[0]) && (slice_equals(cell, "-") || slice_equals(cell, "\\N") ||
                                        rank_among("na n/a #n/a <na> nan nat null none unknown", cell) != NO_MATCH));
}

/* Only spellings that programs write for a gap, and that nobody is called. */
static bool is_gap_marker(struct slice cell)
{
    static const char *const markers[] = {"NaN", "NULL", "N/A", "NA", "<NA>", "#N/A", "\\N"};
    const bool may_be = cell.length > 1 && (cell.text[0] == 'N' || cell.text[1] == 'N');
    for (size_t i = 0; may_be && i < COUNT_OF(markers); i++)
        if (slice_equals(cell, markers[i]))
            return true;
    return false;
}

bool cell_text(const struct reading *reading, enum field field, struct slice *out)
{
    *out = reading->cells[field];
    if (field != FIELD_TEAM && field != FIELD_ID && is_gap_marker(*out))
        out->length = 0;
    if (out->length > 1 && out->text[0] == '\'' && strchr("=+-@", out->text[1]))
        *out = (struct slice){out->text + 1, out->length - 1};
    /* ="007" keeps a spreadsheet from making a number of it. */
    else if (out->length > 2 && memcmp(out->text, "=\"", 2) == 0 &&
             memchr(out->text + 2, '"', out->length - 2) == out->text + out->length - 1)
        *out = (struct slice){out->text + 2, out->length - 3};
    return is_utf8(*out) || error_at(reading->error, reading->where,
                                     "%s is not UTF-8; save the file as UTF-8, or name its encoding under [trace], "
                                     "as in encoding = windows-1252",
                                     field_name(field));
}

/* ---- Numbers ---- */

static bool plain_digits(struct slice cell, double *out)
{
    enum { EXACT_DIGITS = 15 };
    int64_t value = 0;
    if (cell.length > EXACT_DIGITS)
        return false;
    for (size_t at = 0; at < cell.length; at++) {
        if (!is_digit(cell.text[at]))
            return false;
        value = value * 10 + (cell.text[at] - '0');
    }
    *out = (double)value;
    return true;
}

static enum number_result number_in(struct reading *reading, enum field field, double *out)
{
    return plain_digits(reading->cells[field], out) ? IS_NUMBER : written_number(reading, field, out);
}

/* For a number with a unit, such as 1,5h. */
static struct slice with_decimal_point(struct slice cell, struct short_text *scratch)
{
    const char *comma = memchr(cell.text, ',', cell.length);
    if (!comma || cell.length >= sizeof scratch->text)
        return cell;
    snprintf(scratch->text, sizeof scratch->text, "%.*s", SLICE_ARGUMENTS(cell));
    char *copy = scratch->text + (comma - cell.text);
    const size_t decimals = strspn(copy + 1, "0123456789");
    if (decimals && decimals != GROUP_DIGITS)
        *copy = '.';
    return slice_of(scratch->text);
}

static bool in_range(const struct reading *reading, enum field field, double value, int64_t most, int64_t *out)
{
    if (value < 0)
        return cell_error(reading, field, "is negative; it must be 0 or more");
    if (value > (double)most)
        return cell_error(
            reading, field,
            field_quantity(field) == QUANTITY_TIME
                ? "is past the limit of 1,000 years; is it in another unit? unit.FIELD under [trace] sets it"
                : "is past the limit for a job; is it in another unit? unit.FIELD under [trace] sets it");
    const int64_t whole = (int64_t)value;
    *out = whole + (value - (double)whole >= 0.5);
    return true;
}

/* ISO 8601's P1DT2H30M is 1D2H30M. Its months, an M before the T, have no fixed length. */
static bool iso_duration_parse(struct slice cell, sim_time *out)
{
    struct short_text plain;
    size_t length = 0;
    bool in_time = false;
    if (cell.text[0] != 'P' || cell.length > sizeof plain.text)
        return false;
    for (size_t at = 1; at < cell.length; at++) {
        if (cell.text[at] == 'M' && !in_time)
            return false;
        if (cell.text[at] == 'T' && !in_time)
            in_time = true;
        else
            plain.text[length++] = cell.text[at];
    }
    return length && !is_digit(plain.text[length - 1]) && duration_parse((struct slice){plain.text, length}, out);
}

/* PowerShell's 1.02:03:04 is Slurm's 1-02:03:04. */
static bool time_span_parse(struct slice cell, sim_time *out)
{
    struct short_text text;
    const int length = snprintf(text.text, sizeof text.text, "%.*s", SLICE_ARGUMENTS(cell));
    char *point = text.text + strspn(text.text, "0123456789");
    if ((size_t)length >= sizeof text.text || strlen(point) < strlen(".02:03:04") || point[0] != '.' ||
        point[3] != ':' || point[6] != ':')
        return false;
    *point = '-';
    return duration_parse(slice_of(text.text), out);
}

static bool is_short_clock(struct slice cell)
{
    const char *colon = memchr(cell.text, ':', cell.length);
    for (const char *at = cell.text; colon && at < cell.text + cell.length; at++)
        if (at != colon && !is_digit(*at))
            return false;
    return colon != NULL;
}

/* A spreadsheet shows a time that has fractions of a second as mm:ss.0, and saves what it shows. */
static bool is_cut_to_minutes(struct slice cell)
{
    return cell.length == strlen("59:30.5") && cell.text[2] == ':' && (cell.text[5] == '.' || cell.text[5] == ',');
}

/* Slurm's 1:30 is minutes and seconds, and a spreadsheet's is hours and minutes. */
static bool written_duration(struct reading *reading, enum field field, sim_time *out)
{
    const struct slice cell = reading->cells[field];
    struct short_text scratch;
    if (!duration_parse(with_decimal_point(cell, &scratch), out))
        return iso_duration_parse(cell, out) || time_span_parse(cell, out);
    if (is_cut_to_minutes(cell) && !reading->has_unit[field]) {
        warn_at(reading->warnings, reading->where,
                "%s \"%.*s\" is read as minutes and seconds, but a spreadsheet may have cut off its day and hour; use "
                "the original file, or confirm with unit.%s = 1s under [trace]",
                field_name(field), SLICE_ARGUMENTS(cell), field_name(field));
        reading->has_unit[field] = true;
    }
    if (reading->clocks_are_slurms || *out > MOST_TIME || !is_short_clock(cell) || cell_is_default(reading, field))
        return true;
    if (reading->units[field] >= 60 * SIM_SECOND)
        *out *= 60;
    else if (!reading->has_unit[field])
        warn_at(reading->warnings, (struct where){reading->where.file, 0},
                "a %s such as 1:30 is read as minutes and seconds; unit.%s = 1s under [trace] confirms that, and 1m "
                "makes it hours and minutes",
                field_name(field), field_name(field));
    reading->has_unit[field] = true;
    return true;
}

bool cell_duration(struct reading *reading, enum field field, sim_time *out)
{
    double number;
    sim_time duration;
    if (cell_is_missing(reading->cells[field]))
        return true;
    const enum number_result result = number_in(reading, field, &number);
    if (result == IS_NUMBER)
        reading->fractional_durations[field] += number != floor(number);
    if (result != IS_OTHER)
        return result == IS_NUMBER && in_range(reading, field, number * reading->units[field], MOST_TIME, out);
    if (!written_duration(reading, field, &duration))
        return cell_error(reading, field, "is not a duration (try 90, 15m, 1h30m or 2-12:00:00)");
    return in_range(reading, field, (double)duration, MOST_TIME, out);
}

bool cell_memory(struct reading *reading, enum field field, int64_t most, int64_t *out)
{
    const struct slice cell = reading->cells[field];
    double number;
    struct short_text scratch;
    int64_t mib;
    if (cell_is_missing(cell))
        return true;
    const enum number_result result = number_in(reading, field, &number);
    if (result != IS_OTHER)
        return result == IS_NUMBER &&
               in_range(reading, field, number < 0 ? number : ceil(number * reading->units[field]), most, out);
    if (!memory_parse(with_decimal_point(cell, &scratch), reading->units[field], &mib))
        return cell_error(reading, field, "is not an amount of memory (try 16, 16Gi or 4000M)");
    return in_range(reading, field, (double)mib, most, out);
}

bool cell_amount(struct reading *reading, enum field field, int64_t most, int64_t *out)
{
    const struct slice cell = reading->cells[field];
    double number;
    if (cell_is_missing(cell))
        return true;
    const enum number_result result = number_in(reading, field, &number);
    if (result == FAILED)
        return false;
    /* Kubernetes writes half a CPU as 500m. */
    if (result == IS_NUMBER)
        number *= reading->units[field];
    else if (cell.text[cell.length - 1] != 'm' || !number_parse((struct slice){cell.text, cell.length - 1}, &number))
        return cell_error(reading, field, "is not a number (try 8 or 0.5)");
    return in_range(reading, field, number > 0 && number < 1 ? 1 : number, most, out);
}

bool cell_count(struct reading *reading, enum field field, int64_t most, int64_t *out)
{
    double number;
    if (cell_is_missing(reading->cells[field]))
        return true;
    const enum number_result result = number_in(reading, field, &number);
    if (result == IS_OTHER || (result == IS_NUMBER && number != floor(number)))
        return cell_error(reading, field, "is not a whole number");
    return result == IS_NUMBER && in_range(reading, field, number, most, out);
}

/* ---- Moments ---- */

static bool check_zone(struct reading *reading, enum field field, const struct date *date)
{
    uint32_t *first = date->zoned ? &reading->zoned_line : &reading->unzoned_line;
    if (!*first)
        *first = reading->where.line;
    return !reading->zoned_line || !reading->unzoned_line || reading->options->timezone ||
           cell_error(reading, field,
                      "is among dates of which only some state a zone; set timezone under [trace] for the others");
}

static bool date_moment(struct reading *reading, enum field field, struct date *date, sim_time *out)
{
    int64_t wall_time;
    reading->has_dated_submits |= field == FIELD_SUBMIT;
    if (date->year_may_lead && !reading->year_may_lead_line)
        reading->year_may_lead_line = reading->where.line;
    reading->year_is_last |= date->has_short_year && !date->year_may_lead;
    if ((date->order_open && !settle_date_order(reading, field, date)) || !check_zone(reading, field, date))
        return false;
    if (!date_wall_time(date, &wall_time))
        return cell_error(reading, field, "is not a day of the calendar");
    day_cache_keep(&reading->days[field], reading->cells[field], wall_time);
    *out = date->zoned ? wall_time - date->offset : zone_unix_time(&reading->zone, wall_time);
    return true;
}

/* A number of seconds far past the limit, with 13, 16 or 19 digits, can only be a Unix time in a finer unit. */
static double in_milliseconds(double number, double unit)
{
    if (unit != SIM_SECOND || number < 1e12)
        return number * unit;
    const double milliseconds = number / (number >= 1e18 ? 1e6 : number >= 1e15 ? 1e3 : 1);
    return milliseconds < 4e12 ? milliseconds : number * unit;
}

/* 202503151400 and 20250315140000 are past the limit as seconds, and are no Unix time of this century in any unit. */
static bool is_date_in_digits(double number)
{
    return (number > 1970e8 && number < 2100e8) || (number > 1970e10 && number < 2100e10);
}

static bool is_rounded_by_spreadsheet(struct slice cell)
{
    return cell.length > 4 && cell.length <= strlen("1.74205E+09") && cell.text[cell.length - 4] == 'E';
}

static bool read_moment(struct reading *reading, enum field field, sim_time *out)
{
    const struct slice cell = reading->cells[field];
    double number;
    struct date date;
    int64_t wall_time;
    if (day_cache_find(&reading->days[field], cell, &wall_time)) {
        *out = zone_unix_time(&reading->zone, wall_time);
        return true;
    }
    const enum number_result result = number_in(reading, field, &number);
    if (result == FAILED)
        return false;
    if ((result == IS_OTHER || (is_date_in_digits(number) && !reading->has_unit[field])) &&
        (reading->options->year_first ? date_parse_year_first : date_parse)(cell, &date))
        return date_moment(reading, field, &date, out);
    if (result == IS_OTHER && !written_duration(reading, field, out))
        return cell_error(reading, field, "is not a time (try 90, 1h30m or 2025-03-04T10:00:00+01:00)");
    number = result == IS_NUMBER ? in_milliseconds(number, reading->units[field]) : (double)*out;
    if (!in_range(reading, field, number, MOST_TIME, out))
        return false;
    if (field == FIELD_SUBMIT && *out < FIRST_UNIX_TIME && !reading->undated_line)
        reading->undated_line = reading->where.line;
    if (*out >= FIRST_UNIX_TIME && is_rounded_by_spreadsheet(cell))
        warn_at(
            reading->warnings, (struct where){reading->where.file, 0},
            "%s has Unix times such as 1.74205E+09, which a spreadsheet has rounded to hours; use the original file",
            field_name(field));
    return true;
}

/* Databases write 1970-01-01, 0001-01-01, 9999-12-31 or a Unix time of 0 for what has not happened. */
static bool is_placeholder(sim_time moment)
{
    const sim_time year_9999 = INT64_C(253370764800) * SIM_SECOND;
    return moment < 24 * SIM_HOUR || moment >= year_9999;
}

bool cell_moment(struct reading *reading, enum field field, sim_time *out)
{
    sim_time moment = 0;
    if (cell_is_missing(reading->cells[field]))
        return true;
    if (!read_moment(reading, field, &moment))
        return false;
    if (field == FIELD_SUBMIT)
        reading->has_unix_submit = moment >= FIRST_UNIX_TIME;
    if (field == FIELD_SUBMIT || !reading->has_unix_submit || !is_placeholder(moment))
        *out = moment;
    return true;
}
