/* The groups of jobs that lose most by a variant, which a mean over all jobs would hide. */
#include "analysis/presentation/presentation.h"

#include <math.h>

/* A change matters from this share of what was there before, if it is also large for each job or for all together. */
#define LEAST_SHARE 0.05
enum { LEAST_SECONDS_A_JOB = 300, LEAST_SECONDS_IN_ALL = 3600, LEAST_LOST_HOURS = 1 };

/* The loss of a smaller group counts in proportion. */
#define FULL_GROUP 10.0

bool wait_change_matters(const struct comparison *comparison, uint32_t reference, uint32_t group, double change)
{
    const double jobs = comparison_mean(comparison, reference, group, MEASURE_JOBS).mean, size = fabs(change);
    return size >= LEAST_SHARE * comparison_mean(comparison, reference, group, MEASURE_WAIT_MEAN).mean &&
           (size >= LEAST_SECONDS_A_JOB || size * jobs >= LEAST_SECONDS_IN_ALL);
}

/* 0 if the group loses nothing that matters. */
static double loss_of(const struct comparison *comparison, uint32_t variant, uint32_t group, enum measure measure)
{
    const uint32_t baseline = comparison_plan(comparison)->baseline;
    const struct estimate change = comparison_difference(comparison, variant, group, measure);
    const enum significance significance = significance_of(change);
    if ((significance != CHANGE_CLEAR && significance != CHANGE_UNTESTED) || change.mean < 0)
        return 0;
    if (measure != MEASURE_WAIT_MEAN)
        return change.mean >=
                       fmax(LEAST_LOST_HOURS, LEAST_SHARE * comparison_mean(comparison, baseline, group, measure).mean)
                   ? change.mean
                   : 0;
    if (!wait_change_matters(comparison, baseline, group, change.mean))
        return 0;
    return change.mean * fmin(1, comparison_mean(comparison, variant, group, MEASURE_JOBS).mean / FULL_GROUP);
}

/* Among the kinds from `first` to `last`. SIM_NONE if no group loses. A kind with one group would only repeat the
 * whole. */
static uint32_t find_loser(const struct comparison *comparison, uint32_t variant, enum measure measure,
                           enum group_kind first, enum group_kind last)
{
    uint32_t loser = SIM_NONE;
    double most = 0;
    for (enum group_kind kind = first; kind <= last; kind++) {
        const uint32_t count = comparison_group_count(comparison, kind);
        for (uint32_t i = 0; count > 1 && i < count; i++) {
            const double loss = loss_of(comparison, variant, group_id(kind, i), measure);
            loser = loss > most ? group_id(kind, i) : loser;
            most = fmax(most, loss);
        }
    }
    return loser;
}

static void say_group(struct presentation *presentation, uint32_t variant, uint32_t group, enum measure measure)
{
    const struct comparison *comparison = presentation->comparison;
    const enum group_kind kind = kind_of_group(group);
    if (kind == GROUP_SIZE)
        SAY(presentation, "jobs with %s", group_label(comparison, group).text);
    else
        SAY(presentation, "%s %s", GROUP_KIND_INFO[kind].label,
            label_of(comparison_group_name(comparison, group), LONGEST_LABEL / 2).text);
    SAY(presentation, " (from %s to %s",
        measure_describe(measure, comparison_mean(comparison, presentation->featured[0], group, measure).mean).text,
        measure_describe(measure, comparison_mean(comparison, variant, group, measure).mean).text);
    if (measure != MEASURE_WAIT_MEAN)
        SAY(presentation, " %s hours", resource_name(presentation->resource));
    SAY(presentation, ")");
}

/* Names the worst team, and the worst other group. Jobs move between instance types, so a type is not a loser. */
static bool say_losers(struct presentation *presentation, uint32_t variant, enum measure measure, bool with_teams)
{
    const uint32_t team =
        with_teams ? find_loser(presentation->comparison, variant, measure, GROUP_TEAM, GROUP_TEAM) : SIM_NONE;
    const uint32_t other = find_loser(presentation->comparison, variant, measure, GROUP_PARTITION, GROUP_SIZE);
    if (team == SIM_NONE && other == SIM_NONE)
        return false;
    SAY(presentation, measure == MEASURE_WAIT_MEAN ? " The mean wait rises most for " : " Lost work rises most for ");
    if (team != SIM_NONE)
        say_group(presentation, variant, team, measure);
    SAY(presentation, "%s", team != SIM_NONE && other != SIM_NONE ? " and for " : "");
    if (other != SIM_NONE)
        say_group(presentation, variant, other, measure);
    SAY(presentation, ".");
    return true;
}

bool describe_losers(struct presentation *presentation, uint32_t variant, bool with_teams_by_wait)
{
    const bool by_wait = say_losers(presentation, variant, MEASURE_WAIT_MEAN, with_teams_by_wait);
    return say_losers(presentation, variant, measure_in(MEASURE_LOST_GPU_HOURS, presentation->resource), true) ||
           by_wait;
}
