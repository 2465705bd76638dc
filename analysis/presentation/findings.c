/* What each variant does to waits and cost, why jobs waited, and what fallback took. */
#include "analysis/chart_data.h"
#include "analysis/presentation/presentation.h"

#include <math.h>
#include <string.h>

/* A smaller part of a cost, or range of a sweep, gets no sentence. */
#define WORTH_SAYING 0.02

static void describe_wait_change(struct presentation *presentation, uint32_t variant)
{
    const struct estimate change =
        comparison_difference(presentation->comparison, variant, SIM_NONE, MEASURE_WAIT_MEAN);
    const struct label phrase = change_phrase(presentation->comparison, variant, SIM_NONE, MEASURE_WAIT_MEAN);
    SAY(presentation, "%s ", variant_label(presentation->comparison, variant).text);
    switch (significance_of(change)) {
    case CHANGE_UNKNOWN:
        SAY(presentation, "has no wait to compare");
        break;
    case CHANGE_SAME:
        SAY(presentation, "leaves the mean wait as it is");
        break;
    case CHANGE_NOISE:
        SAY(presentation, "changes the mean wait by %s, which is within noise", phrase.text);
        break;
    default:
        SAY(presentation, "%s the mean wait from %s to %s (%s)", change.mean < 0 ? "cuts" : "raises",
            overall_text(presentation->comparison, presentation->featured[0], MEASURE_WAIT_MEAN).text,
            overall_text(presentation->comparison, variant, MEASURE_WAIT_MEAN).text, phrase.text);
    }
}

static void describe_cost_change(struct presentation *presentation, uint32_t variant)
{
    const enum measure cost = comparison_leading(presentation->comparison, MEASURE_COST);
    const double worth_saying = WORTH_SAYING * overall_mean(presentation->comparison, presentation->featured[0], cost);
    const struct estimate change = comparison_difference(presentation->comparison, variant, SIM_NONE, cost);
    if (fabs(change.mean) > worth_saying && significance_of(change) != CHANGE_NOISE)
        SAY(presentation, ", and costs %s (%s)", change.mean < 0 ? "less" : "more",
            change_phrase(presentation->comparison, variant, SIM_NONE, cost).text);
}

static void describe_variant(struct presentation *presentation, uint32_t variant)
{
    const uint32_t baseline = presentation->featured[0];
    describe_wait_change(presentation, variant);
    describe_cost_change(presentation, variant);
    const bool told_under_sharing = twin_without_sharing(presentation, variant) == baseline ||
                                    twin_without_sharing(presentation, baseline) == variant;
    if (comparison_group_count(presentation->comparison, GROUP_TEAM) > 1 && !told_under_sharing) {
        SAY(presentation, ". By team, ");
        describe_winners(presentation, variant, baseline, false);
    }
    SAY(presentation, ".");
    /* The verdict has told the price of the best. */
    if (variant != presentation->ranking->best)
        describe_losers(presentation, variant, false);
    end_finding(presentation, false);
}

static void describe_sweep_range(struct presentation *presentation, enum measure measure)
{
    const struct comparison *comparison = presentation->comparison;
    const struct comparison_plan *plan = comparison_plan(comparison);
    double lowest = INFINITY, highest = -INFINITY;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        if (!plan->variants[variant].point || comparison_failure(comparison, variant))
            continue;
        lowest = fmin(lowest, overall_mean(comparison, variant, measure));
        highest = fmax(highest, overall_mean(comparison, variant, measure));
    }
    if (!(highest > lowest * (1 + WORTH_SAYING)))
        return;
    SAY(presentation, "Over the sweep, the %s runs from %s to %s.", MEASURES[measure].label,
        measure_describe(measure, lowest).text, amount_label(comparison, measure, highest).text);
    end_finding(presentation, false);
}

