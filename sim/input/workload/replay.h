/* A trace's jobs as [trace] wants them replayed: cut to `from` and `to`, then resampled, then brought to `load`. */
#ifndef INPUT_WORKLOAD_REPLAY_H
#define INPUT_WORKLOAD_REPLAY_H

#include "base/random.h"
#include "model/settings.h"
#include "model/trace_builder.h"

bool replay_changes_jobs(const struct section *options);

/* Then it fills the time until `extend_to` itself. */
bool replay_draws_weeks(const struct section *options);

/* Adds the jobs to a builder from builder_start_like. Of `random`, only the seed and the replication count. */
bool replay_trace(const struct trace *read, const struct section *options, struct random_source random,
                  struct trace_builder *builder, struct error *error);

#endif
