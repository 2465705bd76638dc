/* The variants side by side: a bar for each, with its interval. */
#include "analysis/html/page.h"

#include <math.h>

enum { ROW_HEIGHT = 22, MOST_PANELS = 6, ROOM_FOR_VALUE = 62 };

/* The highest mean or end of an interval. */
static double highest(const struct page *page, enum measure measure)
{
    double most = 0;
    for (uint32_t i = 0; i < page->presentation->featured_count; i++) {
        const struct estimate mean =
            comparison_mean(page->comparison, page->presentation->featured[i], SIM_NONE, measure);
        most = fmax(most, fmax(mean.mean, mean.high));
    }
    return most;
}

static void draw_estimate(const struct page *page, struct chart *chart, uint32_t place, enum measure measure)
{
    const uint32_t variant = page->presentation->featured[place];
    const struct estimate mean = comparison_mean(page->comparison, variant, SIM_NONE, measure);
    const double y = ROW_HEIGHT * (place + 0.5);
    chart_row_label(chart, y, variant_label(page->comparison, variant).text);
    if (comparison_failure(page->comparison, variant) == FAILURE_STORM) {
        chart_text(chart, 0, 5, y + 4, "", storm_phrase(page->comparison, variant).text);
        return;
    }
    chart_bar(chart, variant_colour(place), 0, mean.mean, y, ROW_HEIGHT - 8);
    if (mean.high > mean.low)
        PUT(page, "<path class=\"whisker\" d=\"M%.0f %.0fv8m0-4H%.0fm0-4v8\"/>", chart_x(chart, mean.low), y - 4,
            chart_x(chart, mean.high));
    chart_text(chart, chart_x(chart, fmax(mean.mean, mean.high)), 5, y + 4, "",
               measure_describe(measure, mean.mean).text);
}

static void draw_measure(struct page *page, enum measure measure)
{
    const struct measure_info *info = &MEASURES[measure];
    const uint32_t count = page->presentation->featured_count;
    size_t longest = 0;
    for (uint32_t i = 0; i < count; i++) {
        const size_t width = text_width(variant_label(page->comparison, page->presentation->featured[i]).text);
        longest = width > longest ? width : longest;
    }
    struct chart chart =
        chart_begin(page->out, (struct chart_frame){measure_label(page->comparison, measure).text, NULL,
                                                    ROW_HEIGHT * count, margin_for(longest), ROOM_FOR_VALUE});
    chart.x = scale_of_amounts(info->label, info->unit, highest(page, measure));
    chart_x_axis(&chart);
    for (uint32_t i = 0; i < count; i++)
        draw_estimate(page, &chart, i, measure);
    chart_end(&chart);
}

void draw_variants(struct page *page)
{
    /* The first that some variant has any of. */
    static const enum measure CANDIDATES[] = {
        MEASURE_WAIT_MEAN,          MEASURE_WAIT_P95,       MEASURE_GPU_UTILIZATION,
        MEASURE_BORROWED_GPU_HOURS, MEASURE_LOST_GPU_HOURS, MEASURE_COST,
        MEASURE_SLOWDOWN_MEAN,      MEASURE_WAIT_MAX,       MEASURE_MAKESPAN,
    };
    if (page->presentation->featured_count < 2)
        return;
    begin_section(page->out, "variants", "Variants side by side",
                  page->presentation->has_intervals
                      ? "Means over the replications, with 95% intervals. Variants whose intervals overlap can still "
                        "differ clearly, since each replication gives them the same jobs: see the figures below."
                      : NULL);
    uint32_t drawn = 0;
    begin_charts(page->out, true);
    for (size_t i = 0; i < COUNT_OF(CANDIDATES) && drawn < MOST_PANELS; i++) {
        const enum measure measure = comparison_leading(page->comparison, CANDIDATES[i]);
        if (highest(page, measure) > 0) {
            draw_measure(page, measure);
            drawn++;
        }
    }
    end_charts(page->out);
    end_section(page->out);
}
