/* The topology plugins: src/plugins/topology/tree and src/plugins/topology/block. Their choice of nodes is a rule of
 * the node selector, and this file says which rule holds for a job.
 *
 * Invariant: both passes and preemption ask the selector through topology_narrow_view(), so they agree on what fits. */
#ifndef POLICY_SLURM_TOPOLOGY_H
#define POLICY_SLURM_TOPOLOGY_H

#include "policy/slurm/end_key.h"
#include "policy/slurm/job_table.h"

/* `18,36,72`. False unless each size is the one before it times a power of two. Accepts NULL. */
bool block_sizes_parse(const char *text, struct block_sizes *out);

/* Fills in the config's topology, once it has its partitions. */
void topology_read(struct slurm_config *config, struct sim *sim);

/* Adds what the job asks of the topology, at the time when the jobs up to `gone` have ended. */
void topology_narrow_view(const struct job_table *jobs, const struct slurm_job *job, end_key gone,
                          struct sim_availability *view);

#endif
