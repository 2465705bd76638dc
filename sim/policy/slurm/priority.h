/* Multifactor priority: src/plugins/priority/multifactor/priority_multifactor.c.
 *
 * Invariant: a job's priority changes only at its submission and at a tick. */
#ifndef POLICY_SLURM_PRIORITY_H
#define POLICY_SLURM_PRIORITY_H

#include "policy/slurm/fair_tree.h"
#include "policy/slurm/job_table.h"

/* Each factor times its weight, as of the tree's latest tick. */
void priority_terms(struct fair_tree *tree, const struct slurm_job *job, double terms[FACTORS]);

/* Their sum less the nice value, truncated once; at least 1. */
uint32_t priority_of(struct fair_tree *tree, const struct slurm_job *job);

/* A job keeps its priority from its submission or requeue until the next tick. */
void priority_refresh(struct fair_tree *tree, struct slurm_job *job);

/* Whether a waiting job's priority can change from one tick to the next. */
bool priorities_move(const struct slurm_config *config);

#endif
