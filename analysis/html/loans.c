/* Who lent to whom. */
#include "analysis/html/page.h"

#include <math.h>

enum { BORROWERS = CHART_OTHERS + 1, LONGEST_NAME = 16 };

static struct label party_name(const struct charted_variant *variant, uint32_t place, bool lends)
{
    if (place < variant->charts->team_count)
        return label_of(charted_team_name(variant, place), LONGEST_NAME);
    return label_of(place == CHART_UNALLOCATED ? "(unallocated)" : lends ? "cohorts, others" : "others", LONGEST_NAME);
}

static double largest_loan(const struct chart_data *charts)
{
    double most = 0;
    for (int lender = 0; lender < CHART_LENDERS; lender++)
        for (int borrower = 0; borrower < BORROWERS; borrower++)
            most = fmax(most, charts->loan_hours[lender][borrower]);
    return most;
}

static void put_matrix(struct page *page, const struct charted_variant *variant, double darkest)
{
    const struct chart_data *charts = variant->charts;
    bool lends[CHART_LENDERS] = {false}, borrows[BORROWERS] = {false};
    for (int lender = 0; lender < CHART_LENDERS; lender++)
        for (int borrower = 0; borrower < BORROWERS; borrower++)
            if (charts->loan_hours[lender][borrower] > 0)
                lends[lender] = borrows[borrower] = true;
    PUT(page, "<table class=\"heat\">");
    put_element(page, "caption", variant->name.text);
    PUT(page, "<tr><th>from ↓ to →</th>");
    for (uint32_t borrower = 0; borrower < BORROWERS; borrower++)
        if (borrows[borrower])
            put_element(page, "th", party_name(variant, borrower, false).text);
    PUT(page, "</tr>\n");
    for (uint32_t lender = 0; lender < CHART_LENDERS; lender++) {
        if (!lends[lender])
            continue;
        PUT(page, "<tr>");
        put_element(page, "th", party_name(variant, lender, true).text);
        for (uint32_t borrower = 0; borrower < BORROWERS; borrower++) {
            const double hours = charts->loan_hours[lender][borrower];
            if (borrows[borrower])
                put_heat_cell(page, hours / darkest, hours > 0 ? unit_describe(UNIT_HOURS, hours).text : "");
        }
        PUT(page, "</tr>\n");
    }
    PUT(page, "</table>");
}

void draw_loans(struct page *page)
{
    double darkest = 0;
    for (uint32_t i = 0; i < page->charted_count; i++)
        darkest = fmax(darkest, largest_loan(page->charted[i].charts));
    if (darkest <= 0)
        return;
    begin_section(page, "loans", "Who lent to whom", NULL);
    PUT(page,
        "<p class=\"note\">%s hours. A loan is credited to the lenders by the idle quota that each offered.</p>"
        "<div class=\"wide\">",
        resource_name(page->presentation->resource));
    for (uint32_t i = 0; i < page->charted_count; i++)
        if (largest_loan(page->charted[i].charts) > 0)
            put_matrix(page, &page->charted[i], darkest);
    PUT(page, "</div>");
    end_section(page);
}
