/* Builds the timeline from samples of each team's running integrals. The run's length is not known in advance, so when
 * there are too many intervals they widen to the next round step, by dropping samples. */
#ifndef ENGINE_LEDGER_SERIES_H
#define ENGINE_LEDGER_SERIES_H

#include "base/arena.h"
#include "engine/ledger/accounts.h"

struct series {
    sim_time start, step;
    sim_time due; /* the time of the next sample */
    uint32_t team_count, count, room;
    struct levels *samples; /* by interval, at its end, and team; in thousandths times milliseconds */
};

/* The run lasts at least until `at_least`. False when out of memory. */
bool series_begin(struct series *series, struct arena *arena, uint32_t team_count, sim_time start, sim_time at_least);

/* Where the teams' next samples go. */
struct levels *series_next(const struct series *series);

/* They have been filled in for the time series->due. */
void series_taken(struct series *series);

/* They have been filled in for the end of the run, which is not after series->due. Reuses the samples' memory. */
struct timeline series_finish(struct series *series, sim_time end);

#endif
