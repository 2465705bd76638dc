/* The variants side by side: overall, by each kind of group, and over a sweep. */
#include "analysis/presentation/cells.h"
#include "analysis/top_k.h"

#include <math.h>

enum { MOST_LISTED_POINTS = 24, MOST_LISTED_AXES = 32 };

static bool is_worth_a_row(const struct presentation *presentation, enum measure measure)
{
    if (measure == MEASURE_FAIRNESS)
        return comparison_group_count(presentation->comparison, GROUP_TEAM) > 1;
    if (measure == MEASURE_WAIT_MEAN || measure == MEASURE_WAIT_P95)
        return true;
    return measure_occurs(presentation, measure);
}

/* NULL if there is nothing to explain. */
static const char *explain_overall_table(struct presentation *presentation)
{
    const struct comparison *comparison = presentation->comparison;
    const enum measure cost = comparison_leading(comparison, MEASURE_COST);
    const uint32_t baseline = presentation->featured[0];
    bool lacks_price = false;
    for (uint32_t i = 0; i < presentation->featured_count; i++)
        lacks_price |= !comparison_failure(comparison, presentation->featured[i]) &&
                       isnan(overall_mean(comparison, presentation->featured[i], MEASURE_COST));
    if (cost == MEASURE_PERIOD_COST) {
        SAY(presentation, "The period ends at %s",
            comparison_plan(comparison)->variants[baseline].has_until ? "until" : "the last submit");
        if (!isnan(overall_mean(comparison, baseline, MEASURE_PERIOD_END)))
            SAY(presentation, " (%s)", overall_text(comparison, baseline, MEASURE_PERIOD_END).text);
        SAY(presentation, "%s.",
            measure_occurs(presentation, MEASURE_PERIOD_WAITING_JOBS) ? ", and work that is queued then is left waiting"
                                                                      : "");
    }
    if (lacks_price && measure_occurs(presentation, cost))
        SAY(presentation, "%sA cost is unknown where a type of node has no price.",
            presentation->draft.bytes.count ? " " : "");
    return presentation->draft.bytes.count ? presentation_keep_draft(presentation) : NULL;
}

static void add_overall_table(struct presentation *presentation)
{
    static const enum measure ROWS[] = {
        MEASURE_BACKLOG_HALVED,
        MEASURE_BACKLOG_CLEARED,
        MEASURE_BACKLOG_LEFT,
        MEASURE_WAIT_MEAN,
        MEASURE_WAIT_P95,
        MEASURE_WAIT_MAX,
        MEASURE_GPU_UTILIZATION,
        MEASURE_COST,
        MEASURE_COST_PER_USEFUL_GPU_HOUR,
        MEASURE_PERIOD_WAITING_GPU_HOURS,
        MEASURE_SLOWDOWN_MEAN,
        MEASURE_TOPOLOGY_WAIT_MEAN,
        MEASURE_TOPOLOGY_IDLE_GPU_HOURS,
        MEASURE_SPANNING_SHARE,
        MEASURE_SPAN_LOST_GPU_HOURS,
        MEASURE_BORROWED_GPU_HOURS,
        MEASURE_PREEMPTIONS,
        MEASURE_INTERRUPTIONS,
        MEASURE_LOST_GPU_HOURS,
        MEASURE_EVICTION_LOOPS,
        MEASURE_FAIRNESS,
        MEASURE_MAKESPAN,
        MEASURE_FALLBACK_GPU_SHARE,
        MEASURE_TOPOLOGY_WAIT_MEAN,
        MEASURE_TOPOLOGY_IDLE_GPU_HOURS,
        MEASURE_SPANNING_SHARE,
        MEASURE_SPAN_LOST_GPU_HOURS,
        MEASURE_TIMEOUT,
        MEASURE_REJECTED,
        MEASURE_UNFINISHED,
        MEASURE_STUCK,
        MEASURE_SKIPPED,
    };
    struct result_table *result = add_table_of_variants(presentation, "Overall");
    for (size_t i = 0; result && i < COUNT_OF(ROWS); i++) {
        const enum measure measure = comparison_leading(presentation->comparison, ROWS[i]);
        if (!is_worth_a_row(presentation, measure))
            continue;
        table_cell(&result->table, "%s", measure_label(presentation->comparison, measure).text);
        put_row_of_variants(presentation, &result->table, SIM_NONE, measure);
    }
    if (result)
        result->footnote = explain_overall_table(presentation);
}

