/* The distinct shapes of a run's jobs, and their layouts on the cluster. */
#ifndef CLUSTER_SHAPES_H
#define CLUSTER_SHAPES_H

#include "cluster/eligibility.h"

/* The two amounts in which the shapes of a family differ. */
enum { SIZE_SIDES = 2 };
static const enum sim_resource SIZE_RESOURCES[SIZE_SIDES] = {SIM_CPU, SIM_MEMORY};

struct task_size {
    int32_t of[SIZE_SIDES];
};

struct task_sizes {
    struct task_size least, most;
};

struct shape {
    const struct request *request; /* one of those that have this shape */
    uint32_t partition;
    uint32_t job_count;
    uint32_t family;                   /* 1 + its index in `families`, or 0 */
    const struct job_layout *any;      /* NULL if the cluster can never hold it */
    const struct job_layout **by_type; /* made on demand */
    enum node_filter filter;           /* with no layout, the furthest test that any group reached */
};

struct shapes {
    struct cluster *cluster;
    const struct trace *trace;
    VECTOR(struct shape) all;
    struct names keys;
    VECTOR(struct task_sizes) families; /* see families.h */
    uint32_t layout_count;
    uint32_t **groups_of;  /* by partition: its groups in the order of eligible groups, ended by SIM_NONE */
    uint32_t joined_count; /* partitions past those of the variant */
    struct eligible_group *scratch;
    const char **team_speeds; /* by team of the trace: its span_speed or NULL; the caller sets it before any shape */

    struct names masks;                           /* sets of nodes */
    struct names restrictions;                    /* pairs of a layout's id and a mask */
    VECTOR(const struct job_layout *) restricted; /* by restriction */
};

/* The cluster's limits (`most`, `usable`, `peak`) must be set. Running out of memory, here and below, sets the
 * cluster's flag. */
void shapes_create(struct shapes *shapes, struct cluster *cluster, const struct trace *trace);
void shapes_free(struct shapes *shapes);

/* Adds a partition that has the nodes of all of these, for shapes_intern(). SIM_NONE when out of memory. */
uint32_t shapes_join_partitions(struct shapes *shapes, const uint32_t *partitions, uint32_t count);

/* The request's shape, or SIM_NONE when out of memory. All come before the first placement. */
uint32_t shapes_intern(struct shapes *shapes, const struct request *request, uint32_t partition);

/* The request that the shape was interned by: all that decides where its jobs fit, and nothing else. */
static inline const struct request *shapes_key(const struct shapes *shapes, uint32_t shape)
{
    return (const void *)shapes->keys.texts.items[shape];
}

/* The layout on one type, or with SIM_NONE on any; NULL if the cluster can never hold it there. */
const struct job_layout *shapes_layout(struct shapes *shapes, uint32_t shape, uint32_t type);

/* A number for a set of nodes, which is copied; equal sets get one number. SIM_NONE when out of memory. */
uint32_t shapes_node_mask(struct shapes *shapes, const sim_node_word *allowed);

/* The set behind such a number; NULL for SIM_NONE. */
static inline const sim_node_word *shapes_mask_nodes(const struct shapes *shapes, uint32_t mask)
{
    return mask == SIM_NONE ? NULL : (const void *)shapes->masks.texts.items[mask];
}

/* The layout that is like this one, but may use only the mask's nodes; with SIM_NONE, any node. It has its own id, so
 * whatever is remembered by layout stays true. A fit that depends on a job's length is a choice of mask by the caller.
 * The cluster's `places` must be 0. When out of memory, returns `layout`. */
const struct job_layout *shapes_restrict(struct shapes *shapes, const struct job_layout *layout, uint32_t mask);

/* The tasks that the cluster holds when all its nodes are ready, if any task can take the place of any other; else 0.
 */
uint32_t shapes_count_places(const struct shapes *shapes);

#endif
