/* The report.html of a comparison. */
#ifndef ANALYSIS_HTML_PAGE_H
#define ANALYSIS_HTML_PAGE_H

#include "analysis/chart_data.h"
#include "analysis/html/chart.h"
#include "analysis/presentation/presentation.h"

_Static_assert((int)MOST_FEATURED <= (int)VARIANT_COLOURS, "each featured variant needs a colour");

/* A featured variant whose first replication has charts. */
struct charted_variant {
    uint32_t variant;
    const char *colour;
    struct label name;
    const struct named_arrays *charts;
};

struct page {
    struct text *out; /* its `failed` stands for any lack of memory */
    const struct presentation *presentation;
    const struct comparison *comparison;
    struct charted_variant charted[MOST_FEATURED];
    uint32_t charted_count;
};

#define PUT(page, ...) text_printf((page)->out, __VA_ARGS__)

/* The sections with charts. Each leaves itself out if it has nothing to show. */
void draw_variants(struct page *page);
void draw_sweep(struct page *page);
void draw_cluster_use(struct page *page);
void draw_wait_spreads(struct page *page);
void draw_causes(struct page *page);
void draw_topology(struct page *page);
void draw_loans(struct page *page);
void draw_fleet(struct page *page);
void draw_teams(struct page *page);

bool any_waited(const struct page *page);

/* Parts of those, which each team's own section repeats. `team` is NULL for the whole cluster. */
void put_use_legend(struct page *page, bool of_teams);
void draw_use(struct page *page, const char *team);
void draw_wait_causes(struct page *page, const char *team);

#endif
