/* The page as a whole: its findings and tables, and the order of its sections. */
#include "analysis/html/page.h"

#include <errno.h>

static const unsigned char STYLE[] = {
#include "analysis/html/style.css.inc"
};

static void put_head(struct page *page)
{
    const struct label name = label_of(comparison_plan(page->comparison)->scenario_name, LONGEST_LABEL);
    PUT(page,
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    put_element(page, "title", name.text);
    PUT(page, "\n<style>\n%.*s</style></head><body>\n", (int)sizeof STYLE, (const char *)STYLE);
    put_element(page, "h1", name.text);
    put_element(page, "p class=\"note\"", page->presentation->scope);
}

static void put_findings(struct page *page)
{
    begin_section(page, "findings", "Findings", NULL);
    PUT(page, "<ul>");
    for (size_t i = 0; i < page->presentation->findings.count; i++) {
        const struct finding *finding = &page->presentation->findings.items[i];
        put_element(page, finding->nested ? "li class=\"nested\"" : "li", finding->text);
    }
    PUT(page, "</ul>");
    end_section(page);
}

static void put_cell(struct page *page, const struct result_cell *cell)
{
    static const char *const TONES[] = {
        [TONE_PLAIN] = "plain", [TONE_BETTER] = "better", [TONE_WORSE] = "worse", [TONE_NOISE] = "noise"};
    put_element(page, "td", cell->text);
    PUT(page, "<td class=\"change %s\">%s", TONES[cell->tone], cell->tone == TONE_NOISE ? "~" : "");
    put_text(page, cell->change ? cell->change : "");
    PUT(page, "</td>");
}

static void put_table(struct page *page, const struct result_table *table)
{
    put_element(page, "h3", table->title);
    PUT(page, "<div class=\"wide\"><table class=\"figures\">");
    const struct result_cell *cell = table->cells;
    for (uint32_t row = 0; row < table->row_count; row++) {
        PUT(page, "<tr>");
        for (uint32_t column = 0; column < table->column_count; column++, cell++) {
            if (column < table->label_columns)
                put_element(page, "th", cell->text);
            else if (!row)
                put_element(page, "th colspan=\"2\"", cell->text);
            else
                put_cell(page, cell);
        }
        PUT(page, "</tr>\n");
    }
    PUT(page, "</table></div>");
    if (table->footnote)
        put_element(page, "p class=\"note\"", table->footnote);
}

static void put_tables(struct page *page)
{
    const bool compares = comparison_plan(page->comparison)->variant_count > 1;
    begin_section(page, "figures", "The figures",
                  compares ? "A change in blue is for the better, and one in bold orange for the worse." : NULL);
    for (size_t i = 0; i < page->presentation->tables.count; i++)
        put_table(page, &page->presentation->tables.items[i]);
    if (page->presentation->has_intervals)
        put_element(page, "p class=\"note\"", INTERVAL_NOTE);
    end_section(page);
}

static void choose_charted(struct page *page)
{
    for (uint32_t i = 0; i < page->presentation->featured_count && page->charted_count < COLOURS; i++) {
        const uint32_t variant = page->presentation->featured[i];
        const struct chart_data *charts = variant_charts(page->comparison, variant);
        if (charts)
            page->charted[page->charted_count++] = (struct charted_variant){
                variant_label(page->comparison, variant), comparison_summary(page->comparison, variant), charts};
    }
}

static void put_charts(struct page *page)
{
    if (page->presentation->replications > 1)
        PUT(page, "<p class=\"aside\">The charts below show the first replication.</p>\n");
    if (page->presentation->featured_count > COLOURS)
        PUT(page, "<p class=\"aside\">The charts below show the first %d variants.</p>\n", COLOURS);
    draw_team_use(page);
    draw_wait_spreads(page);
    draw_causes(page);
    draw_loans(page);
    draw_fleet(page);
}

static void put_page(struct page *page)
{
    choose_charted(page);
    put_head(page);
    put_findings(page);
    draw_variants(page);
    draw_sweep(page);
    if (page->charted_count)
        put_charts(page);
    put_tables(page);
    PUT(page, "</body></html>\n");
}

bool comparison_write_html(const struct comparison *comparison, FILE *file)
{
    struct presentation presentation;
    struct page page = {.presentation = &presentation, .comparison = comparison};
    page.out.failed = !presentation_make(&presentation, comparison);
    if (!page.out.failed)
        put_page(&page);
    const bool written = !page.out.failed && fwrite(page.out.bytes.items, page.out.bytes.count, 1, file) == 1;
    if (page.out.failed)
        errno = ENOMEM;
    text_free(&page.out);
    presentation_free(&presentation);
    return written;
}
