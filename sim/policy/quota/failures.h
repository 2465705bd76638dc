/* Which of a team's next classes are sure to fail, so that it can skip their cycles. Kueue would try each of them
 * (pkg/scheduler/scheduler.go).
 *
 * A class is sure to fail if it is not feasible, or if another class has failed in a search for targets that would go
 * step for step like its own. A smaller request that failed proves nothing: under fair sharing a larger one can
 * succeed in its place.
 *
 * Invariant: what a team knows holds for one epoch and one requeue, and until a job joins its queue. */
#ifndef POLICY_QUOTA_FAILURES_H
#define POLICY_QUOTA_FAILURES_H

#include "policy/quota/state.h"

/* The entry was nominated with MODE_FAILS, and no usage is assumed yet. */
void failure_note(struct quota_run *run, const struct cycle_entry *entry);

/* How many of the team's active classes, from the first on, are sure to fail; it may stop counting at `enough`. The
 * team has no active sticky job. */
uint32_t count_failing_classes(struct quota_run *run, struct cluster_queue *team, uint64_t enough);

#endif
