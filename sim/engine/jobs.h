/* A job's way from its arrival into the queue, and out of the run. */
#ifndef ENGINE_JOBS_H
#define ENGINE_JOBS_H

#include "engine/state.h"

/* Why the job can never run, as a number in records.reasons, or 0. */
uint16_t job_refusal(struct sim *sim, sim_job job);

void job_arrive(struct sim *sim, sim_job job);

/* The same for a job whose attempt has taken its recorded nodes. */
void job_arrive_running(struct sim *sim, sim_job job);

/* Its wait begins or ends now. Being admitted or starting is waiting too. */
void job_begin_wait(struct sim *sim, sim_job job);
void job_end_wait(struct sim *sim, sim_job job);

/* A job whose wait has begun is put before the policy. */
void job_enqueue(struct sim *sim, sim_job job);

/* The job, which neither waits nor holds anything, reaches its last state, and those that come after it hear of it. */
void job_conclude(struct sim *sim, sim_job job, enum sim_job_state state, uint16_t reason);

/* Settles the jobs that the run leaves behind; nothing runs any more. */
void jobs_close(struct sim *sim, bool cut_short);

#endif
