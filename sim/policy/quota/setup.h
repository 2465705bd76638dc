/* The policy's keys, and keeping its state in step with the scenario and the cluster. */
#ifndef POLICY_QUOTA_SETUP_H
#define POLICY_QUOTA_SETUP_H

#include "policy/quota/state.h"

extern const struct sim_key quota_keys[];

/* Returns NULL after failing the run. */
struct quota_run *quota_run_create(struct sim *sim);
void quota_run_destroy(struct quota_run *run);

/* Takes in [event]s, the types that can be had and the unallocated capacity, and wakes the jobs that they concern. */
void quota_run_refresh(struct quota_run *run);

#endif
