/* What each variant changes, why jobs waited, and what a reader should be wary of. */
#include "analysis/chart_data.h"
#include "analysis/presentation/presentation.h"

#include <math.h>
#include <string.h>

/* A smaller part of a cost, or range of a sweep, gets no sentence. */
#define WORTH_SAYING 0.02

static struct measure_text overall_text(const struct presentation *presentation, uint32_t variant, enum measure measure)
{
    return measure_describe(measure, overall_mean(presentation->comparison, variant, measure));
}

static void describe_alone(struct presentation *presentation, uint32_t variant)
{
    const enum measure utilization = measure_in(MEASURE_GPU_UTILIZATION, presentation->resource);
    if (isnan(overall_mean(presentation->comparison, variant, MEASURE_WAIT_MEAN)))
        text_printf(&presentation->draft, "No job was queued.");
    else if (overall_mean(presentation->comparison, variant, MEASURE_WAIT_MAX) == 0)
        text_printf(&presentation->draft, "No job waited.");
    else
        text_printf(&presentation->draft, "Jobs waited %s on average, and 95%% of them at most %s.",
                    overall_text(presentation, variant, MEASURE_WAIT_MEAN).text,
                    overall_text(presentation, variant, MEASURE_WAIT_P95).text);
    if (!isnan(overall_mean(presentation->comparison, variant, utilization)))
        text_printf(&presentation->draft, " %ss were %s used.", resource_name(presentation->resource),
                    overall_text(presentation, variant, utilization).text);
    presentation_end_finding(presentation, false);
}

static void describe_wait_change(struct presentation *presentation, uint32_t variant)
{
    const struct estimate change =
        comparison_difference(presentation->comparison, variant, SIM_NONE, MEASURE_WAIT_MEAN);
    const struct label phrase = change_phrase(presentation->comparison, variant, SIM_NONE, MEASURE_WAIT_MEAN);
    text_printf(&presentation->draft, "%s ", variant_label(presentation->comparison, variant).text);
    switch (significance_of(change)) {
    case CHANGE_UNKNOWN:
        text_printf(&presentation->draft, "has no wait to compare");
        break;
    case CHANGE_SAME:
        text_printf(&presentation->draft, "leaves the mean wait as it is");
        break;
    case CHANGE_NOISE:
        text_printf(&presentation->draft, "changes the mean wait by %s, which is within noise", phrase.text);
        break;
    default:
        text_printf(&presentation->draft, "%s the mean wait from %s to %s (%s)", change.mean < 0 ? "cuts" : "raises",
                    overall_text(presentation, presentation->featured[0], MEASURE_WAIT_MEAN).text,
                    overall_text(presentation, variant, MEASURE_WAIT_MEAN).text, phrase.text);
    }
}

static void describe_cost_change(struct presentation *presentation, uint32_t variant)
{
    const double worth_saying =
        WORTH_SAYING * overall_mean(presentation->comparison, presentation->featured[0], MEASURE_COST);
    const struct estimate change = comparison_difference(presentation->comparison, variant, SIM_NONE, MEASURE_COST);
    if (fabs(change.mean) > worth_saying && significance_of(change) != CHANGE_NOISE)
        text_printf(&presentation->draft, ", and costs %s (%s)", change.mean < 0 ? "less" : "more",
                    change_phrase(presentation->comparison, variant, SIM_NONE, MEASURE_COST).text);
}

static void describe_variant(struct presentation *presentation, uint32_t variant)
{
    const uint32_t baseline = presentation->featured[0];
    describe_wait_change(presentation, variant);
    describe_cost_change(presentation, variant);
    const bool told_under_sharing = twin_without_sharing(presentation, variant) == baseline ||
                                    twin_without_sharing(presentation, baseline) == variant;
    if (comparison_group_count(presentation->comparison, GROUP_TEAM) > 1 && !told_under_sharing) {
        text_printf(&presentation->draft, ". By team, ");
        describe_winners(presentation, variant, baseline, false);
    }
    text_printf(&presentation->draft, ".");
    presentation_end_finding(presentation, false);
}

/* The other points that are as low, or whose interval against the baseline overlaps that of the best. */
static uint32_t count_rivals(const struct comparison *comparison, uint32_t best, enum measure measure)
{
    const struct comparison_plan *plan = comparison_plan(comparison);
    const struct estimate own = comparison_difference(comparison, best, SIM_NONE, measure);
    uint32_t rivals = 0;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        const struct estimate other = comparison_difference(comparison, variant, SIM_NONE, measure);
        rivals += variant != best && plan->variants[variant].point && (other.mean == own.mean || other.low <= own.high);
    }
    return rivals;
}

