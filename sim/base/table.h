/* Aligned columns for the terminal: `struct table table = {.alignment = "lrr"};`, then cells row by row. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/arena.h"
#include "base/text.h"

enum { MOST_TABLE_COLUMNS = 32 };

struct table {
    const char *alignment; /* 'l' or 'r' for each column */
    VECTOR(const char *) cells;
    struct arena arena;
    bool failed;
};

/* Control characters are shown as '?'. */
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2);

/* A cell for each item of a list with tabs. */
void table_cells(struct table *table, const char *cells);

/* Appends the rows, indented, and frees the table. A lack of memory shows in out->failed. */
void table_finish(struct table *table, struct text *out);

#endif
