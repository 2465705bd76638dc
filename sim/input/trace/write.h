/* Traces written out, in forms that are read back. A failed write shows in ferror(file). */
#ifndef INPUT_TRACE_WRITE_H
#define INPUT_TRACE_WRITE_H

#include "model/trace.h"

#include <stdio.h>

/* With `anonymous`, ids, users and teams become numbers. */

/* Only the columns that some job needs. An id that repeats gets `#2`, `#3` and so on. */
bool trace_write_csv(const struct trace *trace, bool anonymous, FILE *file, struct error *error);

/* Warns of what the format cannot hold. */
void trace_write_swf(const struct trace *trace, bool anonymous, FILE *file, struct warnings *warnings);

#endif
