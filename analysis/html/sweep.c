/* A sweep as curves along its longest axis, and as heat maps over its two longest. */
#include "analysis/html/grid.h"
#include "analysis/html/page.h"

#include <math.h>

/* Longer axes are thinned out evenly. */
enum { MOST_CURVE_POINTS = 100, MOST_HEAT_CELLS = 12, LONGEST_VALUE = 14 };
_Static_assert((int)GRID_SHEETS <= (int)VARIANT_COLOURS, "each sheet's curve needs a colour");

#define LEFT_OUT "A point that ends in a storm or leaves jobs stuck is not drawn."

struct thinned {
    uint32_t count, places[MOST_CURVE_POINTS];
};

static struct thinned thin(const struct names *values, uint32_t most)
{
    const size_t all = values->texts.count;
    struct thinned thinned = {.count = all < most ? (uint32_t)all : most};
    for (uint32_t i = 1; i < thinned.count; i++)
        thinned.places[i] = (uint32_t)(i * (all - 1) / (thinned.count - 1));
    return thinned;
}

static struct estimate estimate_at(const struct page *page, const struct grid *grid, uint32_t sheet, uint32_t row,
                                   uint32_t column, enum measure measure)
{
    const uint32_t variant = *grid_point(grid, sheet, row, column);
    return variant == SIM_NONE || comparison_failure(page->comparison, variant)
               ? (struct estimate){NAN, NAN, NAN, 0}
               : comparison_mean(page->comparison, variant, SIM_NONE, measure);
}

struct value_range {
    double lowest, highest; /* of the means */
    double top;             /* of their intervals too */
};

static struct value_range span_of(const struct page *page, const struct grid *grid, enum measure measure)
{
    struct value_range span = {INFINITY, 0, 0};
    for (uint32_t sheet = 0; sheet < grid->sheet_count; sheet++) {
        for (uint32_t row = 0; row < grid->row_count; row++) {
            for (uint32_t column = 0; column < grid->columns.texts.count; column++) {
                const struct estimate mean = estimate_at(page, grid, sheet, row, column, measure);
                span.lowest = fmin(span.lowest, mean.mean);
                span.highest = fmax(span.highest, mean.mean);
                span.top = fmax(span.top, fmax(mean.mean, mean.high));
            }
        }
    }
    return span;
}

static double value_of(const char *text)
{
    double number;
    int64_t duration;
    if (number_parse(slice_of(text), &number))
        return number;
    return duration_parse(slice_of(text), &duration) ? (double)duration / SIM_SECOND : NAN;
}

/* By their values if those are ascending numbers or durations, else evenly. */
static void place_columns(const struct grid *grid, const struct thinned *columns, double *places)
{
    bool ascending = true;
    for (uint32_t i = 0; i < columns->count; i++) {
        places[i] = value_of(grid->columns.texts.items[columns->places[i]]);
        ascending &= !i || places[i] > places[i - 1];
    }
    for (uint32_t i = 0; !ascending && i < columns->count; i++)
        places[i] = i;
}

static struct label column_label(const struct grid *grid, uint32_t column)
{
    return label_of(grid->columns.texts.items[column], LONGEST_VALUE);
}

/* How far a centred label reaches to each side, in units of x on the narrowest plot. */
static double reach_of(struct label label)
{
    return ((margin_for(text_width(label.text)) - margin_for(0)) / 2 + 2) * PLOT_WIDTH / NARROWEST_PLOT;
}

static void draw_columns(const struct page *page, struct chart *chart, const struct grid *grid,
                         const struct thinned *columns, const double *places)
{
    const double first = places[0], last = places[columns->count - 1];
    const double edge =
        fmax(PLOT_WIDTH / 20.0, reach_of(column_label(grid, columns->places[columns->count - 1])) - PLOT_WIDTH / 20.0);
    const double spare = (last - first) * edge / (PLOT_WIDTH - 2 * edge);
    double taken = -INFINITY;
    chart->x = (struct scale){.low = first - spare, .high = last + spare};
    for (uint32_t i = 0; i < columns->count; i++) {
        const struct label label = column_label(grid, columns->places[i]);
        const double x = chart_x(chart, places[i]);
        if (x - reach_of(label) >= taken) {
            chart_x_tick(chart, x, label.text);
            taken = x + reach_of(label);
        }
    }
    chart_x_title(chart, axis_label(comparison_plan(page->comparison), grid->across).text);
}

static void draw_curve(const struct chart *chart, const struct estimate *means, const double *places, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const double x = chart_x(chart, places[i]), y = chart_y(chart, means[i].mean);
        if (!means[i].count)
            continue;
        chart_dot(chart, "", x, y);
        text_printf(chart->out, "<path class=\"line\" d=\"M%.0f %.0f", x, y);
        if (i && means[i - 1].count)
            text_printf(chart->out, "L%.0f %.0f", chart_x(chart, places[i - 1]), chart_y(chart, means[i - 1].mean));
        if (means[i].high > means[i].low)
            text_printf(chart->out, "M%.0f %.0fV%.0f", x, chart_y(chart, means[i].low), chart_y(chart, means[i].high));
        text_printf(chart->out, "\"/>");
    }
}

