/* Who lent to whom. */
#include "analysis/html/page.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 16 };

static bool is_loan(const struct named_array *array)
{
    return strcmp(array->name.kind, CHART_LOAN) == 0 && array->count && array->values[0] > 0;
}

static double largest_loan(const struct named_arrays *charts)
{
    double most = 0;
    for (size_t i = 0; i < charts->list.count; i++)
        if (is_loan(&charts->list.items[i]))
            most = fmax(most, charts->list.items[i].values[0]);
    return most;
}

/* The teams in their usual order, and then the names in brackets. */
static void list_parties(struct page *page, const struct named_arrays *charts, bool lenders, struct names *parties)
{
    struct names found = {0};
    for (size_t i = 0; i < charts->list.count; i++) {
        const struct named_array *array = &charts->list.items[i];
        const char *name = lenders ? array->name.owner : array->name.part;
        page->out->failed |= is_loan(array) && names_intern(&found, name, strlen(name)) == NO_NAME;
    }
    const uint32_t teams = comparison_group_count(page->comparison, GROUP_TEAM);
    for (uint32_t i = 0; i < teams + found.texts.count; i++) {
        const char *name = i < teams ? comparison_group_name(page->comparison, i) : found.texts.items[i - teams];
        page->out->failed |=
            names_find(&found, name, strlen(name)) != NO_NAME && names_intern(parties, name, strlen(name)) == NO_NAME;
    }
    names_free(&found);
}

static void put_matrix(struct page *page, const struct charted_variant *variant, double darkest)
{
    struct names lenders = {0}, borrowers = {0};
    list_parties(page, variant->charts, true, &lenders);
    list_parties(page, variant->charts, false, &borrowers);
    PUT(page, "<table class=\"heat\">");
    put_element(page->out, "caption", variant->name.text);
    PUT(page, "<tr><th>from ↓ to →</th>");
    for (size_t b = 0; b < borrowers.texts.count; b++)
        put_element(page->out, "th", label_of(borrowers.texts.items[b], LONGEST_NAME).text);
    for (size_t l = 0; l < lenders.texts.count; l++) {
        PUT(page, "</tr>\n<tr>");
        put_element(page->out, "th", label_of(lenders.texts.items[l], LONGEST_NAME).text);
        for (size_t b = 0; b < borrowers.texts.count; b++) {
            const double hours = arrays_value(
                variant->charts, (struct array_name){CHART_LOAN, lenders.texts.items[l], borrowers.texts.items[b]}, 0);
            put_heat_cell(page->out, hours / darkest, hours > 0 ? unit_describe(UNIT_HOURS, hours).text : "");
        }
    }
    PUT(page, "</tr></table>");
    names_free(&lenders);
    names_free(&borrowers);
}

void draw_loans(struct page *page)
{
    double darkest = 0;
    for (uint32_t i = 0; i < page->charted_count; i++)
        darkest = fmax(darkest, largest_loan(page->charted[i].charts));
    if (darkest <= 0)
        return;
    begin_section(page->out, "loans", "Who lent to whom", NULL);
    PUT(page,
        "<p class=\"note\">%s hours. A loan is credited to the lenders by the idle quota that each offered.%s</p><div "
        "class=\"wide\">",
        resource_name(page->presentation->resource),
        comparison_group_count(page->comparison, GROUP_TEAM) > MOST_LOAN_TEAMS
            ? " The teams with the most work are named; borrowing.csv has all."
            : "");
    for (uint32_t i = 0; i < page->charted_count; i++)
        if (largest_loan(page->charted[i].charts) > 0)
            put_matrix(page, &page->charted[i], darkest);
    PUT(page, "</div>");
    end_section(page->out);
}
