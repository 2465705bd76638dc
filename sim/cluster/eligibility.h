/* Which groups of nodes a request accepts, and what one of their nodes holds of it. */
#ifndef CLUSTER_ELIGIBILITY_H
#define CLUSTER_ELIGIBILITY_H

#include "cluster/cluster.h"
#include "model/trace.h"

/* The tests that a group must pass, in order. */
enum node_filter {
    FILTER_FEATURES,
    FILTER_STORAGE,
    FILTER_TYPE,
    FILTER_MODEL,
    FILTER_TAINTS,
    FILTER_MIG,
    FILTER_LEVEL,
    FILTER_SLICE_LEVEL,
    FILTER_SIZE,
    FILTER_COUNT,
    FILTER_COUNTABLES,
    FILTER_SLICE_SIZE,
    FILTER_DOMAIN
};

/* The first test that the group fails, or FILTER_SIZE if it passes all before that. Then *eligible is filled in,
 * but for its room. `on_type` is the type or flavor that the job would be admitted on, or SIM_NONE. */
enum node_filter eligibility_filter(const struct cluster *cluster, const struct trace *trace,
                                    const struct request *request, uint32_t group, uint32_t on_type,
                                    struct eligible_group *eligible);

/* How many of the layout's largest tasks an empty node of the eligible group holds. */
uint32_t eligibility_room(const struct cluster *cluster, const struct job_layout *layout,
                          const struct eligible_group *eligible);

#endif
