/* For `simcluster explain`: what holds a waiting job back, and its priority by factor. */
#ifndef POLICY_SLURM_DESCRIBE_H
#define POLICY_SLURM_DESCRIBE_H

#include "base/text.h"
#include "policy/slurm/backfill.h"

/* Changes no decision. */
void describe_wait(struct backfill *backfill, const struct slurm_job *job, struct text *out);

#endif
