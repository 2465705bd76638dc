/* Which column of a table holds which field. */
#ifndef INPUT_TRACE_COLUMNS_H
#define INPUT_TRACE_COLUMNS_H

#include "input/trace/reading.h"
#include "input/trace/sheet.h"

#define NO_COLUMN SIZE_MAX

/* A file's column names. Starts zeroed. */
struct header {
    VECTOR(struct slice) names;
    struct where where;
    struct arena arena;
};

/* Takes the header line off the sheet, with whatever is above it, and sets its separator. With the `header` key
 * the names come from there. */
bool header_read(struct reading *reading, struct sheet *sheet, struct header *out);

/* Takes the names from a list. */
bool header_from_list(struct header *header, const char *list, char separator, struct error *error);

void header_free(struct header *header);

/* The column with the first of these blank-separated names that there is, or NO_COLUMN. */
size_t header_column(const struct header *header, const char *names);

/* Whether the row in hand is the header again, as in files joined end to end. */
bool header_repeats(const struct header *header, const struct sheet *sheet);

/* A format's own column for a field; a list of them ends with a row that has no names. */
struct format_column {
    enum field field;
    const char *names; /* blank-separated, the best first */
    double unit;       /* 0 for the field's usual one */
};

struct column_map {
    struct {
        enum field field;
        size_t column;
    } used[FIELD_COUNT];
    size_t count;
};

/* Applies `column.*` and `unit.*` over the format's own columns, or over the fields' names if `own` is NULL. Sets
 * has_column and units. */
bool columns_map(struct reading *reading, const struct header *header, const struct format_column *own,
                 struct column_map *out);

static inline void columns_fill(struct reading *reading, const struct column_map *map, const struct slice *row)
{
    for (size_t i = 0; i < map->count; i++)
        reading->cells[map->used[i].field] = row[map->used[i].column];
}

/* A header without the unit in brackets that may end it, as in `Runtime (min)`. */
struct slice name_without_unit(struct slice name, struct slice *unit);

#endif
