/* Acts on the assignments of one cohort tree's entries, one after another (processEntry in
 * pkg/scheduler/scheduler.go). An entry is admitted, issues preemptions, is skipped because earlier entries took its
 * room, or fails.
 *
 * Invariant: the targets of a cycle keep their usage until it ends, and a preemptor is never admitted in the cycle in
 * which it preempts. */
#ifndef POLICY_QUOTA_PROCESS_ENTRY_H
#define POLICY_QUOTA_PROCESS_ENTRY_H

#include "policy/quota/state.h"

/* Takes sorted entries, and adds to the cycle's assumed usage, admissions and preemptions. Returns whether a class
 * became inadmissible. */
bool process_entries_of_tree(struct quota_run *run, struct cycle_entry *entries, uint32_t count);

/* The entry goes back to its queue. Returns whether its class became inadmissible. */
bool requeue_failed_entry(struct quota_run *run, const struct cycle_entry *entry);

#endif
