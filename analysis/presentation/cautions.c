/* What a reader should be wary of, and what is left out. */
#include "analysis/presentation/presentation.h"

#include <math.h>

/* How a measure of the whole run is spread over the variants that have figures. */
struct spread_over_variants {
    double most, fewest;
    uint32_t worst, count; /* the variant with the most, and how many have any */
};

static struct spread_over_variants spread_of(const struct comparison *comparison, enum measure measure)
{
    struct spread_over_variants spread = {.fewest = INFINITY};
    for (uint32_t variant = 0; variant < comparison_plan(comparison)->variant_count; variant++) {
        const double value = overall_mean(comparison, variant, measure);
        if (comparison_failure(comparison, variant) == FAILURE_STORM && measure != MEASURE_EVICTION_STORM)
            continue;
        spread.worst = value > spread.most ? variant : spread.worst;
        spread.most = fmax(spread.most, value);
        spread.fewest = fmin(spread.fewest, value);
        spread.count += value > 0;
    }
    return spread;
}

/* Says how many jobs `what`, and in which variant most. */
static void caution_of(struct presentation *presentation, enum measure measure, const char *what, const char *advice)
{
    const struct spread_over_variants spread = spread_of(presentation->comparison, measure);
    const bool differs = spread.fewest < spread.most;
    if (!spread.count)
        return;
    SAY(presentation, "%s%s job%s %s", differs ? "Up to " : "", unit_describe(UNIT_COUNT, spread.most).text,
        plural(spread.most), what);
    if (differs)
        SAY(presentation, " (in %s), so the variants did not do the same work",
            variant_label(presentation->comparison, spread.worst).text);
    SAY(presentation, "; %s.", advice);
    end_finding(presentation, false);
}

static void say_where(struct presentation *presentation, struct spread_over_variants spread)
{
    SAY(presentation, "%s", variant_label(presentation->comparison, spread.worst).text);
    if (spread.count > 1)
        SAY(presentation, " and %u other%s", spread.count - 1, plural(spread.count - 1));
}

static void caution_of_evictions(struct presentation *presentation)
{
    const struct spread_over_variants storms = spread_of(presentation->comparison, MEASURE_EVICTION_STORM);
    const struct spread_over_variants loops = spread_of(presentation->comparison, MEASURE_EVICTION_LOOPS);
    if (storms.count) {
        SAY(presentation, "An eviction storm stopped ");
        say_where(presentation, storms);
        SAY(presentation,
            ": evicted jobs lost their work and evicted others in turn. A stopped run has no figures to compare.");
        end_finding(presentation, false);
    }
    if (loops.count) {
        SAY(presentation, "Eviction loops were cut short in ");
        say_where(presentation, loops);
        SAY(presentation, ", so evictions may be too few; try timing = real.");
        end_finding(presentation, false);
    }
}

static void tell_what_is_left_out(struct presentation *presentation)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    uint32_t named = 0;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++)
        named += is_featured(plan, variant) && comparison_run_count(presentation->comparison, variant);
    if (named > presentation->featured_count) {
        SAY(presentation, "Of the %u named variants, the baseline and the best %u are shown; comparison.csv has all.",
            named, presentation->featured_count - 1);
        end_finding(presentation, false);
    }
    for (enum group_kind kind = 0; kind < GROUP_KINDS; kind++) {
        if (!comparison_left_out(presentation->comparison, kind))
            continue;
        SAY(presentation,
            "There are no results by %s, since the jobs have too many different ones. A goal that names one brings "
            "them back.",
            GROUP_KIND_INFO[kind].label);
        end_finding(presentation, false);
    }
}

void add_cautions(struct presentation *presentation)
{
    caution_of_evictions(presentation);
    caution_of(presentation, MEASURE_REJECTED, "could never run",
               "waits leave them out, and simcluster check says why");
    caution_of(presentation, MEASURE_UNFINISHED, "did not finish",
               "their waits count up to the end of the run or the period, whichever is later");
    tell_what_is_left_out(presentation);
    if (presentation->replications > 1 && !presentation->has_intervals)
        SAY(presentation, "Every replication gave the same result, so they say nothing about noise. A trace has no "
                          "randomness until [trace] resample is set.");
    else if (presentation->replications == 1 && comparison_plan(presentation->comparison)->variant_count > 1)
        SAY(presentation, "One replication cannot tell a real difference from chance. For intervals, set [scenario] "
                          "replications and, with a trace, [trace] resample.");
    else
        return;
    end_finding(presentation, false);
}
