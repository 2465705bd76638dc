/* What the engine adds to topology: preferences that last for a time, the speed of a job that spans domains, and the
 * records and sentences that tell of both. */
#ifndef ENGINE_TOPOLOGY_H
#define ENGINE_TOPOLOGY_H

#include "base/text.h"
#include "engine/state.h"

/* Before the requests are resolved, with the variant's team for each of the trace's. */
void topology_take_team_speeds(struct sim *sim, const uint32_t *teams);

/* After that. Sets sim.insists_until if any job needs it, and warns of what jobs ask for in vain. */
void topology_check_requests(struct sim *sim);

/* A job whose layout has patience has joined the queue, or its patience has run out. */
void topology_begin_patience(struct sim *sim, sim_job job);
void topology_on_timer(struct sim *sim, sim_job job);

/* The layout that counts for the job if it starts at that time. */
static inline const struct job_layout *layout_at(const struct sim *sim, sim_job job, const struct job_layout *layout,
                                                 sim_time at)
{
    return layout->strict && at < sim->insists_until[job] ? layout->strict : layout;
}

/* When the job's preference stops being a requirement, if that is after `at`; else SIM_NEVER. */
static inline sim_time patience_ends(const struct sim *sim, sim_job job, sim_time at)
{
    return sim->insists_until && at < sim->insists_until[job] ? sim->insists_until[job] : SIM_NEVER;
}

/* Adds to the records for an attempt that has just been recorded. The cluster must have a topology. */
void topology_record(struct sim *sim, const struct attempt *attempt);

/* Append sentences, or nothing: on the domain that comes nearest to holding the watched job, and on where it runs. */
void topology_tell_wait(struct sim *sim, const struct job_layout *layout, bool is_cause, struct text *text);
void topology_tell_launch(const struct sim *sim, const struct attempt *attempt, struct text *text);

#endif
