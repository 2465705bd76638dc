/* A backfill pass's reservations: stretches of time, each with the nodes that are reserved throughout. This is
 * node_space in src/plugins/sched/backfill/backfill.c, which stores the nodes that are left.
 *
 * Invariant: the records are in order of time, neighbours differ, and the last reserves nothing. */
#ifndef POLICY_SLURM_NODE_SPACE_H
#define POLICY_SLURM_NODE_SPACE_H

#include "base/vector.h"
#include "simcluster/policy.h"

/* It lasts until the next begins. Neighbours differ, and the last reserves nothing. */
struct node_space_record {
    sim_time begin;
    size_t set; /* where its nodes are in the pool */
};

/* Starts zeroed but for `words`. Those that return bool give false when out of memory, unless they say otherwise. */
struct node_space {
    size_t words;
    size_t splits; /* Slurm's node_space_recs: 1, and 1 more for each boundary that was ever added */
    VECTOR(struct node_space_record) steps;
    VECTOR(sim_node_word) pool;
};

void node_space_free(struct node_space *plan);

/* Empties it. Earlier times than `now` count as now. */
bool node_space_begin(struct node_space *plan, sim_time now);

/* The nodes of `among` that are not reserved at any moment from `from` to `to`, both included. Returns the first
 * boundary at which one of `among` that was reserved since `from` is not, looking no further than the first past `to`;
 * or SIM_NEVER. */
sim_time node_space_allowed(const struct node_space *plan, const sim_node_word *among, sim_time from, sim_time to,
                            sim_node_word *allowed);

/* For both, `to` is excluded. Whether any of the nodes is reserved: */
bool node_space_overlaps(const struct node_space *plan, const sim_node_word *nodes, sim_time from, sim_time to);
bool node_space_reserve(struct node_space *plan, const sim_node_word *nodes, sim_time from, sim_time to);

#endif
