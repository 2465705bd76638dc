/* Starting and stopping jobs. */
#ifndef ENGINE_ATTEMPTS_H
#define ENGINE_ATTEMPTS_H

#include "engine/state.h"

/* A new attempt of a waiting job, which holds nothing yet; NULL when out of memory. */
struct attempt *attempt_open(struct sim *sim, sim_job job, const struct job_layout *layout);

/* Gives the attempt the placer's choice, whose fresh nodes must be attached, and works out its times. Only
 * place_give_back() and attempt_discard() are needed to undo this. */
void attempt_take(struct sim *sim, struct attempt *attempt);
void attempt_discard(struct sim *sim, struct attempt *attempt);

/* Requests the fresh nodes. The job runs now, or once its nodes are ready. */
void attempt_commit(struct sim *sim, struct attempt *attempt);

/* One of the nodes that a starting job holds has booted. */
void attempt_node_ready(struct sim *sim, struct attempt *attempt);

/* A timer of the job has fired. */
void attempt_on_timer(struct sim *sim, sim_job job);

/* Stops a job that is admitted, starting or running for the sake of `by`, after the grace period if it runs. */
void attempt_preempt(struct sim *sim, struct attempt *attempt, sim_job by, bool cancel);

/* The same, but a job that runs goes on until `at`. One that is stopping already keeps an earlier time. */
void attempt_preempt_at(struct sim *sim, struct attempt *attempt, sim_job by, bool cancel, sim_time at);

/* Kills a job that runs. */
void attempt_time_out(struct sim *sim, struct attempt *attempt);

/* Counts the attempt as running from now (sign 1), or no longer (-1), while it keeps its record and its nodes. */
void attempt_count_pause(struct sim *sim, const struct attempt *attempt, int sign);

/* Stops a job that is starting or running, because one of its nodes has gone. */
void attempt_lose_node(struct sim *sim, struct attempt *attempt, enum node_end why);

/* Takes back what an admitted or starting job holds, and tells the policy. The job's state is left to the caller. */
void attempt_abandon(struct sim *sim, struct attempt *attempt);

/* How much of its running time would be lost if it were stopped now. */
sim_time attempt_unsaved(const struct sim *sim, const struct attempt *attempt);

/* Ends the attempts that are running when the run is cut short; their jobs are left as they are. */
void attempts_close(struct sim *sim);
void attempts_free(struct sim *sim);

/* As attempt_commit(), for a job that took its nodes before it arrived. */
void attempt_begin_restored(struct sim *sim, struct attempt *attempt);

/* Ends a job that is admitted or starting as unfinished. */
void attempt_give_up(struct sim *sim, struct attempt *attempt, const char *reason);

#endif
