/* Lays the presentation out for a terminal. */
#include "analysis/presentation/presentation.h"

#include <string.h>

enum { WIDTH = 100, WIDEST_LABEL = 48, WIDEST_HEADING = 24, ROOM_FOR_LABELS = 60, LONGEST_UNBROKEN = 24 };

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

static void write_list(struct text *out, const struct finding_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        wrap(out, list->items[i].nested ? "  - " : "- ", list->items[i].text);
}

void write_for_terminal(const struct presentation *presentation, struct text *out)
{
    struct text title = {0};
    text_printf(&title, "%s: %s",
                label_of(comparison_plan(presentation->comparison)->scenario_name, LONGEST_LABEL).text,
                presentation->scope);
    wrap(out, "", text_string(&title));
    out->failed |= title.failed;
    text_free(&title);
    end_line(out);
    wrap(out, "", presentation->headline);
    write_list(out, &presentation->verdict);
    for (size_t i = 0; i < presentation->verdict_tables; i++)
        write_table(out, &presentation->tables.items[i]);
    if (presentation->changes.count)
        text_printf(out, "\n" CHANGES_TITLE "\n");
    write_list(out, &presentation->changes);
    for (size_t i = presentation->verdict_tables; i < presentation->tables.count; i++)
        write_table(out, &presentation->tables.items[i]);
    if (presentation->has_intervals)
        wrap(out, "", INTERVAL_NOTE);
    if (presentation->findings.count)
        end_line(out);
    write_list(out, &presentation->findings);
}
