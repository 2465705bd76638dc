/* How long jobs waited, by each kind of group. */
#include "analysis/html/page.h"
#include "analysis/top_k.h"

#include <math.h>

enum { BOX_HEIGHT = 9, GROUP_GAP = 8, MOST_BOXED_GROUPS = 16 };

struct boxed_groups {
    uint32_t ids[MOST_BOXED_GROUPS], count;
    uint32_t all; /* that have jobs */
};

/* NULL if the variant has no jobs in the group. */
static const double *quantiles_in(const struct page *page, uint32_t place, uint32_t group)
{
    const struct array_name name = {CHART_QUANTILES, GROUP_KIND_INFO[kind_of_group(group)].name,
                                    comparison_group_name(page->comparison, group)};
    return arrays_find(page->charted[place].charts, name, QUANTILES);
}

/* Those with the most jobs. */
static struct boxed_groups choose_groups(struct page *page, enum group_kind kind)
{
    struct boxed_groups groups = {0};
    const uint32_t count = comparison_group_count(page->comparison, kind);
    double *jobs = calloc((size_t)count + 1, sizeof *jobs);
    page->out->failed |= !jobs;
    for (uint32_t i = 0; jobs && i < count; i++) {
        for (uint32_t place = 0; place < page->charted_count; place++)
            if (quantiles_in(page, place, group_id(kind, i)))
                jobs[i] = fmax(jobs[i], comparison_mean(page->comparison, page->charted[place].variant,
                                                        group_id(kind, i), MEASURE_JOBS)
                                            .mean);
        groups.all += jobs[i] > 0;
    }
    groups.count = jobs ? choose_top_k(jobs, count, MOST_BOXED_GROUPS, groups.ids) : 0;
    free(jobs);
    for (uint32_t i = 0; i < groups.count; i++)
        groups.ids[i] = group_id(kind, groups.ids[i]);
    if (kind == GROUP_SIZE)
        sort_by_size(page->comparison, groups.ids, groups.count);
    return groups;
}

/* Logarithmic, but with a place for 0. */
static double stretch(double seconds)
{
    return log1p(seconds / 5);
}

static void draw_wait_axis(const struct page *page, struct chart *chart, const struct boxed_groups *groups)
{
    static const struct {
        double seconds;
        const char *label;
    } TICKS[] = {{0, "0"}, {60, "1m"}, {600, "10m"}, {3600, "1h"}, {86400, "1d"}, {604800, "7d"}, {8640000, "100d"}};
    double longest = 60;
    for (uint32_t g = 0; g < groups->count; g++) {
        for (uint32_t place = 0; place < page->charted_count; place++) {
            const double *quantiles = quantiles_in(page, place, groups->ids[g]);
            longest = quantiles ? fmax(longest, quantiles[P99]) : longest;
        }
    }
    chart->x = (struct scale){.high = stretch(longest) * 1.02};
    for (size_t i = 0; i < COUNT_OF(TICKS) && TICKS[i].seconds <= longest; i++)
        chart_x_tick(chart, chart_x(chart, stretch(TICKS[i].seconds)), TICKS[i].label);
    chart_x_title(chart, "wait (logarithmic)");
}

static void draw_box(const struct chart *chart, const char *colour, const double *quantiles, double y)
{
    double x[QUANTILES];
    for (int q = 0; q < QUANTILES; q++)
        x[q] = chart_x(chart, stretch(quantiles[q]));
    text_printf(chart->out, "<path class=\"line %s\" d=\"M%.0f %.0fH%.0f\"/>", colour, x[P05], y, x[P95]);
    chart_bar(chart, colour, stretch(quantiles[P25]), stretch(quantiles[P75]), y, BOX_HEIGHT - 2);
    chart_dot(chart, colour, x[P99], y);
    text_printf(chart->out, "<path class=\"median\" d=\"M%.0f %.0fv8\"/>", x[P50], y - 4);
}

static void draw_boxes(struct page *page, enum group_kind kind, const struct boxed_groups *groups)
{
    char title[40], subtitle[80];
    snprintf(title, sizeof title, "by %s", GROUP_KIND_INFO[kind].label);
    snprintf(subtitle, sizeof subtitle, "the %u of %u with the most jobs", groups->count, groups->all);
    size_t longest = 0;
    for (uint32_t g = 0; g < groups->count; g++) {
        const size_t width = text_width(group_label(page->comparison, groups->ids[g]).text);
        longest = width > longest ? width : longest;
    }
    const double step = BOX_HEIGHT * page->charted_count + GROUP_GAP;
    struct chart chart =
        chart_begin(page->out, (struct chart_frame){title, groups->all > groups->count ? subtitle : NULL,
                                                    step * groups->count, margin_for(longest), 0});
    draw_wait_axis(page, &chart, groups);
    for (uint32_t g = 0; g < groups->count; g++) {
        chart_row_label(&chart, step * (g + 0.5), group_label(page->comparison, groups->ids[g]).text);
        for (uint32_t i = 0; i < page->charted_count; i++) {
            const double *quantiles = quantiles_in(page, i, groups->ids[g]);
            if (quantiles)
                draw_box(&chart, page->charted[i].colour, quantiles,
                         step * g + (GROUP_GAP + BOX_HEIGHT - 1) / 2.0 + BOX_HEIGHT * i);
        }
    }
    chart_end(&chart);
}

bool any_waited(const struct page *page)
{
    for (uint32_t i = 0; i < page->charted_count; i++)
        if (comparison_summary(page->comparison, page->charted[i].variant)->overall.of[MEASURE_WAIT_MAX] > 0)
            return true;
    return false;
}

void draw_wait_spreads(struct page *page)
{
    if (!any_waited(page))
        return;
    begin_section(page->out, "waits", "How long jobs waited",
                  "A box holds the middle half of the jobs, with the median in black. Its line runs from the 5th "
                  "percentile to the 95th, and the dot is the 99th.");
    PUT(page, "<p class=\"legend\">");
    for (uint32_t i = 0; i < page->charted_count; i++)
        put_key(page->out, page->charted[i].colour, page->charted[i].name.text);
    PUT(page, "</p>");
    begin_charts(page->out, true);
    for (enum group_kind kind = GROUP_TEAM; kind < GROUP_SIZE_RANGE; kind++) {
        const struct boxed_groups groups = choose_groups(page, kind);
        if (groups.count > (kind != GROUP_SIZE))
            draw_boxes(page, kind, &groups);
    }
    end_charts(page->out);
    end_section(page->out);
}
