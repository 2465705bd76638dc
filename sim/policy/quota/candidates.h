/* Admitted workloads, kept in the order in which they would be preempted. Kueue sorts its candidates for each search
 * (pkg/scheduler/preemption/common/ordering.go); here each team's list on each flavor is always sorted.
 *
 * Invariant: a list goes by tier, then by loss, then by job, and has one sum for each tier that occurs in it. */
#ifndef POLICY_QUOTA_CANDIDATES_H
#define POLICY_QUOTA_CANDIDATES_H

#include "base/vector.h"
#include "policy/quota/cache.h"
#include "simcluster/types.h"

struct admitted_workload {
    struct admitted_workload *next, *previous;
    const int64_t *amounts;
    int64_t tier; /* its priority, or STOPPING_TIER */
    int64_t loss; /* what evicting it costs; the least goes first */
    sim_job job;
    sim_job evicted_for; /* SIM_NONE until it is evicted */
    int32_t priority;
    uint32_t team, flavor;
    resource_set resources; /* a bit for each that it holds */
    bool removed;           /* from the cache, for the time of a trial */
    bool chosen;            /* as a target, in this cycle */
    bool starved;           /* before it was admitted */
    bool shielded;          /* from eviction, to end a loop */
};

/* Jobs in their grace period are the first targets, since evicting them again costs nothing. */
#define STOPPING_TIER INT64_MIN

/* The workloads of one tier. */
struct tier_sum {
    int64_t tier;
    struct admitted_workload *first;
    struct admitted_workload *latest; /* the one added last, or NULL: a burst of admissions goes in right behind it */
};

/* What one team holds in one flavor, by tier, then loss, then job. Starts zeroed. */
struct candidate_list {
    struct admitted_workload *first, *last;
    VECTOR(struct tier_sum) sums; /* by tier; none is empty */
    VECTOR(int64_t) amounts;      /* the sum of each tier in turn */
    uint32_t resource_count;
    int64_t unshielded[QUOTA_RESOURCES]; /* the sum of all that may be evicted */
    int64_t least[QUOTA_RESOURCES];      /* no workload of the list holds less */
    sim_time sorted_at; /* for losses that change with time: 1 more than when they were last brought up to date */
};

static inline bool candidate_before(const struct admitted_workload *a, const struct admitted_workload *b)
{
    return a->tier != b->tier ? a->tier < b->tier : a->loss != b->loss ? a->loss < b->loss : a->job < b->job;
}

/* Returns false when out of memory. */
bool candidates_add(struct candidate_list *list, struct admitted_workload *workload, uint32_t resource_count);
void candidates_remove(struct candidate_list *list, struct admitted_workload *workload, uint32_t resource_count);

/* The workload, which is in the list, may be evicted again. */
void candidates_lift_shield(struct candidate_list *list, struct admitted_workload *workload);

/* Restores the order after losses were changed. Returns false when out of memory. */
bool candidates_sort(struct candidate_list *list);

/* The highest tier in the list that is below `tier`, or INT64_MIN. */
int64_t candidates_tier_below(const struct candidate_list *list, int64_t tier);

/* The sum of one resource over the tiers below `tier`. */
static inline int64_t candidates_sum_below(const struct candidate_list *list, int64_t tier, uint32_t resource)
{
    int64_t sum = 0;
    for (size_t i = 0; i < list->sums.count && list->sums.items[i].tier < tier; i++)
        sum += list->amounts.items[i * list->resource_count + resource];
    return sum;
}

#endif
