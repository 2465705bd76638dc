/* What a request asks of the topology, in the terms of one cluster. */
#ifndef CLUSTER_CONSTRAINTS_H
#define CLUSTER_CONSTRAINTS_H

#include "cluster/eligibility.h"

/* A level that the cluster lacks becomes SIM_NONE. */
struct topology_need constraints_of(const struct variant *variant, const struct trace *trace,
                                    const struct request *request);

/* FILTER_SIZE if the nodeset has the levels that the job names, and in the right order; else the test that it fails. */
enum node_filter constraints_filter(const struct topology_need *need, const struct nodeset *nodeset);

/* Sets the layout's `by_domains` and `constrained`, and gives the cluster domains if it needs them. Returns
 * FILTER_COUNT if the empty cluster could hold the job, else the later test that it fails. */
enum node_filter constraints_settle(struct cluster *cluster, struct job_layout *layout);

/* Speeds by level, in the cluster's arena, from a checked list such as "rack: 0.9". NULL for no list. */
const double *span_speeds_create(struct cluster *cluster, const char *list);

/* The least speed that spanning can leave the job. */
double span_speed_at_worst(const struct cluster *cluster, const struct job_layout *layout);

/* The smallest domain that holds all the allocations, as a vertex of the cluster's tree. There must be some. */
uint32_t smallest_common_domain(const struct cluster *cluster, const struct allocation *allocations, size_t count);

/* The least of the layout's speeds for the levels at which the allocations lie in more than one domain. */
double span_speed_on(const struct cluster *cluster, const struct job_layout *layout,
                     const struct allocation *allocations, size_t count);

/* Whether the allocations keep the job, and each of its slices, within the domains that it requires. */
bool constraints_hold(struct cluster *cluster, const struct job_layout *layout, const struct allocation *allocations,
                      size_t count);

#endif
