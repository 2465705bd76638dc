/* report.html: one file with no script, its charts drawn as inline SVG. */
#ifndef ANALYSIS_HTML_PAGE_H
#define ANALYSIS_HTML_PAGE_H

#include "analysis/presentation/presentation.h"

/* style.css has that many colours, as the classes c0, c1, ...; PAGE_WIDTH is in pixels. */
enum { COLOURS = 8, PAGE_WIDTH = 1120 };

struct charted_variant {
    struct label name;
    const struct run_summary *summary;
    const struct chart_data *charts;
};

struct page {
    struct text out; /* its `failed` stands for any lack of memory */
    const struct presentation *presentation;
    const struct comparison *comparison;
    struct charted_variant charted[COLOURS]; /* the baseline first; the index is also the colour */
    uint32_t charted_count;
};

#define PUT(page, ...) text_printf(&(page)->out, __VA_ARGS__)

/* Escaped, so that it stays text in an element or a quoted attribute. */
void put_text(struct page *page, const char *text);

/* `tag` may carry attributes. */
void put_element(struct page *page, const char *tag, const char *text);

void begin_section(struct page *page, const char *id, const char *title, const char *explanation);
void end_section(struct page *page);

/* One entry of a legend, between <p class="legend"> and </p>. */
void put_key(struct page *page, const char *class, const char *name);

const char *colour_class(uint32_t colour);

/* The width of each of that many charts that share the page's width, four in a row at most. */
double panel_width(uint32_t panels);

/* The charted team of that name, or NULL. */
const struct charted_team *find_charted_team(const struct charted_variant *variant, const char *name);

static inline const char *charted_team_name(const struct charted_variant *variant, uint32_t place)
{
    return summary_team_name(variant->summary, (uint32_t)variant->charts->teams[place].team);
}

/* A cell of a heat map, shaded by `strength` from 0 to 1. */
void put_heat_cell(struct page *page, double strength, const char *text);

/* The sections with charts. Each leaves itself out if it has nothing to show. */
void draw_variants(struct page *page);
void draw_sweep(struct page *page);
void draw_team_use(struct page *page);
void draw_wait_spreads(struct page *page);
void draw_causes(struct page *page);
void draw_loans(struct page *page);
void draw_fleet(struct page *page);

#endif
