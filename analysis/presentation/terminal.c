/* Lays the presentation out for a terminal. */
#include "analysis/presentation/presentation.h"

#include <string.h>

enum { WIDTH = 100, GAP = 2, WIDEST_LABEL = 30, WIDEST_HEADING = 24, ROOM_FOR_LABELS = 60, LONGEST_UNBROKEN = 24 };

struct column_size {
    size_t width;   /* of all of it */
    size_t changes; /* of the changes, with the blank before them */
};

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void pad(struct text *out, size_t blanks)
{
    text_printf(out, "%*s", (int)blanks, "");
}

static void end_line(struct text *out)
{
    while (out->bytes.count && out->bytes.items[out->bytes.count - 1] == ' ')
        out->bytes.count--;
    text_append(out, "\n", 1);
}

/* A word, or a short remark in brackets such as "(-1h 30m)". */
static size_t unbroken_length(const char *text)
{
    const size_t bracketed = *text == '(' ? strcspn(text, ")") : 0;
    const size_t kept = bracketed <= LONGEST_UNBROKEN ? bracketed : 0;
    return kept + strcspn(text + kept, " ");
}

static void wrap(struct text *out, const char *lead, const char *text)
{
    const size_t indent = strlen(lead);
    size_t column = indent;
    text_printf(out, "%s", lead);
    while (*text) {
        const size_t length = unbroken_length(text);
        const size_t width = text_width(text) - text_width(text + length);
        if (column > indent && column + width > WIDTH) {
            end_line(out);
            pad(out, column = indent);
        }
        text_printf(out, "%.*s ", (int)length, text);
        column += width + 1;
        text += length + strspn(text + length, " ");
    }
    end_line(out);
}

static const struct result_cell *cell_at(const struct result_table *table, uint32_t row, uint32_t column)
{
    return &table->cells[(size_t)row * table->column_count + column];
}

static struct label cell_text(const struct result_table *table, uint32_t row, uint32_t column)
{
    const size_t share = larger(ROOM_FOR_LABELS / larger(table->label_columns, 1), GAP + 4) - GAP;
    const size_t label_room = share < WIDEST_LABEL ? share : WIDEST_LABEL;
    const char *text = cell_at(table, row, column)->text;
    const bool blank_corner = !row && !column && !*text;
    return label_of(blank_corner ? table->title : text, column < table->label_columns ? label_room : WIDEST_HEADING);
}

static struct label change_text(const struct result_cell *cell)
{
    struct label label = {""};
    if (cell->change)
        snprintf(label.text, sizeof label.text, " %s%s", cell->tone == TONE_NOISE ? "~" : "", cell->change);
    return label;
}

static struct column_size measure_column(const struct result_table *table, uint32_t column)
{
    size_t values = 0, changes = 0;
    for (uint32_t row = 1; row < table->row_count; row++) {
        values = larger(values, text_width(cell_text(table, row, column).text));
        changes = larger(changes, text_width(change_text(cell_at(table, row, column)).text));
    }
    return (struct column_size){larger(values + changes, text_width(cell_text(table, 0, column).text)), changes};
}

static void write_cell(struct text *out, const struct result_table *table, uint32_t row, uint32_t column)
{
    const struct column_size size = measure_column(table, column);
    const struct label text = cell_text(table, row, column), change = change_text(cell_at(table, row, column));
    const size_t width = text_width(text.text), spare = size.width - width;
    const size_t before = column < table->label_columns || spare < size.changes ? 0 : spare - size.changes;
    pad(out, before);
    text_printf(out, "%s%s", text.text, change.text);
    pad(out, spare - before - text_width(change.text) + GAP);
}

/* Columns that do not fit go below, with the labels again. */
static void write_table(struct text *out, const struct result_table *table)
{
    size_t labels = 0;
    for (uint32_t column = 0; column < table->label_columns; column++)
        labels += measure_column(table, column).width + GAP;
    for (uint32_t first = table->label_columns, end; first < table->column_count; first = end) {
        size_t width = labels + measure_column(table, first).width;
        for (end = first + 1; end < table->column_count; end++)
            if ((width += GAP + measure_column(table, end).width) > WIDTH)
                break;
        end_line(out);
        for (uint32_t row = 0; row < table->row_count; row++) {
            for (uint32_t column = 0; column < end; column++)
                if (column < table->label_columns || column >= first)
                    write_cell(out, table, row, column);
            end_line(out);
        }
    }
    if (table->footnote)
        wrap(out, "", table->footnote);
}

static void write_presentation(struct text *out, struct presentation *presentation)
{
    const char *name = comparison_plan(presentation->comparison)->scenario_name;
    text_printf(&presentation->draft, "%s: %s", label_of(name, LONGEST_LABEL).text, presentation->scope);
    wrap(out, "", presentation_keep_draft(presentation));
    for (size_t i = 0; i < presentation->tables.count; i++)
        write_table(out, &presentation->tables.items[i]);
    if (presentation->has_intervals)
        wrap(out, "", INTERVAL_NOTE);
    end_line(out);
    for (size_t i = 0; i < presentation->findings.count; i++)
        wrap(out, presentation->findings.items[i].nested ? "  - " : "- ", presentation->findings.items[i].text);
}

void comparison_describe(const struct comparison *comparison, struct text *out)
{
    struct presentation presentation;
    if (presentation_make(&presentation, comparison))
        write_presentation(out, &presentation);
    out->failed |= presentation.failed || presentation.draft.failed;
    presentation_free(&presentation);
}
