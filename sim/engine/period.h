/* The period: from the warm-up to the last submit, or to `until`. It is the same for all variants with the same jobs,
 * so figures over it can be compared even if one variant has a long tail, or stops early with jobs that are stuck. */
#ifndef ENGINE_PERIOD_H
#define ENGINE_PERIOD_H

#include "engine/state.h"

sim_time period_end_of(const struct variant *variant, const struct trace *trace);

/* Records the jobs that are waiting. The clock calls it when it is about to pass the period's end. */
void period_note_waiting(struct sim *sim);

/* Before the jobs and the fleet are closed; records.end is set. Lists the jobs that are stuck, and keeps the lives of
 * nodes up to the period's end. `idle_since` is when the last job stopped, or SIM_NEVER if one is running. */
void period_close(struct sim *sim, bool cut_short, sim_time idle_since);

#endif
