/* Moments on nodes in order of time, kept from pass to pass: only those of nodes that changed are replaced. */
#ifndef POLICY_SLURM_TIMELINE_H
#define POLICY_SLURM_TIMELINE_H

#include "base/vector.h"
#include "policy/slurm/departure.h"
#include "policy/slurm/node_set.h"

struct moment {
    departure when;
    uint32_t node;
};

/* Starts zeroed. */
struct timeline {
    VECTOR(struct moment) moments;
    uint64_t changes; /* how many of the nodes' changes it has taken in */
};

/* The new moments of some nodes. Starts zeroed, but for a set. */
struct revision {
    node_word *nodes;
    VECTOR(struct moment) moments;
};

/* Replaces the moments of the revision's nodes, and empties the revision. False when out of memory. */
bool timeline_revise(struct timeline *timeline, struct revision *revision, size_t words);

/* How many moments are at or before `when`. */
size_t timeline_count_by(const struct timeline *timeline, departure when);

/* The same, and quick if `*guess` is the answer; it is afterwards. */
static inline size_t timeline_recount_by(const struct timeline *timeline, departure when, size_t *guess)
{
    const struct moment *moments = timeline->moments.items;
    const size_t count = timeline->moments.count;
    if (*guess > count || (*guess > 0 && moments[*guess - 1].when > when) ||
        (*guess < count && moments[*guess].when <= when))
        *guess = timeline_count_by(timeline, when);
    return *guess;
}

#endif
