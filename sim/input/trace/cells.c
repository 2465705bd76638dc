#include "input/trace/cells.h"

#include "model/limits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_QUOTED = 60, LONGEST_NUMBER = 40, GROUP_DIGITS = 3 };

bool cell_error(const struct reading *reading, enum field field, const char *problem)
{
    struct slice cell = reading->cells[field];
    const struct setting *fallback = reading->options->fields[field].fallback;
    const bool cut = cell.length > LONGEST_QUOTED;
    cell.length = cut ? LONGEST_QUOTED : cell.length;
    return error_at(reading->error, fallback && cell.text == fallback->text ? fallback->where : reading->where,
                    "%s \"%.*s%s\" %s", field_name(field), (int)cell.length, cell.length ? cell.text : "",
                    cut ? "..." : "", problem);
}

bool cell_is_missing(struct slice cell)
{
    return !cell.length ||
           (!is_digit(cell.text[0]) && (slice_equals(cell, "-") || slice_equals(cell, "\\N") ||
                                        rank_among("na n/a #n/a <na> nan nat null none unknown", cell) != NO_MATCH));
}

bool cell_text(const struct reading *reading, enum field field, struct slice *out)
{
    *out = reading->cells[field];
    if (out->length > 1 && out->text[0] == '\'' && strchr("=+-@", out->text[1]))
        *out = (struct slice){out->text + 1, out->length - 1};
    return is_utf8(*out) || error_at(reading->error, reading->where,
                                     "%s is not UTF-8; save the file as UTF-8, or name its encoding under [trace], "
                                     "as in encoding = windows-1252",
                                     field_name(field));
}

/* ---- Conventions ---- */

static void doubt(const struct reading *reading, struct convention *convention, struct slice cell)
{
    if (convention->habit != HABIT_UNKNOWN || convention->doubted_at)
        return;
    convention->doubted_at = reading->where.line;
    snprintf(convention->doubt.text, sizeof convention->doubt.text, "%.*s", SLICE_ARGUMENTS(cell));
}

/* Also fails, with read_again set, if earlier cells were in doubt. */
static bool show(struct reading *reading, struct convention *convention, enum habit habit, enum field field)
{
    if (convention->habit == habit)
        return true;
    char problem[160];
    const char *key = convention == &reading->findings.date_order ? "date_order" : "decimal_mark";
    if (convention->habit == HABIT_UNKNOWN) {
        reading->read_again = convention->doubted_at != 0;
        *convention = (struct convention){.habit = habit, .shown_at = reading->where.line};
        snprintf(problem, sizeof problem, "shows how to read earlier lines; set %s under [trace]", key);
        return !reading->read_again || cell_error(reading, field, problem);
    }
    if (convention->shown_at)
        snprintf(problem, sizeof problem, "is written the other way from line %u; a file must keep to one %s",
                 convention->shown_at, key);
    else
        snprintf(problem, sizeof problem, "does not agree with the %s under [trace]", key);
    return cell_error(reading, field, problem);
}

bool cells_are_certain(const struct reading *reading)
{
    const struct convention *order = &reading->findings.date_order, *mark = &reading->findings.decimal_mark;
    if (order->doubted_at)
        return error_at(reading->error, (struct where){reading->where.file, order->doubted_at},
                        "\"%s\" is ambiguous: the day or the month may come first; set date_order = day_first or "
                        "month_first under [trace]",
                        order->doubt.text);
    if (mark->doubted_at)
        return error_at(reading->error, (struct where){reading->where.file, mark->doubted_at},
                        "\"%s\" is ambiguous: it has either a thousands separator or a decimal mark; set "
                        "decimal_mark = point or comma under [trace]",
                        mark->doubt.text);
    return true;
}

/* ---- Numbers ---- */

enum outcome { IS_NUMBER, IS_OTHER, FAILED };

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

/* Blanks, no-break spaces and apostrophes group thousands under either decimal mark. */
static size_t separator_length(const char *at, char group)
{
    if (*at == group || *at == ' ' || *at == '\'')
        return 1;
    return strncmp(at, "\xc2\xa0", 2) == 0 ? 2 : strncmp(at, "\xe2\x80\xaf", 3) == 0 ? 3 : 0;
}

static bool number_with_mark(struct slice cell, char mark, double *out)
{
    char written[LONGEST_NUMBER + 1] = {0}, plain[LONGEST_NUMBER + 1];
    memcpy(written, cell.text, cell.length);
    const char group = mark == '.' ? ',' : '.', *at = written + strspn(written, "+-");
    const size_t leading = strspn(at, "0123456789");
    const bool may_group = leading >= 1 && leading <= GROUP_DIGITS && *at != '0';
    at += leading;
    size_t length = (size_t)(at - written);
    memcpy(plain, written, length);
    for (size_t gap; may_group && (gap = separator_length(at, group)); at += gap + GROUP_DIGITS) {
        if (strspn(at + gap, "0123456789") != GROUP_DIGITS)
            return false;
        memcpy(plain + length, at + gap, GROUP_DIGITS);
        length += GROUP_DIGITS;
    }
    for (; *at && *at != group; at++)
        plain[length++] = (char)(*at == mark ? '.' : *at);
    return !*at && number_parse((struct slice){plain, length}, out);
}

