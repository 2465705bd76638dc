/* What is free on each node. The cluster has one table, and a forecast has another in the snapshot. */
#ifndef CLUSTER_RESOURCES_H
#define CLUSTER_RESOURCES_H

#include "base/arena.h"
#include "cluster/layout.h"
#include "simcluster/policy.h"

struct node_resources {
    struct sim_node *nodes;
    int32_t (*mig)[SIM_MIG_PROFILES]; /* free partitions by node; NULL if no GPU is cut up */
    /* For each node, `devices` numbers: the thousandths in use of each GPU that fractional tasks share, else 0. */
    uint16_t *shared;
    uint32_t devices;    /* 0 if no job takes a fraction */
    int32_t *countables; /* for each node, how many of each countable of nodes are in use */
    uint32_t countable_count;
};

/* Gives `copy` arrays like those of `stock`, zeroed. False when out of memory. */
bool resources_create_like(struct node_resources *copy, const struct node_resources *resources, uint32_t node_count,
                           struct arena *arena);
void resources_copy_node(struct node_resources *to, const struct node_resources *from, uint32_t node);

static inline uint16_t *resources_devices(const struct node_resources *resources, uint32_t node)
{
    return resources->shared + (size_t)node * resources->devices;
}

static inline int32_t *resources_countables(const struct node_resources *resources, uint32_t node)
{
    return resources->countables + (size_t)node * resources->countable_count;
}

/* GPUs of the node that nothing uses. */
int32_t resources_whole_gpus(const struct node_resources *resources, uint32_t node);

/* The fullest GPU of the node that has room for that share of one, or the emptiest; ANY_DEVICE if none has. */
uint16_t resources_device_for(const struct node_resources *resources, uint32_t node, int32_t need, bool emptiest);

/* How many tasks of the task group the node has room for, whatever its state; at most eligible group->room. */
uint32_t resources_room(const struct node_resources *resources, uint32_t node, const struct job_layout *layout,
                        const struct eligible_group *eligible, uint32_t task_group);

/* What an allocation takes of each of its nodes, which are of that size. */
struct node_amounts {
    int32_t of[SIM_RESOURCES];
};
struct node_amounts allocation_amounts(const struct job_layout *layout, const struct allocation *allocation,
                                       const int32_t size[]);

/* Takes the amounts off one node of the allocation (sign 1), or gives it back (-1). */
static inline void resources_charge(struct node_resources *resources, uint32_t node, const struct job_layout *layout,
                                    const struct allocation *allocation, const struct node_amounts *amounts, int sign)
{
    struct sim_node *own = &resources->nodes[node];
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        own->free[r] -= sign * amounts->of[r];
    own->jobs += allocation->repeat ? 0 : (uint32_t)sign;
    for (int i = 0; resources->mig && i < SIM_MIG_PROFILES; i++)
        resources->mig[node][i] -= sign * amounts->of[SIM_MIG + i];
    for (uint32_t i = 0; layout->task_countables && i < resources->countable_count; i++)
        resources_countables(resources, node)[i] += sign * (int32_t)allocation->tasks * layout->task_countables[i];
    if (layout->fractional) {
        uint16_t *used = &resources_devices(resources, node)[allocation->device];
        *used = (uint16_t)(*used + sign * amounts->of[SIM_GPU]);
    }
}

#endif
