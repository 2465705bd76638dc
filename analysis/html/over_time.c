/* Charts over time: each team's use against its quota, and the nodes with their cost. */
#include "analysis/html/chart.h"

#include <math.h>
#include <string.h>

enum { MARGIN = 50, HEIGHT = 96 };

/* From the bottom of the stack. */
enum layer { LAYER_OWN, LAYER_BORROWED, LAYER_LENT, LAYER_QUEUED, LAYERS };

static const char *const LAYER_CLASSES[LAYERS] = {"own", "borrowed", "lent", "queued"};

static double highest(const float *values, uint32_t count)
{
    double most = 0;
    for (uint32_t i = 0; i < count; i++)
        most = fmax(most, values[i]);
    return most;
}

/* All variants get the same axes, so that they can be compared by eye. */
static struct chart begin_over_time(struct page *page, uint32_t place, struct scale y)
{
    double from = INFINITY, to = 0;
    for (uint32_t i = 0; i < page->charted_count; i++) {
        from = fmin(from, (double)page->charted[i].charts->time.start / SIM_SECOND);
        to = fmax(to, (double)page->charted[i].charts->time.end / SIM_SECOND);
    }
    struct chart chart =
        chart_begin(page, page->charted[place].name.text, panel_width(page->charted_count), HEIGHT, MARGIN);
    chart.x = scale_of_time(from, to);
    chart.y = y;
    chart_x_axis(&chart);
    chart_y_axis(&chart);
    return chart;
}

static void stack_layers(const struct charted_team *team, float tops[LAYERS][CHART_POINTS])
{
    for (int i = 0; i < CHART_POINTS; i++) {
        tops[LAYER_BORROWED][i] = team->curves[CURVE_USED][i];
        tops[LAYER_OWN][i] = tops[LAYER_BORROWED][i] - team->curves[CURVE_BORROWED][i];
        tops[LAYER_LENT][i] = tops[LAYER_BORROWED][i] + team->curves[CURVE_LENT][i];
        tops[LAYER_QUEUED][i] = tops[LAYER_LENT][i] + team->curves[CURVE_QUEUED][i];
    }
}

/* With no name, the whole cluster: the limit is then what its ready nodes hold, and what is lent is already in use. */
static bool take_use(const struct charted_variant *variant, const char *name, struct charted_team *use)
{
    const struct charted_team *team = name ? find_charted_team(variant, name) : &variant->charts->all;
    if (!team)
        return false;
    *use = *team;
    if (!name) {
        memcpy(use->curves[CURVE_QUOTA], variant->charts->capacity, sizeof *use->curves);
        memset(use->curves[CURVE_LENT], 0, sizeof *use->curves);
    }
    return true;
}

/* Leaves room for some of the queue, which can be many times the cluster. */
static double height_of_use(const struct page *page, const char *name)
{
    double held = 0, wanted = 0;
    for (uint32_t i = 0; i < page->charted_count; i++) {
        struct charted_team use;
        float tops[LAYERS][CHART_POINTS];
        if (!take_use(&page->charted[i], name, &use))
            continue;
        stack_layers(&use, tops);
        held =
            fmax(held, fmax(highest(tops[LAYER_LENT], CHART_POINTS), highest(use.curves[CURVE_QUOTA], CHART_POINTS)));
        wanted = fmax(wanted, highest(tops[LAYER_QUEUED], CHART_POINTS));
    }
    return fmax(held, fmin(wanted, 1.15 * held));
}

static void draw_use(struct page *page, const char *name)
{
    const double height = height_of_use(page, name);
    if (height <= 0)
        return;
    put_element(page, "h3", name ? label_of(name, LONGEST_LABEL).text : "The whole cluster");
    const struct scale y =
        scale_of_amounts(page->presentation->resource == SIM_GPU ? "GPUs" : "CPUs", UNIT_COUNT, height);
    for (uint32_t i = 0; i < page->charted_count; i++) {
        const struct time_axis *time = &page->charted[i].charts->time;
        struct charted_team use;
        float tops[LAYERS][CHART_POINTS];
        if (!take_use(&page->charted[i], name, &use))
            continue;
        stack_layers(&use, tops);
        const struct chart chart = begin_over_time(page, i, y);
        for (int layer = LAYERS; layer-- > 0;)
            chart_steps(&chart, LAYER_CLASSES[layer], time, tops[layer], true);
        if (highest(use.curves[CURVE_QUOTA], time->count) > 0)
            chart_steps(&chart, "limit", time, use.curves[CURVE_QUOTA], false);
        chart_end(&chart);
    }
}

