/* Lays the presentation out for a terminal. */
#include "analysis/presentation/presentation.h"

#include <string.h>

enum { WIDTH = 100, WIDEST_LABEL = 34, WIDEST_HEADING = 24, ROOM_FOR_LABELS = 60, LONGEST_UNBROKEN = 24 };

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

/* Shortens long names, and puts the title in the corner if that is free. */
static void write_table(struct text *out, const struct result_table *result)
{
    const struct table *full = &result->table;
    const size_t columns = strlen(full->alignment), labels = table_label_columns(full);
    const size_t share = ROOM_FOR_LABELS / labels, label_room = share > WIDEST_LABEL ? WIDEST_LABEL
                                                                : share < 6          ? 4
                                                                                     : share - 2;
    struct table table = {.alignment = full->alignment, .width = WIDTH};
    for (size_t i = 0; i < full->cells.count; i++) {
        const struct table_entry *cell = &full->cells.items[i];
        const char *text = i || *cell->text ? cell->text : result->title;
        table_cell(&table, "%s", label_of(text, i % columns < labels ? label_room : WIDEST_HEADING).text);
        table_note(&table, cell->note ? cell->note : "", cell->style);
    }
    end_line(out);
    table_finish(&table, out);
    if (result->footnote)
        wrap(out, "", result->footnote);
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
