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
    table->failed |= !copy || !VECTOR_PUSH(table->cells, copy);
}

void table_cells(struct table *table, const char *cells)
{
    do {
        const size_t length = strcspn(cells, "\t");
        table_cell(table, "%.*s", (int)length, cells);
        cells += length;
    } while (*cells++);
}

/* In characters of UTF-8. */
static int width_of(const char *cell)
{
    int width = 0;
    for (; *cell; cell++)
        width += ((unsigned char)*cell & 0xc0) != 0x80;
    return width;
}

void table_finish(struct table *table, struct text *out)
{
    const size_t columns = strlen(table->alignment);
    assert(columns && columns <= MOST_TABLE_COLUMNS);
    int widths[MOST_TABLE_COLUMNS] = {0};
    for (size_t i = 0; i < table->cells.count; i++)
        if (widths[i % columns] < width_of(table->cells.items[i]))
            widths[i % columns] = width_of(table->cells.items[i]);
    int blanks = 0; /* owed until there is text, so that no line ends in them */
    for (size_t i = 0; i < table->cells.count; i++) {
        const char *cell = table->cells.items[i];
        const int padding = widths[i % columns] - width_of(cell);
        const int before = table->alignment[i % columns] == 'r' ? padding : 0;
        blanks += GAP + before;
        if (*cell) {
            text_printf(out, "%*s%s", blanks, "", cell);
            blanks = 0;
        }
        blanks += padding - before;
        if ((i + 1) % columns == 0 || i + 1 == table->cells.count) {
            text_append(out, "\n", 1);
            blanks = 0;
        }
    }
    out->failed |= table->failed;
    VECTOR_FREE(table->cells);
    arena_free(&table->arena);
}
