/* The search for preemption targets: admitted workloads whose eviction lets a request in
 * (pkg/scheduler/preemption/preemption.go). It removes candidates until the request fits, and then puts back those that
 * it did not need.
 *
 * Invariant: a search that finds nothing leaves the cache as it was. */
#ifndef POLICY_QUOTA_PREEMPTION_H
#define POLICY_QUOTA_PREEMPTION_H

#include "policy/quota/state.h"

struct target_search {
    struct quota_run *run;
    struct cluster_queue *team;
    sim_job job;
    sim_time timestamp;
    int32_t priority;
    uint32_t flavor;
    const int64_t *amounts;
    resource_set lacking; /* a bit for each resource that is short */
    bool needs_room;      /* the job must also fit on the nodes */

    /* Filled in by the search. */
    size_t first_target;
    bool has_room;
    bool borrows; /* with the request, the team is over its quota in a resource that is short */
};

/* Memory is the run's. Returns false when out of it. */
bool preemption_open(struct quota_run *run);

/* Appends the targets to run.targets and returns how many there are. They are out of the cache until
 * targets_restore(). */
uint32_t targets_find(struct target_search *search);
void targets_restore(struct target_search *search);

/* The same for a caller that wants neither list nor cache changed. */
bool targets_exist(struct target_search *search);

#endif
