/* Why jobs waited, and why GPUs stood idle. */
#include "analysis/html/page.h"

#include <math.h>

enum { BAR_HEIGHT = 20 };

/* A bar for each charted variant, with a part for each cause. */
struct stacked_causes {
    const char *kind, *owner; /* of their arrays */
    const char *const *causes;
    uint32_t count;
};

static double part_of(const struct page *page, const struct stacked_causes *stack, uint32_t place, uint32_t cause)
{
    return arrays_value(page->charted[place].charts,
                        (struct array_name){stack->kind, stack->owner, stack->causes[cause]}, 0);
}

static double longest_bar(const struct page *page, const struct stacked_causes *stack)
{
    double longest = 0;
    for (uint32_t place = 0; place < page->charted_count; place++) {
        double sum = 0;
        for (uint32_t cause = 0; cause < stack->count; cause++)
            sum += part_of(page, stack, place, cause);
        longest = fmax(longest, sum);
    }
    return longest;
}

static void draw_bars(struct page *page, const char *title, const struct stacked_causes *stack, struct scale scale)
{
    size_t longest = 0;
    for (uint32_t i = 0; i < page->charted_count; i++)
        longest = text_width(page->charted[i].name.text) > longest ? text_width(page->charted[i].name.text) : longest;
    begin_charts(page->out, true);
    struct chart chart = chart_begin(
        page->out, (struct chart_frame){title, NULL, BAR_HEIGHT * page->charted_count, margin_for(longest), 0});
    chart.x = scale;
    chart_x_axis(&chart);
    for (uint32_t place = 0; place < page->charted_count; place++) {
        const double y = BAR_HEIGHT * (place + 0.5);
        double from = 0;
        chart_row_label(&chart, y, page->charted[place].name.text);
        for (uint32_t cause = 0; cause < stack->count; cause++) {
            const double part = part_of(page, stack, place, cause);
            if (part > 0)
                chart_bar(&chart, part_colour(cause), from, from + part, y, BAR_HEIGHT - 6);
            from += part;
        }
    }
    chart_end(&chart);
    end_charts(page->out);
}

/* Of the causes that occur. */
static void put_legend(struct page *page, const struct stacked_causes *stack, const char *const *meanings)
{
    PUT(page, "<p class=\"legend\">");
    for (uint32_t cause = 0; cause < stack->count; cause++) {
        bool occurs = false;
        for (uint32_t place = 0; place < page->charted_count; place++)
            occurs |= part_of(page, stack, place, cause) > 0;
        if (occurs)
            put_key(page->out, part_colour(cause),
                    meanings && meanings[cause] ? meanings[cause] : stack->causes[cause]);
    }
    PUT(page, "</p>");
}

void draw_wait_causes(struct page *page, const char *team)
{
    static const char *const MEANINGS[COUNT_OF(CAUSE_NAMES)] = {
        [SIM_WAIT_DEPENDENCY] = "dependency: on another job",
        [SIM_WAIT_QUOTA] = "quota: a limit would be passed",
        [SIM_WAIT_PROVISIONING] = "provisioning: nodes are booting or cannot be had",
        [SIM_WAIT_CAPACITY] = "capacity: too little is free",
        [SIM_WAIT_FRAGMENTATION] = "fragmentation: enough is free, in the wrong pieces",
        [SIM_WAIT_ORDER] = "order: it would fit, but the policy holds it back",
    };
    const struct stacked_causes stack = {CHART_CAUSE, team, CAUSE_NAMES, COUNT_OF(CAUSE_NAMES)};
    const double longest = longest_bar(page, &stack);
    if (!(longest > 0))
        return;
    put_legend(page, &stack, team ? NULL : MEANINGS);
    draw_bars(page, team ? "why its jobs waited" : "all jobs", &stack,
              scale_of_amounts("mean wait", UNIT_SECONDS, longest));
}

static void draw_idle_causes(struct page *page)
{
    static const char *const MEANINGS[IDLE_CAUSES] = {[IDLE_NO_DEMAND] = "no demand",
                                                      [IDLE_LOCKED_IN_QUOTA] = "locked in a quota",
                                                      [IDLE_FRAGMENTED] = "fragmented",
                                                      [IDLE_HELD] = "held for a waiting job",
                                                      [IDLE_RESERVED] = "reserved or in maintenance"};
    const struct stacked_causes stack = {CHART_IDLE, NULL, IDLE_CAUSE_NAMES, IDLE_CAUSES};
    const double longest = longest_bar(page, &stack);
    if (!(longest > 0))
        return;
    begin_section(page->out, "idle", "Why GPUs stood idle", NULL);
    put_legend(page, &stack, MEANINGS);
    draw_bars(page, "all GPUs", &stack, scale_of_amounts("idle GPU hours", UNIT_HOURS, longest));
    end_section(page->out);
}

void draw_causes(struct page *page)
{
    if (any_waited(page)) {
        begin_section(page->out, "causes", "Why jobs waited", NULL);
        draw_wait_causes(page, NULL);
        end_section(page->out);
    }
    draw_idle_causes(page);
}
