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
    for (uint32_t i = 0; i < page->pictured_count; i++) {
        from = fmin(from, (double)page->pictured[i].picture->time.start / SIM_SECOND);
        to = fmax(to, (double)page->pictured[i].picture->time.end / SIM_SECOND);
    }
    struct chart chart =
        chart_begin(page, page->pictured[place].name.text, panel_width(page->pictured_count), HEIGHT, MARGIN);
    chart.x = scale_of_time(from, to);
    chart.y = y;
    chart_x_axis(&chart);
    chart_y_axis(&chart);
    return chart;
}

static void stack_layers(const struct pictured_team *team, float tops[LAYERS][PICTURE_POINTS])
{
    for (int i = 0; i < PICTURE_POINTS; i++) {
        tops[LAYER_BORROWED][i] = team->curves[CURVE_USED][i];
        tops[LAYER_OWN][i] = tops[LAYER_BORROWED][i] - team->curves[CURVE_BORROWED][i];
        tops[LAYER_LENT][i] = tops[LAYER_BORROWED][i] + team->curves[CURVE_LENT][i];
        tops[LAYER_QUEUED][i] = tops[LAYER_LENT][i] + team->curves[CURVE_QUEUED][i];
    }
}

/* With no name, the whole cluster: the limit is then what its ready nodes hold, and what is lent is already in use. */
static bool take_use(const struct pictured_variant *variant, const char *name, struct pictured_team *use)
{
    const struct pictured_team *team = name ? find_pictured_team(variant, name) : &variant->picture->all;
    if (!team)
        return false;
    *use = *team;
    if (!name) {
        memcpy(use->curves[CURVE_QUOTA], variant->picture->capacity, sizeof *use->curves);
        memset(use->curves[CURVE_LENT], 0, sizeof *use->curves);
    }
    return true;
}

/* Leaves room for some of the queue, which can be many times the cluster. */
static double height_of_use(const struct page *page, const char *name)
{
    double held = 0, wanted = 0;
    for (uint32_t i = 0; i < page->pictured_count; i++) {
        struct pictured_team use;
        float tops[LAYERS][PICTURE_POINTS];
        if (!take_use(&page->pictured[i], name, &use))
            continue;
        stack_layers(&use, tops);
        held = fmax(held,
                    fmax(highest(tops[LAYER_LENT], PICTURE_POINTS), highest(use.curves[CURVE_QUOTA], PICTURE_POINTS)));
        wanted = fmax(wanted, highest(tops[LAYER_QUEUED], PICTURE_POINTS));
    }
    return fmax(held, fmin(wanted, 1.15 * held));
}

static void draw_use(struct page *page, const char *name)
{
    const double height = height_of_use(page, name);
    if (height <= 0)
        return;
    put_element(page, "h3", name ? label_of(name, LONGEST_LABEL).text : "The whole cluster");
    const struct scale y = scale_of_amounts(page->brief->resource == SIM_GPU ? "GPUs" : "CPUs", UNIT_COUNT, height);
    for (uint32_t i = 0; i < page->pictured_count; i++) {
        const struct time_axis *time = &page->pictured[i].picture->time;
        struct pictured_team use;
        float tops[LAYERS][PICTURE_POINTS];
        if (!take_use(&page->pictured[i], name, &use))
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
    const struct pictured_variant *first = &page->pictured[0];
    bool lends = false;
    for (uint32_t i = 0; i < page->pictured_count; i++)
        lends |= highest(page->pictured[i].picture->all.curves[CURVE_BORROWED], PICTURE_POINTS) > 0;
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
    for (uint32_t place = 0; first->picture->team_count > 1 && place < first->picture->team_count; place++)
        draw_use(page, pictured_team_name(first, place));
    if (first->digest->team_count > first->picture->team_count)
        PUT(page, "<p class=\"note\">The %u of %u teams with the most work; timeline.csv has all.</p>",
            first->picture->team_count, first->digest->team_count);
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
static void stack_types(const struct picture *picture, float tops[PICTURE_TYPES][PICTURE_POINTS])
{
    for (int type = 0; type < PICTURE_TYPES; type++)
        for (int i = 0; i < PICTURE_POINTS; i++)
            tops[type][i] = picture->types[type].nodes[i] + (type ? tops[type - 1][i] : 0);
}

static void draw_nodes(struct page *page)
{
    struct type_colours colours = {0};
    float tops[PICTURE_TYPES][PICTURE_POINTS];
    double most = 0;
    for (uint32_t i = 0; i < page->pictured_count; i++) {
        const struct picture *picture = page->pictured[i].picture;
        stack_types(picture, tops);
        most = fmax(most, highest(tops[PICTURE_TYPES - 1], picture->time.count));
        for (uint32_t type = 0; type < picture->type_count; type++)
            colour_of_type(&colours, picture->types[type].name);
    }
    PUT(page, "<h3>Nodes by type</h3><p class=\"legend\">");
    for (uint32_t i = 0; i < colours.count; i++)
        put_key(page, colour_class((i + 1) % COLOURS), label_of(colours.names[i], LONGEST_LABEL).text);
    PUT(page, "</p>");
    for (uint32_t i = 0; i < page->pictured_count; i++) {
        const struct picture *picture = page->pictured[i].picture;
        const struct chart chart = begin_over_time(page, i, scale_of_amounts("nodes", UNIT_COUNT, most));
        stack_types(picture, tops);
        for (uint32_t type = picture->type_count; type-- > 0;)
            chart_steps(&chart, colour_class(colour_of_type(&colours, picture->types[type].name)), &picture->time,
                        tops[type], true);
        chart_end(&chart);
    }
}

static void draw_cost(struct page *page)
{
    double most = 0;
    for (uint32_t i = 0; i < page->pictured_count; i++)
        most = fmax(most, highest(page->pictured[i].picture->cost_rate, PICTURE_POINTS));
    if (most <= 0)
        return;
    put_element(page, "h3", "Cost");
    for (uint32_t i = 0; i < page->pictured_count; i++) {
        const struct picture *picture = page->pictured[i].picture;
        const struct chart chart = begin_over_time(page, i, scale_of_amounts("cost an hour", UNIT_MONEY, most));
        if (isnan(page->pictured[i].digest->overall.of[MEASURE_COST]))
            chart_text(&chart, (chart.left + chart.right) / 2, (chart.top + chart.bottom) / 2, "mid",
                       "a price is unknown");
        else
            chart_steps(&chart, colour_class(0), &picture->time, picture->cost_rate, true);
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
