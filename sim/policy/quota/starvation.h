/* The option starvation_limit, which Kueue lacks (its nearest rule is StrictFIFO, in
 * pkg/cache/queue/cluster_queue.go). A job that has waited too long never becomes inadmissible, and later borrowers
 * give way to it.
 *
 * Invariant: in one cycle, each cohort tree guards at most one job, its oldest. */
#ifndef POLICY_QUOTA_STARVATION_H
#define POLICY_QUOTA_STARVATION_H

#include "policy/quota/state.h"

struct starvation_guard {
    sim_job job; /* SIM_NONE if there is none */
    uint32_t flavor;
};

/* The oldest starving entry of one tree that it would help if later borrowers gave way. */
struct starvation_guard starvation_find_guard(const struct quota_run *run, const struct cycle_entry *entries,
                                              uint32_t count);

static inline bool must_give_way_to(const struct cycle_entry *entry, struct starvation_guard guard)
{
    return entry->job > guard.job && entry->flavor == guard.flavor && entry->level && !entry->awaiting;
}

/* An inadmissible job that has begun to starve has to become its team's head to hold the others back. */
void starvation_requeue(struct quota_run *run);

#endif