/* A variant that does not run its jobs has waits that mean nothing, so none is compared with it. */
void add_variant_findings(struct presentation *presentation)
{
    const struct comparison *comparison = presentation->comparison;
    for (uint32_t i = 1; i < presentation->featured_count; i++)
        if (!comparison_failure(comparison, presentation->featured[0]) &&
            !comparison_failure(comparison, presentation->featured[i]))
            describe_variant(presentation, presentation->featured[i]);
    describe_sweep_range(presentation, MEASURE_WAIT_MEAN);
    describe_sweep_range(presentation, comparison_leading(comparison, MEASURE_COST));
}

/* NULL if no job waited. Sets *share to its part of all wait. */
static const char *chief_cause(const struct named_arrays *charts, double *share)
{
    const struct named_array *chief = NULL;
    double total = 0;
    for (size_t i = 0; charts && i < charts->list.count; i++) {
        const struct named_array *array = &charts->list.items[i];
        if (strcmp(array->name.kind, CHART_CAUSE) != 0 || *array->name.owner || !array->count)
            continue;
        total += array->values[0];
        chief = !chief || array->values[0] > chief->values[0] ? array : chief;
    }
    *share = chief ? chief->values[0] / total : 0;
    return chief ? chief->name.part : NULL;
}

void add_cause_findings(struct presentation *presentation)
{
    const char *previous = NULL;
    for (uint32_t i = 0; i < presentation->featured_count; i++) {
        const uint32_t variant = presentation->featured[i];
        double share;
        const char *chief = chief_cause(variant_charts(presentation->comparison, variant), &share);
        if (!chief || comparison_failure(presentation->comparison, variant) == FAILURE_STORM)
            continue;
        const bool repeats = previous && strcmp(chief, previous) == 0;
        if (!repeats)
            SAY(presentation, "%s%s", previous ? "; " : "The main cause of waiting is ",
                label_of(chief, LONGEST_LABEL).text);
        if (presentation->featured_count > 1)
            SAY(presentation, "%s %s", repeats ? "," : " in", variant_label(presentation->comparison, variant).text);
        SAY(presentation, " (%.0f%%%s)", 100 * share, previous ? "" : " of all wait");
        previous = chief;
    }
    if (!previous)
        return;
    SAY(presentation, "%s.", presentation->has_intervals ? ", in the first replication" : "");
    end_finding(presentation, false);
}

static void describe_fallback(struct presentation *presentation, uint32_t variant, double share)
{
    const struct comparison *comparison = presentation->comparison;
    const double time = overall_mean(comparison, variant, MEASURE_FALLBACK_EXTRA_TIME);
    const double cost = overall_mean(comparison, variant, MEASURE_FALLBACK_EXTRA_COST);
    SAY(presentation, "In %s, %s of the %s hours ran on fallback types. That work took ",
        variant_label(comparison, variant).text, unit_describe(UNIT_SHARE, share).text,
        resource_name(presentation->resource));
    if (time != 0)
        SAY(presentation, "%s %s in all", unit_describe(UNIT_SECONDS, fabs(time)).text, time > 0 ? "longer" : "less");
    else
        SAY(presentation, "no extra time");
    if (isnan(cost))
        SAY(presentation, "; its extra cost is unknown.");
    else
        SAY(presentation, ", and cost %s %s than on the first types.",
            amount_label(comparison, MEASURE_COST, fabs(cost)).text, cost < 0 ? "less" : "more");
    end_finding(presentation, false);
}

void add_fallback_findings(struct presentation *presentation)
{
    for (uint32_t i = 0; i < presentation->featured_count; i++) {
        const uint32_t variant = presentation->featured[i];
        const double share = overall_mean(presentation->comparison, variant,
                                          measure_in(MEASURE_FALLBACK_GPU_SHARE, presentation->resource));
        if (share > 0 && comparison_failure(presentation->comparison, variant) != FAILURE_STORM)
            describe_fallback(presentation, variant, share);
    }
}