static void describe_best_point(struct presentation *presentation, enum measure measure)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    uint32_t best = SIM_NONE;
    double lowest = INFINITY, highest = -INFINITY;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        const double value = overall_mean(presentation->comparison, variant, measure);
        if (!plan->variants[variant].point)
            continue;
        best = value < lowest ? variant : best;
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
    }
    if (best == SIM_NONE || highest <= lowest * (1 + WORTH_SAYING))
        return;
    text_printf(&presentation->draft, "Over the sweep, the %s runs from %s to %s. It is lowest",
                MEASURES[measure].label, measure_describe(measure, lowest).text,
                measure_describe(measure, highest).text);
    if (presentation->featured_count > 1)
        text_printf(&presentation->draft, " in %s", label_of(plan->variants[best].family, LONGEST_LABEL).text);
    for (uint32_t axis = 0; axis < plan->axis_count; axis++)
        text_printf(&presentation->draft, " %s %s = %s", axis ? "and" : "with",
                    label_of(plan->axes[axis], LONGEST_LABEL).text,
                    label_of(plan->variants[best].point[axis], LONGEST_LABEL).text);
    const uint32_t rivals = count_rivals(presentation->comparison, best, measure);
    if (rivals)
        text_printf(&presentation->draft, "%s %u other point%s",
                    presentation->has_intervals ? "; its interval overlaps that of" : ", and as low at", rivals,
                    plural(rivals));
    text_printf(&presentation->draft, ".");
    presentation_end_finding(presentation, false);
}

void add_variant_findings(struct presentation *presentation)
{
    if (comparison_plan(presentation->comparison)->variant_count == 1)
        describe_alone(presentation, presentation->featured[0]);
    for (uint32_t i = 1; i < presentation->featured_count; i++)
        describe_variant(presentation, presentation->featured[i]);
    describe_best_point(presentation, MEASURE_WAIT_MEAN);
    describe_best_point(presentation, MEASURE_COST);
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
    presentation_end_finding(presentation, false);
}

/* Says how many jobs `what`, and in which variant most. */
static void caution_of(struct presentation *presentation, enum measure measure, const char *what, const char *advice)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    uint32_t worst = plan->baseline;
    double most = 0, fewest = INFINITY;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        const double count = overall_mean(presentation->comparison, variant, measure);
        worst = count > most ? variant : worst;
        most = fmax(most, count);
        fewest = fmin(fewest, count);
    }
    if (most == 0)
        return;
    text_printf(&presentation->draft, "%s%s job%s %s", fewest < most ? "Up to " : "",
                unit_describe(UNIT_COUNT, most).text, plural(most), what);
    if (fewest < most)
        text_printf(&presentation->draft, " (in %s), so the variants did not do the same work",
                    variant_label(presentation->comparison, worst).text);
    text_printf(&presentation->draft, "; %s.", advice);
    presentation_end_finding(presentation, false);
}

static void caution_of_storms(struct presentation *presentation)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    uint32_t first = SIM_NONE, count = 0;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++)
        if (overall_mean(presentation->comparison, variant, MEASURE_EVICTION_STORM) > 0 && !count++)
            first = variant;
    if (!count)
        return;
    text_printf(&presentation->draft, "An eviction storm was cut short in %s",
                variant_label(presentation->comparison, first).text);
    if (count > 1)
        text_printf(&presentation->draft, " and %u other variant%s", count - 1, plural(count - 1));
    text_printf(&presentation->draft, ". Under Kueue, waits and lost work may be far greater than shown.");
    presentation_end_finding(presentation, false);
}

void add_cautions(struct presentation *presentation)
{
    caution_of_storms(presentation);
    caution_of(presentation, MEASURE_REJECTED, "could never run",
               "waits leave them out, and simcluster check says why");
    caution_of(presentation, MEASURE_UNFINISHED, "did not finish", "their waits count only up to the end of the run");
    if (presentation->replications > 1 && !presentation->has_intervals)
        text_printf(&presentation->draft,
                    "Every replication gave the same result, so they say nothing about noise. A trace "
                    "has no randomness until [trace] resample is set.");
    else if (presentation->replications == 1 && comparison_plan(presentation->comparison)->variant_count > 1)
        text_printf(&presentation->draft,
                    "One replication cannot tell a real difference from chance. For intervals, set "
                    "[scenario] replications and, with a trace, [trace] resample.");
    else
        return;
    presentation_end_finding(presentation, false);
}
