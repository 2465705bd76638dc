#include "input/workload/demand_curve.h"

#include "input/scenario/value.h"
#include "input/workload/call.h"
#include "input/workload/moment.h"

#include <math.h>

bool demand_factor_parse(struct slice text, double *out)
{
    const bool is_percent = text.length && text.text[text.length - 1] == '%';
    text.length -= is_percent;
    double number;
    if (!number_parse(slice_trim(text), &number))
        return false;
    *out = is_percent ? number / 100 : number;
    /* +30% could mean 1.3 or 0.3. */
    return *out >= 0 && *out <= MOST_DEMAND && text.text[0] != '+';
}

static struct slice point_list(const char *text, bool *is_ramp)
{
    struct call call;
    struct error ignored;
    *is_ramp =
        is_call(slice_of(text)) && call_parse(slice_of(text), &call, &ignored) && slice_is_word(call.name, "ramp");
    return *is_ramp ? call.arguments : slice_of(text);
}

bool demand_check(const char *text, struct error *error)
{
    double factor;
    bool is_ramp, is_right = true;
    if (demand_factor_parse(slice_of(text), &factor))
        return true;
    size_t count = 0;
    for (struct slice list = point_list(text, &is_ramp), item, at, number; slice_next(&list, ',', &item); count++) {
        split_pair(item, &at, &number);
        is_right &= is_moment(at) && demand_factor_parse(number, &factor);
    }
    if (count > MOST_DEMAND_POINTS)
        return error_input(error, "give at most %d times", MOST_DEMAND_POINTS);
    return (is_right && count > is_ramp) ||
           error_input(error,
                       "write a factor from 0 to %d such as 1.5, steps such as 0: 1, 6w: 0, or ramp(0: 1, 13w: 1.5)",
                       MOST_DEMAND);
}

bool demand_curve_read(const struct setting *setting, const struct section *options, const struct trace *trace,
                       struct arena *arena, struct demand_curve *out, struct error *error)
{
    *out = (struct demand_curve){0};
    if (!setting)
        return true;
    struct slice list = point_list(setting->text, &out->is_ramp);
    /* A point takes three characters or more. */
    struct demand_point *points = arena_array(arena, list.length / 3 + 1, sizeof *points);
    if (!points)
        return error_no_memory(error);
    out->points = points;
    if (demand_factor_parse(list, &points->factor)) {
        out->count = 1;
        return true;
    }
    for (struct slice item, at, number; slice_next(&list, ',', &item);) {
        struct demand_point *point = &points[out->count++];
        split_pair(item, &at, &number);
        if (!demand_factor_parse(number, &point->factor) ||
            !moment_parse(at, setting, options, trace, &point->at, error))
            return false;
        /* Dates before the trace all become time 0. */
        if (point > points && point[-1].at && point->at <= point[-1].at)
            return error_at(error, setting->where, "\"%.*s\" in demand is not later than the time before it",
                            SLICE_ARGUMENTS(item));
    }
    return true;
}

double demand_at(const struct demand_curve *curve, sim_time at)
{
    uint32_t low = 0, high = curve->count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (curve->points[middle].at <= at)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return curve->is_ramp ? curve->points[0].factor : 1;
    const struct demand_point *before = &curve->points[low - 1], *after = before + 1;
    if (!curve->is_ramp || low == curve->count)
        return before->factor;
    return before->factor +
           (after->factor - before->factor) * (double)(at - before->at) / (double)(after->at - before->at);
}

double demand_peak(const struct demand_curve *curve)
{
    double peak = demand_at(curve, 0);
    for (uint32_t i = 0; i < curve->count; i++)
        peak = fmax(peak, curve->points[i].factor);
    return peak;
}
