/* What a layout needs of countable resources, and the cluster's own stock of them. */
#ifndef CLUSTER_COUNTABLES_H
#define CLUSTER_COUNTABLES_H

#include "cluster/cluster.h"

/* Sets what a layout that is cut into tasks needs, from the request's list, which may be NULL. Names that the scenario
 * lacks are passed over. Running out of memory sets the cluster's flag. */
void countables_lay_out(struct cluster *cluster, const char *list, struct job_layout *layout);

/* The first of the cluster's own resources of which the layout needs more than `held` leaves, or SIM_NONE. With NULL,
 * none is held. */
uint32_t countables_lacking(const struct cluster *cluster, const struct job_layout *layout, const int64_t held[]);

/* Adds what the layout needs of the cluster's own to `held` (sign 1), or takes it off (-1). */
void countables_hold(const struct cluster *cluster, const struct job_layout *layout, int64_t held[], int sign);

/* How many of a resource are free: in the cluster, or on the layout's nodes that are up. */
int64_t countables_free(const struct cluster *cluster, const struct job_layout *layout, uint32_t countable);

/* The first resource of either kind of which fewer are free in all than the layout needs, or SIM_NONE. */
uint32_t countables_short_in_total(const struct cluster *cluster, const struct job_layout *layout);

static inline bool countables_suffice(const struct cluster *cluster, const struct job_layout *layout)
{
    return !layout->countables || countables_lacking(cluster, layout, cluster->countables_held) == SIM_NONE;
}

#endif
