/* How a job is cut into tasks, and where these may go. */
#ifndef CLUSTER_LAYOUT_H
#define CLUSTER_LAYOUT_H

#include "model/topology.h"
#include "simcluster/control.h"
#include "simcluster/node_set.h"

/* Tasks that are alike. Totals of GPUs and of CPUs that do not divide evenly make up to three, largest first. */
struct task_group {
    int32_t need[SIM_BASIC_RESOURCES];
    uint32_t count;
};
enum { MOST_TASK_GROUPS = 3 };

/* A group of nodes that the job accepts, and on which its largest task fits. */
struct eligible_group {
    uint32_t group;
    uint32_t room;         /* tasks on an empty node */
    uint32_t mig_resource; /* SIM_MIG + the profile that it asks for, or 0 */
    bool second_choice;    /* an earlier eligible group is in the same nodeset */
    double speed;
    struct sim_node_rules rules; /* the group's */
    const int32_t *countables;   /* the group's too */
};

/* Which nodes a placement may use; each includes those before it. */
enum node_reach { REACH_READY, REACH_BOOTING, REACH_NEW, REACHES };

/* What a job asks of the topology. All 0 if it asks nothing. */
struct topology_need {
    enum topology_mode mode;
    uint32_t level;
    uint32_t slice_size, slice_level;
    sim_time patience; /* how long a preference counts as a requirement */

    /* Only Slurm's rules read these. */
    uint32_t most_switches, segment_size;
    sim_time switch_wait; /* SIM_NEVER if it names no time */
};

struct job_layout {
    struct task_group task_groups[MOST_TASK_GROUPS];
    uint32_t task_group_count, tasks;
    uint32_t mig_count;             /* for each task */
    const int64_t *countables;      /* of the whole job, by countable; NULL if it asks for none */
    const int32_t *task_countables; /* of each task, by countable of nodes; NULL if it asks for none of those */
    bool distinct;                  /* at most one task to a node */
    bool exclusive;
    bool fractional; /* a task takes part of one GPU */
    uint32_t type;   /* SIM_NONE if it may span types */
    uint32_t nodes;  /* the fewest that it needs */
    uint32_t eligible_count;
    const struct eligible_group *eligible;           /* by weight, then nodeset, then the nodeset's order of types */
    const struct eligible_group *const *eligible_of; /* by group; NULL where it cannot go */
    struct sim_amounts demand;                       /* of the whole job, on its first eligible group */
    int64_t counted[SIM_BASIC_RESOURCES];            /* the same, with MIG partitions as parts of a GPU */
    uint32_t id;                                     /* dense, in order of creation */
    uint64_t *refused_at;                            /* by reach: the cluster's `gains` when it last did not fit */

    const sim_node_word *allowed;          /* the only nodes that it may use; NULL for all */
    const struct job_layout *unrestricted; /* the same layout with no such mask; perhaps itself */

    bool by_domains;     /* its nodes are chosen domain by domain */
    bool constrained;    /* enough room in total does not mean that it fits */
    uint32_t room_class; /* see room_class_of(); set if the cluster had domains when it was made */
    struct topology_need topology;
    const struct job_layout *strict; /* while its patience lasts, if the cluster could ever hold that; else NULL */
    const double *span_speeds;       /* by level; NULL if spanning costs it nothing */
};

enum { ANY_DEVICE = UINT16_MAX };

/* Some nodes in a row, all of one eligible group, each with that many tasks of one task group. */
struct allocation {
    uint32_t first, count, tasks;
    uint16_t device; /* the shared GPU that fractional tasks are on */
    uint8_t task_group;
    bool repeat; /* an earlier allocation of the job is on the same node */
    const struct eligible_group *eligible;
};

static inline int32_t cpus_occupied(const struct eligible_group *eligible, int32_t cpus)
{
    const int32_t step = eligible->rules.cpu_step;
    return step ? (cpus + step - 1) / step * step : cpus;
}

/* What the allocation occupies on each of its nodes, unless the job is exclusive. */
static inline int32_t allocation_cpus(const struct job_layout *layout, const struct allocation *allocation)
{
    return cpus_occupied(allocation->eligible,
                         layout->task_groups[allocation->task_group].need[SIM_CPU] * (int32_t)allocation->tasks);
}

/* Tasks that share GPUs are held one by one, so each of them occupies whole steps of CPUs. */
static inline uint32_t room_in_whole_steps(const struct job_layout *layout, const struct eligible_group *eligible,
                                           int32_t free_cpus, uint32_t room)
{
    const int32_t each = layout->fractional && eligible->rules.cpu_step
                             ? cpus_occupied(eligible, layout->task_groups[0].need[SIM_CPU])
                             : 0;
    return each && (int64_t)each * room > free_cpus ? (uint32_t)(free_cpus / each) : room;
}

static inline bool layout_allows(const struct job_layout *layout, uint32_t node)
{
    return !layout->allowed || sim_set_has(layout->allowed, node);
}

/* A job with no slices counts as one slice for each task. */
static inline uint32_t layout_slices(const struct job_layout *layout)
{
    return layout->topology.slice_size ? layout->tasks / layout->topology.slice_size : layout->tasks;
}

/* How many of Slurm's segments it has; 0 if its segment size does not divide it. */
static inline uint32_t layout_segments(const struct job_layout *layout)
{
    const uint32_t size = layout->topology.segment_size;
    if (!size || size >= layout->nodes)
        return 1;
    return layout->nodes % size || layout->tasks % (layout->nodes / size) ? 0 : layout->nodes / size;
}

#endif
