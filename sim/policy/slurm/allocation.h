/* What a job is given beyond what it asks for: whole cores, default memory and whole nodes. Slurm decides these in
 * src/slurmctld/job_mgr.c and src/plugins/select/cons_common/dist_tasks.c.
 *
 * Invariant: the engine knows these rules before it lays out any job, so its fit and its reports agree with ours. */
#ifndef POLICY_SLURM_ALLOCATION_H
#define POLICY_SLURM_ALLOCATION_H

#include "policy/slurm/section.h"

/* The policy's prepare() hook. */
void allocation_prepare(struct sim *sim);

/* The CPUs of one core of the instance type, in thousandths. */
int32_t core_size_of_type(struct sim *sim, uint32_t type);

/* The same for a partition, by its first nodeset. */
int32_t core_size_of_partition(struct sim *sim, uint32_t partition);

#endif
