/* The variants side by side: overall, by team, by priority, and over a sweep. */
#include "analysis/presentation/presentation.h"
#include "analysis/top_k.h"

#include <math.h>

enum { MOST_LISTED_POINTS = 24 };

/* The pointer holds until the next table is added. NULL when out of memory. */
static struct result_table *add_table(struct presentation *presentation, const char *title, uint32_t most_rows,
                                      uint32_t columns)
{
    const struct result_table table = {
        .title = presentation_keep(presentation, title),
        .row_count = 1,
        .column_count = columns,
        .label_columns = 1,
        .cells = arena_array(&presentation->arena, (size_t)(most_rows + 1) * columns, sizeof(struct result_cell))};
    if (!table.cells || !VECTOR_PUSH(presentation->tables, table)) {
        presentation->failed = true;
        return NULL;
    }
    return &presentation->tables.items[presentation->tables.count - 1];
}

static struct result_cell *add_row(struct result_table *table)
{
    return &table->cells[(size_t)table->row_count++ * table->column_count];
}

static struct result_cell text_cell(struct presentation *presentation, const char *text)
{
    return (struct result_cell){.text = presentation_keep(presentation, text)};
}

static struct result_cell value_cell(struct presentation *presentation, uint32_t variant, uint32_t team,
                                     enum measure measure)
{
    const struct estimate mean = comparison_mean(presentation->comparison, variant, team, measure);
    const bool unknown_cost = MEASURES[measure].unit == UNIT_MONEY;
    return text_cell(presentation, mean.count || unknown_cost ? measure_describe(measure, mean.mean).text : "-");
}

/* With its change from the baseline, or else its own interval. */
static struct result_cell measure_cell(struct presentation *presentation, uint32_t variant, uint32_t team,
                                       enum measure measure)
{
    const struct comparison *comparison = presentation->comparison;
    const struct estimate mean = comparison_mean(comparison, variant, team, measure);
    struct result_cell cell = value_cell(presentation, variant, team, measure);
    const struct label change = change_phrase(comparison, variant, team, measure);
    /* From a baseline of 0, the change would only repeat the value. */
    const bool from_zero = comparison_mean(comparison, presentation->featured[0], team, measure).mean == 0;
    if (*change.text && !from_zero) {
        cell.change = presentation_keep(presentation, change.text);
        cell.tone = tone_of(comparison_difference(comparison, variant, team, measure), measure);
    } else if ((from_zero || variant == presentation->featured[0]) && mean.high > mean.low) {
        text_printf(&presentation->draft, "±%s", signed_amount(MEASURES[measure].unit, mean.high - mean.mean).text + 1);
        cell.change = presentation_keep_draft(presentation);
    }
    return cell;
}

/* With a column for each measure, there is room for the changes of two. */
static struct result_cell narrow_cell(struct presentation *presentation, uint32_t variant, uint32_t team,
                                      enum measure measure)
{
    if (measure == MEASURE_WAIT_MEAN || measure == MEASURE_COST)
        return measure_cell(presentation, variant, team, measure);
    return value_cell(presentation, variant, team, measure_in(measure, presentation->resource));
}

/* Whether some featured variant has more of it than 0. */
static bool occurs(const struct presentation *presentation, enum measure measure)
{
    for (uint32_t i = 0; i < presentation->featured_count; i++)
        if (overall_mean(presentation->comparison, presentation->featured[i], measure) > 0)
            return true;
    return false;
}

static struct result_table *add_table_of_variants(struct presentation *presentation, const char *title,
                                                  uint32_t most_rows)
{
    struct result_table *table = add_table(presentation, title, most_rows, 1 + presentation->featured_count);
    if (!table)
        return NULL;
    table->cells[0].text = "";
    for (uint32_t i = 0; i < presentation->featured_count; i++)
        table->cells[1 + i] =
            text_cell(presentation, variant_label(presentation->comparison, presentation->featured[i]).text);
    return table;
}

static void add_row_of_variants(struct presentation *presentation, struct result_table *table, const char *name,
                                uint32_t team, enum measure measure)
{
    struct result_cell *row = add_row(table);
    row[0] = text_cell(presentation, name);
    for (uint32_t i = 0; i < presentation->featured_count; i++)
        row[1 + i] = measure_cell(presentation, presentation->featured[i], team, measure);
}

static bool is_worth_a_row(const struct presentation *presentation, enum measure measure)
{
    if (measure == MEASURE_FAIRNESS)
        return comparison_team_count(presentation->comparison) > 1;
    if (measure == MEASURE_WAIT_MEAN || measure == MEASURE_WAIT_P95)
        return true;
    return occurs(presentation, measure);
}

