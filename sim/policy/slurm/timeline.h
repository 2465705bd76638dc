/* Moments on nodes in order of time, kept from pass to pass: only those of nodes that changed are replaced. */
#ifndef POLICY_SLURM_TIMELINE_H
#define POLICY_SLURM_TIMELINE_H

#include "base/vector.h"
#include "policy/slurm/node_set.h"

/* Whole seconds and a node, which compare as one number. */
typedef uint64_t moment;
enum { MOMENT_NODE_BITS = 20 };

static inline moment moment_of(sim_time time, uint32_t node)
{
    const uint64_t seconds = (uint64_t)time / SIM_SECOND, most = UINT64_MAX >> (MOMENT_NODE_BITS + 1);
    return (seconds < most ? seconds : most) << MOMENT_NODE_BITS | node;
}

static inline sim_time moment_time(moment packed)
{
    return (sim_time)(packed >> MOMENT_NODE_BITS) * SIM_SECOND;
}

static inline uint32_t moment_node(moment packed)
{
    return packed & ((1U << MOMENT_NODE_BITS) - 1);
}

/* Starts zeroed. */
struct timeline {
    VECTOR(moment) moments;
    uint64_t changes; /* how many of the nodes' changes it has taken in */
};

/* The new moments of some nodes. Starts zeroed, but for a set. */
struct revision {
    node_word *nodes;
    VECTOR(moment) moments;
};

/* Replaces the moments of the revision's nodes, and empties the revision. False when out of memory. */
bool timeline_revise(struct timeline *timeline, struct revision *revision, size_t words);

/* How many moments are at or before `time`. */
size_t timeline_count_by(const struct timeline *timeline, sim_time time);

#endif
