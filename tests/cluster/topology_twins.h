/* Plain twins of the rules that choose among domains. They know a cluster only as numbers: each node's room, rack and
 * block. Each fills in the tasks on each node, and returns false if the job does not fit. */
#ifndef TESTS_CLUSTER_TOPOLOGY_TWINS_H
#define TESTS_CLUSTER_TOPOLOGY_TWINS_H

#include "tests/support/drawn_topology.h"

struct twin_cluster {
    const struct drawn_topology *topology;
    uint32_t room[DRAWN_MOST_NODES];
};

/* Kueue's topology-aware scheduling. */
bool twin_kueue(const struct twin_cluster *cluster, struct drawn_constraint job, uint32_t tasks, uint32_t out[]);

/* Slurm's tree, with racks as leaves and one switch above the blocks. Rooms are 0 or 1. */
bool twin_tree(const struct twin_cluster *cluster, uint32_t nodes, uint32_t out[]);

/* Slurm's blocks, with racks as base blocks. `sizes` ends with 0. Rooms are 0 or 1. */
bool twin_block(const struct twin_cluster *cluster, const uint32_t sizes[], uint32_t nodes, uint32_t segment,
                uint32_t out[]);

#endif
