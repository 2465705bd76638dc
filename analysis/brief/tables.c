/* The variants side by side: overall, by team, by priority, and over a sweep. */
#include "analysis/brief/brief.h"
#include "analysis/heaviest.h"

#include <math.h>

enum { MOST_LISTED_POINTS = 24 };

/* The pointer holds until the next table is added. NULL when out of memory. */
static struct table *add_table(struct brief *brief, const char *title, uint32_t most_rows, uint32_t columns)
{
    const struct table table = {.title = brief_keep(brief, title),
                                .row_count = 1,
                                .column_count = columns,
                                .label_columns = 1,
                                .cells =
                                    arena_array(&brief->arena, (size_t)(most_rows + 1) * columns, sizeof(struct cell))};
    if (!table.cells || !VECTOR_PUSH(brief->tables, table)) {
        brief->failed = true;
        return NULL;
    }
    return &brief->tables.items[brief->tables.count - 1];
}

static struct cell *add_row(struct table *table)
{
    return &table->cells[(size_t)table->row_count++ * table->column_count];
}

static struct cell text_cell(struct brief *brief, const char *text)
{
    return (struct cell){.text = brief_keep(brief, text)};
}

static struct cell value_cell(struct brief *brief, uint32_t variant, uint32_t team, enum measure measure)
{
    const struct estimate mean = comparison_mean(brief->comparison, variant, team, measure);
    const bool unknown_cost = MEASURES[measure].unit == UNIT_MONEY;
    return text_cell(brief, mean.count || unknown_cost ? measure_describe(measure, mean.mean).text : "-");
}

/* With its change from the baseline, or else its own interval. */
static struct cell measure_cell(struct brief *brief, uint32_t variant, uint32_t team, enum measure measure)
{
    const struct comparison *comparison = brief->comparison;
    const struct estimate mean = comparison_mean(comparison, variant, team, measure);
    struct cell cell = value_cell(brief, variant, team, measure);
    const struct label change = change_phrase(comparison, variant, team, measure);
    /* From a baseline of 0, the change would only repeat the value. */
    const bool from_zero = comparison_mean(comparison, brief->featured[0], team, measure).mean == 0;
    if (*change.text && !from_zero) {
        cell.change = brief_keep(brief, change.text);
        cell.tone = tone_of(comparison_difference(comparison, variant, team, measure), measure);
    } else if ((from_zero || variant == brief->featured[0]) && mean.high > mean.low) {
        text_printf(&brief->draft, "±%s", signed_amount(MEASURES[measure].unit, mean.high - mean.mean).text + 1);
        cell.change = brief_keep_draft(brief);
    }
    return cell;
}

/* With a column for each measure, there is room for the changes of two. */
static struct cell narrow_cell(struct brief *brief, uint32_t variant, uint32_t team, enum measure measure)
{
    if (measure == MEASURE_WAIT_MEAN || measure == MEASURE_COST)
        return measure_cell(brief, variant, team, measure);
    return value_cell(brief, variant, team, measure_in(measure, brief->resource));
}

/* Whether some featured variant has more of it than 0. */
static bool occurs(const struct brief *brief, enum measure measure)
{
    for (uint32_t i = 0; i < brief->featured_count; i++)
        if (overall_mean(brief->comparison, brief->featured[i], measure) > 0)
            return true;
    return false;
}

static struct table *add_table_of_variants(struct brief *brief, const char *title, uint32_t most_rows)
{
    struct table *table = add_table(brief, title, most_rows, 1 + brief->featured_count);
    if (!table)
        return NULL;
    table->cells[0].text = "";
    for (uint32_t i = 0; i < brief->featured_count; i++)
        table->cells[1 + i] = text_cell(brief, variant_label(brief->comparison, brief->featured[i]).text);
    return table;
}

static void add_row_of_variants(struct brief *brief, struct table *table, const char *name, uint32_t team,
                                enum measure measure)
{
    struct cell *row = add_row(table);
    row[0] = text_cell(brief, name);
    for (uint32_t i = 0; i < brief->featured_count; i++)
        row[1 + i] = measure_cell(brief, brief->featured[i], team, measure);
}

