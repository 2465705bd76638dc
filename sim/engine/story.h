/* Noting what happens to the watched job, in sentences. Each call is about that job, at the present time. */
#ifndef ENGINE_STORY_H
#define ENGINE_STORY_H

#include "engine/diagnosis.h"

void story_event(struct sim *sim, const char *sentences);

/* It waits for this cause from now on. */
void story_waits(struct sim *sim, struct diagnosis diagnosis);

/* It has waited for other jobs from its submission to `until`. */
void story_blocked(struct sim *sim, enum sim_block block, enum sim_cause cause, sim_time from, sim_time until);

void story_admitted(struct sim *sim, const struct attempt *attempt);
void story_launched(struct sim *sim, const struct attempt *attempt);
void story_stopped(struct sim *sim, const struct attempt *attempt, enum outcome outcome, sim_time lost);

/* It has reached its last state. */
void story_concluded(struct sim *sim);

#endif
