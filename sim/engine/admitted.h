/* Jobs that a policy has admitted and that wait for room. They are placed in order of admission, on ready nodes only,
 * and one that finds no room blocks no other. */
#ifndef ENGINE_ADMITTED_H
#define ENGINE_ADMITTED_H

#include "engine/state.h"

void admitted_add(struct sim *sim, sim_job job, const struct job_layout *layout);

/* Admits a waiting job, and gives it the placer's choice at once. */
void admitted_start_at_once(struct sim *sim, sim_job job, const struct job_layout *layout);
void admitted_withdraw(struct sim *sim, struct attempt *attempt);

/* Starts those that fit, and requests the nodes that the others lack. */
void admitted_place(struct sim *sim);

/* Gives up the room that was set aside for the job, because one of those nodes is ready or gone. */
void admitted_drop_claim(struct sim *sim, struct attempt *attempt);

void admitted_free(struct sim *sim);

#endif
