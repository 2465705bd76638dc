/* The policy's hooks, which stand for the main loop of src/slurmctld/controller.c.
 *
 * Invariant: the policy is woken for every pass that could start a job, and for as few others as it can tell. */
#ifndef POLICY_SLURM_SLURM_H
#define POLICY_SLURM_SLURM_H

#include "simcluster/policy.h"

/* The create() hook, with at most that many entries in the cache of avail bitmaps. The number changes no decision. */
void *slurm_create_with_cache(struct sim *sim, uint32_t most_entries);

#endif
