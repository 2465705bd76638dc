/* How the site is set up: its nodesets and partitions, and what the trace says about its jobs. Part of policy.h.
 * Texts and arrays last as long as the run. */
#ifndef SIMCLUSTER_SITE_H
#define SIMCLUSTER_SITE_H

#include "types.h"

struct sim;

/* Input past these is refused. The time is 1,000 years. */
enum { SIM_MOST_JOBS = 100000000, SIM_MOST_NODES = 1000000 };
#define SIM_MOST_TIME (SIM_HOUR * 24 * 365 * 1000)

/* ---- Nodesets ---- */

struct sim_nodeset_info {
    const char *name;
    sim_time boot_time;
    uint32_t first_node; /* its nodes follow one another, the static ones first */
    uint32_t static_count, dynamic_count;
    uint32_t weight;
    uint32_t type_count; /* at least 1 */
    uint32_t compute;    /* nodesets with the same number share a [compute] section's capacity; or SIM_NONE */
};

uint32_t sim_nodeset_count(const struct sim *sim);
struct sim_nodeset_info sim_nodeset_info(const struct sim *sim, uint32_t nodeset);

/* The instance types that a nodeset may use, from rank 0, which it prefers. */
uint32_t sim_nodeset_type(const struct sim *sim, uint32_t nodeset, uint32_t rank);

/* What jobs can get of one node of the type: SIM_BASIC_RESOURCES amounts. */
const int32_t *sim_type_allocatable(const struct sim *sim, uint32_t type);

/* A job on the type takes its runtime divided by this, unless it has a speed of its own there. */
double sim_type_speed(const struct sim *sim, uint32_t type);

/* What jobs can get of the node when it is empty: SIM_RESOURCES amounts, with MIG partitions in place of the GPUs that
 * are cut up. A node with no machine counts as the type that it would be if it were requested for the job now. */
const int32_t *sim_node_capacity(const struct sim *sim, sim_job job, uint32_t node);

/* ---- Partitions ---- */

struct sim_partition_info {
    const char *name;
    sim_time max_time; /* SIM_NEVER if it has none */
    const uint32_t *nodesets;
    uint32_t nodeset_count;
};

/* At least 1: a scenario without [partition] sections has one that holds every node. */
uint32_t sim_partition_count(const struct sim *sim);
struct sim_partition_info sim_partition_info(const struct sim *sim, uint32_t partition);

/* ---- Jobs ---- */

/* The QOS that the trace names for the job, or NULL. */
const char *sim_job_qos(const struct sim *sim, sim_job job);

/* What a whole job asks for, with MIG partitions counted as parts of a GPU. */
struct sim_job_total {
    int64_t amounts[SIM_BASIC_RESOURCES];
    uint32_t nodes; /* the fewest that it needs */
};
struct sim_job_total sim_job_total(const struct sim *sim, sim_job job);

/* Whether the job was already running when the trace begins. Such jobs arrive and are decided on before any other. */
bool sim_job_was_running(const struct sim *sim, sim_job job);

/* The Unix time, in seconds, at time 0; or 0 if the trace has no dates. */
int64_t sim_epoch(const struct sim *sim);

/* ---- Results ---- */

/* A user's standing in a team, for users.csv. */
struct sim_standing {
    uint32_t team, user; /* the user may be SIM_NONE */
    double shares;       /* NAN if it has none of its own */
    double usage;
    double fair_share; /* from 0 to 1 */
};

/* From finish(), once for each user and team. */
void sim_report_standing(struct sim *sim, struct sim_standing standing);

#endif
