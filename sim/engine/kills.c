/* The calls of simcluster/control.h that stop a job at a time of the policy's choosing. */
#include "engine/attempts.h"
#include "engine/misuse.h"

void sim_preempt_at(struct sim *sim, sim_job victim, sim_job by, sim_time at, bool cancel)
{
    if (may_decide(sim, __func__) && holds_nodes(sim, __func__, victim) &&
        (by == SIM_NONE || is_job(sim, __func__, by)))
        attempt_preempt_at(sim, attempt_of(sim, victim), by, cancel, at);
}

void sim_time_out(struct sim *sim, sim_job job)
{
    if (may_decide(sim, __func__) && holds_nodes(sim, __func__, job) &&
        (state_of(sim, job) != SIM_JOB_STARTING || misuse_of_job(sim, __func__, job, "does not run yet")))
        attempt_time_out(sim, attempt_of(sim, job));
}
