#include "policy/slurm/refusals.h"

/* Under a topology plugin, fewer tasks or more nodes may be refused where more tasks or fewer nodes were not. */
void refusals_add(struct refusals *refusals, const struct job_table *jobs, const struct slurm_job *job, sim_time span)
{
    const bool by_topology = jobs->config->has_topology;
    if (by_topology && (span > 0 || later_of(job->insists_until, job->switches_until) > sim_now(jobs->sim)))
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < refusals->count; i++) {
        const struct refusal old = refusals->all[i];
        if (by_topology || old.task_class != job->task_class || old.tasks < job->tasks || old.span < span)
            refusals->all[kept++] = old;
    }
    refusals->latest = kept < MOST_REFUSALS ? kept++ : kept - 1;
    refusals->count = kept;
    refusals->all[refusals->latest] =
        (struct refusal){by_topology ? job->details : NULL, job->task_class, job->tasks, span};
}
