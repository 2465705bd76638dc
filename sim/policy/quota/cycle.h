/* Kueue's scheduling cycles (schedule in pkg/scheduler/scheduler.go). Each takes the heads, nominates them, orders the
 * entries, processes them, and then evicts the targets and admits the workloads that it chose.
 *
 * Invariant: between two cycles the cache holds exactly the usage of the admitted workloads. */
#ifndef POLICY_QUOTA_CYCLE_H
#define POLICY_QUOTA_CYCLE_H

#include "policy/quota/state.h"

/* Runs cycles until nothing more can happen, or until evicted jobs have to be queued again; then `unsettled` stays. */
void cycles_run(struct quota_run *run);

#endif
