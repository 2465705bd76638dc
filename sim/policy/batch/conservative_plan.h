/* The plan behind conservative backfilling: who holds what, from now on. It is kept as a count of places where that
 * is exact, and node by node elsewhere. Running out of memory fails the run, and leaves a plan that can be destroyed.
 */
#ifndef POLICY_BATCH_CONSERVATIVE_PLAN_H
#define POLICY_BATCH_CONSERVATIVE_PLAN_H

#include "base/ordered.h"
#include "simcluster/policy.h"

/* A waiting job's reservation, or what a running job holds. */
struct booking {
    sim_job job;
    struct ordered_key turn;   /* its place in the queue */
    bool over_limit;           /* its user's limits keep it out of the queue, or a resource of the cluster does */
    const int64_t *countables; /* from sim_job_countables() */
    struct sim_tasks tasks;
    sim_time estimate;   /* how long it is expected to run; above 0 */
    sim_time start, end; /* start is SIM_NEVER while it is not in the plan */

    /* Only the plan by nodes uses these. */
    VECTOR(struct sim_span) spans;
    bool running;         /* then the engine knows what it holds, and `spans` only tell where its end frees room */
    int resources;        /* how many kinds it asks for: SIM_RESOURCES with MIG partitions, else the basic ones */
    sim_time length;      /* the estimate and the time to boot */
    uint64_t searched_at; /* the plan's count of frees at its last search */
    uint32_t most_off;    /* how many nodes that are off it may count on; SIM_NONE until the provider refuses */
    int32_t mig[SIM_MIG_PROFILES]; /* of each task */
};

struct planner {
    void *(*create)(struct sim *sim);
    void (*destroy)(void *plan);
    /* Enters a booking at the earliest time at which it disturbs no other, or moves it there; never to a later one. A
     * job that cannot run on the nodes as they are stays out of the plan. */
    void (*advance)(void *plan, struct booking *booking);
    /* Takes a booking out of the plan. */
    void (*cancel)(void *plan, struct booking *booking);
    /* Starts a job that is booked for now. If that fails, advance() will not choose the same again. */
    bool (*start)(void *plan, struct booking *booking);
    /* Enters a job that has just been started, from booking->start to booking->end. */
    void (*hold)(void *plan, struct booking *booking);
};

extern const struct planner planner_by_counts, planner_by_nodes;

#endif
