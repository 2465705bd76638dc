/* How far jobs were spread, and each domain's use over time. */
#include "analysis/chart_topology.h"
#include "analysis/html/page.h"

#include <math.h>
#include <string.h>

enum { ROW_HEIGHT = 14, SHADES = 4, LONGEST_LEVEL = 24 };

static bool is_of_kind(const struct named_array *array, const char *kind, size_t count)
{
    return strcmp(array->name.kind, kind) == 0 && array->count >= count;
}

static bool has_topology(const struct charted_variant *variant)
{
    return arrays_value(variant->charts, (struct array_name){CHART_DOMAINS, NULL, NULL}, 0) > 0;
}

static void put_spans(struct page *page, const struct charted_variant *variant)
{
    PUT(page, "<table class=\"heat\">");
    put_element(page->out, "caption", variant->name.text);
    PUT(page, "<tr><th>within one</th><th>jobs</th><th>work</th><th>%s hours lost</th></tr>\n",
        resource_name(page->presentation->resource));
    for (size_t i = 0; i < variant->charts->list.count; i++) {
        const struct named_array *array = &variant->charts->list.items[i];
        if (!is_of_kind(array, CHART_SPAN, SPAN_FIGURES))
            continue;
        PUT(page, "<tr>");
        put_element(page->out, "th", label_of(array->name.owner, LONGEST_LEVEL).text);
        for (int figure = SPAN_JOB_SHARE; figure <= SPAN_WORK_SHARE; figure++)
            put_heat_cell(page->out, array->values[figure], unit_describe(UNIT_SHARE, array->values[figure]).text);
        put_element(page->out, "td", unit_describe(UNIT_HOURS, array->values[SPAN_LOST_HOURS]).text);
        PUT(page, "</tr>\n");
    }
    PUT(page, "</table>");
}

/* From 0 to SHADES. */
static long shade_of(double share)
{
    return lround(share * SHADES);
}

/* Neighbouring intervals of one shade make one stroke, which keeps the page small. */
static void draw_shade(const struct chart *chart, const struct time_axis *time, const double *shares, long shade,
                       uint32_t row)
{
    for (uint32_t first = 0, end; first < time->count; first = end) {
        for (end = first + 1; end < time->count && shade_of(shares[end]) == shade_of(shares[first]);)
            end++;
        if (shade_of(shares[first]) != shade)
            continue;
        const double from = chart_x(chart, (double)axis_time(time, first) / SIM_SECOND);
        text_printf(chart->out, "M%.0f %uH%.0fv%dH%.0fz", from, row * ROW_HEIGHT,
                    chart_x(chart, (double)axis_time(time, end) / SIM_SECOND), ROW_HEIGHT - 1, from);
    }
}

static void draw_domains(struct page *page, const struct charted_variant *variant)
{
    const struct time_axis time = chart_axis(variant->charts, DOMAINS_TIME);
    const struct named_array *rows[MOST_CHARTED_DOMAINS];
    uint32_t count = 0;
    size_t longest = 0;
    for (size_t i = 0; i < variant->charts->list.count && count < MOST_CHARTED_DOMAINS; i++) {
        const struct named_array *array = &variant->charts->list.items[i];
        if (!is_of_kind(array, CHART_DOMAIN_USE, time.count))
            continue;
        rows[count++] = array;
        longest = text_width(array->name.owner) > longest ? text_width(array->name.owner) : longest;
    }
    if (!count || !time.count)
        return;
    struct label subtitle;
    const double all = arrays_value(variant->charts, (struct array_name){CHART_DOMAINS, NULL, NULL}, 0);
    snprintf(subtitle.text, sizeof subtitle.text, "The first %u of %.0f; domains.csv has all", count, all);
    struct chart chart =
        chart_begin(page->out, (struct chart_frame){variant->name.text, all > count ? subtitle.text : NULL,
                                                    count * ROW_HEIGHT, margin_for(longest), 0});
    chart.x = scale_of_time((double)time.start / SIM_SECOND, (double)time.end / SIM_SECOND);
    chart_x_axis(&chart);
    for (long shade = 1; shade <= SHADES; shade++) {
        PUT(page, "<path class=\"own\" opacity=\"%g\" d=\"", (double)shade / SHADES);
        for (uint32_t row = 0; row < count; row++)
            draw_shade(&chart, &time, rows[row]->values, shade, row);
        PUT(page, "\"/>");
    }
    for (uint32_t row = 0; row < count; row++)
        chart_row_label(&chart, (row + 0.5) * ROW_HEIGHT, rows[row]->name.owner);
    chart_end(&chart);
}

static void put_shade_legend(struct page *page)
{
    PUT(page, "<p class=\"legend\">");
    for (int shade = 1; shade <= SHADES; shade++)
        PUT(page, "<span><i class=\"own\" style=\"opacity:%g\"></i>about %d%%</span> ", (double)shade / SHADES,
            100 * shade / SHADES);
    PUT(page, "</p>");
}

void draw_topology(struct page *page)
{
    bool any = false;
    for (uint32_t i = 0; i < page->charted_count; i++)
        any |= has_topology(&page->charted[i]);
    if (!any)
        return;
    begin_section(page->out, "topology", "Topology",
                  "Jobs and their work, by the smallest domain that held them, and the hours that they lost by running "
                  "slower there.");
    PUT(page, "<div class=\"wide\">");
    for (uint32_t i = 0; i < page->charted_count; i++)
        if (has_topology(&page->charted[i]))
            put_spans(page, &page->charted[i]);
    PUT(page,
        "</div><h3>Use of each domain</h3><p class=\"note\">The share of its %ss that jobs hold. A node that is down "
        "counts as unused.</p>",
        resource_name(page->presentation->resource));
    put_shade_legend(page);
    begin_charts(page->out, true);
    for (uint32_t i = 0; i < page->charted_count; i++)
        draw_domains(page, &page->charted[i]);
    end_charts(page->out);
    end_section(page->out);
}
