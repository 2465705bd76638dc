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
    VECTOR(struct timed_node) list;
    uint64_t changes; /* how many of the nodes' changes it has taken in */
};

/* The new items of some nodes. Starts zeroed, but for a set. */
struct timeline_update {
    sim_node_word *nodes;
    VECTOR(struct timed_node) list;
};

/* Replaces the items of the update's nodes, and empties the update. False when out of memory. */
bool timeline_update(struct node_timeline *timeline, struct timeline_update *update, size_t words);

/* How many items are at or before `when`. */
size_t timeline_count_by(const struct node_timeline *timeline, end_key when);

#endif
