#include "analysis/html/validation_page.h"

#include "analysis/html/chart.h"

#include <math.h>

enum { RECORDED, SIMULATED, SIDES };
enum { WANTED_INTERVALS = 120, PLOT_HEIGHT = 190, LOSS_BAR_HEIGHT = 8 };

static const char *const SIDE_NAMES[SIDES] = {"recorded", "simulated"};
static const char *const SIDE_COLOURS[SIDES] = {"c8", "c1"}, *const SIDE_LINES[SIDES] = {"line c8", "line c1"};
static const char CLOSED_COLOUR[] = "p8", LOSS_COLOUR[] = "p2";

struct validation_series {
    struct time_axis axis;
    double wait[SIDES][MOST_INTERVALS], backlog[SIDES][MOST_INTERVALS];
    bool closed[PLOT_WIDTH], reduced[PLOT_WIDTH]; /* by column of the plot, so that any number of events fits */
};

/* Whole days or hours where the history is long enough, so that each interval has the same daily rhythm. */
static struct time_axis axis_of(const struct trace *trace)
{
    const sim_time end = trace->jobs.items[trace->jobs.count - 1].submit + SIM_SECOND;
    const sim_time least = (end + WANTED_INTERVALS - 1) / WANTED_INTERVALS;
    const sim_time unit = least > 12 * SIM_HOUR ? 24 * SIM_HOUR : least > SIM_HOUR / 2 ? SIM_HOUR : SIM_SECOND;
    const sim_time step = (least + unit - 1) / unit * unit;
    return (struct time_axis){.step = step, .end = end, .count = (uint32_t)((end + step - 1) / step)};
}

static void measure_side(struct validation_series *series, const struct variant *variant, const struct trace *trace,
                         const struct records *records, int side)
{
    struct interval_sums waiting = {0};
    double jobs[MOST_INTERVALS] = {0};
    for (sim_job job = 0; job < trace->jobs.count; job++) {
        if (validation_exclusion(variant, trace, records, job) != EXCLUDED_NOT)
            continue;
        const sim_time submit = trace->jobs.items[job].submit;
        const sim_time wait = side == RECORDED ? trace->recorded_waits.items[job] : records->jobs[job].start - submit;
        series->wait[side][submit / series->axis.step] += (double)wait / SIM_SECOND;
        jobs[submit / series->axis.step]++;
        interval_sums_add(&waiting, &series->axis, submit, submit + wait, 1);
    }
    for (uint32_t i = 0; i < series->axis.count; i++)
        series->wait[side][i] /= fmax(jobs[i], 1);
    interval_means(&waiting, &series->axis, series->backlog[side]);
}

/* ---- Downtime ---- */

static sim_time column_time(const struct time_axis *axis, int column)
{
    return (sim_time)((double)axis->end * column / PLOT_WIDTH);
}

static bool is_open_between(const struct reservation *window, sim_time from, sim_time to)
{
    const sim_time past_end = from - window->start - window->duration;
    if (past_end >= 0 && !window->every)
        return false;
    return window->start + (past_end < 0 ? 0 : (past_end / window->every + 1) * window->every) < to;
}

/* How many things keep nodes out: a nodeset's two counts, and each named node. */
struct outage_tally {
    bool *is_out; /* by node, then twice by nodeset */
    uint32_t nodes, total;
};

static void set_out(struct outage_tally *tally, uint32_t index, bool is_out)
{
    tally->total += (uint32_t)is_out - (uint32_t)tally->is_out[index];
    tally->is_out[index] = is_out;
}

static void apply_change(struct outage_tally *tally, const struct node_change *change)
{
    if (change->kind == SET_DRAINED_COUNT || change->kind == SET_DOWN_COUNT)
        set_out(tally, tally->nodes + 2 * change->nodeset + (change->kind == SET_DOWN_COUNT), change->nodes.count > 0);
    else
        for (uint32_t i = 0; i < change->nodes.count; i++)
            set_out(tally, change->nodes.first + i, change->kind != RESUME_HOSTS);
}

