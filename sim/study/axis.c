#include "study/axis.h"

#include "base/units.h"
#include "model/limits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_DECIMALS = 9 };
enum range_part { FROM, TO, STEP, RANGE_PARTS };

/* In milliseconds, or in units of the last decimal place, so that no step drifts. */
struct axis_range {
    int64_t of[RANGE_PARTS];
    bool is_duration;
    int decimals;
    struct slice unit; /* "gpus" */
};

struct axis_reader {
    const struct override *line;
    struct arena *arena;
    struct error *error;
    VECTOR(const char *) values;
    struct names seen;
};

static bool split_at(struct slice text, const char *separator, struct slice *before, struct slice *after)
{
    const char *at = memmem(text.text, text.length, separator, strlen(separator));
    if (!at)
        return false;
    const char *rest = at + strlen(separator);
    *before = slice_trim((struct slice){text.text, (size_t)(at - text.text)});
    *after = slice_trim((struct slice){rest, (size_t)(text.text + text.length - rest)});
    return true;
}

static bool starts_as_number(struct slice text)
{
    const size_t sign = text.length && text.text[0] == '-';
    return text.length > sign && is_digit(text.text[sign]);
}

/* A path such as ../jobs.csv is not a range. */
static bool split_range(struct slice item, struct slice parts[RANGE_PARTS])
{
    parts[STEP] = (struct slice){0};
    if (!split_at(item, "..", &parts[FROM], &parts[TO]) || !starts_as_number(parts[FROM]) ||
        memchr(item.text, '/', item.length))
        return false;
    split_at(parts[TO], "step", &parts[TO], &parts[STEP]);
    return true;
}

static int decimals_of(struct slice number)
{
    struct slice whole, fraction;
    return split_at(number, ".", &whole, &fraction) ? (int)fraction.length : 0;
}

static bool read_numbers(const struct slice parts[RANGE_PARTS], struct axis_range *range)
{
    double numbers[RANGE_PARTS] = {0};
    for (int i = 0; i < RANGE_PARTS && parts[i].text; i++) {
        struct slice number = parts[i], unit;
        int64_t milliseconds;
        if (split_at(number, " ", &number, &unit)) {
            const bool differs = range->unit.text && (unit.length != range->unit.length ||
                                                      memcmp(unit.text, range->unit.text, unit.length) != 0);
            if (differs || duration_parse(parts[i], &milliseconds))
                return false;
            range->unit = unit;
        }
        if (!number_parse(number, &numbers[i]) || decimals_of(number) > MOST_DECIMALS)
            return false;
        if (decimals_of(number) > range->decimals)
            range->decimals = decimals_of(number);
    }
    for (int i = 0; i < RANGE_PARTS; i++) {
        const double scaled = numbers[i] * pow(10, range->decimals);
        if (fabs(scaled) > 1e15 || fabs(scaled - round(scaled)) > 1e-3)
            return false;
        range->of[i] = llround(scaled);
    }
    if (!parts[STEP].text)
        range->of[STEP] = 1;
    return true;
}

static bool read_durations(const struct slice parts[RANGE_PARTS], struct axis_range *range)
{
    static const sim_time units[] = {24 * SIM_HOUR, SIM_HOUR, 60 * SIM_SECOND, SIM_SECOND, 1};
    *range = (struct axis_range){.is_duration = true};
    if (!duration_parse(parts[FROM], &range->of[FROM]) || !duration_parse(parts[TO], &range->of[TO]))
        return false;
    if (parts[STEP].text)
        return duration_parse(parts[STEP], &range->of[STEP]);
    for (size_t i = 0; !range->of[STEP]; i++)
        if (range->of[FROM] % units[i] == 0 && range->of[TO] % units[i] == 0)
            range->of[STEP] = units[i];
    return true;
}

