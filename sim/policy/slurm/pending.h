/* A job from its submission to its start: becoming eligible, gaining age, and leaving the queue. Slurm does this in
 * job_allocate() and job_independent() of src/slurmctld/job_mgr.c.
 *
 * Invariant: either all entries of a job are in the queue, or none is. */
#ifndef POLICY_SLURM_PENDING_H
#define POLICY_SLURM_PENDING_H

#include "policy/slurm/controller.h"
#include "policy/slurm/submission.h"

/* A job has arrived and has been checked: counts it as submitted, unless it was refused. */
void pending_count_submission(struct controller *controller, sim_job id, const struct submission *submission);

/* The engine's submit() and withdraw(). */
void pending_submit(struct controller *controller, sim_job id);
void pending_withdraw(struct controller *controller, sim_job id);

/* Takes all the job's entries out of the queue. The cursor is that of a pass under way, or NULL. */
void pending_dequeue(struct controller *controller, struct slurm_job *job, job_queue_cursor cursor);

/* A timer of a job that holds no nodes has fired. */
void pending_on_timer(struct controller *controller, sim_job id, uint32_t timer);

/* The known windows have changed, which may let waiting jobs start. */
void pending_on_windows(struct controller *controller);

/* Begins a pass: gives out the places among the jobs that gain age, and puts the queue in order. */
void pending_begin_pass(struct controller *controller);

/* Whether a limit, its array's limit or the hold after a requeue keeps every entry of the job from starting. */
bool pending_is_held(const struct controller *controller, const struct slurm_job *job);

/* Whether some entry of the job is under a limit that could keep it from starting. */
bool pending_may_meet_a_limit(const struct controller *controller, const struct slurm_job *job);

#endif
