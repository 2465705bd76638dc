/* Which jobs still wait for others to complete. */
#ifndef ENGINE_DEPENDENCIES_H
#define ENGINE_DEPENDENCIES_H

#include "model/trace.h"

enum readiness { DEPENDENCIES_MET, DEPENDENCIES_OPEN, DEPENDENCIES_BROKEN };

/* NULL when out of memory. */
struct dependencies *dependencies_create(const struct trace *trace);

/* Accepts NULL. */
void dependencies_destroy(struct dependencies *dependencies);

enum readiness dependencies_of(const struct dependencies *dependencies, sim_job job);

/* The job has reached its last state. False when out of memory. */
bool dependencies_settle(struct dependencies *dependencies, sim_job job, bool completed);

/* Takes the next of the jobs whose dependencies were met or broken by that, or SIM_NONE. */
sim_job dependencies_next_decided(struct dependencies *dependencies);

#endif
