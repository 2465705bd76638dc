/* sacct quotes nothing, so a separator in a job's name or command splits the cell. This puts such a row together. */
#ifndef INPUT_TRACE_SACCT_REPAIR_H
#define INPUT_TRACE_SACCT_REPAIR_H

#include "input/trace/columns.h"

enum { MOST_SACCT_COLUMNS = 256 };

/* What a column's cells look like. */
enum sacct_shape {
    SHAPE_WORD,
    SHAPE_FREE,
    SHAPE_TRES,
    SHAPE_NODES,
    SHAPE_NUMBER,
    SHAPE_NUMBER_IF_ANY,
    SHAPE_MOMENT,
    SHAPE_STATE
};

struct sacct_layout {
    size_t columns;
    enum sacct_shape shapes[MOST_SACCT_COLUMNS];
    bool used[MOST_SACCT_COLUMNS]; /* set by the caller: a doubt about other columns does no harm */
};

void sacct_layout_from(const struct header *header, struct sacct_layout *out);

/* Takes the next item off a TRES list. A spreadsheet that split the list saves it with its own separator. */
bool tres_next_item(struct slice *list, struct slice *item);

/* Joins cells of a row that has too many. False if no way of doing so gives each column its shape, or if two ways
 * differ in a column that is used. */
bool sacct_repair(const struct sacct_layout *layout, struct sheet *sheet);

#endif
