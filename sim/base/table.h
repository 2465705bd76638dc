/* A table, and its layout for the terminal: `struct table table = {.alignment = "lrr"};`, then cells row by row. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/arena.h"
#include "base/text.h"

enum { MOST_TABLE_COLUMNS = 64 };

struct table_entry {
    const char *text;
    const char *note; /* a remark after the text, such as "-12%"; or NULL */
    int style;        /* of the note, for the table's other layouts */
};

struct table {
    const char *alignment; /* 'l' or 'r' for each column */
    size_t width; /* if not 0: no indent, and columns that do not fit go below, after the leading 'l' ones again */
    VECTOR(struct table_entry) cells;
    struct arena arena;
    bool failed;
};

/* Control characters are shown as '?'. */
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2);

/* A cell for each item of a list with tabs. */
void table_cells(struct table *table, const char *cells);

/* Gives the last cell a note, unless that is empty. The notes of a column line up. */
void table_note(struct table *table, const char *note, int style);

/* The leading 'l' columns, which name a row. */
size_t table_label_columns(const struct table *table);

/* Appends the rows, indented, and frees the table. A lack of memory shows in out->failed. */
void table_finish(struct table *table, struct text *out);
void table_free(struct table *table);

/* In characters of UTF-8. */
size_t text_width(const char *text);

#endif
