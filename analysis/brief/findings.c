/* What each variant changes, why jobs waited, and what a reader should be wary of. */
#include "analysis/brief/brief.h"

#include <math.h>

/* A smaller part of a cost, or range of a sweep, gets no sentence. */
#define WORTH_SAYING 0.02

static struct measure_text overall_text(const struct brief *brief, uint32_t variant, enum measure measure)
{
    return measure_describe(measure, overall_mean(brief->comparison, variant, measure));
}

static void describe_alone(struct brief *brief, uint32_t variant)
{
    const enum measure utilization = measure_in(MEASURE_GPU_UTILIZATION, brief->resource);
    if (isnan(overall_mean(brief->comparison, variant, MEASURE_WAIT_MEAN)))
        text_printf(&brief->draft, "No job was queued.");
    else if (overall_mean(brief->comparison, variant, MEASURE_WAIT_MAX) == 0)
        text_printf(&brief->draft, "No job waited.");
    else
        text_printf(&brief->draft, "Jobs waited %s on average, and 95%% of them at most %s.",
                    overall_text(brief, variant, MEASURE_WAIT_MEAN).text,
                    overall_text(brief, variant, MEASURE_WAIT_P95).text);
    if (!isnan(overall_mean(brief->comparison, variant, utilization)))
        text_printf(&brief->draft, " %ss were %s used.", resource_name(brief->resource),
                    overall_text(brief, variant, utilization).text);
    brief_end_finding(brief, false);
}

static void describe_wait_change(struct brief *brief, uint32_t variant)
{
    const struct estimate change = comparison_difference(brief->comparison, variant, SIM_NONE, MEASURE_WAIT_MEAN);
    const struct label phrase = change_phrase(brief->comparison, variant, SIM_NONE, MEASURE_WAIT_MEAN);
    text_printf(&brief->draft, "%s ", variant_label(brief->comparison, variant).text);
    switch (verdict_of(change)) {
    case VERDICT_UNKNOWN:
        text_printf(&brief->draft, "has no wait to compare");
        break;
    case VERDICT_SAME:
        text_printf(&brief->draft, "leaves the mean wait as it is");
        break;
    case VERDICT_NOISE:
        text_printf(&brief->draft, "changes the mean wait by %s, which is within noise", phrase.text);
        break;
    default:
        text_printf(&brief->draft, "%s the mean wait from %s to %s (%s)", change.mean < 0 ? "cuts" : "raises",
                    overall_text(brief, brief->featured[0], MEASURE_WAIT_MEAN).text,
                    overall_text(brief, variant, MEASURE_WAIT_MEAN).text, phrase.text);
    }
}

static void describe_cost_change(struct brief *brief, uint32_t variant)
{
    const double worth_saying = WORTH_SAYING * overall_mean(brief->comparison, brief->featured[0], MEASURE_COST);
    const struct estimate change = comparison_difference(brief->comparison, variant, SIM_NONE, MEASURE_COST);
    if (fabs(change.mean) > worth_saying && verdict_of(change) != VERDICT_NOISE)
        text_printf(&brief->draft, ", and costs %s (%s)", change.mean < 0 ? "less" : "more",
                    change_phrase(brief->comparison, variant, SIM_NONE, MEASURE_COST).text);
}

static void describe_variant(struct brief *brief, uint32_t variant)
{
    const uint32_t baseline = brief->featured[0];
    describe_wait_change(brief, variant);
    describe_cost_change(brief, variant);
    const bool told_under_sharing =
        twin_without_sharing(brief, variant) == baseline || twin_without_sharing(brief, baseline) == variant;
    if (comparison_team_count(brief->comparison) > 1 && !told_under_sharing) {
        text_printf(&brief->draft, ". By team, ");
        describe_winners(brief, variant, baseline, false);
    }
    text_printf(&brief->draft, ".");
    brief_end_finding(brief, false);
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

static void describe_best_point(struct brief *brief, enum measure measure)
{
    const struct comparison_plan *plan = comparison_plan(brief->comparison);
    uint32_t best = SIM_NONE;
    double lowest = INFINITY, highest = -INFINITY;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        const double value = overall_mean(brief->comparison, variant, measure);
        if (!plan->variants[variant].point)
            continue;
        best = value < lowest ? variant : best;
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
    }
    if (best == SIM_NONE || highest <= lowest * (1 + WORTH_SAYING))
        return;
    text_printf(&brief->draft, "Over the sweep, the %s runs from %s to %s. It is lowest", MEASURES[measure].label,
                measure_describe(measure, lowest).text, measure_describe(measure, highest).text);
    if (brief->featured_count > 1)
        text_printf(&brief->draft, " in %s", label_of(plan->variants[best].family, LONGEST_LABEL).text);
    for (uint32_t axis = 0; axis < plan->axis_count; axis++)
        text_printf(&brief->draft, " %s %s = %s", axis ? "and" : "with", label_of(plan->axes[axis], LONGEST_LABEL).text,
                    label_of(plan->variants[best].point[axis], LONGEST_LABEL).text);
    const uint32_t rivals = count_rivals(brief->comparison, best, measure);
    if (rivals)
        text_printf(&brief->draft, "%s %u other point%s",
                    brief->has_intervals ? "; its interval overlaps that of" : ", and as low at", rivals,
                    plural(rivals));
    text_printf(&brief->draft, ".");
    brief_end_finding(brief, false);
}

