/* Why jobs wait, and why GPUs stand idle. Waiting jobs that must have the same cause share one set of clocks. */
#ifndef ENGINE_CAUSES_H
#define ENGINE_CAUSES_H

#include "engine/state.h"

/* Sets sim.causes and records.waits; the calls below need them. */
void causes_create(struct sim *sim);
void causes_free(struct sim *sim);

/* The job waits, with that tag; it may be waiting already. */
void causes_join(struct sim *sim, sim_job job, uint32_t tag);

/* A waiting job has been admitted, or has begun or ceased to count on booting nodes. */
void causes_regroup(struct sim *sim, sim_job job);

void causes_leave(struct sim *sim, sim_job job);

/* The run is over, and the job's wait counts only up to `until`. */
void causes_abandon(struct sim *sim, sim_job job, sim_time until);

/* A window was announced, has opened or has closed. */
void causes_windows_changed(struct sim *sim);

/* Nothing happens before `until`, but jobs may come to overlap a window. Moves sim.now through those times. */
void causes_advance(struct sim *sim, sim_time until);

/* Finds the causes that hold from now on; called when an instant is over. */
void causes_review(struct sim *sim);

#endif
