/* How much of a node's free GPU capacity the workload's common tasks could not use (Weng et al., USENIX ATC 2023).
 * Beyond their measure, GPUs that the node's CPUs or memory would run out before count too. */
#ifndef CLUSTER_FRAGMENTATION_H
#define CLUSTER_FRAGMENTATION_H

#include "cluster/shapes.h"

enum { MOST_COMMON_TASKS = 128 };

struct common_tasks {
    struct common_task {
        const struct job_layout *layout;
        uint32_t weight;
    } all[MOST_COMMON_TASKS];
    uint32_t count;
};

/* Takes the most frequent shapes, until they cover nearly all jobs. False when out of memory. */
bool common_tasks_find(struct common_tasks *tasks, const struct shapes *shapes);

/* In thousandths of a GPU times jobs. */
int64_t fragmentation_of(const struct common_tasks *tasks, const struct node_resources *resources, uint32_t node,
                         uint32_t group);

#endif
