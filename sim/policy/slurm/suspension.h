/* PreemptMode=SUSPEND,GANG: a job starts at once on the cores of lower jobs, which stop until their cores are clear. It
 * is _job_test() in src/plugins/select/cons_common/job_test.c, with src/slurmctld/gang.c.
 *
 * Invariant: a suspended job loses no work, and its time limit does not run. All of these need nodes.gang. */
#ifndef POLICY_SLURM_SUSPENSION_H
#define POLICY_SLURM_SUSPENSION_H

#include "policy/slurm/controller.h"

/* Whether the job fits within `allowed` by suspending others. If so, it spares as many partitions or QOSs as it can,
 * from the highest down, until the trial is ended; controller->usable then has the nodes with GONE_SUSPENDABLE. */
bool suspension_begin_trial(struct controller *controller, const struct avail_bitmaps *avail,
                            const struct slurm_job *job, const sim_node_word *allowed);
void suspension_end_trial(struct controller *controller);

/* Gives the job its cores on job->spans, and suspends the jobs that run on them. False if it cannot start even so. */
bool suspension_make_room(struct controller *controller, struct slurm_job *job, end_key gone);

/* A job, suspended or not, has given its nodes back. */
void suspension_release(struct controller *controller, struct slurm_job *job);

/* Resumes each job whose cores are clear, from the highest tier down. */
void suspension_resume(struct controller *controller);

#endif
