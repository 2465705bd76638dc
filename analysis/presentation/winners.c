/* Which teams gain and which lose, and whether any is worse off for sharing. */
#include "analysis/presentation/presentation.h"

#include <math.h>

enum { MOST_NAMED = 3 };

/* The teams on one side of a change, the most affected first. */
struct side {
    uint32_t count, teams[MOST_NAMED];
    double amounts[MOST_NAMED];
};

static void side_add(struct side *side, uint32_t team, double amount)
{
    uint32_t place = side->count < MOST_NAMED ? side->count : MOST_NAMED;
    side->count++;
    for (; place && fabs(amount) > fabs(side->amounts[place - 1]); place--) {
        if (place < MOST_NAMED) {
            side->teams[place] = side->teams[place - 1];
            side->amounts[place] = side->amounts[place - 1];
        }
    }
    if (place < MOST_NAMED) {
        side->teams[place] = team;
        side->amounts[place] = amount;
    }
}

static void name_side(struct presentation *presentation, const struct side *side)
{
    for (uint32_t i = 0; i < side->count && i < MOST_NAMED; i++)
        SAY(presentation, "%s%s (%s)",
            !i                     ? ""
            : i + 1 == side->count ? " and "
                                   : ", ",
            group_label(presentation->comparison, side->teams[i]).text,
            signed_amount(UNIT_SECONDS, side->amounts[i]).text);
    if (side->count > MOST_NAMED)
        SAY(presentation, " and %u more", side->count - MOST_NAMED);
}

/* Only differences from the baseline are paired. Between two others, the sum of their margins bounds the true one. */
static struct estimate wait_change(const struct comparison *comparison, uint32_t variant, uint32_t reference,
                                   uint32_t team)
{
    const struct estimate to = comparison_difference(comparison, variant, team, MEASURE_WAIT_MEAN);
    const struct estimate from = comparison_difference(comparison, reference, team, MEASURE_WAIT_MEAN);
    return (struct estimate){to.mean - from.mean, to.low - from.high, to.high - from.low,
                             to.count < from.count ? to.count : from.count};
}

uint32_t describe_winners(struct presentation *presentation, uint32_t variant, uint32_t reference, bool dry)
{
    struct side gain = {0}, loss = {0};
    uint32_t unclear = 0, teams = 0;
    for (uint32_t team = 0; team < comparison_group_count(presentation->comparison, GROUP_TEAM); team++) {
        const struct estimate change = wait_change(presentation->comparison, variant, reference, team);
        const enum significance significance = significance_of(change);
        teams += significance != CHANGE_UNKNOWN;
        unclear += significance == CHANGE_NOISE;
        if ((significance == CHANGE_CLEAR || significance == CHANGE_UNTESTED) &&
            wait_change_matters(presentation->comparison, reference, team, change.mean))
            side_add(change.mean < 0 ? &gain : &loss, team, change.mean);
    }
    if (dry)
        return loss.count;
    struct text *draft = &presentation->draft;
    if (loss.count) {
        name_side(presentation, &loss);
        text_printf(draft, " wait%s longer; ", loss.count == 1 ? "s" : "");
    }
    if (gain.count > 1) {
        if (teams == 2)
            text_printf(draft, "both teams wait less, above all ");
        else
            text_printf(draft, "%s%u teams wait less, most of all ", gain.count == teams ? "all " : "", gain.count);
        gain.count = 1;
        name_side(presentation, &gain);
    } else if (gain.count) {
        name_side(presentation, &gain);
        text_printf(draft, " waits less");
    } else {
        text_printf(draft, loss.count ? "no team%s waits less" : "no team's wait%s changes much",
                    unclear ? " clearly" : "");
    }
    if (unclear && (gain.count || loss.count))
        text_printf(draft, "; for %u other%s the change is within noise", unclear, plural(unclear));
    return loss.count;
}

static bool shares(const struct run_summary *summary)
{
    return summary && summary->flags & SUMMARY_MAY_BORROW;
}

