/* The parts of a cluster that share no jobs, such as a CPU partition and a GPU partition. Each can be down by itself.
 */
#ifndef STUDY_CALIBRATE_POOLS_H
#define STUDY_CALIBRATE_POOLS_H

#include "base/arena.h"
#include "model/variant.h"

struct node_pool {
    int64_t capacity[SIM_BASIC_RESOURCES]; /* with every dynamic node */
    uint32_t nodes;
    bool is_elastic;
};

struct node_pools {
    uint32_t count;
    struct node_pool *all;
    uint32_t *of_nodeset;
    uint32_t *of_shape; /* SIM_NONE for a shape that can run nowhere */
};

/* From a policy's create(). Two nodesets are in one pool if some job may use both. False when out of memory. */
bool node_pools_find(struct node_pools *pools, struct sim *sim, const struct variant *variant, struct arena *arena);

/* The largest share of any of the pool's resources. */
double node_pool_share(const struct node_pool *pool, const int64_t amounts[SIM_BASIC_RESOURCES]);

#endif
