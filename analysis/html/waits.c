/* How long jobs waited, by team, size and priority; why they waited; and why GPUs stood idle. */
#include "analysis/html/chart.h"

#include <math.h>

enum { BOX_HEIGHT = 9, GROUP_GAP = 8, BAR_HEIGHT = 20 };

/* Jobs of one team, size or priority, in each charted variant; NULL where it has none. */
struct box_group {
    struct label name;
    const struct job_stats *stats[COLOURS];
};

struct box_groups {
    struct box_group list[SIZE_CLASSES];
    uint32_t count;
};

static const struct job_stats *if_any(const struct job_stats *stats)
{
    return stats->jobs > stats->rejected ? stats : NULL;
}

static void add_group(struct box_groups *groups, const struct box_group *group)
{
    for (int i = 0; i < COLOURS; i++) {
        if (group->stats[i]) {
            groups->list[groups->count++] = *group;
            return;
        }
    }
}

static void group_by_team(const struct page *page, struct box_groups *groups)
{
    groups->count = 0;
    for (uint32_t place = 0; place < page->charted[0].charts->team_count; place++) {
        const char *name = charted_team_name(&page->charted[0], place);
        struct box_group group = {.name = label_of(name, LONGEST_LABEL)};
        for (uint32_t i = 0; i < page->charted_count; i++) {
            const struct charted_team *team = find_charted_team(&page->charted[i], name);
            group.stats[i] = team ? if_any(&team->jobs) : NULL;
        }
        add_group(groups, &group);
    }
}

static void group_by_size(const struct page *page, struct box_groups *groups)
{
    groups->count = 0;
    for (uint32_t size = 0; size < SIZE_CLASSES; size++) {
        struct box_group group = {
            .name = label_of(size_class_name(size, page->presentation->resource).text, LONGEST_LABEL)};
        for (uint32_t i = 0; i < page->charted_count; i++)
            group.stats[i] = if_any(&page->charted[i].charts->sizes[size]);
        add_group(groups, &group);
    }
}

static void group_by_priority(const struct page *page, struct box_groups *groups)
{
    const struct chart_data *first = page->charted[0].charts;
    groups->count = 0;
    for (uint32_t place = 0; place < first->priority_count; place++) {
        struct box_group group = {.name = label_of(first->priorities[place].name, LONGEST_LABEL)};
        for (uint32_t i = 0; i < page->charted_count; i++)
            group.stats[i] = chart_data_priority(page->charted[i].charts, first->priorities[place].name);
        add_group(groups, &group);
    }
}

static double margin_of(const struct box_groups *groups)
{
    size_t longest = 0;
    for (uint32_t i = 0; i < groups->count; i++) {
        const size_t width = text_width(groups->list[i].name.text);
        longest = width > longest ? width : longest;
    }
    return margin_for(longest);
}

/* Logarithmic, but with a place for 0. */
static double stretch(double seconds)
{
    return log1p(seconds / 5);
}

static void draw_wait_axis(struct chart *chart, const struct box_groups *groups)
{
    static const struct {
        double seconds;
        const char *label;
    } TICKS[] = {{0, "0"},      {10, "10s"},   {60, "1m"},     {600, "10m"},     {3600, "1h"},
                 {21600, "6h"}, {86400, "1d"}, {604800, "7d"}, {2592000, "30d"}, {31536000, "365d"}};
    double longest = 60;
    for (uint32_t g = 0; g < groups->count; g++)
        for (int i = 0; i < COLOURS; i++)
            if (groups->list[g].stats[i])
                longest = fmax(longest, groups->list[g].stats[i]->wait_quantiles[P99]);
    chart->x = (struct scale){.high = stretch(longest) * 1.02};
    for (size_t i = 0; i < COUNT_OF(TICKS) && TICKS[i].seconds <= longest; i++)
        chart_x_tick(chart, chart_x(chart, stretch(TICKS[i].seconds)), TICKS[i].label);
    chart_x_title(chart, "wait (logarithmic)");
}

static void draw_box(const struct chart *chart, uint32_t colour, const struct job_stats *stats, double y)
{
    double x[QUANTILES];
    for (int q = 0; q < QUANTILES; q++)
        x[q] = chart_x(chart, stretch(stats->wait_quantiles[q]));
    PUT(chart->page, "<path class=\"line c%u\" d=\"M%.0f %.0fH%.0f\"/>", colour, x[P05], y, x[P95]);
    chart_bar(chart, colour, stretch(stats->wait_quantiles[P25]), stretch(stats->wait_quantiles[P75]), y,
              BOX_HEIGHT - 2);
    PUT(chart->page, "<circle class=\"c%u\" cx=\"%.0f\" cy=\"%.0f\" r=\"2.5\"/>", colour, x[P99], y);
    PUT(chart->page, "<path class=\"median\" d=\"M%.0f %.0fv8\"/>", x[P50], y - 4);
}

static void draw_boxes(struct page *page, const char *title, const struct box_groups *groups)
{
    const double step = BOX_HEIGHT * page->charted_count + GROUP_GAP;
    struct chart chart = chart_begin(page, title, panel_width(2), step * groups->count, margin_of(groups));
    draw_wait_axis(&chart, groups);
    for (uint32_t g = 0; g < groups->count; g++) {
        const double top = chart.top + step * g;
        chart_row_label(&chart, top + step / 2, groups->list[g].name.text);
        for (uint32_t i = 0; i < page->charted_count; i++)
            if (groups->list[g].stats[i])
                draw_box(&chart, i, groups->list[g].stats[i],
                         top + (GROUP_GAP + BOX_HEIGHT - 1) / 2.0 + BOX_HEIGHT * i);
    }
    chart_end(&chart);
}

