/* The order in which a cycle processes its entries (the iterators of pkg/scheduler/scheduler.go and
 * pkg/scheduler/fair_sharing_iterator.go).
 *
 * Invariant: every comparison ends with the job's number, so no order depends on the sort. */
#ifndef POLICY_QUOTA_ENTRY_ORDER_H
#define POLICY_QUOTA_ENTRY_ORDER_H

#include "policy/quota/state.h"

/* Memory is the run's. Returns false when out of it. */
bool entries_open(struct quota_run *run);

/* By tree; then those within their quota; the lower share, or without fair share the lower level; the higher priority;
 * the older. That is final unless needs_tournament(). */
void entries_sort(struct quota_run *run, struct cycle_entry *entries, uint32_t count);

/* Whether, in the team's tree, each entry has to be picked anew, because assumed usage changes the shares of cohorts.
 */
static inline bool needs_tournament(const struct quota_run *run, const struct cluster_queue *team)
{
    return run->options.fair_share && has_nested_cohorts(team);
}

/* Moves the next one to the front of the entries of one such tree. */
void entries_pick(struct quota_run *run, struct cycle_entry *entries, uint32_t count);

#endif