/* How much a reader would miss the group: by the wait that it gains or loses in all, or with one variant by all its
 * wait. */
static double group_interest(const struct presentation *presentation, uint32_t group)
{
    double interest = 0;
    for (uint32_t i = 0; i < presentation->featured_count; i++) {
        const uint32_t variant = presentation->featured[i];
        const double jobs = comparison_mean(presentation->comparison, variant, group, MEASURE_JOBS).mean;
        const struct estimate wait = (presentation->featured_count > 1 ? comparison_difference : comparison_mean)(
            presentation->comparison, variant, group, MEASURE_WAIT_MEAN);
        if (jobs > 0)
            interest = fmax(interest, 1 + fmax(0, fabs(wait.mean)) * sqrt(jobs));
    }
    return interest;
}

static struct result_table *add_group_waits(struct presentation *presentation, const uint32_t *groups, uint32_t count)
{
    SAY(presentation, "Mean wait by %s", GROUP_KIND_INFO[kind_of_group(groups[0])].label);
    struct result_table *result = add_table_of_variants(presentation, presentation_keep_draft(presentation));
    for (uint32_t i = 0; result && i < count; i++) {
        table_cell(&result->table, "%s", group_label(presentation->comparison, groups[i]).text);
        put_row_of_variants(presentation, &result->table, groups[i], MEASURE_WAIT_MEAN);
    }
    return result;
}

/* With one variant, there is room for a column for each measure. */
static struct result_table *add_group_measures(struct presentation *presentation, const uint32_t *groups,
                                               uint32_t count)
{
    static const enum measure COLUMNS[] = {MEASURE_JOBS,          MEASURE_WAIT_MEAN,          MEASURE_WAIT_P95,
                                           MEASURE_GPU_HOURS,     MEASURE_BORROWED_GPU_HOURS, MEASURE_LENT_GPU_HOURS,
                                           MEASURE_LOST_GPU_HOURS};
    static const char *const HEADINGS[] = {NULL, NULL, NULL, NULL, "borrowed", "lent", "lost"};
    const enum group_kind kind = kind_of_group(groups[0]);
    const bool plain = !measure_occurs(presentation, measure_in(MEASURE_BORROWED_GPU_HOURS, presentation->resource)) &&
                       !measure_occurs(presentation, measure_in(MEASURE_LOST_GPU_HOURS, presentation->resource));
    const uint32_t columns = kind != GROUP_TEAM ? 3 : plain ? 4 : COUNT_OF(COLUMNS);
    SAY(presentation, "By %s", GROUP_KIND_INFO[kind].label);
    struct result_table *result = add_table(presentation, presentation_keep_draft(presentation), 1, columns);
    if (!result)
        return NULL;
    table_cells(&result->table, "");
    for (uint32_t c = 0; c < columns; c++)
        table_cell(&result->table, "%s",
                   HEADINGS[c] ? HEADINGS[c] : MEASURES[measure_in(COLUMNS[c], presentation->resource)].label);
    for (uint32_t i = 0; i < count; i++) {
        table_cell(&result->table, "%s", group_label(presentation->comparison, groups[i]).text);
        for (uint32_t c = 0; c < columns; c++) {
            const struct figure figure = {presentation->featured[0], groups[i],
                                          measure_in(COLUMNS[c], presentation->resource)};
            if (COLUMNS[c] == MEASURE_WAIT_MEAN)
                put_value_and_change(&result->table, presentation->comparison, figure, false);
            else
                put_value(&result->table, presentation->comparison, figure);
        }
    }
    return result;
}

static void add_group_table(struct presentation *presentation, enum group_kind kind)
{
    const uint32_t all = comparison_group_count(presentation->comparison, kind);
    double *interests = arena_array(&presentation->arena, all, sizeof *interests);
    uint32_t groups[MOST_LISTED_GROUPS], active = 0;
    presentation->failed |= !interests;
    for (uint32_t i = 0; interests && i < all; i++)
        active += (interests[i] = group_interest(presentation, group_id(kind, i))) > 0;
    if (active < 2)
        return;
    const uint32_t count = choose_top_k(interests, all, MOST_LISTED_GROUPS, groups);
    for (uint32_t i = 0; i < count; i++)
        groups[i] = group_id(kind, groups[i]);
    if (kind == GROUP_SIZE)
        sort_by_size(presentation->comparison, groups, count);
    struct result_table *result =
        (presentation->featured_count > 1 ? add_group_waits : add_group_measures)(presentation, groups, count);
    if (result && active > count) {
        SAY(presentation, "These are the %u of %u whose wait %s most; %s has all.", count, active,
            presentation->featured_count > 1 ? "changes" : "matters",
            kind == GROUP_TEAM ? "comparison.csv" : "groups.csv");
        result->footnote = presentation_keep_draft(presentation);
    }
}

