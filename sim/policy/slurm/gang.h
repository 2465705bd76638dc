/* Which cores each job has, where jobs may be suspended: job_resources_t's core bitmap, and the rows of
 * src/slurmctld/gang.c. Cores have numbers only in such a scenario, and a node has one socket.
 *
 * A suspended job holds nothing in the engine. What it keeps is counted here: its memory and GPUs against all jobs, and
 * its cores against those that may not suspend it.
 * Invariant: no two jobs that are not suspended share a core. */
#ifndef POLICY_SLURM_GANG_H
#define POLICY_SLURM_GANG_H

#include "policy/slurm/end_key.h"
#include "policy/slurm/job_table.h"

struct gang {
    const struct job_table *jobs;
    const struct sim_occupancy *occupancy;
    int32_t *core_sizes;    /* by instance type */
    size_t words;           /* of one node's cores; job->cores has that many for each of the job's nodes */
    uint64_t *taken;        /* scratch */
    bool *spared;           /* by rank: its jobs are not to be suspended in the trial under way */
    struct sort_key *ranks; /* the partitions or QOSs, highest first; the id is the rank */
    uint32_t rank_count;
};

/* Memory is the run's; NULL if there is none. */
struct gang *gang_create(const struct job_table *jobs, const struct sim_occupancy *occupancy);

/* As sim_node_vacancy(). `removal` gives the jobs that have ended or are killed. Unless `gone` is GONE_NONE, the cores
 * of the jobs that this one may suspend count as free too. */
struct sim_vacancy gang_vacancy(const struct gang *gang, const struct slurm_job *job, uint32_t node, end_key gone,
                                const struct sim_removal *removal);

/* Sets job->cores to the lowest cores that count as free on job->spans. False when out of memory. */
bool gang_assign_cores(const struct gang *gang, struct slurm_job *job, end_key gone);

/* Whether two jobs on the node cannot both run. */
bool gang_clash(const struct gang *gang, const struct slurm_job *a, const struct slurm_job *b, uint32_t node);

#endif
