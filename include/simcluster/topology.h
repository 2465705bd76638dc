/* Topology. Part of policy.h.
 *
 * The selector keeps a job within the domains that it requires, so most policies need nothing from here. These calls
 * are for a policy that decides on whole placements, as Kueue's topology-aware scheduling does, or as Slurm's plugins
 * do. */
#ifndef SIMCLUSTER_TOPOLOGY_H
#define SIMCLUSTER_TOPOLOGY_H

#include "select.h"

/* The number of levels of the nodeset's topology, not counting the node. */
uint32_t sim_nodeset_levels(const struct sim *sim, uint32_t nodeset);

struct sim_job_topology {
    sim_time insists_until; /* while it waits: until then its preference counts as a requirement; else 0 */
    sim_time switch_wait;   /* the time in Slurm's --switches, or SIM_NEVER */
    uint32_t most_switches; /* its count, or 0 */
    uint32_t segment_size;  /* Slurm's --segment, or 0 */
};
struct sim_job_topology sim_job_topology(const struct sim *sim, sim_job job);

/* ---- Under `placement = topology` only. A selection holds until the next one is made. ---- */

/* The nodes that the forecast's job would get in the forecast, or NULL. */
const struct sim_selection *sim_forecast_select(struct sim *sim);

/* Adds a job that holds no nodes to the forecast, on these nodes of that type, even if they lack the room. Returns
 * whether the forecast's job would still fit. */
bool sim_forecast_book(struct sim *sim, sim_job job, uint32_t type, const struct sim_span *spans, uint32_t span_count);

/* The nodes that the job would get on that type if no job were running, or NULL. */
const struct sim_selection *sim_select_when_empty(struct sim *sim, sim_job job, uint32_t type);

/* As sim_admit(), but the job takes these nodes at once if they have room for it. */
void sim_admit_on(struct sim *sim, sim_job job, uint32_t type, const struct sim_span *spans, uint32_t span_count);

#endif
