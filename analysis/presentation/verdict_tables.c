/* What goes with the verdict: its price by team, the goals, and what each variant changes. */
#include "analysis/presentation/cells.h"
#include "analysis/top_k.h"

#include <math.h>

enum { MOST_LISTED_CHANGES = 8 };

/* Teams that lose work come first, and then those whose wait changes most. */
static uint32_t choose_teams(struct presentation *presentation, uint32_t variant, uint32_t *teams, uint32_t *active)
{
    const struct comparison *comparison = presentation->comparison;
    const enum measure lost = measure_in(MEASURE_LOST_GPU_HOURS, presentation->resource);
    const uint32_t all = comparison_group_count(comparison, GROUP_TEAM);
    double *weights = arena_array(&presentation->arena, all, sizeof *weights);
    presentation->failed |= !weights;
    for (uint32_t team = 0; weights && team < all; team++) {
        if (!(comparison_mean(comparison, variant, team, MEASURE_JOBS).mean > 0))
            continue;
        const double wait = fmax(0, fabs(comparison_difference(comparison, variant, team, MEASURE_WAIT_MEAN).mean));
        weights[team] = 2 - 1 / (1 + wait) + fmax(0, comparison_difference(comparison, variant, team, lost).mean);
        ++*active;
    }
    return weights ? choose_top_k(weights, all, MOST_LISTED_GROUPS, teams) : 0;
}

static void add_price_table(struct presentation *presentation, uint32_t variant)
{
    const struct comparison *comparison = presentation->comparison;
    const enum measure columns[] = {MEASURE_WAIT_MEAN, MEASURE_PREEMPTIONS,
                                    measure_in(MEASURE_LOST_GPU_HOURS, presentation->resource)};
    uint32_t teams[MOST_LISTED_GROUPS], active = 0;
    const uint32_t count = choose_teams(presentation, variant, teams, &active);
    /* Without evictions, the table of waits by team says it all. */
    if (count < 2 ||
        (is_featured(comparison_plan(comparison), variant) &&
         !(overall_mean(comparison, variant, columns[1]) + overall_mean(comparison, variant, columns[2]) > 0)))
        return;
    SAY(presentation, "%s by team", choice_label(comparison, variant).text);
    struct result_table *result = add_table(presentation, presentation_keep_draft(presentation), 1, COUNT_OF(columns));
    if (!result)
        return;
    table_cell(&result->table, "%s", "");
    for (size_t c = 0; c < COUNT_OF(columns); c++)
        table_cell(&result->table, "%s", columns[c] == MEASURE_PREEMPTIONS ? "evictions" : MEASURES[columns[c]].label);
    for (uint32_t i = 0; i < count; i++) {
        table_cell(&result->table, "%s", group_label(comparison, teams[i]).text);
        for (size_t c = 0; c < COUNT_OF(columns); c++)
            put_value_and_change(&result->table, comparison, (struct figure){variant, teams[i], columns[c]}, false);
    }
    if (active > count) {
        SAY(presentation,
            "These are the %u of %u teams that lose most work or whose wait changes most; comparison.csv has all.",
            count, active);
        result->footnote = presentation_keep_draft(presentation);
    }
}

static void put_goal_cell(struct table *table, const struct comparison *comparison, const struct goal *goal,
                          uint32_t variant)
{
    const struct metric_value value = metric_read(&goal->metric, comparison, variant);
    const bool met = goal_is_met(goal, &value);
    if (value.failure == FAILURE_STORM)
        table_cell(table, "%s", storm_phrase(comparison, variant).text);
    else
        table_cell(table, "%s", measure_describe(goal->metric.measure, value.estimate.mean).text);
    if (goal_is_within_noise(goal, &value))
        table_note(table, met ? "~met" : "~missed", met ? TONE_NOISE : TONE_WORSE);
    else
        table_note(table,
                   met                                   ? "met"
                   : value.failure == FAILURE_STUCK_JOBS ? "stuck"
                                                         : "missed",
                   met ? TONE_BETTER : TONE_WORSE);
}

static void add_goal_table(struct presentation *presentation)
{
    const struct goals goals = comparison_goals(presentation->comparison);
    struct result_table *result = goals.count ? add_table_of_variants(presentation, "Goals") : NULL;
    for (size_t g = 0; result && g < goals.count; g++) {
        table_cell(&result->table, "%s", goal_label(presentation->comparison, &goals.items[g]).text);
        for (uint32_t i = 0; i < presentation->featured_count; i++)
            put_goal_cell(&result->table, presentation->comparison, &goals.items[g], presentation->featured[i]);
    }
}

void add_verdict_tables(struct presentation *presentation)
{
    const uint32_t best = presentation->ranking->best;
    if (best != SIM_NONE && best != presentation->featured[0])
        add_price_table(presentation, best);
    add_goal_table(presentation);
}

void add_changes(struct presentation *presentation)
{
    for (uint32_t i = 1; i < presentation->featured_count; i++) {
        const struct compared_variant *variant =
            &comparison_plan(presentation->comparison)->variants[presentation->featured[i]];
        if (!variant->changes)
            continue;
        SAY(presentation, "%s%s", variant_label(presentation->comparison, presentation->featured[i]).text,
            variant->change_count ? ": " : " changes no setting");
        for (uint32_t c = 0; c < variant->change_count && c < MOST_LISTED_CHANGES; c++) {
            const struct changed_setting *change = &variant->changes[c];
            SAY(presentation, "%s%s%s%s", c ? "; " : "", label_of(change->path, LONGEST_LABEL).text,
                change->after ? " = " : " is removed",
                label_of(change->after ? change->after : "", LONGEST_LABEL).text);
        }
        if (variant->change_count > MOST_LISTED_CHANGES)
            SAY(presentation, "; and %u more, which are in scenario.resolved.ini",
                variant->change_count - MOST_LISTED_CHANGES);
        end_sentence(presentation, &presentation->changes, false);
    }
}
