/* The teams' bills, for a scenario that names a chargeback rule. */
#include "analysis/presentation/cells.h"
#include "analysis/top_k.h"

#include <math.h>

static bool shows_bills(const struct presentation *presentation)
{
    for (uint32_t i = 0; i < presentation->featured_count; i++) {
        const struct run_summary *summary = comparison_summary(presentation->comparison, presentation->featured[i]);
        if (summary && summary->flags & SUMMARY_SHOWS_BILLS)
            return measure_occurs(presentation, MEASURE_COST);
    }
    return false;
}

static double largest_bill(const struct presentation *presentation, uint32_t team)
{
    double largest = 0;
    for (uint32_t i = 0; i < presentation->featured_count; i++)
        largest = fmax(largest,
                       comparison_mean(presentation->comparison, presentation->featured[i], team, MEASURE_BILL).mean);
    return largest;
}

void add_bill_table(struct presentation *presentation)
{
    if (!shows_bills(presentation))
        return;
    const struct comparison *comparison = presentation->comparison;
    const uint32_t all = comparison_group_count(comparison, GROUP_TEAM);
    double *sizes = arena_array(&presentation->arena, all, sizeof *sizes);
    uint32_t teams[MOST_LISTED_GROUPS], billed = 0;
    SAY(presentation, "Bill by team (%s)", label_of(currency_of(comparison), LONGEST_LABEL).text);
    struct result_table *result = add_table_of_variants(presentation, presentation_keep_draft(presentation));
    presentation->failed |= !sizes;
    if (!result || !sizes)
        return;
    for (uint32_t team = 0; team < all; team++)
        billed += (sizes[team] = largest_bill(presentation, team)) > 0;
    const uint32_t count = choose_top_k(sizes, all, MOST_LISTED_GROUPS, teams);
    for (uint32_t i = 0; i < count; i++) {
        table_cell(&result->table, "%s", group_label(comparison, teams[i]).text);
        put_row_of_variants(presentation, &result->table, teams[i], MEASURE_BILL);
    }
    table_cell(&result->table, "whole run");
    put_row_of_variants(presentation, &result->table, SIM_NONE, MEASURE_COST);
    if (billed > count) {
        SAY(presentation, "These are the largest %u of %u bills; chargeback.csv has all.", count, billed);
        result->footnote = presentation_keep_draft(presentation);
    }
}
