/* A job's life under quota: admitted, evicted, released. */
#ifndef POLICY_QUOTA_ADMISSION_H
#define POLICY_QUOTA_ADMISSION_H

#include "policy/quota/state.h"

/* Hands a waiting job, whose request is already on the books, to the engine. */
void admission_grant(struct quota_run *run, struct job_class *class, sim_job job, uint32_t flavor);

/* Returns true if the victim stops at once, and false if it has a grace period. */
bool admission_revoke(struct quota_run *run, struct holding *victim, const struct head *by);

/* The job holds nothing any more. */
void admission_release(struct quota_run *run, sim_job job);

#endif
