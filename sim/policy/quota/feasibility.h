/* A cheap bound on what can be admitted. Kueue runs its whole flavor assignment for every head
 * (pkg/scheduler/flavorassigner/flavorassigner.go); the bound rules most of them out from running totals.
 *
 * The best case of a request is where it would stand if its team gave up all that it may preempt. That is remembered
 * until the team changes, and only compared with what the other teams leave.
 *
 * Invariant: a request that is not feasible neither fits nor finds preemption targets, and the same holds for every
 * request that is at least as large and has no higher priority. The opposite does not hold. None of these calls may be
 * made while usage is assumed. */
#ifndef POLICY_QUOTA_FEASIBILITY_H
#define POLICY_QUOTA_FEASIBILITY_H

#include "policy/quota/state.h"

/* Memory is the run's. Returns false when out of it. */
bool feasibility_open(struct quota_run *run);

/* These two judge a class by the least that its size group asks for. */
bool class_is_feasible_on(struct quota_run *run, struct equivalence_class *class, uint32_t flavor);
bool class_is_feasible(struct quota_run *run, struct equivalence_class *class);

/* Whether asking about the class costs next to nothing now. */
static inline bool class_is_measured(const struct quota_run *run, const struct equivalence_class *class)
{
    return class->best_cases_in >= run->teams[class->team].changed_in && class->best_cases_in >= run->all_changed_in;
}

/* `least` is by cell. */
bool request_is_feasible(struct quota_run *run, const struct cluster_queue *team, const int64_t *least,
                         int32_t priority);

/* False if the team's own limits rule out all its waiting classes, whatever other teams do. */
bool team_is_within_its_limits(struct quota_run *run, struct cluster_queue *team);

/* False if none of its waiting classes is feasible. */
bool team_is_feasible(struct quota_run *run, struct cluster_queue *team);

/* A number of its first classes, active or not, none of which is feasible. It is 0 unless it is above `beyond`, and may
 * stop at `enough`. */
uint32_t team_infeasible_prefix(struct quota_run *run, struct cluster_queue *team, uint64_t beyond, uint64_t enough);

#endif
