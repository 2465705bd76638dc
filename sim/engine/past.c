/* The calls of simcluster/past.h. */
#include "simcluster/past.h"

#include "engine/misuse.h"
#include "model/trace_past.h"

sim_time sim_job_elapsed_at_start(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) && job < sim->trace->running_at_start ? trace_past(sim->trace, job).elapsed : 0;
}

sim_time sim_job_waited_at_start(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) && !sim->jobs[job].submit ? trace_past(sim->trace, job).waited : 0;
}

sim_time sim_job_age_at_start(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) && !sim->jobs[job].submit ? trace_past(sim->trace, job).age : 0;
}

bool sim_job_must_run(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) && job < sim->trace->running_at_start;
}

void sim_note_waived(struct sim *sim, sim_job job)
{
    if (sim_job_must_run(sim, job))
        sim_warn(sim, "recorded jobs that pass a limit run all the same, since they really ran");
}