uint32_t twin_without_sharing(const struct presentation *presentation, uint32_t variant)
{
    const struct run_summary *summary = comparison_summary(presentation->comparison, variant);
    for (uint32_t i = 0; shares(summary) && i < presentation->featured_count; i++) {
        const struct run_summary *other = comparison_summary(presentation->comparison, presentation->featured[i]);
        if (other && (other->flags & (SUMMARY_USES_QUOTAS | SUMMARY_MAY_BORROW)) == SUMMARY_USES_QUOTAS &&
            other->setup == summary->setup)
            return presentation->featured[i];
    }
    return SIM_NONE;
}

static void describe_sharing(struct presentation *presentation, uint32_t variant, uint32_t twin)
{
    const bool some_lose = describe_winners(presentation, variant, twin, true);
    SAY(presentation, "%s: %s; ", variant_label(presentation->comparison, variant).text, some_lose ? "yes" : "no");
    describe_winners(presentation, variant, twin, false);
    SAY(presentation, ".");
    end_finding(presentation, true);
}

static uint32_t longest_waiting_lender(const struct comparison *comparison, uint32_t variant)
{
    uint32_t longest = 0;
    for (uint32_t team = 1; team < comparison_group_count(comparison, GROUP_TEAM); team++)
        if (comparison_mean(comparison, variant, team, MEASURE_RECLAIM_WAIT_MAX).mean >
            fmax(0, comparison_mean(comparison, variant, longest, MEASURE_RECLAIM_WAIT_MAX).mean))
            longest = team;
    return longest;
}

static void describe_reclaims(struct presentation *presentation)
{
    const struct comparison *comparison = presentation->comparison;
    bool begun = false;
    for (uint32_t i = 0; i < presentation->featured_count; i++) {
        const uint32_t variant = presentation->featured[i], team = longest_waiting_lender(comparison, variant);
        const double wait = comparison_mean(comparison, variant, team, MEASURE_RECLAIM_WAIT_MAX).mean;
        if (!(wait > 0) || comparison_failure(comparison, variant) == FAILURE_STORM)
            continue;
        SAY(presentation, "%s%s in %s (%s)", begun ? ", " : "The longest that a lender waited for its own quota was ",
            unit_describe(UNIT_SECONDS, wait).text, variant_label(comparison, variant).text,
            group_label(comparison, team).text);
        begun = true;
    }
    if (!begun)
        return;
    SAY(presentation, "%s.", presentation->has_intervals ? ", as a mean over the replications" : "");
    end_finding(presentation, false);
}

void add_sharing_findings(struct presentation *presentation)
{
    const struct comparison *comparison = presentation->comparison;
    const enum measure borrowed = measure_in(MEASURE_BORROWED_GPU_HOURS, presentation->resource);
    uint32_t last_twin = SIM_NONE;
    bool any_borrowed = false;
    for (uint32_t i = 0; i < presentation->featured_count; i++) {
        const uint32_t variant = presentation->featured[i], twin = twin_without_sharing(presentation, variant);
        any_borrowed |= twin == SIM_NONE && shares(comparison_summary(comparison, variant)) &&
                        overall_mean(comparison, variant, borrowed) > 0;
        if (twin == SIM_NONE || comparison_failure(comparison, variant) || comparison_failure(comparison, twin))
            continue;
        if (twin != last_twin) {
            SAY(presentation,
                "Is anyone worse off for sharing? By mean wait, against %s:", variant_label(comparison, twin).text);
            end_finding(presentation, false);
        }
        last_twin = twin;
        describe_sharing(presentation, variant, twin);
    }
    if (any_borrowed && last_twin == SIM_NONE) {
        text_printf(&presentation->draft,
                    "To see whether anyone is worse off for sharing, run a variant with team.*.strategy = dont_lend.");
        end_finding(presentation, false);
    }
    describe_reclaims(presentation);
}
