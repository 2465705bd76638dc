/* The value in a field's cell. Each fails with an error that names the line, the field and what would be right, and
 * leaves *out alone if the cell is empty or says NA, NaN, None or the like. */
#ifndef INPUT_TRACE_CELLS_H
#define INPUT_TRACE_CELLS_H

#include "input/trace/reading.h"

/* Fails with `FIELD "CELL" PROBLEM`. */
bool cell_error(const struct reading *reading, enum field field, const char *problem);

bool cell_is_missing(struct slice cell);

/* Whether `default.FIELD` filled it. */
bool cell_is_default(const struct reading *reading, enum field field);

/* A number of the field's unit, in milliseconds, MiB or thousandths, from 0 to `most`. */
bool cell_duration(struct reading *reading, enum field field, sim_time *out);
bool cell_memory(struct reading *reading, enum field field, int64_t most, int64_t *out);
bool cell_amount(struct reading *reading, enum field field, int64_t most, int64_t *out);
bool cell_count(struct reading *reading, enum field field, int64_t most, int64_t *out);

/* A duration since time 0, or Unix time if the cell is a date. Read the submit first: beside a dated one, a
 * placeholder such as 1970-01-01 counts as empty. */
bool cell_moment(struct reading *reading, enum field field, sim_time *out);

/* Always sets *out: the text, checked to be UTF-8, without the apostrophe that keeps it from being a formula.
 * Except in a team or an id, NaN, NULL and the like give no text. */
bool cell_text(const struct reading *reading, enum field field, struct slice *out);

/* A moment from here on is a Unix time. */
#define FIRST_UNIX_TIME (INT64_C(1000000000) * SIM_SECOND)

#endif