static void add_overall_table(struct presentation *presentation)
{
    static const enum measure ROWS[] = {
        MEASURE_WAIT_MEAN,
        MEASURE_WAIT_P95,
        MEASURE_WAIT_MAX,
        MEASURE_SLOWDOWN_MEAN,
        MEASURE_GPU_UTILIZATION,
        MEASURE_BORROWED_GPU_HOURS,
        MEASURE_PREEMPTIONS,
        MEASURE_INTERRUPTIONS,
        MEASURE_LOST_GPU_HOURS,
        MEASURE_EVICTION_LOOPS,
        MEASURE_FAIRNESS,
        MEASURE_MAKESPAN,
        MEASURE_COST,
        MEASURE_COST_PER_USEFUL_GPU_HOUR,
        MEASURE_FALLBACK_GPU_SHARE,
        MEASURE_TIMEOUT,
        MEASURE_REJECTED,
        MEASURE_UNFINISHED,
        MEASURE_SKIPPED,
    };
    struct result_table *table = add_table_of_variants(presentation, "Overall", COUNT_OF(ROWS));
    if (!table)
        return;
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        const enum measure measure = measure_in(ROWS[i], presentation->resource);
        if (is_worth_a_row(presentation, measure))
            add_row_of_variants(presentation, table, MEASURES[measure].label, SIM_NONE, measure);
    }
    if (presentation->featured_count == MOST_FEATURED)
        table->footnote = "Any further variants are in comparison.csv.";
}

/* How much a reader would miss the team: by its largest change of wait, or with one variant by the wait itself. */
static double team_interest(const struct presentation *presentation, uint32_t team)
{
    double interest = 0;
    for (uint32_t i = 0; i < presentation->featured_count; i++) {
        const uint32_t variant = presentation->featured[i];
        if (!(comparison_mean(presentation->comparison, variant, team, MEASURE_JOBS).mean > 0))
            continue;
        const struct estimate wait =
            presentation->featured_count > 1
                ? comparison_difference(presentation->comparison, variant, team, MEASURE_WAIT_MEAN)
                : comparison_mean(presentation->comparison, variant, team, MEASURE_WAIT_MEAN);
        interest = fmax(interest, 1 + fmax(0, fabs(wait.mean)));
    }
    return interest;
}

static void add_team_waits(struct presentation *presentation, const uint32_t *teams, uint32_t count)
{
    struct result_table *table = add_table_of_variants(presentation, "Mean wait by team", count);
    for (uint32_t i = 0; table && i < count; i++)
        add_row_of_variants(presentation, table, team_label(presentation->comparison, teams[i]).text, teams[i],
                            MEASURE_WAIT_MEAN);
}

static void add_team_measures(struct presentation *presentation, const uint32_t *teams, uint32_t count)
{
    static const enum measure COLUMNS[] = {MEASURE_JOBS,          MEASURE_WAIT_MEAN,          MEASURE_WAIT_P95,
                                           MEASURE_GPU_HOURS,     MEASURE_BORROWED_GPU_HOURS, MEASURE_LENT_GPU_HOURS,
                                           MEASURE_LOST_GPU_HOURS};
    static const char *const HEADINGS[] = {NULL, NULL, NULL, NULL, "borrowed", "lent", "lost"};
    const bool plain = !occurs(presentation, measure_in(MEASURE_BORROWED_GPU_HOURS, presentation->resource)) &&
                       !occurs(presentation, measure_in(MEASURE_LOST_GPU_HOURS, presentation->resource));
    const uint32_t columns = plain ? 4 : COUNT_OF(COLUMNS);
    struct result_table *table = add_table(presentation, "By team", count, 1 + columns);
    if (!table)
        return;
    table->cells[0].text = "";
    for (uint32_t c = 0; c < columns; c++)
        table->cells[1 + c].text =
            HEADINGS[c] ? HEADINGS[c] : MEASURES[measure_in(COLUMNS[c], presentation->resource)].label;
    for (uint32_t i = 0; i < count; i++) {
        struct result_cell *row = add_row(table);
        row[0] = text_cell(presentation, team_label(presentation->comparison, teams[i]).text);
        for (uint32_t c = 0; c < columns; c++)
            row[1 + c] = narrow_cell(presentation, presentation->featured[0], teams[i], COLUMNS[c]);
    }
}

