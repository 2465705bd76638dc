#include "input/trace/conventions.h"

#include "input/trace/cells.h"
#include "input/trace/sheet.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NUMBER = 40 };

static void note_ambiguous(const struct reading *reading, struct convention *convention, struct slice cell)
{
    if (convention->notation != NOTATION_UNKNOWN || convention->ambiguous_at)
        return;
    convention->ambiguous_at = reading->where.line;
    snprintf(convention->ambiguous_cell.text, sizeof convention->ambiguous_cell.text, "%.*s", SLICE_ARGUMENTS(cell));
}

/* Also fails, with read_again set, if earlier cells were in doubt. */
static bool show(struct reading *reading, struct convention *convention, enum notation notation, enum field field)
{
    if (convention->notation == notation)
        return true;
    char problem[160];
    const char *key = convention == &reading->late_facts.date_order ? "date_order" : "decimal_mark";
    if (convention->notation == NOTATION_UNKNOWN) {
        reading->read_again = convention->ambiguous_at != 0;
        *convention = (struct convention){.notation = notation, .shown_at = reading->where.line};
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

bool conventions_are_certain(const struct reading *reading)
{
    const struct convention *order = &reading->late_facts.date_order, *mark = &reading->late_facts.decimal_mark;
    if (order->ambiguous_at)
        return error_at(reading->error, (struct where){reading->where.file, order->ambiguous_at},
                        "\"%s\" is ambiguous: the day or the month may come first; set date_order = day_first or "
                        "month_first (or year_first) under [trace]",
                        order->ambiguous_cell.text);
    if (mark->ambiguous_at)
        return error_at(reading->error, (struct where){reading->where.file, mark->ambiguous_at},
                        "\"%s\" is ambiguous: it has either a thousands separator or a decimal mark; set "
                        "decimal_mark = point or comma under [trace]",
                        mark->ambiguous_cell.text);
    return true;
}

/* ---- Numbers ---- */

/* Blanks, no-break spaces and apostrophes group thousands under either decimal mark. */
static size_t separator_length(const char *at, char group)
{
    if (*at == group || *at == ' ' || *at == '\'')
        return 1;
    return strncmp(at, NO_BREAK_SPACE, 2) == 0 ? 2 : strncmp(at, "\xe2\x80\xaf", 3) == 0 ? 3 : 0;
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

enum number_result written_number(struct reading *reading, enum field field, double *out)
{
    const struct slice cell = reading->cells[field];
    struct convention *mark = &reading->late_facts.decimal_mark;
    if (cell_is_default(reading, field))
        return number_parse(cell, out) ? IS_NUMBER : IS_OTHER;
    if (mark->notation == DECIMAL_POINT && number_parse(cell, out))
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
        note_ambiguous(reading, mark, cell);
    *out = mark->notation == DECIMAL_COMMA ? with_comma : with_point;
    /* The reading stands or falls with the doubt; a whole number at least lets the search for evidence go on. */
    if (mark->ambiguous_at)
        *out = fmax(with_point, with_comma);
    return IS_NUMBER;
}

/* ---- Dates ---- */

bool settle_date_order(struct reading *reading, enum field field, struct date *date)
{
    struct convention *order = &reading->late_facts.date_order;
    const int first = date->month, second = date->day;
    if ((first > 12) != (second > 12) && !show(reading, order, first > 12 ? DAY_FIRST : MONTH_FIRST, field))
        return false;
    if (first != second)
        note_ambiguous(reading, order, reading->cells[field]);
    if (order->notation == DAY_FIRST)
        date->month = second, date->day = first;
    return true;
}
