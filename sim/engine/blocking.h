/* What keeps a job from the policy's queue, and what takes it out again.
 *
 * A job is blocked by its dependencies, then by its begin time, then by the window that it names, then by its array's
 * limit. It is submitted to the policy when none of them holds. It is withdrawn when it is cancelled, when its window
 * closes, or when repeating windows leave it no chance. */
#ifndef ENGINE_BLOCKING_H
#define ENGINE_BLOCKING_H

#include "engine/state.h"

/* Sets sim.blocking, if anything in the run can block or withdraw a job. The calls after the next need it. */
void blocking_create(struct sim *sim);
void blocking_free(struct sim *sim);

/* A job that has arrived and was not refused is blocked, and its dependencies are open or not. */
void blocking_arrive(struct sim *sim, sim_job job, bool has_open_dependencies);

/* The same for a job that is running already. */
void blocking_arrive_running(struct sim *sim, sim_job job);

/* Blocks the job until then, once its attempt is cut short. */
void blocking_hold(struct sim *sim, sim_job job, sim_time until);

/* The dependencies of a blocked job are met: it is submitted, blocked by something else, or given up. */
void blocking_advance(struct sim *sim, sim_job job);

/* Adds the time for which the job has been blocked to its wait. */
void blocking_charge(struct sim *sim, sim_job job, sim_time until);

/* Whether a job whose attempt was cut short may go straight back to the queue. If not, use blocking_advance(). */
bool blocking_allows_requeue(struct sim *sim, sim_job job);

/* The job has reached its last state, and its array may have room for another. */
void blocking_job_ended(struct sim *sim, sim_job job);

void blocking_on_timer(struct sim *sim, struct timer timer);
void blocking_window_changed(struct sim *sim, uint32_t window);
void blocking_give_up_shut_out_jobs(struct sim *sim);

/* Why windows make the job impossible from its arrival on, or 0. */
uint16_t blocking_refusal(struct sim *sim, sim_job job);

#endif
