/* The nodes that a job may use at a given time: those of one of its partitions, less those that windows take away.
 *
 * The cluster knows nothing of time. So wherever the engine asks whether a job fits, it goes through the job's layouts
 * as this file restricts them. The restrictions are masks, each made once and found again by the windows behind it. */
#ifndef ENGINE_ALLOWED_H
#define ENGINE_ALLOWED_H

#include "engine/requests.h"

/* Sets sim.allowed, if the run has windows or jobs in several partitions. The requests must be resolved. */
void allowed_create(struct sim *sim);
void allowed_free(struct sim *sim);

/* Starts zeroed but for `type` and `at`. */
struct layout_walk {
    uint32_t type;       /* as for next_layout() */
    sim_time at;         /* when the job would start */
    bool ignore_windows; /* all but the one that it names */
    uint32_t position, cursor;
};

const struct job_layout *next_restricted_layout(struct sim *sim, sim_job job, struct layout_walk *walk);

/* Takes the next of the job's layouts, by partition and then by type; NULL after the last. */
static inline const struct job_layout *next_allowed_layout(struct sim *sim, sim_job job, struct layout_walk *walk)
{
    return sim->allowed ? next_restricted_layout(sim, job, walk)
                        : next_layout(sim, request_of(sim, job)->shape, walk->type, &walk->cursor);
}

/* Whether what the policy reads of nodes leaves out those that windows take, as it does not do that itself. */
static inline bool hides_nodes(const struct sim *sim)
{
    return sim->allowed && !(sim->policy->capabilities & SIM_PLANS_AROUND_WINDOWS);
}

/* The rest needs sim.allowed. */

/* The first of the job's layouts that fits now within the reach, or NULL. */
const struct job_layout *allowed_layout_that_fits(struct sim *sim, sim_job job, uint32_t type, enum node_reach reach);

bool allowed_has_node(struct sim *sim, sim_job job, uint32_t node);

/* Whether the layout's nodes could hold the job if they were up and empty. */
bool allowed_nodes_suffice(const struct sim *sim, const struct job_layout *layout);

/* Whether some partition could ever hold the job, within the window that it names. */
bool allowed_ever(struct sim *sim, sim_job job);

/* A repeating window that, with the others that repeat, never again leaves the job enough nodes; or SIM_NONE. */
uint32_t allowed_shut_out_by(struct sim *sim, sim_job job);

/* The earliest window that takes nodes from the job now, or SIM_NONE. */
uint32_t allowed_first_obstacle(struct sim *sim, sim_job job);

/* A number that is equal for two jobs of one shape only if they have the same layouts now, and the time until which it
 * holds, unless a window is announced, opens or closes. */
uint32_t allowed_class(struct sim *sim, sim_job job, sim_time *until);

/* Whether a job that holds its nodes may still begin to run on them now. */
bool allowed_to_launch(struct sim *sim, const struct attempt *attempt);

#endif
