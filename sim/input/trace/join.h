/* Traces joined into one. With dates, each part keeps its place in the calendar; without, all begin at time 0. */
#ifndef INPUT_TRACE_JOIN_H
#define INPUT_TRACE_JOIN_H

#include "model/trace.h"

/* A job that several parts hold counts once, with its longest runtime. `name` stands for the file in messages. Sorts
 * `parts` by their first dates. NULL with *error set on failure, as when only some parts have dates. */
struct trace *traces_join(struct trace **parts, size_t count, const char *name, struct warnings *warnings,
                          struct error *error);

#endif
