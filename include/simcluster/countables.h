/* Resources that are simply counted: a node's network cards or Neuron cores, or the cluster's licences. Part of
 * policy.h.
 *
 * The engine applies them under every policy. sim_fits(), sim_start(), sim_start_on() and forecasts mind both kinds.
 * sim_node_room() and the selector mind those of nodes. So a policy needs these calls only for quotas, or to plan. */
#ifndef SIMCLUSTER_COUNTABLES_H
#define SIMCLUSTER_COUNTABLES_H

#include "types.h"

struct sim;

/* With the SIM_RESOURCES others, each has a bit in 64. */
enum { SIM_MOST_COUNTABLES = 64 - SIM_RESOURCES };

/* They are numbered from 0. The first sim_node_countable_count() belong to nodes, and the rest to the cluster. */
uint32_t sim_countable_count(const struct sim *sim);
uint32_t sim_node_countable_count(const struct sim *sim);
const char *sim_countable_name(const struct sim *sim, uint32_t countable);

/* How many the cluster has of one of its own; SIM_UNLIMITED if only quotas bound it. */
int64_t sim_countable_total(const struct sim *sim, uint32_t countable);

/* How many the node has when it is empty. A node with no machine counts as in sim_node_capacity(). */
int32_t sim_node_countable(const struct sim *sim, sim_job job, uint32_t node, uint32_t countable);

/* What the whole job asks for, by countable; NULL if it asks for none. Its tasks share those of nodes equally. Lasts as
 * long as the run. */
const int64_t *sim_job_countables(const struct sim *sim, sim_job job);

/* One of the cluster's own of which too few are free for the job now, or SIM_NONE. */
uint32_t sim_job_lacks_countable(const struct sim *sim, sim_job job);

struct sim_countable_quota {
    int64_t nominal, borrow_limit, lending_limit; /* as in struct sim_quota */
    bool named; /* if not, it is 0, and a team's jobs are not counted for the resource on that type */
};

/* The first three numbers are as for sim_quota(). */
struct sim_countable_quota sim_countable_quota(const struct sim *sim, uint32_t events, uint32_t holder, uint32_t index,
                                               uint32_t countable);

#endif
