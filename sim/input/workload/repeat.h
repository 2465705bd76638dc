/* Moving a trace's jobs by whole weeks, which keeps their day of the week and their time of day. A trace that is
 * shorter than a week moves by whole days. Both functions return a new trace, or NULL with *error set. */
#ifndef INPUT_WORKLOAD_REPEAT_H
#define INPUT_WORKLOAD_REPEAT_H

#include "base/random.h"
#include "model/settings.h"
#include "model/trace.h"

/* The jobs, and after the last of them the same weeks again and again, until `extend_to` of `options`. */
struct trace *trace_extend(const struct trace *source, const struct section *options, struct error *error);

/* One team's jobs over the same time, beginning with another of their weeks, which is drawn at random. */
struct trace *trace_rotate_team(const struct trace *source, const char *team, struct random_source random,
                                struct error *error);

#endif
