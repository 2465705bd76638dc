/* Creates the policy's state, and keeps it in step with the scenario and the cluster, as Kueue's controllers do for
 * ClusterQueues and Cohorts (pkg/controller/core/clusterqueue_controller.go, cohort_controller.go).
 *
 * Invariant: quotas, rules and flavors change only between cycles, and each change requeues every inadmissible job. */
#ifndef POLICY_QUOTA_SETUP_H
#define POLICY_QUOTA_SETUP_H

#include "policy/quota/state.h"

/* Returns NULL after failing the run. */
struct quota_run *quota_run_create(struct sim *sim);
void quota_run_destroy(struct quota_run *run);

/* Gives the cache and the teams the quotas that hold after so many events. */
void quotas_load(struct quota_run *run, uint32_t events);

/* Takes in [event]s, the types that can be had and the unallocated capacity. */
void quota_run_refresh(struct quota_run *run);

#endif
