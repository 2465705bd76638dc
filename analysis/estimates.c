/* Reading a comparison: its groups, and means with their intervals. */
#include "analysis/comparison_state.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

static uint32_t index_in_kind(uint32_t group)
{
    return group & ((1U << GROUP_INDEX_BITS) - 1);
}

uint32_t comparison_group_count(const struct comparison *comparison, enum group_kind kind)
{
    return (uint32_t)comparison->groups[kind].texts.count;
}

uint32_t comparison_find_group(const struct comparison *comparison, enum group_kind kind, const char *name)
{
    const uint32_t index = names_find(&comparison->groups[kind], name, strlen(name));
    return index == NO_NAME ? NO_NAME : group_id(kind, index);
}

const char *comparison_group_name(const struct comparison *comparison, uint32_t group)
{
    return comparison->groups[kind_of_group(group)].texts.items[index_in_kind(group)];
}

enum measure comparison_started_within(const struct comparison *comparison, sim_time limit)
{
    for (uint32_t i = 0; i < comparison->start_limits.count; i++)
        if (comparison->start_limits.of[i] == limit)
            return (enum measure)(MEASURE_STARTED_WITHIN + i);
    return (enum measure)MEASURE_SLOTS;
}

enum measure comparison_leading(const struct comparison *comparison, enum measure measure)
{
    static const enum measure OVER_THE_PERIOD[][2] = {
        {MEASURE_COST, MEASURE_PERIOD_COST},
        {MEASURE_GPU_UTILIZATION, MEASURE_PERIOD_GPU_UTILIZATION},
        {MEASURE_COST_PER_USEFUL_GPU_HOUR, MEASURE_PERIOD_COST_PER_USEFUL_GPU_HOUR},
    };
    for (size_t i = 0; comparison->has_period && i < COUNT_OF(OVER_THE_PERIOD); i++)
        measure = measure == OVER_THE_PERIOD[i][0] ? OVER_THE_PERIOD[i][1] : measure;
    return measure_in(measure, comparison_resource(comparison));
}

uint32_t comparison_run_count(const struct comparison *comparison, uint32_t variant)
{
    return comparison->variants[variant].run_count;
}

bool comparison_left_out(const struct comparison *comparison, enum group_kind kind)
{
    return comparison->kinds_left_out >> kind & 1;
}

enum run_failure comparison_failure(const struct comparison *comparison, uint32_t variant)
{
    return comparison->variants[variant].failure;
}

const struct comparison_plan *comparison_plan(const struct comparison *comparison)
{
    return &comparison->plan;
}

const struct run_summary *comparison_summary(const struct comparison *comparison, uint32_t variant)
{
    return comparison->variants[variant].first;
}

uint32_t comparison_resource(const struct comparison *comparison)
{
    return comparison->uses_gpus ? SIM_GPU : SIM_CPU;
}

static struct estimate estimate_from(const struct moments *moments)
{
    const uint32_t count = moments->count;
    const double mean = count ? moments->mean : NAN;
    double margin = count > 1 ? sqrt(moments->squares / (count - 1) / count) : NAN;
    if (margin > 0)
        margin *= gsl_cdf_tdist_Pinv(0.975, count - 1);
    return (struct estimate){mean, mean - margin, mean + margin, count};
}

static const struct measure_moments *cell_of(const struct comparison *comparison, uint32_t variant, uint32_t group,
                                             enum measure measure)
{
    static const struct measure_moments ABSENT;
    const struct variant_moments *moments = &comparison->variants[variant];
    const int level = group == SIM_NONE ? RUN_LEVEL : (int)kind_of_group(group);
    const size_t row = group == SIM_NONE ? 0 : index_in_kind(group);
    const struct level_columns *columns = &comparison->columns[level];
    if (row >= moments->group_counts[level] || (int)measure >= MEASURE_SLOTS || columns->of[measure] < 0)
        return &ABSENT;
    return &moments->cells[level][row * columns->count + (size_t)columns->of[measure]];
}

struct estimate comparison_mean(const struct comparison *comparison, uint32_t variant, uint32_t group,
                                enum measure measure)
{
    return estimate_from(&cell_of(comparison, variant, group, measure)->values);
}

struct estimate comparison_difference(const struct comparison *comparison, uint32_t variant, uint32_t group,
                                      enum measure measure)
{
    return estimate_from(&cell_of(comparison, variant, group, measure)->differences);
}

struct estimate comparison_paired(const struct comparison *comparison, uint32_t variant, uint32_t other,
                                  enum measure measure)
{
    const struct compared_variant *variants = comparison->plan.variants;
    const struct variant_moments *own = &comparison->variants[variant], *others = &comparison->variants[other];
    struct moments differences = {0};
    for (size_t i = 0; own->ranked && others->ranked && i < COUNT_OF(RANKED); i++)
        for (uint32_t r = 0;
             RANKED[i] == measure && r < variants[variant].replications && r < variants[other].replications; r++)
            moments_add(&differences, own->ranked[r][i] - others->ranked[r][i]);
    return estimate_from(&differences);
}

enum significance significance_of(struct estimate difference)
{
    /* Sums of the same amounts in another order differ by about this much. */
    const double rounding = 1e-7;
    if (!difference.count)
        return CHANGE_UNKNOWN;
    if (fabs(difference.mean) < rounding && !(difference.high - difference.low >= rounding))
        return CHANGE_SAME;
    if (difference.count < 2 || difference.high == difference.low)
        return CHANGE_UNTESTED;
    return difference.low > 0 || difference.high < 0 ? CHANGE_CLEAR : CHANGE_NOISE;
}

const char *significance_name(struct estimate difference)
{
    switch (significance_of(difference)) {
    case CHANGE_SAME:
        return "same";
    case CHANGE_UNTESTED:
        return "untested";
    case CHANGE_NOISE:
        return "within_noise";
    case CHANGE_CLEAR:
        return difference.mean > 0 ? "higher" : "lower";
    default:
        return NULL;
    }
}