void draw_team_use(struct page *page)
{
    const struct charted_variant *first = &page->charted[0];
    bool lends = false;
    for (uint32_t i = 0; i < page->charted_count; i++)
        lends |= highest(page->charted[i].charts->all.curves[CURVE_BORROWED], CHART_POINTS) > 0;
    begin_section(page, "use", "Use over time",
                  "What waiting jobs ask for is stacked on top, and cut off at the edge.");
    PUT(page, "<p class=\"legend\">");
    put_key(page, LAYER_CLASSES[LAYER_OWN], lends ? "used within quota" : "used");
    if (lends) {
        put_key(page, LAYER_CLASSES[LAYER_BORROWED], "borrowed");
        put_key(page, LAYER_CLASSES[LAYER_LENT], "lent");
    }
    put_key(page, LAYER_CLASSES[LAYER_QUEUED], "waiting");
    put_key(page, "limit", "the cluster's ready nodes, or a team's quota");
    PUT(page, "</p>");
    draw_use(page, NULL);
    for (uint32_t place = 0; first->charts->team_count > 1 && place < first->charts->team_count; place++)
        draw_use(page, charted_team_name(first, place));
    if (first->summary->team_count > first->charts->team_count)
        PUT(page, "<p class=\"note\">The %u of %u teams with the most work; timeline.csv has all.</p>",
            first->charts->team_count, first->summary->team_count);
    end_section(page);
}

/* A type has one colour in all variants. Those past the last colour share it. */
struct type_colours {
    const char *names[COLOURS];
    uint32_t count;
};

static uint32_t colour_of_type(struct type_colours *colours, const char *name)
{
    uint32_t place = 0;
    while (place < colours->count && strcmp(colours->names[place], name) != 0)
        place++;
    if (place == COLOURS)
        colours->names[--place] = "other types";
    else if (place == colours->count)
        colours->names[colours->count++] = name;
    return (place + 1) % COLOURS;
}

/* The top of each type's layer. */
static void stack_types(const struct chart_data *charts, float tops[CHART_TYPES][CHART_POINTS])
{
    for (int type = 0; type < CHART_TYPES; type++)
        for (int i = 0; i < CHART_POINTS; i++)
            tops[type][i] = charts->types[type].nodes[i] + (type ? tops[type - 1][i] : 0);
}

static void draw_nodes(struct page *page)
{
    struct type_colours colours = {0};
    float tops[CHART_TYPES][CHART_POINTS];
    double most = 0;
    for (uint32_t i = 0; i < page->charted_count; i++) {
        const struct chart_data *charts = page->charted[i].charts;
        stack_types(charts, tops);
        most = fmax(most, highest(tops[CHART_TYPES - 1], charts->time.count));
        for (uint32_t type = 0; type < charts->type_count; type++)
            colour_of_type(&colours, charts->types[type].name);
    }
    PUT(page, "<h3>Nodes by type</h3><p class=\"legend\">");
    for (uint32_t i = 0; i < colours.count; i++)
        put_key(page, colour_class((i + 1) % COLOURS), label_of(colours.names[i], LONGEST_LABEL).text);
    PUT(page, "</p>");
    for (uint32_t i = 0; i < page->charted_count; i++) {
        const struct chart_data *charts = page->charted[i].charts;
        const struct chart chart = begin_over_time(page, i, scale_of_amounts("nodes", UNIT_COUNT, most));
        stack_types(charts, tops);
        for (uint32_t type = charts->type_count; type-- > 0;)
            chart_steps(&chart, colour_class(colour_of_type(&colours, charts->types[type].name)), &charts->time,
                        tops[type], true);
        chart_end(&chart);
    }
}

static void draw_cost(struct page *page)
{
    double most = 0;
    for (uint32_t i = 0; i < page->charted_count; i++)
        most = fmax(most, highest(page->charted[i].charts->cost_rate, CHART_POINTS));
    if (most <= 0)
        return;
    put_element(page, "h3", "Cost");
    for (uint32_t i = 0; i < page->charted_count; i++) {
        const struct chart_data *charts = page->charted[i].charts;
        const struct chart chart = begin_over_time(page, i, scale_of_amounts("cost an hour", UNIT_MONEY, most));
        if (isnan(page->charted[i].summary->overall.of[MEASURE_COST]))
            chart_text(&chart, (chart.left + chart.right) / 2, (chart.top + chart.bottom) / 2, "mid",
                       "a price is unknown");
        else
            chart_steps(&chart, colour_class(0), &charts->time, charts->cost_rate, true);
        chart_end(&chart);
    }
}

void draw_fleet(struct page *page)
{
    begin_section(page, "fleet", "Nodes and cost over time",
                  "A node counts, and is paid for, from its request to its release.");
    draw_nodes(page);
    draw_cost(page);
    end_section(page);
}
