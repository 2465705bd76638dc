/* Charts over time: use against quota or capacity, and the nodes with their cost. */
#include "analysis/html/page.h"

#include <math.h>
#include <string.h>

enum { HEIGHT = 100 };

/* From the bottom of the stack. */
enum layer { LAYER_OWN, LAYER_BORROWED, LAYER_LENT, LAYER_QUEUED, LAYERS };

static const char *const LAYER_CLASSES[LAYERS] = {"own", "borrowed", "lent", "queued"};

static double highest(const double *values, uint32_t count)
{
    double most = 0;
    for (uint32_t i = 0; i < count; i++)
        most = fmax(most, values[i]);
    return most;
}

static const double *points_of(const struct named_arrays *charts, struct array_name name, const struct time_axis *time)
{
    static const double ZEROS[CHART_POINTS];
    const double *points = arrays_find(charts, name, time->count);
    return points ? points : ZEROS;
}

/* All variants get the same axes, so that they can be compared by eye. */
static struct chart begin_over_time(struct page *page, uint32_t place, const char *subtitle, struct scale y)
{
    double from = INFINITY, to = 0;
    for (uint32_t i = 0; i < page->charted_count; i++) {
        const struct time_axis time = chart_axis(page->charted[i].charts, NULL);
        from = fmin(from, (double)time.start / SIM_SECOND);
        to = fmax(to, (double)time.end / SIM_SECOND);
    }
    struct chart chart =
        chart_begin(page->out, (struct chart_frame){page->charted[place].name.text, subtitle, HEIGHT, AXIS_MARGIN, 0});
    chart.x = scale_of_time(from, to);
    chart.y = y;
    chart_x_axis(&chart);
    chart_y_axis(&chart);
    return chart;
}

struct stacked_use {
    struct time_axis time;
    const double *limit;
    double tops[LAYERS][CHART_POINTS];
    double totals[CURVES]; /* in hours */
};

static void stack_use(const struct named_arrays *charts, const char *team, struct stacked_use *use)
{
    const double *curves[CURVES];
    use->time = chart_axis(charts, team ? TEAMS_TIME : NULL);
    for (enum curve curve = 0; curve < CURVES; curve++) {
        curves[curve] =
            points_of(charts, (struct array_name){team ? CHART_TEAM_USE : CHART_CLUSTER_USE, team, CURVE_NAMES[curve]},
                      &use->time);
        use->totals[curve] = 0;
        for (uint32_t i = 0; i < use->time.count; i++)
            use->totals[curve] +=
                curves[curve][i] * (double)(axis_time(&use->time, i + 1) - axis_time(&use->time, i)) / SIM_HOUR;
    }
    use->limit = curves[CURVE_QUOTA];
    for (uint32_t i = 0; i < use->time.count; i++) {
        use->tops[LAYER_BORROWED][i] = curves[CURVE_USED][i];
        use->tops[LAYER_OWN][i] = curves[CURVE_USED][i] - curves[CURVE_BORROWED][i];
        use->tops[LAYER_LENT][i] = curves[CURVE_USED][i] + curves[CURVE_LENT][i];
        use->tops[LAYER_QUEUED][i] = use->tops[LAYER_LENT][i] + curves[CURVE_QUEUED][i];
    }
}

/* Leaves room for some of the queue, which can be many times the cluster. */
static double height_of_use(const struct page *page, const char *team)
{
    double held = 0, wanted = 0;
    for (uint32_t i = 0; i < page->charted_count; i++) {
        struct stacked_use use;
        stack_use(page->charted[i].charts, team, &use);
        held = fmax(held, fmax(highest(use.tops[LAYER_LENT], use.time.count), highest(use.limit, use.time.count)));
        wanted = fmax(wanted, highest(use.tops[LAYER_QUEUED], use.time.count));
    }
    return held > 0 ? fmax(held, fmin(wanted, 1.15 * held)) : wanted;
}

static bool any_lending(const struct page *page)
{
    const enum measure borrowed = measure_in(MEASURE_BORROWED_GPU_HOURS, page->presentation->resource);
    for (uint32_t i = 0; i < page->charted_count; i++)
        if (overall_mean(page->comparison, page->charted[i].variant, borrowed) > 0)
            return true;
    return false;
}

static struct label describe_totals(const struct page *page, const struct stacked_use *use)
{
    struct label totals;
    const int used =
        snprintf(totals.text, sizeof totals.text, "%s hours: %s used", resource_name(page->presentation->resource),
                 unit_describe(UNIT_HOURS, use->totals[CURVE_USED]).text);
    if (any_lending(page))
        snprintf(totals.text + used, sizeof totals.text - (size_t)used, ", %s borrowed, %s lent",
                 unit_describe(UNIT_HOURS, use->totals[CURVE_BORROWED]).text,
                 unit_describe(UNIT_HOURS, use->totals[CURVE_LENT]).text);
    return totals;
}

void draw_use(struct page *page, const char *team)
{
    const double height = height_of_use(page, team);
    if (height <= 0)
        return;
    const struct scale y =
        scale_of_amounts(page->presentation->resource == SIM_GPU ? "GPUs" : "CPUs", UNIT_COUNT, height);
    begin_charts(page->out, false);
    for (uint32_t i = 0; i < page->charted_count; i++) {
        struct stacked_use use;
        stack_use(page->charted[i].charts, team, &use);
        const struct label totals = describe_totals(page, &use);
        struct chart chart = begin_over_time(page, i, team ? totals.text : NULL, y);
        const bool shown[LAYERS] = {true, use.totals[CURVE_BORROWED] > 0, use.totals[CURVE_LENT] > 0,
                                    use.totals[CURVE_QUEUED] > 0};
        for (int layer = LAYERS; layer-- > 0;)
            if (shown[layer])
                chart_steps(&chart, LAYER_CLASSES[layer], &use.time, use.tops[layer], true);
        if (use.totals[CURVE_QUOTA] > 0)
            chart_steps(&chart, "limit", &use.time, use.limit, false);
        chart_end(&chart);
    }
    end_charts(page->out);
}