static void add_team_table(struct presentation *presentation)
{
    const uint32_t all = comparison_team_count(presentation->comparison);
    double *interests = arena_array(&presentation->arena, all, sizeof *interests);
    uint32_t teams[MOST_LISTED_TEAMS], active = 0;
    presentation->failed |= !interests;
    for (uint32_t team = 0; interests && team < all; team++)
        active += (interests[team] = team_interest(presentation, team)) > 0;
    if (active < 2)
        return;
    const uint32_t count = choose_top_k(interests, all, MOST_LISTED_TEAMS, teams);
    if (presentation->featured_count > 1)
        add_team_waits(presentation, teams, count);
    else
        add_team_measures(presentation, teams, count);
    if (active > count && !presentation->failed) {
        text_printf(&presentation->draft, "The %u of %u teams whose wait %s; teams.csv has all.", count, active,
                    presentation->featured_count > 1 ? "changes most" : "is longest");
        presentation->tables.items[presentation->tables.count - 1].footnote = presentation_keep_draft(presentation);
    }
}

/* A mean over all jobs hides what priorities are for. Only charts have them, so there are no intervals. */
static void add_priority_table(struct presentation *presentation)
{
    const struct chart_data *first = variant_charts(presentation->comparison, presentation->featured[0]);
    if (!first || !first->priority_count)
        return;
    struct result_table *table = add_table_of_variants(presentation, "Mean wait by priority", CHART_PRIORITIES);
    if (!table)
        return;
    for (uint32_t place = 0; place < first->priority_count; place++) {
        const char *name = first->priorities[place].name;
        struct result_cell *row = add_row(table);
        row[0] = text_cell(presentation, label_of(name, LONGEST_LABEL).text);
        for (uint32_t i = 0; i < presentation->featured_count; i++) {
            const struct job_stats *jobs =
                chart_data_priority(variant_charts(presentation->comparison, presentation->featured[i]), name);
            row[1 + i] = text_cell(presentation, jobs ? unit_describe(UNIT_SECONDS, jobs->wait_mean).text : "-");
        }
    }
    if (presentation->has_intervals)
        table->footnote = "Waits by priority are those of the first replication.";
}

static void add_points(struct presentation *presentation, const uint32_t *points, uint32_t count)
{
    static const enum measure COLUMNS[] = {MEASURE_WAIT_MEAN, MEASURE_WAIT_P95, MEASURE_GPU_UTILIZATION, MEASURE_COST};
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    const uint32_t families = presentation->featured_count > 1, labels = families + plan->axis_count;
    const uint32_t columns = (uint32_t)COUNT_OF(COLUMNS) - !occurs(presentation, MEASURE_COST);
    struct result_table *table = add_table(presentation, "Sweep", count, labels + columns);
    if (!table)
        return;
    table->label_columns = labels;
    table->cells[0].text = "variant";
    for (uint32_t axis = 0; axis < plan->axis_count; axis++)
        table->cells[families + axis] = text_cell(presentation, axis_label(plan, axis).text);
    for (uint32_t c = 0; c < columns; c++)
        table->cells[labels + c].text = MEASURES[measure_in(COLUMNS[c], presentation->resource)].label;
    for (uint32_t i = 0; i < count; i++) {
        const struct compared_variant *point = &plan->variants[points[i]];
        struct result_cell *row = add_row(table);
        row[0] = text_cell(presentation, label_of(point->family, LONGEST_LABEL).text);
        for (uint32_t axis = 0; axis < plan->axis_count; axis++)
            row[families + axis] = text_cell(presentation, label_of(point->point[axis], LONGEST_LABEL).text);
        for (uint32_t c = 0; c < columns; c++)
            row[labels + c] = narrow_cell(presentation, points[i], SIM_NONE, COLUMNS[c]);
    }
}

static void add_sweep_table(struct presentation *presentation)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    double *merits = arena_array(&presentation->arena, plan->variant_count, sizeof *merits);
    uint32_t points[MOST_LISTED_POINTS], all = 0;
    presentation->failed |= !merits;
    for (uint32_t variant = 0; merits && variant < plan->variant_count; variant++) {
        const double wait = fmin(overall_mean(presentation->comparison, variant, MEASURE_WAIT_MEAN), 1e300);
        merits[variant] = plan->variants[variant].point ? 1 / (1 + wait) : 0;
        all += merits[variant] > 0;
    }
    if (!all)
        return;
    const uint32_t count = choose_top_k(merits, plan->variant_count, MOST_LISTED_POINTS, points);
    add_points(presentation, points, count);
    if (all > count && !presentation->failed) {
        text_printf(&presentation->draft, "The %u of %u points with the shortest mean wait; comparison.csv has all.",
                    count, all);
        presentation->tables.items[presentation->tables.count - 1].footnote = presentation_keep_draft(presentation);
    }
}

void add_tables(struct presentation *presentation)
{
    add_overall_table(presentation);
    add_team_table(presentation);
    add_priority_table(presentation);
    add_sweep_table(presentation);
}
