/* Nodes in order of an end key. It stands for the list of running jobs that Slurm sorts in each will-run test
 * (src/plugins/select/cons_common/job_test.c).
 *
 * Invariant: it stays sorted from pass to pass, and an update replaces the items of the changed nodes only. */
#ifndef POLICY_SLURM_NODE_TIMELINE_H
#define POLICY_SLURM_NODE_TIMELINE_H

#include "base/vector.h"
#include "policy/slurm/end_key.h"

/* Those nodes of one word of a set that have one key, so that a wide job needs few items. */
struct timed_nodes {
    end_key when;
    sim_node_word nodes;
    uint32_t word;
};

typedef VECTOR(struct timed_nodes) timed_nodes_list;

/* Starts zeroed. */
struct node_timeline {
    timed_nodes_list list; /* by key, then by word; no two agree in both */
    uint64_t changes;      /* how many of the nodes' changes it has taken in */

    /* Set by timeline_sum_up(): set i of `sums` has the nodes of the first i << stride_bits items. */
    VECTOR(sim_node_word) sums;
    size_t words, stride_bits;
};

/* The new items of some nodes. Starts zeroed, but for a set. */
struct timeline_update {
    sim_node_word *nodes;
    timed_nodes_list list, merged;
};

void timeline_free(struct node_timeline *timeline);

/* These three give false when out of memory. */
bool timeline_add(struct timeline_update *update, end_key when, uint32_t node);

/* Replaces the items of the update's nodes, and empties the update. */
bool timeline_update(struct node_timeline *timeline, struct timeline_update *update, size_t words);

/* timeline_first_nodes() and timeline_first_with() need this after each update, and no node may be in two items. */
bool timeline_sum_up(struct node_timeline *timeline, size_t words);

/* How many items are at or before `when`. */
size_t timeline_count_by(const struct node_timeline *timeline, end_key when);

/* Sets `out`, which must not be `among`, to those nodes of `among` that are in the first `count` items. */
void timeline_first_nodes(const struct node_timeline *timeline, size_t count, const sim_node_word *among,
                          sim_node_word *out);

static inline void timeline_nodes_by(const struct node_timeline *timeline, end_key when, const sim_node_word *among,
                                     sim_node_word *out)
{
    timeline_first_nodes(timeline, timeline_count_by(timeline, when), among, out);
}

/* The least key by which there are `count` nodes of `among`, or NO_END_KEY. */
end_key timeline_first_with(const struct node_timeline *timeline, const sim_node_word *among, uint32_t count);

#endif