void put_use_legend(struct page *page, bool of_teams)
{
    PUT(page, "<p class=\"legend\">");
    put_key(page->out, LAYER_CLASSES[LAYER_OWN], any_lending(page) ? "used within quota" : "used");
    if (any_lending(page))
        put_key(page->out, LAYER_CLASSES[LAYER_BORROWED], "borrowed");
    if (any_lending(page) && of_teams)
        put_key(page->out, LAYER_CLASSES[LAYER_LENT], "lent");
    put_key(page->out, LAYER_CLASSES[LAYER_QUEUED], "waiting");
    put_key(page->out, "limit", of_teams ? "quota" : "what the ready nodes hold");
    PUT(page, "</p>");
}

void draw_cluster_use(struct page *page)
{
    begin_section(page->out, "use", "Use over time",
                  "What waiting jobs ask for is stacked on top, and cut off at the edge.");
    put_use_legend(page, false);
    draw_use(page, NULL);
    end_section(page->out);
}

/* The nodes of each type in one variant, from the bottom of the stack. */
struct stacked_nodes {
    struct time_axis time;
    const char *types[MOST_CHARTED_TYPES];
    double tops[MOST_CHARTED_TYPES][CHART_POINTS];
    uint32_t count;
};

static void stack_nodes(const struct named_arrays *charts, struct stacked_nodes *nodes)
{
    nodes->time = chart_axis(charts, NULL);
    nodes->count = 0;
    for (size_t a = 0; a < charts->list.count && nodes->count < MOST_CHARTED_TYPES; a++) {
        const struct named_array *array = &charts->list.items[a];
        if (strcmp(array->name.kind, CHART_NODES) != 0 || array->count < nodes->time.count)
            continue;
        for (uint32_t i = 0; i < nodes->time.count; i++)
            nodes->tops[nodes->count][i] = array->values[i] + (nodes->count ? nodes->tops[nodes->count - 1][i] : 0);
        nodes->types[nodes->count++] = array->name.owner;
    }
}

/* A type has one colour in all variants. Those past the last colour share it. */
struct type_colours {
    const char *names[PART_COLOURS];
    uint32_t count;
};

static const char *colour_of_type(struct type_colours *colours, const char *name)
{
    uint32_t place = 0;
    while (place < colours->count && strcmp(colours->names[place], name) != 0)
        place++;
    if (place == PART_COLOURS)
        colours->names[--place] = "other types";
    else if (place == colours->count)
        colours->names[colours->count++] = name;
    return part_colour(place + 1);
}

static void draw_nodes(struct page *page)
{
    struct type_colours colours = {0};
    struct stacked_nodes nodes;
    double most = 0;
    for (uint32_t i = 0; i < page->charted_count; i++) {
        stack_nodes(page->charted[i].charts, &nodes);
        for (uint32_t type = 0; type < nodes.count; type++) {
            most = fmax(most, highest(nodes.tops[type], nodes.time.count));
            colour_of_type(&colours, nodes.types[type]);
        }
    }
    PUT(page, "<h3>Nodes by type</h3><p class=\"legend\">");
    for (uint32_t i = 0; i < colours.count; i++)
        put_key(page->out, part_colour(i + 1), label_of(colours.names[i], LONGEST_LABEL).text);
    PUT(page, "</p>");
    begin_charts(page->out, false);
    for (uint32_t i = 0; i < page->charted_count; i++) {
        struct chart chart = begin_over_time(page, i, NULL, scale_of_amounts("nodes", UNIT_COUNT, most));
        stack_nodes(page->charted[i].charts, &nodes);
        for (uint32_t type = nodes.count; type-- > 0;)
            chart_steps(&chart, colour_of_type(&colours, nodes.types[type]), &nodes.time, nodes.tops[type], true);
        chart_end(&chart);
    }
    end_charts(page->out);
}

static void draw_cost(struct page *page)
{
    const struct array_name rate = {CHART_COST_RATE, NULL, NULL};
    double most = 0;
    for (uint32_t i = 0; i < page->charted_count; i++) {
        const struct time_axis time = chart_axis(page->charted[i].charts, NULL);
        most = fmax(most, highest(points_of(page->charted[i].charts, rate, &time), time.count));
    }
    if (most <= 0)
        return;
    put_element(page->out, "h3", "Cost an hour");
    begin_charts(page->out, false);
    for (uint32_t i = 0; i < page->charted_count; i++) {
        const struct charted_variant *charted = &page->charted[i];
        const struct time_axis time = chart_axis(charted->charts, NULL);
        struct chart chart = begin_over_time(
            page, i, NULL, scale_of_amounts(label_of(currency_of(page->comparison), 8).text, UNIT_MONEY, most));
        if (isnan(comparison_summary(page->comparison, charted->variant)->overall.of[MEASURE_COST]))
            chart_text(&chart, PLOT_WIDTH / 2.0, 0, HEIGHT / 2.0, "mid", "a price is unknown");
        else
            chart_steps(&chart, charted->colour, &time, points_of(charted->charts, rate, &time), true);
        chart_end(&chart);
    }
    end_charts(page->out);
}

void draw_fleet(struct page *page)
{
    begin_section(page->out, "fleet", "Nodes and cost over time",
                  "A node counts, and is paid for, from its request to its release.");
    draw_nodes(page);
    draw_cost(page);
    end_section(page->out);
}
