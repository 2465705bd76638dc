/* The distinct shapes of a run's jobs, and their layouts on the cluster. */
#ifndef CLUSTER_SHAPES_H
#define CLUSTER_SHAPES_H

#include "cluster/eligibility.h"

struct shape {
    const struct request *request; /* one of those that have this shape */
    uint32_t partition;
    uint32_t job_count;
    const struct job_layout *any;      /* NULL if the cluster can never hold it */
    const struct job_layout **by_type; /* made on demand */
    enum node_filter filter;           /* with no layout, the furthest test that any group reached */
};

struct shapes {
    struct cluster *cluster;
    const struct trace *trace;
    VECTOR(struct shape) all;
    struct names keys;
    uint32_t layout_count;
    uint32_t **groups_of; /* by partition: its groups in the order of eligible groups, ended by SIM_NONE */
    struct eligible_group *scratch;
};

/* The cluster's limits (`most`, `usable`, `peak`) must be set. Running out of memory, here and below, sets the
 * cluster's flag. */
void shapes_create(struct shapes *shapes, struct cluster *cluster, const struct trace *trace);
void shapes_free(struct shapes *shapes);

/* The request's shape, or SIM_NONE when out of memory. All come before the first placement. */
uint32_t shapes_intern(struct shapes *shapes, const struct request *request, uint32_t partition);

/* The layout on one type, or with SIM_NONE on any; NULL if the cluster can never hold it there. */
const struct job_layout *shapes_layout(struct shapes *shapes, uint32_t shape, uint32_t type);

/* Sets the cluster's `places` if any task can take the place of any other. Its nodes must never change. */
void shapes_count_places(struct shapes *shapes);

#endif
