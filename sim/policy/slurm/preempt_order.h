/* The jobs that hold nodes and that some job might preempt, in the order in which they are candidates. Slurm sorts them
 * for each search, in slurm_find_preemptable_jobs() of src/slurmctld/preempt.c.
 *
 * Invariant: a job's key changes only while it is out of the set. */
#ifndef POLICY_SLURM_PREEMPT_ORDER_H
#define POLICY_SLURM_PREEMPT_ORDER_H

#include "base/ordered.h"
#include "policy/slurm/job_table.h"

/* Starts zeroed. An item's value is the job's slot. */
struct preempt_order {
    struct ordered_pool pool;
    uint32_t jobs; /* an ordered set */
};

/* Once the job's start and what it holds are known. Running out of memory fails the run. */
void preempt_order_add(struct preempt_order *order, const struct job_table *jobs, struct slurm_job *job);
void preempt_order_remove(struct preempt_order *order, struct slurm_job *job);

#endif
