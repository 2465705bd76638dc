/* Moving a run through time, instant by instant. */
#ifndef ENGINE_CLOCK_H
#define ENGINE_CLOCK_H

#include "engine/state.h"

/* Runs until every job has ended, nothing more can happen, or the run fails. Returns true if `until` or an eviction
 * storm cut it short. */
bool clock_run(struct sim *sim);

#endif
