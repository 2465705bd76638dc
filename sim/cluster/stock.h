/* What is free on each node. The cluster has one stock, and a forecast has another on paper. */
#ifndef CLUSTER_STOCK_H
#define CLUSTER_STOCK_H

#include "base/arena.h"
#include "cluster/layout.h"
#include "simcluster/policy.h"

struct stock {
    struct sim_node *nodes;
    int32_t (*mig)[SIM_MIG_PROFILES]; /* free partitions by node; NULL if no GPU is cut up */
    /* For each node, `devices` numbers: the thousandths in use of each GPU that fractional tasks share, else 0. */
    uint16_t *shared;
    uint32_t devices; /* 0 if no job takes a fraction */
};

/* Gives `copy` arrays like those of `stock`, zeroed. False when out of memory. */
bool stock_create_like(struct stock *copy, const struct stock *stock, uint32_t node_count, struct arena *arena);
void stock_copy_node(struct stock *to, const struct stock *from, uint32_t node);

static inline uint16_t *stock_devices(const struct stock *stock, uint32_t node)
{
    return stock->shared + (size_t)node * stock->devices;
}

/* GPUs of the node that nothing uses. */
int32_t stock_whole_gpus(const struct stock *stock, uint32_t node);

/* How many tasks of the part the node has room for, whatever its state; at most site->room. */
uint32_t stock_room(const struct stock *stock, uint32_t node, const struct layout *layout, const struct site *site,
                    uint32_t part);

/* What a piece takes of each of its nodes, which are of that size. */
struct portion {
    int32_t of[SIM_RESOURCES];
};
struct portion piece_portion(const struct layout *layout, const struct piece *piece, const int32_t size[]);

/* Takes the portion off one node of the piece (sign 1), or gives it back (-1). */
static inline void stock_charge(struct stock *stock, uint32_t node, const struct layout *layout,
                                const struct piece *piece, const struct portion *portion, int sign)
{
    struct sim_node *own = &stock->nodes[node];
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        own->free[r] -= sign * portion->of[r];
    own->jobs += piece->repeat ? 0 : (uint32_t)sign;
    for (int i = 0; stock->mig && i < SIM_MIG_PROFILES; i++)
        stock->mig[node][i] -= sign * portion->of[SIM_MIG + i];
    if (layout->fractional) {
        uint16_t *used = &stock_devices(stock, node)[piece->device];
        *used = (uint16_t)(*used + sign * portion->of[SIM_GPU]);
    }
}

#endif
