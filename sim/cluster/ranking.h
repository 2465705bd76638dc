/* The rule of the four placements: ready nodes, then booting ones, then those that are off; within each by weight; and
 * then in the rule's own order. */
#ifndef CLUSTER_RANKING_H
#define CLUSTER_RANKING_H

#include "cluster/select.h"

struct ranked_node {
    uint64_t tier;           /* its state, then its nodeset's weight */
    int64_t harm;            /* how much a task there would raise fragmentation */
    struct ordered_key rank; /* the id is the node */
    uint32_t room;
    uint16_t device; /* the GPU on which that harm is done */
};

uint32_t ranking_take(const struct selection *selection, struct node_subset nodes, uint32_t tasks);

#endif
