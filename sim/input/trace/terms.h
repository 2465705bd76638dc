/* From a record's cells to the job's begin time, cancellation, array and extra columns. */
#ifndef INPUT_TRACE_TERMS_H
#define INPUT_TRACE_TERMS_H

#include "input/trace/columns.h"

static inline bool row_has_terms(const struct reading *reading)
{
    return reading->cells[FIELD_ELIGIBLE].length | reading->cells[FIELD_CANCELLED].length |
           reading->cells[FIELD_ARRAY].length | reading->cells[FIELD_ARRAY_LIMIT].length |
           reading->cells[FIELD_HOSTS].length | reading->extra_cells.bytes.count;
}

/* When the row's job was withdrawn, on the file's clock. Leaves *out alone if it was not. */
bool terms_cancel_time(struct reading *reading, sim_time submit, sim_time *out);

/* Gives the job last added its terms. `cancelled` is NO_TIME, or as terms_cancel_time() gave it. */
bool terms_read(struct reading *reading, sim_time cancelled);

/* Where a table has the trace's extra columns. Starts zeroed; the caller frees it. */
typedef VECTOR(size_t) column_list;

/* Finds the columns that `extra_columns` names, and enters those that the table has in the trace. */
bool terms_map_extra_columns(struct reading *reading, const struct header *header, column_list *out);

/* Fills `extra_cells` from the row. */
void terms_fill_extra_cells(struct reading *reading, const column_list *columns, const struct slice *row);

#endif
