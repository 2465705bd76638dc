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
    const sim_node_word *open; /* all available nodes until a partition fails, and then `left_open` */
    sim_node_word *left_open, *allowed;
    bool *closed;        /* by partition: it has failed, and none of its nodes is open */
    uint64_t *failed_in; /* by window: the latest pass in which one of its jobs could not start */
};

/* Memory is the run's; false if there is none. */
bool main_pass_init(struct main_pass *pass, struct controller *controller, struct preemption *preemption);

/* Whether an entry that cannot start on `allowed` holds up those behind it. One that would not fit there even if the
 * nodes were empty does not, except that without preemption Slurm takes exclusive use of a node for a passing state. */
bool main_pass_waits_for_busy_nodes(struct controller *controller, const struct avail_bitmaps *avail,
                                    const struct slurm_job *job, const sim_node_word *allowed);

void main_pass_run(struct main_pass *pass, bool whole_queue);

#endif
