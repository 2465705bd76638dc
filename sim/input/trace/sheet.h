/* Rows of separated cells, as spreadsheets and scripts save them. */
#ifndef INPUT_TRACE_SHEET_H
#define INPUT_TRACE_SHEET_H

#include "base/stream.h"

#include <csv.h>

#define NO_BREAK_SPACE "\xc2\xa0"

enum { MOST_COLUMNS = 16384, MOST_TITLE_LINES = 100 };

/* Start with `{.stream = stream, .separator = ','}`, and end with sheet_free. */
struct sheet {
    struct stream *stream;
    char separator; /* a blank stands for any run of blanks */
    bool unquoted;  /* quotes are ordinary characters */

    /* The row in hand, valid until the next is read. */
    VECTOR(struct slice) cells; /* trimmed; in one stretch of text, with separators between them */
    struct where where;

    struct csv_parser parser;
    bool parser_started, row_ended, out_of_memory;
    struct text quoted_cells;
};

/* The next row that has anything in it. Returns false at the end, with error->kind set to ERROR_NONE, or on failure. */
bool sheet_next_row(struct sheet *sheet, struct error *error);

/* Makes the line the row in hand, with no regard for quotes. The cells point into it, and LINE_PADDING_BYTES
 * after it may be read. False when out of memory. */
bool sheet_split(struct sheet *sheet, struct slice line);

/* Whether the row in hand begins with `#`. */
static inline bool sheet_row_is_comment(const struct sheet *sheet)
{
    return sheet->cells.items[0].length && sheet->cells.items[0].text[0] == '#';
}

void sheet_free(struct sheet *sheet);

struct header_line {
    struct slice text; /* within the text searched; empty if that has no such line */
    char separator;
    int known; /* how many of its cells `is_known` accepted */
};

/* The line that names the columns, below any title or comments: the first that is mostly cells that `is_known` accepts,
 * or else has the most such cells, or else the most cells. */
struct header_line sheet_find_header(struct slice beginning, bool (*is_known)(struct slice name, const void *context),
                                     const void *context);

/* Takes the next name, without its quotes, off a header line. */
bool header_next_name(struct slice *line, char separator, struct slice *name);

#endif
