/* How much of a node's free GPU capacity the workload's common tasks could not use (Weng et al., USENIX ATC 2023).
 * Beyond their measure, GPUs that the node's CPUs or memory would run out before count too. */
#ifndef CLUSTER_FRAGMENTATION_H
#define CLUSTER_FRAGMENTATION_H

#include "cluster/shapes.h"
#include "cluster/weighing_cache.h"

enum { MOST_COMMON_TASKS = 128 };

struct common_tasks {
    struct common_task {
        const struct job_layout *layout;
        uint32_t weight;
    } all[MOST_COMMON_TASKS];
    uint32_t count;
    struct weighing_cache cache;
};

/* Sets the cluster's `common_tasks` to the most frequent shapes, until they cover nearly all jobs. False when out of
 * memory. */
bool common_tasks_find(const struct shapes *shapes);

/* By how much the one task of the allocation would raise its node's fragmentation, in thousandths of a GPU times jobs.
 * Sets its device to the GPU on which the rise is least. The node must have room, and is left as it was. */
int64_t fragmentation_rise(const struct cluster *cluster, struct node_resources *resources,
                           const struct job_layout *layout, struct allocation *task);

/* The same, worked out whether or not it is known. */
int64_t fragmentation_rise_anew(const struct cluster *cluster, struct node_resources *resources,
                                const struct job_layout *layout, struct allocation *task);

#endif