static void draw_curves(struct page *page, const struct grid *grid, enum measure measure)
{
    const struct thinned columns = thin(&grid->columns, MOST_CURVE_POINTS);
    const struct measure_info *info = &MEASURES[measure];
    double places[MOST_CURVE_POINTS] = {0};
    place_columns(grid, &columns, places);
    struct chart chart = chart_begin(
        page->out, (struct chart_frame){measure_label(page->comparison, measure).text, NULL, 190, AXIS_MARGIN, 0});
    chart.y = scale_of_amounts(info->label, info->unit, span_of(page, grid, measure).top);
    chart_y_axis(&chart);
    draw_columns(page, &chart, grid, &columns, places);
    for (uint32_t sheet = 0; sheet < grid->sheet_count; sheet++) {
        struct estimate means[MOST_CURVE_POINTS];
        for (uint32_t i = 0; i < columns.count; i++)
            means[i] = estimate_at(page, grid, sheet, 0, columns.places[i], measure);
        PUT(page, "<g class=\"%s\">", variant_colour(sheet + 1));
        draw_curve(&chart, means, places, columns.count);
        PUT(page, "</g>");
    }
    chart_end(&chart);
}

static void put_heat_map(struct page *page, const struct grid *grid, uint32_t sheet, enum measure measure,
                         struct value_range span)
{
    const struct comparison_plan *plan = comparison_plan(page->comparison);
    const struct thinned columns = thin(&grid->columns, MOST_HEAT_CELLS), rows = thin(&grid->rows, MOST_HEAT_CELLS);
    const char *name = grid->sheets.texts.items[sheet];
    PUT(page, "<table class=\"heat\"><caption>");
    put_text(page->out, measure_label(page->comparison, measure).text);
    PUT(page, "%s", *name ? ": " : "");
    put_text(page->out, label_of(name, LONGEST_LABEL).text);
    PUT(page, "</caption><tr><th>");
    put_text(page->out, axis_label(plan, grid->down).text);
    PUT(page, " ↓<br>");
    put_text(page->out, axis_label(plan, grid->across).text);
    PUT(page, " →</th>");
    for (uint32_t c = 0; c < columns.count; c++)
        put_element(page->out, "th", column_label(grid, columns.places[c]).text);
    for (uint32_t r = 0; r < rows.count; r++) {
        PUT(page, "</tr>\n<tr>");
        put_element(page->out, "th", label_of(grid->rows.texts.items[rows.places[r]], LONGEST_LABEL).text);
        for (uint32_t c = 0; c < columns.count; c++) {
            const double mean = estimate_at(page, grid, sheet, rows.places[r], columns.places[c], measure).mean;
            put_heat_cell(page->out, (mean - span.lowest) / (span.highest - span.lowest),
                          isnan(mean) ? "" : measure_describe(measure, mean).text);
        }
    }
    PUT(page, "</tr></table>");
}

static void note_the_rest(struct page *page, const struct grid *grid)
{
    if (grid->sheets.texts.count > grid->sheet_count)
        PUT(page, "<p class=\"note\">The first %u of %zu settings of the other keys; comparison.csv has all.</p>",
            grid->sheet_count, grid->sheets.texts.count);
}

static void put_curves(struct page *page, const struct grid *grid)
{
    static const enum measure SHOWN[] = {MEASURE_WAIT_MEAN, MEASURE_WAIT_P95, MEASURE_GPU_UTILIZATION, MEASURE_COST};
    const uint32_t count = (uint32_t)COUNT_OF(SHOWN) - !(span_of(page, grid, MEASURE_COST).top > 0);
    PUT(page, "<p class=\"legend\">");
    for (uint32_t sheet = 0; grid->sheet_count > 1 && sheet < grid->sheet_count; sheet++)
        put_key(page->out, variant_colour(sheet + 1), label_of(grid->sheets.texts.items[sheet], LONGEST_LABEL).text);
    PUT(page, "</p>");
    begin_charts(page->out, false);
    for (uint32_t i = 0; i < count; i++)
        draw_curves(page, grid, comparison_leading(page->comparison, SHOWN[i]));
    end_charts(page->out);
    note_the_rest(page, grid);
}

static void put_heat_maps(struct page *page, const struct grid *grid)
{
    static const enum measure SHOWN[] = {MEASURE_WAIT_MEAN, MEASURE_WAIT_P95, MEASURE_COST};
    PUT(page, "<div class=\"wide\">");
    for (size_t i = 0; i < COUNT_OF(SHOWN); i++) {
        const struct value_range span = span_of(page, grid, comparison_leading(page->comparison, SHOWN[i]));
        for (uint32_t sheet = 0; span.highest > span.lowest && sheet < grid->sheet_count; sheet++)
            put_heat_map(page, grid, sheet, comparison_leading(page->comparison, SHOWN[i]), span);
    }
    PUT(page, "</div>");
    if (grid->columns.texts.count > MOST_HEAT_CELLS || grid->rows.texts.count > MOST_HEAT_CELLS)
        PUT(page,
            "<p class=\"note\">The maps show at most %d values of each line, evenly spaced; comparison.csv has "
            "all.</p>",
            MOST_HEAT_CELLS);
    note_the_rest(page, grid);
}

static void put_grid(struct page *page, uint32_t across, uint32_t down, void (*put)(struct page *, const struct grid *))
{
    struct grid grid;
    if (grid_make(&grid, comparison_plan(page->comparison), across, down))
        put(page, &grid);
    else
        page->out->failed = true;
    grid_free(&grid);
}

void draw_sweep(struct page *page)
{
    const struct comparison_plan *plan = comparison_plan(page->comparison);
    const uint32_t across = longest_axis(plan, SIM_NONE), down = longest_axis(plan, across);
    if (across == SIM_NONE)
        return;
    begin_section(page->out, "sweep", "The sweep",
                  page->presentation->has_intervals ? "Upright lines are 95% intervals. " LEFT_OUT : LEFT_OUT);
    put_grid(page, across, SIM_NONE, put_curves);
    if (down != SIM_NONE)
        put_grid(page, across, down, put_heat_maps);
    end_section(page->out);
}
