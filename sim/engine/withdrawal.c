#include "engine/withdrawal.h"

#include "engine/attempts.h"
#include "engine/jobs.h"
#include "engine/notices.h"

void job_withdraw(struct sim *sim, sim_job job)
{
    assert(sim->deferring);
    const bool was_waiting = state_of(sim, job) == SIM_JOB_WAITING;
    if (!was_waiting)
        attempt_abandon(sim, attempt_of(sim, job));
    job_end_wait(sim, job);
    sim->job_records[job].state = SIM_JOB_BLOCKED;
    if (!was_waiting)
        return;
    if (!sim->policy->withdraw && !sim->stale)
        sim->stale = sim_allocate(sim, sim->job_count, sizeof *sim->stale);
    if (sim->stale)
        sim->stale[job] = true;
    notify(sim, NOTICE_WITHDRAW, job);
}

bool stale_entry_start(struct sim *sim, sim_job job)
{
    notify(sim, NOTICE_STALE_RELEASE, job);
    return true;
}

bool sim_may_withdraw(const struct sim *sim)
{
    return sim->windows || sim->trace->terms.count;
}