static bool is_worth_a_row(const struct brief *brief, enum measure measure)
{
    if (measure == MEASURE_FAIRNESS)
        return comparison_team_count(brief->comparison) > 1;
    if (measure == MEASURE_WAIT_MEAN || measure == MEASURE_WAIT_P95)
        return true;
    return occurs(brief, measure);
}

static void add_overall_table(struct brief *brief)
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
    struct table *table = add_table_of_variants(brief, "Overall", COUNT_OF(ROWS));
    if (!table)
        return;
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        const enum measure measure = measure_in(ROWS[i], brief->resource);
        if (is_worth_a_row(brief, measure))
            add_row_of_variants(brief, table, MEASURES[measure].label, SIM_NONE, measure);
    }
    if (brief->featured_count == MOST_FEATURED)
        table->footnote = "Any further variants are in comparison.csv.";
}

/* How much a reader would miss the team: by its largest change of wait, or with one variant by the wait itself. */
static double team_interest(const struct brief *brief, uint32_t team)
{
    double interest = 0;
    for (uint32_t i = 0; i < brief->featured_count; i++) {
        const uint32_t variant = brief->featured[i];
        if (!(comparison_mean(brief->comparison, variant, team, MEASURE_JOBS).mean > 0))
            continue;
        const struct estimate wait = brief->featured_count > 1
                                         ? comparison_difference(brief->comparison, variant, team, MEASURE_WAIT_MEAN)
                                         : comparison_mean(brief->comparison, variant, team, MEASURE_WAIT_MEAN);
        interest = fmax(interest, 1 + fmax(0, fabs(wait.mean)));
    }
    return interest;
}

static void add_team_waits(struct brief *brief, const uint32_t *teams, uint32_t count)
{
    struct table *table = add_table_of_variants(brief, "Mean wait by team", count);
    for (uint32_t i = 0; table && i < count; i++)
        add_row_of_variants(brief, table, team_label(brief->comparison, teams[i]).text, teams[i], MEASURE_WAIT_MEAN);
}

static void add_team_measures(struct brief *brief, const uint32_t *teams, uint32_t count)
{
    static const enum measure COLUMNS[] = {MEASURE_JOBS,          MEASURE_WAIT_MEAN,          MEASURE_WAIT_P95,
                                           MEASURE_GPU_HOURS,     MEASURE_BORROWED_GPU_HOURS, MEASURE_LENT_GPU_HOURS,
                                           MEASURE_LOST_GPU_HOURS};
    static const char *const HEADINGS[] = {NULL, NULL, NULL, NULL, "borrowed", "lent", "lost"};
    const bool plain = !occurs(brief, measure_in(MEASURE_BORROWED_GPU_HOURS, brief->resource)) &&
                       !occurs(brief, measure_in(MEASURE_LOST_GPU_HOURS, brief->resource));
    const uint32_t columns = plain ? 4 : COUNT_OF(COLUMNS);
    struct table *table = add_table(brief, "By team", count, 1 + columns);
    if (!table)
        return;
    table->cells[0].text = "";
    for (uint32_t c = 0; c < columns; c++)
        table->cells[1 + c].text = HEADINGS[c] ? HEADINGS[c] : MEASURES[measure_in(COLUMNS[c], brief->resource)].label;
    for (uint32_t i = 0; i < count; i++) {
        struct cell *row = add_row(table);
        row[0] = text_cell(brief, team_label(brief->comparison, teams[i]).text);
        for (uint32_t c = 0; c < columns; c++)
            row[1 + c] = narrow_cell(brief, brief->featured[0], teams[i], COLUMNS[c]);
    }
}

static void add_team_table(struct brief *brief)
{
    const uint32_t all = comparison_team_count(brief->comparison);
    double *interests = arena_array(&brief->arena, all, sizeof *interests);
    uint32_t teams[MOST_LISTED_TEAMS], active = 0;
    brief->failed |= !interests;
    for (uint32_t team = 0; interests && team < all; team++)
        active += (interests[team] = team_interest(brief, team)) > 0;
    if (active < 2)
        return;
    const uint32_t count = choose_heaviest(interests, all, MOST_LISTED_TEAMS, teams);
    if (brief->featured_count > 1)
        add_team_waits(brief, teams, count);
    else
        add_team_measures(brief, teams, count);
    if (active > count && !brief->failed) {
        text_printf(&brief->draft, "The %u of %u teams whose wait %s; teams.csv has all.", count, active,
                    brief->featured_count > 1 ? "changes most" : "is longest");
        brief->tables.items[brief->tables.count - 1].footnote = brief_keep_draft(brief);
    }
}

