/* A backfill pass's reservations: stretches of time, each with the nodes that are reserved throughout. This is
 * node_space in src/plugins/sched/backfill/backfill.c, which stores the nodes that are left.
 *
 * Invariant: the records are in order of time, neighbours differ, and the last reserves nothing. */
#ifndef POLICY_SLURM_NODE_SPACE_H
#define POLICY_SLURM_NODE_SPACE_H

#include "base/vector.h"
#include "simcluster/policy.h"

/* The words of a set from `first` to `end`; none if `end` is 0. */
struct word_range {
    uint32_t first, end;
};

/* It lasts until the next begins. */
struct node_space_record {
    sim_time begin;
    size_t number;                  /* of its set in the pool; no other record of this pass has it */
    struct word_range taken, freed; /* outside these, no node is reserved or let go at `begin` */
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

/* The index of the record that `time` is in, which is no earlier one than `from`. */
static inline size_t node_space_step_at(const struct node_space *plan, size_t from, sim_time time)
{
    while (from + 1 < plan->steps.count && plan->steps.items[from + 1].begin <= time)
        from++;
    return from;
}

/* The first boundary after the step at which a node of `among` is let go, looking no further than the first past `to`;
 * or SIM_NEVER. */
sim_time node_space_next_release(const struct node_space *plan, size_t step, const sim_node_word *among, sim_time to);

/* The nodes of `among` that are not reserved at any moment from the step on, up to and including `to`. */
void node_space_allowed(const struct node_space *plan, size_t step, const sim_node_word *among, sim_time to,
                        sim_node_word *allowed);

/* Of some nodes, no more than `count` stay unreserved from a step on, up to and including `to`. */
struct unreserved_nodes {
    sim_time to;
    uint32_t count;
};

/* Counts those of `nodes`, which it spoils. It stops short of `to` once there are fewer than `needed`. */
struct unreserved_nodes node_space_count(const struct node_space *plan, size_t step, sim_node_word *nodes, sim_time to,
                                         uint32_t needed);

/* For both, `to` is excluded. Whether any of the nodes is reserved: */
bool node_space_overlaps(const struct node_space *plan, const struct sim_selection *nodes, sim_time from, sim_time to);
bool node_space_reserve(struct node_space *plan, const struct sim_selection *nodes, sim_time from, sim_time to);

#endif
