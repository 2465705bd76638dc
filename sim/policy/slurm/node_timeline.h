/* Nodes in order of an end key. It stands for the list of running jobs that Slurm sorts in each will-run test
 * (src/plugins/select/cons_common/job_test.c).
 *
 * Invariant: it stays sorted from pass to pass, and an update replaces the items of the changed nodes only. */
#ifndef POLICY_SLURM_NODE_TIMELINE_H
#define POLICY_SLURM_NODE_TIMELINE_H

#include "base/vector.h"
#include "policy/slurm/end_key.h"
#include "simcluster/policy.h"

struct timed_node {
    end_key when;
    uint32_t node;
};

/* Starts zeroed. */
struct node_timeline {
    VECTOR(struct timed_node) items;
    uint64_t changes; /* how many of the nodes' changes it has taken in */
};

/* The new moments of some nodes. Starts zeroed, but for a set. */
struct timeline_update {
    sim_node_word *nodes;
    VECTOR(struct timed_node) items;
};

/* Replaces the moments of the revision's nodes, and empties the revision. False when out of memory. */
bool timeline_update(struct node_timeline *timeline, struct timeline_update *update, size_t words);

/* How many moments are at or before `when`. */
size_t timeline_count_by(const struct node_timeline *timeline, end_key when);

/* The same, and quick if `*guess` is the answer; it is afterwards. */
static inline size_t timeline_recount_by(const struct node_timeline *timeline, end_key when, size_t *guess)
{
    const struct timed_node *items = timeline->items.items;
    const size_t count = timeline->items.count;
    if (*guess > count || (*guess > 0 && items[*guess - 1].when > when) ||
        (*guess < count && items[*guess].when <= when))
        *guess = timeline_count_by(timeline, when);
    return *guess;
}

#endif
