/* An instance type's `available`: a number, steps, or random shortages. */
#include "input/scenario/resolver.h"

#include "base/units.h"
#include "input/scenario/value.h"
#include "model/limits.h"

#include <string.h>

static bool parse_count(struct slice text, uint32_t *out)
{
    int64_t count = SIM_NONE;
    if (!means_unlimited(text) && (!integer_parse(text, &count) || count < 0 || count > INT32_MAX))
        return false;
    *out = (uint32_t)count;
    /* Here `none` would read as 0. */
    return !slice_is_word(text, "none") && !slice_is_word(text, "never");
}

static bool parse_time(struct slice text, sim_time *out)
{
    return duration_parse(text, out) && *out <= MOST_TIME;
}

static bool parse_shortages(struct slice text, const char *open, struct supply *out)
{
    const char *close = text.text + text.length - 1;
    if (*close != ')' || !slice_is_word((struct slice){text.text, (size_t)(open - text.text)}, "shortages"))
        return false;
    struct slice arguments = {open + 1, (size_t)(close - open - 1)}, gap, length, count;
    return slice_next(&arguments, ',', &gap) && parse_time(gap, &out->mean_gap) && out->mean_gap >= SIM_SECOND &&
           slice_next(&arguments, ',', &length) && parse_time(length, &out->mean_shortage) &&
           out->mean_shortage >= SIM_SECOND &&
           (!slice_next(&arguments, ',', &count) || parse_count(count, &out->shortage_count)) && !arguments.length;
}

static bool refuse_steps(const struct setting *available, struct error *error)
{
    return error_at(error, available->where,
                    "available \"%.200s\" is not a count, unlimited, steps such as 0: 2, 6h: 0, or "
                    "shortages(1d, 2h)",
                    available->text);
}

static bool resolve_steps(struct resolver *resolver, const struct setting *available, struct supply *out)
{
    const size_t count = list_length(available->text);
    struct supply_step *steps = resolver_array(resolver, count, sizeof *steps);
    if (!steps)
        return false;
    out->steps = steps;
    if (!count)
        return refuse_steps(available, resolver->error);
    for (struct slice list = slice_of(available->text), item, from, number; list_next(&list, &item);) {
        struct supply_step *step = &steps[out->step_count++];
        split_pair(item, &from, &number);
        if (count == 1 && parse_count(item, &step->count))
            return true;
        if (!parse_time(from, &step->from) || !parse_count(number, &step->count))
            return refuse_steps(available, resolver->error);
        if (step > steps && step->from <= step[-1].from)
            return error_at(resolver->error, available->where,
                            "the step \"%.*s\" of available is not later than the one before; put them in order",
                            SLICE_ARGUMENTS(item));
    }
    return true;
}

bool resolve_supply(struct resolver *resolver, const struct setting *available, struct supply *out)
{
    *out = (struct supply){0};
    const char *open = strchr(available->text, '(');
    if (!open)
        return same_word(available->text, "unlimited") || resolve_steps(resolver, available, out);
    return parse_shortages(slice_of(available->text), open, out) ||
           error_at(resolver->error, available->where,
                    "available \"%.200s\" is not shortages(mean gap, mean length) or shortages(mean gap, mean length, "
                    "count left), with times of at least 1s",
                    available->text);
}
