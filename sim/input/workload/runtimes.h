/* The runtimes of a live queue's jobs, which nobody knows yet, drawn from what the history's jobs did. */
#ifndef INPUT_WORKLOAD_RUNTIMES_H
#define INPUT_WORKLOAD_RUNTIMES_H

#include "base/random.h"
#include "model/settings.h"
#include "model/trace.h"

/* For the keys `runtime_ratios` and `runtime_samples`. */
bool check_runtime_ratios(const char *value, char *why, size_t why_size);
bool check_runtime_samples(const char *value, char *why, size_t why_size);

/* Whether [trace] has either key. */
bool runtimes_are_drawn(const struct section *options);

/* Changes the jobs whose runtime is unknown. A job that has run for a while gets a runtime that is longer than that. */
bool runtimes_draw(struct trace *trace, const struct section *options, struct random_source random,
                   struct error *error);

#endif
