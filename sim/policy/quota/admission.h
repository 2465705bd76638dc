/* A workload's life under quota: admitted, evicted, released (admit in pkg/scheduler/scheduler.go, and
 * pkg/controller/core/workload_controller.go).
 *
 * Invariant: a job has an admitted_workload, and counts in its team's usage, from its admission until the engine
 * releases it. A job that is stopping still counts. */
#ifndef POLICY_QUOTA_ADMISSION_H
#define POLICY_QUOTA_ADMISSION_H

#include "policy/quota/state.h"

/* Hands the entry's job, whose usage is already in the cache, to the engine. */
void admission_grant(struct quota_run *run, const struct cycle_entry *entry);

/* Returns true if the target stops at once, and false if it has a grace period. */
bool admission_revoke(struct quota_run *run, struct admitted_workload *target, const struct cycle_entry *by);

/* The job holds nothing any more. */
void admission_release(struct quota_run *run, sim_job job);

/* Jobs that were running when the trace was taken go first, whatever their priority. */
void admit_those_already_running(struct quota_run *run);

/* Counts a job that is back on its recorded nodes, whatever the quotas allow. On a type for which its team has no
 * quota, it counts for nothing. */
void admission_restore(struct quota_run *run, sim_job job);

#endif
