/* For `simcluster explain`: what holds a waiting job back, and its priority by factor. Slurm gives these as squeue's
 * Reason, set in src/slurmctld/job_scheduler.c, and as sprio's columns.
 *
 * Invariant: a run gives the same schedule whether or not a job is described. */
#ifndef POLICY_SLURM_DESCRIBE_H
#define POLICY_SLURM_DESCRIBE_H

#include "base/text.h"
#include "policy/slurm/backfill.h"

/* Changes no decision. */
void describe_wait(struct backfill *backfill, struct slurm_job *job, struct text *out);

#endif
