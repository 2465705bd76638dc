/* Chooses an entry's flavor, and its preemption targets there (pkg/scheduler/flavorassigner/flavorassigner.go and
 * pkg/scheduler/preemption/preemption_oracle.go). Flavors are graded in the team's order until one stops the scan; if
 * none does, the best one is taken.
 *
 * Invariant: an assignment leaves the cache as it was. */
#ifndef POLICY_QUOTA_FLAVOR_ASSIGNER_H
#define POLICY_QUOTA_FLAVOR_ASSIGNER_H

#include "policy/quota/state.h"

/* Fills in the entry's mode, flavor, level, next flavor and targets. With `may_give_up`, an entry that is sure to fail
 * and to try no other flavor may get MODE_FAILS. */
void assign_flavor(struct quota_run *run, struct cycle_entry *entry, bool may_give_up);

/* The same from the first flavor, with only the assigned one allowed. */
void reassign_flavor(struct quota_run *run, struct cycle_entry *entry);

/* Whether a scan can end early only at a flavor that fits. */
static inline bool tries_all_flavors_before_preempting(const struct cluster_queue *team)
{
    return team->rules.preempt_tries_next_flavor || team->flavor_count == 1;
}

static inline bool entry_fails(const struct cycle_entry *entry)
{
    return entry->mode != MODE_FIT && !entry->target_count;
}

#endif
