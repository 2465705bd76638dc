/* Lays the presentation out as GitHub's Markdown, for the comment of a pull request. */
#include "analysis/presentation/presentation.h"

#include <ctype.h>
#include <string.h>

/* An underscore inside a word marks nothing up, and a space of no width after @ keeps a name from calling a user. */
static void put_escaped(struct text *out, const char *text)
{
    const size_t digits = strspn(text, "0123456789");
    for (const char *at = text; *at; at++) {
        const bool inside_word =
            *at == '_' && at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        const bool begins_list = at == text + digits && strchr(digits ? ".)" : "-+", *at) && at[1] == ' ';
        if (begins_list || (strchr("\\`*_[]<>|#&~$", *at) && !inside_word))
            text_append(out, "\\", 1);
        text_append(out, at, 1);
        if (*at == '@')
            text_printf(out, "&#8203;");
    }
}

static void put_paragraph(struct text *out, const char *before, const char *text, const char *after)
{
    text_printf(out, "\n%s", before);
    put_escaped(out, text);
    text_printf(out, "%s\n", after);
}

static void put_list(struct text *out, const char *title, const struct finding_list *list)
{
    if (list->count && title)
        put_paragraph(out, "### ", title, "");
    for (size_t i = 0; i < list->count; i++) {
        text_printf(out, "%s%s- ", i ? "" : "\n", list->items[i].nested ? "  " : "");
        put_escaped(out, list->items[i].text);
        text_printf(out, "\n");
    }
}

static void put_markdown_table(struct text *out, const struct result_table *result)
{
    const struct table *table = &result->table;
    const size_t columns = strlen(table->alignment);
    put_paragraph(out, "### ", result->title, "\n");
    for (size_t i = 0; i < table->cells.count; i++) {
        const struct table_entry *cell = &table->cells.items[i];
        const char *emphasis = cell->style == TONE_WORSE ? "**" : "";
        text_printf(out, "| ");
        put_escaped(out, cell->text);
        if (cell->note) {
            text_printf(out, " (%s", emphasis);
            put_escaped(out, cell->note);
            text_printf(out, "%s)", emphasis);
        }
        text_printf(out, (i + 1) % columns ? " " : " |\n");
        for (size_t column = 0; i + 1 == columns && column < columns; column++)
            text_printf(out, "|%s%s", table->alignment[column] == 'r' ? "--:" : "---",
                        column + 1 == columns ? "|\n" : "");
    }
    if (result->footnote)
        put_paragraph(out, "", result->footnote, "");
}

void write_markdown(const struct presentation *presentation, struct text *out)
{
    text_printf(out, "## ");
    put_escaped(out, label_of(comparison_plan(presentation->comparison)->scenario_name, LONGEST_LABEL).text);
    text_printf(out, "\n");
    put_paragraph(out, "**", presentation->headline, "**");
    put_list(out, NULL, &presentation->verdict);
    put_paragraph(out, "", presentation->scope, ".");
    for (size_t i = 0; i < presentation->verdict_tables; i++)
        put_markdown_table(out, &presentation->tables.items[i]);
    put_list(out, CHANGES_TITLE, &presentation->changes);
    put_list(out, "Findings", &presentation->findings);
    for (size_t i = presentation->verdict_tables; i < presentation->tables.count; i++)
        put_markdown_table(out, &presentation->tables.items[i]);
    if (presentation->has_intervals)
        put_paragraph(out, "", INTERVAL_NOTE, "");
}