static bool any_waited(const struct page *page)
{
    for (uint32_t i = 0; i < page->charted_count; i++)
        if (page->charted[i].charts->all.jobs.wait_total > 0)
            return true;
    return false;
}

void draw_wait_spreads(struct page *page)
{
    if (!any_waited(page))
        return;
    begin_section(page, "waits", "How long jobs waited",
                  "A box holds the middle half of the jobs, with the median in black. Its line runs from the 5th "
                  "percentile to the 95th, and the dot is the 99th.");
    PUT(page, "<p class=\"legend\">");
    for (uint32_t i = 0; i < page->charted_count; i++)
        put_key(page, colour_class(i), page->charted[i].name.text);
    PUT(page, "</p>");
    struct box_groups groups;
    group_by_team(page, &groups);
    if (groups.count > 1)
        draw_boxes(page, "by team", &groups);
    group_by_priority(page, &groups);
    if (groups.count > 1)
        draw_boxes(page, "by priority", &groups);
    group_by_size(page, &groups);
    draw_boxes(page, "by job size", &groups);
    end_section(page);
}

/* A bar for each charted variant, made of up to SIM_CAUSES parts. */
struct stacks {
    double parts[COLOURS][SIM_CAUSES];
    double longest;
};

static void set_stack(struct stacks *stacks, uint32_t variant, const double *parts, int count, double factor)
{
    double sum = 0;
    for (int part = 0; part < count; part++)
        sum += stacks->parts[variant][part] = parts[part] * factor;
    stacks->longest = fmax(stacks->longest, sum);
}

static void draw_stacks(struct page *page, const char *title, const struct stacks *stacks, struct scale scale)
{
    size_t longest = 0;
    for (uint32_t i = 0; i < page->charted_count; i++)
        longest = text_width(page->charted[i].name.text) > longest ? text_width(page->charted[i].name.text) : longest;
    struct chart chart =
        chart_begin(page, title, panel_width(3), BAR_HEIGHT * page->charted_count, margin_for(longest));
    chart.x = scale;
    chart_x_axis(&chart);
    for (uint32_t i = 0; i < page->charted_count; i++) {
        const double y = chart.top + BAR_HEIGHT * (i + 0.5);
        double from = 0;
        chart_row_label(&chart, y, page->charted[i].name.text);
        for (uint32_t part = 0; part < SIM_CAUSES; from += stacks->parts[i][part++])
            if (stacks->parts[i][part] > 0)
                chart_bar(&chart, part, from, from + stacks->parts[i][part], y, BAR_HEIGHT - 6);
    }
    chart_end(&chart);
}

static void draw_wait_causes(struct page *page, const struct box_group *group)
{
    struct stacks stacks = {0};
    for (uint32_t i = 0; i < page->charted_count; i++) {
        const struct job_stats *stats = group->stats[i];
        if (stats)
            set_stack(&stacks, i, stats->wait_causes, SIM_CAUSES, 1 / (stats->jobs - stats->rejected));
    }
    if (stacks.longest > 0)
        draw_stacks(page, group->name.text, &stacks, scale_of_amounts("mean wait", UNIT_SECONDS, stacks.longest));
}

static void put_legend(struct page *page, const char *const *names, uint32_t count)
{
    PUT(page, "<p class=\"legend\">");
    for (uint32_t i = 0; i < count; i++)
        put_key(page, colour_class(i), names[i]);
    PUT(page, "</p>");
}

static void draw_idle_causes(struct page *page)
{
    static const char *const MEANINGS[IDLE_CAUSES] = {[IDLE_NO_DEMAND] = "no demand",
                                                      [IDLE_LOCKED_IN_QUOTA] = "locked in a quota",
                                                      [IDLE_FRAGMENTED] = "fragmented",
                                                      [IDLE_HELD] = "held for a waiting job"};
    struct stacks stacks = {0};
    for (uint32_t i = 0; i < page->charted_count; i++)
        set_stack(&stacks, i, page->charted[i].charts->idle_gpu_hours, IDLE_CAUSES, 1);
    if (stacks.longest <= 0)
        return;
    begin_section(page, "idle", "Why GPUs stood idle", NULL);
    put_legend(page, MEANINGS, IDLE_CAUSES);
    draw_stacks(page, "all GPUs", &stacks, scale_of_amounts("idle GPU hours", UNIT_HOURS, stacks.longest));
    end_section(page);
}

void draw_causes(struct page *page)
{
    static const char *const MEANINGS[SIM_CAUSES] = {
        [SIM_WAIT_DEPENDENCY] = "dependency: on another job",
        [SIM_WAIT_QUOTA] = "quota: a limit would be passed",
        [SIM_WAIT_PROVISIONING] = "provisioning: nodes are booting or cannot be had",
        [SIM_WAIT_CAPACITY] = "capacity: too little is free",
        [SIM_WAIT_FRAGMENTATION] = "fragmentation: enough is free, in the wrong pieces",
        [SIM_WAIT_ORDER] = "order: it would fit, but the policy holds it back",
    };
    if (any_waited(page)) {
        begin_section(page, "causes", "Why jobs waited", NULL);
        put_legend(page, MEANINGS, SIM_CAUSES);
        struct box_group all = {.name = {"all jobs"}};
        for (uint32_t i = 0; i < page->charted_count; i++)
            all.stats[i] = if_any(&page->charted[i].charts->all.jobs);
        draw_wait_causes(page, &all);
        struct box_groups teams;
        group_by_team(page, &teams);
        for (uint32_t i = 0; teams.count > 1 && i < teams.count; i++)
            draw_wait_causes(page, &teams.list[i]);
        end_section(page);
    }
    draw_idle_causes(page);
}