static bool mark_downtime(struct validation_series *series, const struct variant *variant)
{
    struct outage_tally tally = {0};
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        tally.nodes += variant->nodesets[i].static_count + variant->nodesets[i].dynamic_count;
    tally.is_out = calloc(tally.nodes + 2 * (size_t)variant->nodeset_count + 1, sizeof *tally.is_out);
    if (!tally.is_out)
        return false;
    const struct change *change = variant->changes;
    for (int column = 0; column < PLOT_WIDTH; column++) {
        const sim_time from = column_time(&series->axis, column), to = column_time(&series->axis, column + 1);
        series->reduced[column] = tally.total > 0;
        for (; change && change < variant->changes + variant->change_count && change->at < to; change++) {
            for (uint32_t i = 0; i < change->node_count; i++)
                apply_change(&tally, &change->nodes[i]);
            series->reduced[column] |= tally.total > 0;
        }
        for (uint32_t i = 0; i < variant->reservation_count; i++) {
            const struct reservation *window = &variant->reservations[i];
            series->closed[column] |= reservation_is_maintenance(window) && is_open_between(window, from, to);
        }
    }
    free(tally.is_out);
    return true;
}

static void draw_marks(const struct chart *chart, const struct time_axis *axis, const bool marked[PLOT_WIDTH],
                       const char *colour, double height)
{
    for (int first = 0, end = 0; first < PLOT_WIDTH; first = end) {
        while (end < PLOT_WIDTH && marked[end] == marked[first])
            end++;
        if (marked[first])
            chart_bar(chart, colour, (double)column_time(axis, first) / SIM_SECOND,
                      (double)column_time(axis, end) / SIM_SECOND, height / 2, height);
    }
}

/* ---- The page ---- */

static void draw_chart(struct text *out, const struct validation_series *series, bool of_waits)
{
    const double(*values)[MOST_INTERVALS] = of_waits ? series->wait : series->backlog;
    double most = 0;
    for (uint32_t i = 0; i < series->axis.count; i++)
        most = fmax(most, fmax(values[RECORDED][i], values[SIMULATED][i]));
    const char *title = of_waits ? "Mean wait, by time of submit" : "Backlog";
    begin_charts(out, false);
    struct chart chart = chart_begin(out, (struct chart_frame){title, .height = PLOT_HEIGHT, .left = AXIS_MARGIN});
    chart.x = scale_of_time(0, (double)series->axis.end / SIM_SECOND);
    chart.y = scale_of_amounts(of_waits ? "wait" : "jobs waiting", of_waits ? UNIT_SECONDS : UNIT_COUNT, most);
    draw_marks(&chart, &series->axis, series->closed, CLOSED_COLOUR, PLOT_HEIGHT);
    draw_marks(&chart, &series->axis, series->reduced, LOSS_COLOUR, LOSS_BAR_HEIGHT);
    chart_x_axis(&chart);
    chart_y_axis(&chart);
    for (int side = 0; side < SIDES; side++)
        chart_steps(&chart, SIDE_LINES[side], &series->axis, values[side], false);
    chart_end(&chart);
    end_charts(out);
}

static void put_over_time(struct text *out, const struct validation_series *series)
{
    begin_section(out, "over-time", "The record and the replay over time",
                  "Where the lines part, the scenario lacks something that the real cluster had. The marks are the "
                  "scenario's own windows and node events, whether you wrote them or calibrate inferred them.");
    text_printf(out, "<p class=\"legend\">");
    for (int side = 0; side < SIDES; side++)
        put_key(out, SIDE_COLOURS[side], SIDE_NAMES[side]);
    put_key(out, CLOSED_COLOUR, "outage or maintenance");
    put_key(out, LOSS_COLOUR, "some nodes out");
    text_printf(out, "</p>");
    draw_chart(out, series, true);
    draw_chart(out, series, false);
    end_section(out);
}

bool validation_write_html(const struct validation *validation, const struct variant *variant,
                           const struct trace *trace, const struct records *records, FILE *file)
{
    struct validation_series series = {.axis = axis_of(trace)};
    struct text out = {0}, verdict = {0};
    for (int side = 0; side < SIDES; side++)
        measure_side(&series, variant, trace, records, side);
    validation_describe(validation, &verdict);
    out.failed = !mark_downtime(&series, variant) || verdict.failed;
    begin_page(&out, variant->scenario_name, "Simulated waits against recorded ones");
    put_over_time(&out, &series);
    begin_section(&out, "verdict", "The figures and the verdict", NULL);
    put_element(&out, "pre", text_string(&verdict));
    end_section(&out);
    text_free(&verdict);
    return write_page(&out, file);
}