/* A mean over all jobs hides what priorities are for. Only pictures have them, so there are no intervals. */
static void add_priority_table(struct brief *brief)
{
    const struct picture *first = variant_picture(brief->comparison, brief->featured[0]);
    if (!first || !first->priority_count)
        return;
    struct table *table = add_table_of_variants(brief, "Mean wait by priority", PICTURE_PRIORITIES);
    if (!table)
        return;
    for (uint32_t place = 0; place < first->priority_count; place++) {
        const char *name = first->priorities[place].name;
        struct cell *row = add_row(table);
        row[0] = text_cell(brief, label_of(name, LONGEST_LABEL).text);
        for (uint32_t i = 0; i < brief->featured_count; i++) {
            const struct job_stats *jobs =
                picture_priority(variant_picture(brief->comparison, brief->featured[i]), name);
            row[1 + i] = text_cell(brief, jobs ? unit_describe(UNIT_SECONDS, jobs->wait_mean).text : "-");
        }
    }
    if (brief->has_intervals)
        table->footnote = "Waits by priority are those of the first replication.";
}

static void add_points(struct brief *brief, const uint32_t *points, uint32_t count)
{
    static const enum measure COLUMNS[] = {MEASURE_WAIT_MEAN, MEASURE_WAIT_P95, MEASURE_GPU_UTILIZATION, MEASURE_COST};
    const struct comparison_plan *plan = comparison_plan(brief->comparison);
    const uint32_t families = brief->featured_count > 1, labels = families + plan->axis_count;
    const uint32_t columns = (uint32_t)COUNT_OF(COLUMNS) - !occurs(brief, MEASURE_COST);
    struct table *table = add_table(brief, "Sweep", count, labels + columns);
    if (!table)
        return;
    table->label_columns = labels;
    table->cells[0].text = "variant";
    for (uint32_t axis = 0; axis < plan->axis_count; axis++)
        table->cells[families + axis] = text_cell(brief, axis_label(plan, axis).text);
    for (uint32_t c = 0; c < columns; c++)
        table->cells[labels + c].text = MEASURES[measure_in(COLUMNS[c], brief->resource)].label;
    for (uint32_t i = 0; i < count; i++) {
        const struct compared_variant *point = &plan->variants[points[i]];
        struct cell *row = add_row(table);
        row[0] = text_cell(brief, label_of(point->family, LONGEST_LABEL).text);
        for (uint32_t axis = 0; axis < plan->axis_count; axis++)
            row[families + axis] = text_cell(brief, label_of(point->point[axis], LONGEST_LABEL).text);
        for (uint32_t c = 0; c < columns; c++)
            row[labels + c] = narrow_cell(brief, points[i], SIM_NONE, COLUMNS[c]);
    }
}

static void add_sweep_table(struct brief *brief)
{
    const struct comparison_plan *plan = comparison_plan(brief->comparison);
    double *merits = arena_array(&brief->arena, plan->variant_count, sizeof *merits);
    uint32_t points[MOST_LISTED_POINTS], all = 0;
    brief->failed |= !merits;
    for (uint32_t variant = 0; merits && variant < plan->variant_count; variant++) {
        const double wait = fmin(overall_mean(brief->comparison, variant, MEASURE_WAIT_MEAN), 1e300);
        merits[variant] = plan->variants[variant].point ? 1 / (1 + wait) : 0;
        all += merits[variant] > 0;
    }
    if (!all)
        return;
    const uint32_t count = choose_heaviest(merits, plan->variant_count, MOST_LISTED_POINTS, points);
    add_points(brief, points, count);
    if (all > count && !brief->failed) {
        text_printf(&brief->draft, "The %u of %u points with the shortest mean wait; comparison.csv has all.", count,
                    all);
        brief->tables.items[brief->tables.count - 1].footnote = brief_keep_draft(brief);
    }
}

void add_tables(struct brief *brief)
{
    add_overall_table(brief);
    add_team_table(brief);
    add_priority_table(brief);
    add_sweep_table(brief);
}
