/* Points in time that are written as a duration, a date or a Unix time. */
#ifndef INPUT_WORKLOAD_MOMENT_H
#define INPUT_WORKLOAD_MOMENT_H

#include "model/settings.h"
#include "model/trace.h"

/* Reads a key of [trace] that holds a duration, a date or a Unix time, as a time of the trace that is not negative.
 * Leaves *out alone if the key is absent. */
bool moment_in_trace(const struct section *options, const char *key, const struct trace *trace, sim_time *out,
                     struct error *error);

/* The same for a part of a setting, at which an error is reported. */
bool moment_parse(struct slice text, const struct setting *setting, const struct section *options,
                  const struct trace *trace, sim_time *out, struct error *error);

bool is_moment(struct slice text);

#endif
