/* A backfill pass's reservations: stretches of time, each with the nodes that are reserved throughout. */
#ifndef POLICY_SLURM_PLAN_H
#define POLICY_SLURM_PLAN_H

#include "base/vector.h"
#include "policy/slurm/node_set.h"

/* It lasts until the next begins. Neighbours differ, and the last reserves nothing. */
struct plan_step {
    sim_time begin;
    size_t set; /* where its nodes are in the pool */
};

/* Starts zeroed but for `words`. Those that return bool give false when out of memory, unless they say otherwise. */
struct plan {
    size_t words;
    VECTOR(struct plan_step) steps;
    VECTOR(node_word) pool;
};

void slurm_plan_free(struct plan *plan);

/* Empties it. Earlier times than `now` count as now. */
bool plan_begin(struct plan *plan, sim_time now);

/* The nodes of `among` that are not reserved at any moment from `from` to `to`, both included. Returns the first
 * boundary at which one of `among` that was reserved since `from` is not, looking no further than the first past `to`;
 * or SIM_NEVER. */
sim_time plan_allowed(const struct plan *plan, const node_word *among, sim_time from, sim_time to, node_word *allowed);

/* For both, `to` is excluded. Whether any of the nodes is reserved: */
bool plan_overlaps(const struct plan *plan, const node_word *nodes, sim_time from, sim_time to);
bool plan_reserve(struct plan *plan, const node_word *nodes, sim_time from, sim_time to);

#endif