static enum outcome written_number(struct reading *reading, enum field field, double *out)
{
    const struct slice cell = reading->cells[field];
    struct convention *mark = &reading->findings.decimal_mark;
    const struct setting *fallback = reading->options->fields[field].fallback;
    if (fallback && cell.text == fallback->text)
        return number_parse(cell, out) ? IS_NUMBER : IS_OTHER;
    if (mark->habit == DECIMAL_POINT && number_parse(cell, out))
        return IS_NUMBER;
    if (cell.length > LONGEST_NUMBER || memchr(cell.text, ':', cell.length))
        return IS_OTHER;
    double with_point = 0, with_comma = 0;
    const bool point = number_with_mark(cell, '.', &with_point), comma = number_with_mark(cell, ',', &with_comma);
    if (!point && !comma)
        return IS_OTHER;
    if (point != comma && !show(reading, mark, point ? DECIMAL_POINT : DECIMAL_COMMA, field))
        return FAILED;
    if (point && comma && with_point != with_comma &&
        (reading->points_may_group || memchr(cell.text, ',', cell.length)))
        doubt(reading, mark, cell);
    *out = mark->habit == DECIMAL_COMMA ? with_comma : with_point;
    /* The reading stands or falls with the doubt; a whole number at least lets the search for evidence go on. */
    if (mark->doubted_at)
        *out = fmax(with_point, with_comma);
    return IS_NUMBER;
}

static enum outcome number_in(struct reading *reading, enum field field, double *out)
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

bool cell_duration(struct reading *reading, enum field field, sim_time *out)
{
    const struct slice cell = reading->cells[field];
    double number;
    struct short_text scratch;
    sim_time duration;
    if (cell_is_missing(cell))
        return true;
    const enum outcome outcome = number_in(reading, field, &number);
    if (outcome != IS_OTHER)
        return outcome == IS_NUMBER && in_range(reading, field, number * reading->units[field], MOST_TIME, out);
    if (!duration_parse(with_decimal_point(cell, &scratch), &duration))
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
    const enum outcome outcome = number_in(reading, field, &number);
    if (outcome != IS_OTHER)
        return outcome == IS_NUMBER &&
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
    const enum outcome outcome = number_in(reading, field, &number);
    if (outcome == FAILED)
        return false;
    /* Kubernetes writes half a CPU as 500m. */
    if (outcome == IS_NUMBER)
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
    const enum outcome outcome = number_in(reading, field, &number);
    if (outcome == IS_OTHER || (outcome == IS_NUMBER && number != floor(number)))
        return cell_error(reading, field, "is not a whole number");
    return outcome == IS_NUMBER && in_range(reading, field, number, most, out);
}

/* ---- Moments ---- */

static bool settle_order(struct reading *reading, enum field field, struct date *date)
{
    struct convention *order = &reading->findings.date_order;
    const int first = date->month, second = date->day;
    if ((first > 12) != (second > 12) && !show(reading, order, first > 12 ? DAY_FIRST : MONTH_FIRST, field))
        return false;
    if (first != second)
        doubt(reading, order, reading->cells[field]);
    if (order->habit == DAY_FIRST)
        date->month = second, date->day = first;
    return true;
}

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
    if ((date->order_open && !settle_order(reading, field, date)) || !check_zone(reading, field, date))
        return false;
    if (!date_wall_time(date, &wall_time))
        return cell_error(reading, field, "is not a day of the calendar");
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

bool cell_moment(struct reading *reading, enum field field, sim_time *out)
{
    const struct slice cell = reading->cells[field];
    double number;
    struct date date;
    struct short_text scratch;
    if (cell_is_missing(cell))
        return true;
    const enum outcome outcome = number_in(reading, field, &number);
    if (outcome == FAILED)
        return false;
    if (outcome == IS_OTHER && date_parse(cell, &date))
        return date_moment(reading, field, &date, out);
    if (outcome == IS_OTHER && !duration_parse(with_decimal_point(cell, &scratch), out))
        return cell_error(reading, field, "is not a time (try 90, 1h30m or 2025-03-04T10:00:00+01:00)");
    number = outcome == IS_NUMBER ? in_milliseconds(number, reading->units[field]) : (double)*out;
    if (!in_range(reading, field, number, MOST_TIME, out))
        return false;
    if (field == FIELD_SUBMIT && *out < FIRST_UNIX_TIME && !reading->undated_line)
        reading->undated_line = reading->where.line;
    return true;
}
