/* Jobs that run with fewer tasks than they ask for: sim_reduce_job(). */
#ifndef ENGINE_REDUCTION_H
#define ENGINE_REDUCTION_H

#include "engine/state.h"

/* Warns if jobs have a min_count that the policy does not read. */
void reductions_check(struct sim *sim);
void reductions_free(struct sim *sim);

#endif
