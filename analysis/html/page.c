/* The page as a whole: its findings and tables, and the order of its sections. */
#include "analysis/html/page.h"

static void put_list(struct page *page, const struct finding_list *list)
{
    PUT(page, "<ul>");
    for (size_t i = 0; i < list->count; i++)
        put_element(page->out, list->items[i].nested ? "li class=\"nested\"" : "li", list->items[i].text);
    PUT(page, "</ul>");
}

static void put_result_table(struct page *page, const struct result_table *result)
{
    put_element(page->out, "h3", result->title);
    put_table(page->out, &result->table);
    if (result->footnote)
        put_element(page->out, "p class=\"note\"", result->footnote);
}

static void put_verdict(struct page *page)
{
    const struct presentation *presentation = page->presentation;
    PUT(page, "<section id=\"verdict\">");
    put_element(page->out, "p class=\"verdict\"", presentation->headline);
    put_list(page, &presentation->verdict);
    for (size_t i = 0; i < presentation->verdict_tables; i++)
        put_result_table(page, &presentation->tables.items[i]);
    if (presentation->changes.count) {
        put_element(page->out, "h3", CHANGES_TITLE);
        put_list(page, &presentation->changes);
    }
    end_section(page->out);
}

static void put_findings(struct page *page)
{
    if (!page->presentation->findings.count)
        return;
    begin_section(page->out, "findings", "Findings", NULL);
    put_list(page, &page->presentation->findings);
    end_section(page->out);
}

static void put_tables(struct page *page)
{
    const bool compares = comparison_plan(page->comparison)->variant_count > 1;
    begin_section(page->out, "figures", "The figures",
                  compares ? "A change in blue is for the better, and one in bold orange for the worse." : NULL);
    for (size_t i = page->presentation->verdict_tables; i < page->presentation->tables.count; i++)
        put_result_table(page, &page->presentation->tables.items[i]);
    if (page->presentation->has_intervals)
        put_element(page->out, "p class=\"note\"", INTERVAL_NOTE);
    end_section(page->out);
}

static void choose_charted(struct page *page)
{
    for (uint32_t i = 0; i < page->presentation->featured_count; i++) {
        const uint32_t variant = page->presentation->featured[i];
        const struct named_arrays *charts = variant_charts(page->comparison, variant);
        if (charts && comparison_failure(page->comparison, variant) != FAILURE_STORM)
            page->charted[page->charted_count++] =
                (struct charted_variant){variant, variant_colour(i), variant_label(page->comparison, variant), charts};
    }
}

static void put_charts(struct page *page)
{
    if (page->presentation->replications > 1)
        PUT(page, "<p class=\"aside\">The charts below show the first replication.</p>\n");
    if (page->charted_count < page->presentation->featured_count)
        PUT(page,
            "<p class=\"aside\">A variant that ended in a storm has no charts, and nor has a point of a sweep.</p>\n");
    draw_cluster_use(page);
    draw_wait_spreads(page);
    draw_causes(page);
    draw_topology(page);
    draw_loans(page);
    draw_fleet(page);
    draw_teams(page);
}

static void put_page(struct page *page)
{
    choose_charted(page);
    begin_page(page->out, label_of(comparison_plan(page->comparison)->scenario_name, LONGEST_LABEL).text,
               page->presentation->scope);
    put_verdict(page);
    draw_variants(page);
    put_findings(page);
    draw_sweep(page);
    put_tables(page);
    if (page->charted_count)
        put_charts(page);
}

bool comparison_write_html(const struct comparison *comparison, FILE *file)
{
    struct presentation presentation;
    struct text out = {.failed = !presentation_make(&presentation, comparison)};
    if (!out.failed)
        put_page(&(struct page){.out = &out, .presentation = &presentation, .comparison = comparison});
    presentation_free(&presentation);
    return write_page(&out, file);
}
