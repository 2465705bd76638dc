/* A job from its start to its end: select_nodes() in src/slurmctld/node_scheduler.c, and job_time_limit() in
 * src/slurmctld/job_mgr.c.
 *
 * Invariant: a job is counted in its limits, its array and the nodes' log exactly while it holds nodes. */
#ifndef POLICY_SLURM_RUNNING_H
#define POLICY_SLURM_RUNNING_H

#include "policy/slurm/controller.h"

enum start_result {
    START_DONE,
    START_NO_ROOM,
    START_OVER_NODE_LIMIT, /* it fits, but only on more new nodes than a limit allows */
};

/* Starts the entry if it fits within `allowed`, on idle cores or by suspending others. The cursor is that of the pass.
 */
enum start_result running_start(struct controller *controller, const struct avail_bitmaps *avail, struct slurm_job *job,
                                const sim_node_word *allowed, job_queue_cursor cursor);

/* The engine's restore(), launch() and release(). */
void running_restore(struct controller *controller, sim_job id);
void running_launch(struct controller *controller, struct slurm_job *job);
void running_release(struct controller *controller, struct slurm_job *job);

/* Tells backfill when a job that holds nodes is now expected to end. */
void running_expect_end(struct controller *controller, struct slurm_job *job, sim_time end);

/* A timer of a job that holds nodes has fired. Returns whether the job was killed. */
bool running_on_timer(struct controller *controller, struct slurm_job *job);

#endif
