/* What a record of the past asks of a run: that its jobs run at all, and that they lose the runs which they lost. */
#ifndef ENGINE_PAST_H
#define ENGINE_PAST_H

#include "engine/state.h"
#include "model/trace_past.h"

/* Before the requests are resolved. */
void past_create(struct sim *sim);

/* The request with its totals cut into tasks of one GPU, or else of one CPU, which may lie unevenly. NULL if it has no
 * such totals. It lasts as long as the run. */
const struct request *past_totals_as_tasks(struct sim *sim, const struct request *request);

/* A recorded request that no node suits, with one more of its conditions given up at each step from 0. NULL after the
 * last step. */
const struct request *past_relaxed_request(struct sim *sim, const struct request *asked, uint32_t step);

/* Whether the partition's max_time bars the job. One that really ran is barred only if another partition takes it. */
bool past_is_too_long_for(const struct sim *sim, sim_job job, uint32_t partition);

/* At the job's arrival. Returns why its record keeps it from running, or NULL. */
const char *past_job_arrives(struct sim *sim, sim_job job);

/* The recorded run that the job has still to lose, or NULL. */
const struct interrupted_run *past_next_interruption(const struct sim *sim, sim_job job);

/* The attempt that the job was in at time 0 has been cut short, so the time that it had run before is lost too. */
void past_lose_elapsed_time(struct sim *sim, sim_job job);

void past_warn(struct sim *sim);

#endif
