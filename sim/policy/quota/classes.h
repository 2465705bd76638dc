/* Sorts a trace's requests into Kueue's classes of equivalent workloads (the scheduling hash in
 * pkg/workload/workload.go).
 *
 * Invariant: all jobs of a class get the same answer from the same cache, apart from rules that read their age. */
#ifndef POLICY_QUOTA_CLASSES_H
#define POLICY_QUOTA_CLASSES_H

#include "policy/quota/state.h"

/* Both return false when out of memory. */
bool classes_form(struct quota_run *run);

/* With the cache open, works out what each class asks for and until when it can be admitted. Leaves the quotas of any
 * time loaded. */
bool classes_measure(struct quota_run *run);

/* What the job asks for as it is now, in the run's memory; NULL when out of it. *by_cell gets the same in the form of
 * a class's `least`, unless it is NULL. */
flavor_demands demands_of(struct quota_run *run, sim_job job, const int64_t **by_cell);

#endif
