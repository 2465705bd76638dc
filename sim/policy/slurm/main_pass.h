/* The main pass: jobs start in queue order, and one that cannot closes its partition's nodes. It is _schedule() in
 * src/slurmctld/job_scheduler.c.
 *
 * Invariant: within a pass the open nodes only shrink, so no job takes a node that a job ahead of it waits for. */
#ifndef POLICY_SLURM_MAIN_PASS_H
#define POLICY_SLURM_MAIN_PASS_H

#include "policy/slurm/preempt.h"

struct main_pass {
    struct controller *controller;
    struct preemption *preemption;
    job_queue_cursor cursor;
    sim_node_word *open, *allowed;
    bool *closed; /* by partition: none of its nodes is open */
};

/* Memory is the run's; false if there is none. */
bool main_pass_init(struct main_pass *pass, struct controller *controller, struct preemption *preemption);

void main_pass_run(struct main_pass *pass, bool whole_queue);

#endif
