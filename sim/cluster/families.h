/* Shapes that differ only in the CPUs and memory of their tasks; simcluster/families.h has the idea. */
#ifndef CLUSTER_FAMILIES_H
#define CLUSTER_FAMILIES_H

#include "cluster/shapes.h"

/* Groups the shapes that there are now. */
void families_form(struct shapes *shapes);

/* A layout that no job has, on the stack. It must not be moved, or kept once the cluster has changed. */
struct resized_layout {
    struct job_layout layout;
    uint64_t refused_at[REACHES];
};

/* That of a member of a family, with tasks of another size within the family's range. */
static inline const struct job_layout *layout_resize(struct resized_layout *out, const struct job_layout *member,
                                                     struct task_size size)
{
    *out = (struct resized_layout){.layout = *member};
    out->layout.refused_at = out->refused_at;
    for (int side = 0; side < SIZE_SIDES; side++) {
        out->layout.task_groups[0].need[SIZE_RESOURCES[side]] = size.of[side];
        out->layout.demand.of[SIZE_RESOURCES[side]] = (int64_t)size.of[side] * member->tasks;
    }
    return &out->layout;
}

static inline struct task_size task_size_of(const struct job_layout *layout)
{
    return (struct task_size){{layout->task_groups[0].need[SIM_CPU], layout->task_groups[0].need[SIM_MEMORY]}};
}

static inline void task_sizes_include(struct task_sizes *sizes, struct task_size size)
{
    for (int side = 0; side < SIZE_SIDES; side++) {
        sizes->least.of[side] = size.of[side] < sizes->least.of[side] ? size.of[side] : sizes->least.of[side];
        sizes->most.of[side] = size.of[side] > sizes->most.of[side] ? size.of[side] : sizes->most.of[side];
    }
}

#endif