static struct short_text format_number(int64_t scaled, int decimals)
{
    struct short_text number;
    int length = snprintf(number.text, sizeof number.text, "%.*f", decimals, (double)scaled / pow(10, decimals));
    if (decimals) {
        while (number.text[length - 1] == '0')
            length--;
        number.text[length - (number.text[length - 1] == '.')] = '\0';
    }
    return number;
}

static bool add_value(struct axis_reader *reader, const char *value)
{
    const uint32_t index = value ? names_intern(&reader->seen, value, strlen(value)) : NO_NAME;
    if (index < reader->values.count)
        return error_at(reader->error, reader->line->where, "%s: the value %s is given twice", reader->line->path,
                        value);
    return (index != NO_NAME && VECTOR_PUSH(reader->values, value)) || error_no_memory(reader->error);
}

static bool add_range(struct axis_reader *reader, struct slice item, const struct slice parts[RANGE_PARTS])
{
    const struct override *line = reader->line;
    struct axis_range range = {0};
    if (!read_numbers(parts, &range) && !read_durations(parts, &range))
        return error_at(reader->error, line->where,
                        "%s: \"%.*s\" is not a range; write 4..12 step 4, 5m..1h step 5m or 8..32 gpus step 8",
                        line->path, SLICE_ARGUMENTS(item));
    if (range.of[FROM] > range.of[TO] || range.of[STEP] <= 0)
        return error_at(reader->error, line->where, "%s: \"%.*s\" must go from low to high, with a step above 0",
                        line->path, SLICE_ARGUMENTS(item));
    const int64_t steps = (range.of[TO] - range.of[FROM]) / range.of[STEP];
    if (steps >= MOST_RUNS - (int64_t)reader->values.count)
        return error_at(reader->error, line->where, "%s: more than the limit of %d values; give a larger step",
                        line->path, MOST_RUNS);
    for (int64_t i = 0; i <= steps; i++) {
        const int64_t at = range.of[FROM] + i * range.of[STEP];
        const struct short_text text = range.is_duration ? duration_format(at) : format_number(at, range.decimals);
        if (!add_value(reader, range.unit.text
                                   ? arena_printf(reader->arena, "%s %.*s", text.text, SLICE_ARGUMENTS(range.unit))
                                   : arena_string(reader->arena, text.text)))
            return false;
    }
    return true;
}

/* As slice_next, but a `|` in brackets belongs to the value. */
static struct slice next_item(const char **rest)
{
    const char *begin = *rest, *at = begin;
    for (int depth = 0; *at && (*at != '|' || depth > 0); at++)
        depth += (*at == '(') - (*at == ')');
    *rest = *at ? at + 1 : NULL;
    return slice_trim((struct slice){begin, (size_t)(at - begin)});
}

static bool add_items(struct axis_reader *reader, bool *ordered)
{
    for (const char *rest = reader->line->value; rest;) {
        struct slice item = next_item(&rest), parts[RANGE_PARTS];
        if (!item.length)
            return error_at(reader->error, reader->line->where,
                            "%s: a value is missing; write 0 | 50 | 100 or 4..12 step 4", reader->line->path);
        const bool is_range = split_range(item, parts);
        *ordered = is_range && !reader->values.count;
        if (item.text[0] == '(' && item.text[item.length - 1] == ')')
            item = slice_trim((struct slice){item.text + 1, item.length - 2});
        if (!(is_range ? add_range(reader, item, parts)
                       : add_value(reader, arena_text(reader->arena, item.text, item.length))))
            return false;
    }
    return true;
}

bool axis_parse(const struct override *line, struct arena *arena, struct axis *out, struct error *error)
{
    struct axis_reader reader = {.line = line, .arena = arena, .error = error};
    *out = (struct axis){.path = line->path, .where = line->where};
    if (add_items(&reader, &out->ordered)) {
        out->count = (uint32_t)reader.values.count;
        out->values = arena_copy(arena, reader.values.items, out->count, sizeof *out->values);
        if (!out->values)
            error_no_memory(error);
    }
    VECTOR_FREE(reader.values);
    names_free(&reader.seen);
    return out->values;
}
