#include "analysis/presentation/cells.h"

#include <math.h>
#include <string.h>

struct result_table *add_table(struct presentation *presentation, const char *title, uint32_t label_columns,
                               uint32_t value_columns)
{
    char *alignment = arena_array(&presentation->arena, label_columns + value_columns + 1, 1);
    const struct result_table result = {.title = presentation_keep(presentation, title), .table.alignment = alignment};
    if (!alignment || !VECTOR_PUSH(presentation->tables, result)) {
        presentation->failed = true;
        return NULL;
    }
    memset(alignment, 'r', label_columns + value_columns);
    memset(alignment, 'l', label_columns);
    return &presentation->tables.items[presentation->tables.count - 1];
}

struct result_table *add_table_of_variants(struct presentation *presentation, const char *title)
{
    struct result_table *result = add_table(presentation, title, 1, presentation->featured_count);
    if (!result)
        return NULL;
    table_cells(&result->table, "");
    for (uint32_t i = 0; i < presentation->featured_count; i++)
        table_cell(&result->table, "%s", variant_label(presentation->comparison, presentation->featured[i]).text);
    return result;
}

static bool stormed(const struct comparison *comparison, uint32_t variant)
{
    return comparison_failure(comparison, variant) == FAILURE_STORM;
}

void put_value(struct table *table, const struct comparison *comparison, struct figure figure)
{
    const struct estimate mean = comparison_mean(comparison, figure.variant, figure.group, figure.measure);
    if (stormed(comparison, figure.variant))
        table_cell(table, "%s", storm_phrase(comparison, figure.variant).text);
    else if (mean.count || MEASURES[figure.measure].unit == UNIT_MONEY)
        table_cell(table, "%s", measure_describe(figure.measure, mean.mean).text);
    else
        table_cells(table, "-");
}

void put_value_and_change(struct table *table, const struct comparison *comparison, struct figure figure,
                          bool as_percentage)
{
    const uint32_t baseline = comparison_plan(comparison)->baseline;
    const enum measure_unit unit = MEASURES[figure.measure].unit;
    const struct estimate mean = comparison_mean(comparison, figure.variant, figure.group, figure.measure);
    const struct estimate difference = comparison_difference(comparison, figure.variant, figure.group, figure.measure);
    const double base = comparison_mean(comparison, baseline, figure.group, figure.measure).mean;
    put_value(table, comparison, figure);
    if (stormed(comparison, figure.variant))
        return;
    char note[sizeof(struct label) + 2] = "";
    /* From a baseline of 0, the change would only repeat the value. */
    if (figure.variant != baseline && base != 0 && !stormed(comparison, baseline)) {
        const enum tone tone = tone_of(difference, figure.measure);
        snprintf(note, sizeof note, "%s%s", tone == TONE_NOISE ? "~" : "",
                 difference_phrase(difference, unit, as_percentage ? base : NAN).text);
        table_note(table, note, (int)tone);
    } else if (mean.high > mean.low) {
        snprintf(note, sizeof note, "±%s", signed_amount(unit, mean.high - mean.mean).text + 1);
        table_note(table, note, TONE_PLAIN);
    }
}

bool all_suit_percentage(const struct comparison *comparison, const uint32_t *variants, uint32_t count, uint32_t group,
                         enum measure measure)
{
    for (uint32_t i = 0; i < count; i++)
        if (!suits_percentage(comparison, variants[i], group, measure))
            return false;
    return true;
}

void put_row_of_variants(const struct presentation *presentation, struct table *table, uint32_t group,
                         enum measure measure)
{
    const bool as_percentage = all_suit_percentage(presentation->comparison, presentation->featured,
                                                   presentation->featured_count, group, measure);
    for (uint32_t i = 0; i < presentation->featured_count; i++)
        put_value_and_change(table, presentation->comparison,
                             (struct figure){presentation->featured[i], group, measure}, as_percentage);
}

bool measure_occurs(const struct presentation *presentation, enum measure measure)
{
    for (uint32_t i = 0; i < presentation->featured_count; i++)
        if (overall_mean(presentation->comparison, presentation->featured[i], measure) > 0)
            return true;
    return false;
}
