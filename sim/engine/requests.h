/* Giving the trace's requests their meaning in a variant. */
#ifndef ENGINE_REQUESTS_H
#define ENGINE_REQUESTS_H

#include "engine/state.h"

/* Fills in sim.requests and records.requests. The fleet must be set up. False if the run has failed. */
bool requests_resolve(struct sim *sim);

/* The number of a reason in the records; the text is copied. */
uint16_t reason_of(struct sim *sim, const char *text);

/* Walks the layouts that a shape may have on `type`: one, or for SIM_NONE under a policy that keeps a job on one type,
 * one for each. Begin with *cursor = 0; NULL ends. */
const struct job_layout *next_layout(struct sim *sim, uint32_t shape, uint32_t type, uint32_t *cursor);

#endif
