/* Finer control over what jobs are given and how they stop, as a workload manager has it. Part of policy.h. */
#ifndef SIMCLUSTER_CONTROL_H
#define SIMCLUSTER_CONTROL_H

#include "types.h"

struct sim;

/* ---- From prepare() only ---- */

struct sim_node_rules {
    int32_t cpu_step;   /* on each node a job occupies a multiple of this, which divides the node's CPUs; 0 for any */
    bool shares_memory; /* jobs' memory is not added up, but a node must still have what one job asks for */
};
void sim_set_node_rules(struct sim *sim, uint32_t type, struct sim_node_rules rules);

/* A job that lists several partitions gets those of the first. */
struct sim_job_defaults {
    int64_t memory_per_cpu; /* MiB, for a job that names no memory; 0 for none */
    int32_t cpu_step;       /* a node's CPUs are rounded up to a multiple of this first; 0 for no rounding */
    bool exclusive;
};
void sim_set_job_defaults(struct sim *sim, uint32_t partition, struct sim_job_defaults defaults);

/* ---- Time limits, for a policy with SIM_APPLIES_TIME_LIMITS ---- */

/* Gives a time limit to a job that has none in the trace and holds no nodes. Another job keeps its own. */
void sim_set_time_limit(struct sim *sim, sim_job job, sim_time limit);

/* ---- Decisions, from schedule() only ---- */

/* As sim_preempt(), or with `cancel` as sim_cancel(), but a job that runs goes on until `at`, whatever the scenario's
 * preemption_grace. For a job that is stopping already, it can bring that time forward. */
void sim_preempt_at(struct sim *sim, sim_job victim, sim_job by, sim_time at, bool cancel);

/* Kills a job that runs, as `timeout`. */
void sim_time_out(struct sim *sim, sim_job job);

/* Pauses a running job for the sake of `by`. It stays SIM_JOB_RUNNING and on its nodes, but holds nothing there. Its
 * work and its time limit stand still. It is for the policy to keep its memory or GPUs from other jobs. */
void sim_suspend(struct sim *sim, sim_job victim, sim_job by);

/* Lets a suspended job go on. Returns false, doing nothing, if its nodes lack the room. */
bool sim_resume(struct sim *sim, sim_job job);

#endif
