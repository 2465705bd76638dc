/* Partial admission: a job with a min_count that neither fits nor finds targets is tried with fewer tasks
 * (pkg/scheduler/flavorassigner/podset_reducer.go).
 *
 * Invariant: outside a cycle, every waiting job is whole. */
#ifndef POLICY_QUOTA_PARTIAL_ADMISSION_H
#define POLICY_QUOTA_PARTIAL_ADMISSION_H

#include "policy/quota/state.h"

/* For an entry that fails whole: gives it the assignment of the largest size that Kueue's binary search finds. */
void partial_assign(struct quota_run *run, struct cycle_entry *entry);

/* Makes the jobs of these entries whole again, unless they were admitted. */
void partial_undo(struct quota_run *run, const struct cycle_entry *entries, uint32_t count);

#endif