void add_variant_findings(struct brief *brief)
{
    if (comparison_plan(brief->comparison)->variant_count == 1)
        describe_alone(brief, brief->featured[0]);
    for (uint32_t i = 1; i < brief->featured_count; i++)
        describe_variant(brief, brief->featured[i]);
    describe_best_point(brief, MEASURE_WAIT_MEAN);
    describe_best_point(brief, MEASURE_COST);
}

void add_cause_findings(struct brief *brief)
{
    int previous = SIM_CAUSES;
    for (uint32_t i = 0; i < brief->featured_count; i++) {
        const struct picture *picture = variant_picture(brief->comparison, brief->featured[i]);
        if (!picture || !(picture->all.jobs.wait_total > 0))
            continue;
        const double *causes = picture->all.jobs.wait_causes;
        int chief = 0;
        for (int cause = 1; cause < SIM_CAUSES; cause++)
            chief = causes[cause] > causes[chief] ? cause : chief;
        const bool begun = previous != SIM_CAUSES;
        if (chief != previous)
            text_printf(&brief->draft, "%s%s", begun ? "; " : "The main cause of waiting is ", CAUSE_NAMES[chief]);
        if (brief->featured_count > 1)
            text_printf(&brief->draft, "%s %s", chief == previous ? "," : " in",
                        variant_label(brief->comparison, brief->featured[i]).text);
        text_printf(&brief->draft, " (%.0f%%%s)", 100 * causes[chief] / picture->all.jobs.wait_total,
                    begun ? "" : " of all wait");
        previous = chief;
    }
    if (previous != SIM_CAUSES)
        brief_end_pictured_finding(brief);
}

/* Says how many jobs `what`, and in which variant most. */
static void caution_of(struct brief *brief, enum measure measure, const char *what, const char *advice)
{
    const struct comparison_plan *plan = comparison_plan(brief->comparison);
    uint32_t worst = plan->baseline;
    double most = 0, fewest = INFINITY;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        const double count = overall_mean(brief->comparison, variant, measure);
        worst = count > most ? variant : worst;
        most = fmax(most, count);
        fewest = fmin(fewest, count);
    }
    if (most == 0)
        return;
    text_printf(&brief->draft, "%s%s job%s %s", fewest < most ? "Up to " : "", unit_describe(UNIT_COUNT, most).text,
                plural(most), what);
    if (fewest < most)
        text_printf(&brief->draft, " (in %s), so the variants did not do the same work",
                    variant_label(brief->comparison, worst).text);
    text_printf(&brief->draft, "; %s.", advice);
    brief_end_finding(brief, false);
}

static void caution_of_storms(struct brief *brief)
{
    const struct comparison_plan *plan = comparison_plan(brief->comparison);
    uint32_t first = SIM_NONE, count = 0;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++)
        if (overall_mean(brief->comparison, variant, MEASURE_EVICTION_STORM) > 0 && !count++)
            first = variant;
    if (!count)
        return;
    text_printf(&brief->draft, "An eviction storm was cut short in %s", variant_label(brief->comparison, first).text);
    if (count > 1)
        text_printf(&brief->draft, " and %u other variant%s", count - 1, plural(count - 1));
    text_printf(&brief->draft, ". Under Kueue, waits and lost work may be far greater than shown.");
    brief_end_finding(brief, false);
}

void add_cautions(struct brief *brief)
{
    caution_of_storms(brief);
    caution_of(brief, MEASURE_REJECTED, "could never run", "waits leave them out, and simcluster check says why");
    caution_of(brief, MEASURE_UNFINISHED, "did not finish", "their waits count only up to the end of the run");
    if (brief->replications > 1 && !brief->has_intervals)
        text_printf(&brief->draft, "Every replication gave the same result, so they say nothing about noise. A trace "
                                   "has no randomness until [trace] resample is set.");
    else if (brief->replications == 1 && comparison_plan(brief->comparison)->variant_count > 1)
        text_printf(&brief->draft, "One replication cannot tell a real difference from chance. For intervals, set "
                                   "[scenario] replications and, with a trace, [trace] resample.");
    else
        return;
    brief_end_finding(brief, false);
}
