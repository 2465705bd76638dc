#include "base/table.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { GAP = 2, MOST_CELL_BYTES = 1024 };

void table_cell(struct table *table, const char *format, ...)
{
    char cell[MOST_CELL_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, sizeof cell, format, arguments);
    va_end(arguments);
    for (char *at = cell; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    const char *copy = arena_string(&table->arena, cell);
    table->failed |= !copy || !VECTOR_PUSH(table->cells, (struct table_entry){.text = copy});
}

void table_cells(struct table *table, const char *cells)
{
    do {
        const size_t length = strcspn(cells, "\t");
        table_cell(table, "%.*s", (int)length, cells);
        cells += length;
    } while (*cells++);
}

void table_note(struct table *table, const char *note, int style)
{
    if (table->failed || !*note)
        return;
    struct table_entry *cell = &table->cells.items[table->cells.count - 1];
    cell->note = arena_string(&table->arena, note);
    cell->style = style;
    table->failed |= !cell->note;
}

size_t table_label_columns(const struct table *table)
{
    return strspn(table->alignment, "l");
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

struct column_width {
    size_t whole, notes; /* with the blank before them */
};

static size_t note_width(const struct table_entry *cell)
{
    return cell->note ? 1 + text_width(cell->note) : 0;
}

/* The heading may reach over the notes. */
static struct column_width measure_column(const struct table *table, size_t column)
{
    const size_t columns = strlen(table->alignment);
    size_t heading = 0, texts = 0, notes = 0;
    for (size_t i = column; i < table->cells.count; i += columns) {
        const struct table_entry *cell = &table->cells.items[i];
        size_t *widest = i == column && !cell->note ? &heading : &texts;
        *widest = text_width(cell->text) > *widest ? text_width(cell->text) : *widest;
        notes = note_width(cell) > notes ? note_width(cell) : notes;
    }
    return (struct column_width){heading > texts + notes ? heading : texts + notes, notes};
}

/* Writes the label columns, and those from `first` to before `end`. */
static void write_columns(const struct table *table, const struct column_width *widths, size_t first, size_t end,
                          struct text *out)
{
    const size_t columns = strlen(table->alignment), labels = table_label_columns(table);
    size_t blanks = 0; /* owed until there is text, so that no line ends in them */
    for (size_t i = 0; i < table->cells.count; i++) {
        const struct table_entry *cell = &table->cells.items[i];
        const size_t column = i % columns, spare = widths[column].whole - text_width(cell->text);
        if (column < labels || (column >= first && column < end)) {
            const size_t before =
                table->alignment[column] == 'r' && spare > widths[column].notes ? spare - widths[column].notes : 0;
            blanks += (column || !table->width ? GAP : 0) + before;
            if (*cell->text || cell->note) {
                text_printf(out, "%*s%s%s%s", (int)blanks, "", cell->text, cell->note ? " " : "",
                            cell->note ? cell->note : "");
                blanks = 0;
            }
            blanks += spare - before - note_width(cell);
        }
        if (column + 1 == columns || i + 1 == table->cells.count) {
            text_append(out, "\n", 1);
            blanks = 0;
        }
    }
}

void table_finish(struct table *table, struct text *out)
{
    const size_t columns = strlen(table->alignment), labels = table_label_columns(table);
    assert(columns && columns <= MOST_TABLE_COLUMNS);
    struct column_width widths[MOST_TABLE_COLUMNS] = {0};
    size_t label_width = 0;
    for (size_t column = 0; column < columns; column++) {
        widths[column] = measure_column(table, column);
        label_width += column < labels ? widths[column].whole + GAP : 0;
    }
    size_t end = labels;
    do {
        const size_t first = end;
        for (size_t used = label_width; end < columns; used += widths[end++].whole + GAP)
            if (table->width && end > first && used + widths[end].whole > table->width)
                break;
        text_append(out, "\n", first > labels);
        write_columns(table, widths, first, end, out);
    } while (end < columns);
    out->failed |= table->failed;
    table_free(table);
}

void table_free(struct table *table)
{
    VECTOR_FREE(table->cells);
    arena_free(&table->arena);
}