static void put_point(const struct presentation *presentation, struct table *table,
                      const struct compared_variant *point, uint32_t axes)
{
    if (presentation->featured_count > 1)
        table_cell(table, "%s", point ? label_of(point->family, LONGEST_LABEL).text : "variant");
    for (uint32_t axis = 0; axis < axes; axis++)
        table_cell(table, "%s",
                   (point ? label_of(point->point[axis], LONGEST_LABEL)
                          : axis_label(comparison_plan(presentation->comparison), axis))
                       .text);
}

static const char *standing_word(const struct presentation *presentation, uint32_t variant)
{
    static const char *const WORDS[] = {[STANDING_RANKED] = "",
                                        [STANDING_MISSES_GOAL] = "misses a goal",
                                        [STANDING_DROPS_JOBS] = "drops jobs",
                                        [STANDING_STUCK_JOBS] = "stuck jobs",
                                        [STANDING_STORM] = ""};
    const struct ranking *ranking =
        &presentation->rankings[comparison_plan(presentation->comparison)->variants[variant].load];
    return variant == ranking->best && ranking->variant_count > 1
               ? "best"
               : WORDS[standing_of(presentation->comparison, ranking, variant)];
}

static struct result_table *add_points(struct presentation *presentation, const uint32_t *points, uint32_t count)
{
    const struct comparison *comparison = presentation->comparison;
    const struct comparison_plan *plan = comparison_plan(comparison);
    const enum measure measures[] = {MEASURE_WAIT_MEAN, MEASURE_WAIT_P95,
                                     comparison_leading(comparison, MEASURE_GPU_UTILIZATION),
                                     comparison_leading(comparison, MEASURE_COST)};
    const uint32_t axes = plan->axis_count < MOST_LISTED_AXES ? plan->axis_count : MOST_LISTED_AXES;
    const uint32_t columns = (uint32_t)COUNT_OF(measures) - !measure_occurs(presentation, measures[3]);
    struct result_table *result =
        add_table(presentation, "Sweep", (presentation->featured_count > 1) + axes, columns + 1);
    if (!result)
        return NULL;
    put_point(presentation, &result->table, NULL, axes);
    for (uint32_t c = 0; c < columns; c++)
        table_cell(&result->table, "%s", measure_label(comparison, measures[c]).text);
    table_cell(&result->table, "%s", "");
    const bool as_percentage = all_suit_percentage(comparison, points, count, SIM_NONE, measures[0]) &&
                               (columns < 4 || all_suit_percentage(comparison, points, count, SIM_NONE, measures[3]));
    for (uint32_t i = 0; i < count; i++) {
        put_point(presentation, &result->table, &plan->variants[points[i]], axes);
        for (uint32_t c = 0; c < columns; c++) {
            const struct figure figure = {points[i], SIM_NONE, measures[c]};
            if (c == 0 || c == 3)
                put_value_and_change(&result->table, comparison, figure, as_percentage);
            else
                put_value(&result->table, comparison, figure);
        }
        table_cell(&result->table, "%s", standing_word(presentation, points[i]));
    }
    return result;
}

static void add_sweep_table(struct presentation *presentation)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    double *merits = arena_array(&presentation->arena, plan->variant_count, sizeof *merits);
    uint32_t points[MOST_LISTED_POINTS], all = 0;
    presentation->failed |= !merits;
    for (uint32_t variant = 0; merits && variant < plan->variant_count; variant++) {
        merits[variant] = plan->variants[variant].point ? variant_merit(presentation, variant) : 0;
        all += merits[variant] > 0;
    }
    if (!all)
        return;
    const uint32_t count = choose_top_k(merits, plan->variant_count, MOST_LISTED_POINTS, points);
    struct result_table *result = add_points(presentation, points, count);
    if (result && all > count) {
        SAY(presentation, "These are the best %u of %u points; comparison.csv has all.", count, all);
        result->footnote = presentation_keep_draft(presentation);
    }
}

void add_tables(struct presentation *presentation)
{
    add_overall_table(presentation);
    for (enum group_kind kind = GROUP_TEAM; kind < GROUP_SIZE_RANGE; kind++)
        add_group_table(presentation, kind);
    add_sweep_table(presentation);
}
