/* The two ways to choose among nodes that have machines; for place.c. Each adds allocations for up to `tasks` tasks of
 * the part, on the indexes of one state, and returns how many tasks are left. */
#ifndef CLUSTER_CHOOSE_H
#define CLUSTER_CHOOSE_H

#include "cluster/place.h"

/* Fills one node after another, in the order that they had before the job came. */
uint32_t choose_by_sweep(struct placer *placer, const struct job_layout *layout, uint32_t task_group, uint32_t state,
                         uint32_t tasks);

/* Weighs the nodes anew for each task. The allocations are charged as they are chosen. */
uint32_t choose_one_by_one(struct placer *placer, const struct job_layout *layout, uint32_t task_group, uint32_t state,
                           uint32_t tasks);

/* Sets the device of an allocation of one task, for which its node has room. Returns the rise in fragmentation, or 0
 * if the placement does not weigh that. */
int64_t choose_device(struct cluster *cluster, const struct job_layout *layout, struct allocation *task);

static inline void choose_allocation(struct placer *placer, struct allocation allocation)
{
    placer->cluster->out_of_memory |= !VECTOR_PUSH(placer->chosen, allocation);
}

#endif
