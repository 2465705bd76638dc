/* Where the plan by nodes has gaps, and where it has freed something of late. They spare most searches a look at most
 * nodes.
 *
 * Invariant: what is known of a node's gaps may promise too much, but never too little. */
#ifndef POLICY_BATCH_CONSERVATIVE_GAPS_H
#define POLICY_BATCH_CONSERVATIVE_GAPS_H

#include "policy/batch/conservative_profile.h"

struct node_gaps {
    uint64_t freed_at;                   /* the count of frees when a booking last left it */
    uint64_t changes;                    /* frees and reservations */
    uint64_t own_in;                     /* the last search whose own job had its reservation here */
    uint32_t freed_earlier, freed_later; /* its neighbours in the order of freed_at */
    struct known_gaps *known;            /* for a few needs; made on demand */
};

struct plan_gaps {
    struct sim *sim;
    const struct sim_node *nodes;
    const struct node_profile *profiles;
    struct node_gaps *of_node;
    uint64_t frees; /* how often a booking has left the plan or moved */
    uint64_t searches;
    uint32_t last_freed; /* a node, or SIM_NONE */
};

/* Memory is the run's, and running out of it fails the run. */
void gaps_create(struct plan_gaps *gaps, struct sim *sim, const struct node_profile *profiles);

/* Of the booking's nodes. */
void gaps_note_freed(struct plan_gaps *gaps, const struct booking *booking);
void gaps_note_reserved(struct plan_gaps *gaps, const struct booking *booking);

/* Walks the nodes on which something was freed after the first `since` frees. It begins and ends with SIM_NONE. */
static inline uint32_t gaps_next_freed(const struct plan_gaps *gaps, uint32_t node, uint64_t since)
{
    const uint32_t next = node == SIM_NONE ? gaps->last_freed : gaps->of_node[node].freed_earlier;
    return next != SIM_NONE && gaps->of_node[next].freed_at > since ? next : SIM_NONE;
}

void gaps_begin_search(struct plan_gaps *gaps, const struct booking *booking);

/* The node has no room for the search's job before this time, even without the job's own reservation. */
sim_time gaps_earliest_chance(struct plan_gaps *gaps, const struct room_search *search, uint32_t node);

#endif
