/* Slurm's topology plugins (src/plugins/topology/tree/eval_nodes_tree.c and block/eval_nodes_block.c).
 *
 * The domains that hold nodes directly are the tree's leaf switches, and the base blocks. Slurm counts usable nodes;
 * here a node counts by its room, which is the same for a job that asks for nodes. A node in no domain gets no job.
 * Unlike the other rules, these may refuse a job for which there is room. */
#ifndef CLUSTER_SLURM_TOPOLOGY_H
#define CLUSTER_SLURM_TOPOLOGY_H

#include "cluster/room.h"
#include "cluster/select.h"

uint32_t slurm_tree_take(const struct selection *selection, struct node_subset nodes, uint32_t tasks);
bool slurm_tree_may_refuse(const struct selection *selection);

uint32_t slurm_block_take(const struct selection *selection, struct node_subset nodes, uint32_t tasks);

/* ---- For those two ---- */

/* Nodes that are up come before those that are off, and within each, lighter ones first. */
static inline uint64_t node_tier(const struct cluster *cluster, uint32_t node)
{
    return (uint64_t)sim_set_has(cluster->off, node) << 32 | cluster->domains->tree->vertices[node].weight;
}

/* Fills the table `counts` with the room on those of the nodes that lie in `top` and whose tiers are from `low` to
 * `high`. Returns the lowest tier above that, or UINT64_MAX. */
uint64_t count_usable(const struct selection *selection, struct node_subset nodes, uint32_t top, uint64_t low,
                      uint64_t high);

#endif
