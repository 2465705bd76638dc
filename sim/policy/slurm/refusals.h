/* Jobs that were found to have no room, which answer for the jobs that ask for as much or more. Slurm tests each job.
 *
 * Invariant: they hold for as long as the nodes do not change and reservations are only added. */
#ifndef POLICY_SLURM_REFUSALS_H
#define POLICY_SLURM_REFUSALS_H

#include "policy/slurm/job_table.h"

enum { MOST_REFUSALS = 24 };

struct refusal {
    const struct job_details *details; /* NULL if it answers for other requests of its class too */
    uint32_t task_class, tasks;
    sim_time span;
};

/* Starts zeroed. */
struct refusals {
    struct refusal all[MOST_REFUSALS];
    uint32_t count;
    uint32_t latest; /* the one that last answered, as it mostly does for the next job too */
};

/* The job has no room for `span` from now; with 0, none whatever is reserved. */
void refusals_add(struct refusals *refusals, const struct job_table *jobs, const struct slurm_job *job, sim_time span);

static inline bool refusal_covers(const struct refusal *refusal, const struct slurm_job *job)
{
    return refusal->task_class == job->task_class && refusal->tasks <= job->tasks && refusal->span <= job->plan_span &&
           (!refusal->details || refusal->details == job->details);
}

static inline bool refusals_cover(struct refusals *refusals, const struct slurm_job *job)
{
    if (refusals->latest < refusals->count && refusal_covers(&refusals->all[refusals->latest], job))
        return true;
    for (uint32_t i = 0; i < refusals->count; i++) {
        if (refusal_covers(&refusals->all[i], job)) {
            refusals->latest = i;
            return true;
        }
    }
    return false;
}

#endif
