/* What least_fragmentation has worked out for a task on a node. Most nodes are as they were when the same task was last
 * weighed, or are like another node.
 *
 * Invariant: a key has all that is free on the node, so an entry never goes out of date. A new one may replace it. */
#ifndef CLUSTER_WEIGHING_CACHE_H
#define CLUSTER_WEIGHING_CACHE_H

#include "cluster/cluster.h"

struct weighing {
    int64_t value;
    uint32_t task; /* the caller's number for it */
    uint16_t device;
    uint64_t node[]; /* its group and what is free there; the first word is never 0 */
};

struct weighing_cache {
    unsigned char *slots;
    size_t slot_bytes, node_words;
    uint32_t slot_bits;
    uint64_t *node, hash; /* of the node in question */
};

/* In the cluster's arena, once it is known whether GPUs are shared. False when out of memory. */
bool weighing_cache_create(struct weighing_cache *cache, struct cluster *cluster);

/* The calls below are about the node as it is at this one. */
void weighing_cache_set_node(struct weighing_cache *cache, const struct node_resources *resources, uint32_t node,
                             uint32_t group);

/* NULL if nothing is known. Valid until something is kept. */
const struct weighing *weighing_cache_find(const struct weighing_cache *cache, uint32_t task);
void weighing_cache_keep(struct weighing_cache *cache, uint32_t task, int64_t value, uint16_t device);

#endif
