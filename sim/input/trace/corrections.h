/* The keys `job.ID.FIELD` of [trace], which give one job, or all tasks of an array, a value that the file lacks. */
#ifndef INPUT_TRACE_CORRECTIONS_H
#define INPUT_TRACE_CORRECTIONS_H

#include "input/trace/reading.h"

/* Before the first row. Fails for a key that names no field. */
bool corrections_open(struct reading *reading);

/* Changes the cells of the row in hand. corrections_undo must follow before the next row is filled in. */
void corrections_apply(struct reading *reading);
void corrections_undo(struct reading *reading);

/* Warns of the keys that met no job, if `complete`, and frees all. */
void corrections_close(struct reading *reading, bool complete);

#endif
