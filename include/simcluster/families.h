/* Answers for many shapes at once. Part of policy.h.
 *
 * A family is the shapes that differ only in the CPUs and the memory of their tasks, and that may use the same nodes.
 * A larger task never fits where a smaller one does not, so what holds for the least and for the most that a family
 * asks for holds for all of it. Families are formed only where there are many such shapes, and not of jobs
 * that must stay in a domain. */
#ifndef SIMCLUSTER_FAMILIES_H
#define SIMCLUSTER_FAMILIES_H

#include "types.h"

#include <stdbool.h>

struct sim;

/* Families are numbered from 0. A job that is in none gives SIM_NONE. */
uint32_t sim_family_count(const struct sim *sim);
uint32_t sim_job_family(const struct sim *sim, sim_job job);

/* The calls below take a job that is in a family, and that may span instance types. */

/* False if no job of the family fits now. Where windows take nodes, that holds for those that are no shorter. */
bool sim_family_may_fit(struct sim *sim, sim_job job);

/* Whether all jobs of the family fit now, and sim_start_guarded() with this shadow would tell them apart by their
 * lengths alone. It says no wherever nodes are dynamic, windows take some, or domains choose them. It needs the
 * forecast that sim_start_guarded() needs. */
bool sim_family_starts_alike(struct sim *sim, sim_job job, sim_time shadow);

#endif
