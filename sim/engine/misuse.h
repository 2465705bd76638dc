/* Checks of what a policy passes in. Each fails the run, naming the policy and the call, and returns false. */
#ifndef ENGINE_MISUSE_H
#define ENGINE_MISUSE_H

#include "engine/state.h"

bool misuse(const struct sim *sim, const char *call, const char *format, ...) PRINTF_LIKE(3) __attribute__((cold));
bool misuse_of_job(const struct sim *sim, const char *call, sim_job job, const char *what) __attribute__((cold));

static inline bool is_job(const struct sim *sim, const char *call, sim_job job)
{
    return job < sim->job_count || misuse(sim, call, "there is no job number %u", job);
}

static inline bool is_node(const struct sim *sim, const char *call, uint32_t node)
{
    return node < sim->cluster.node_count || misuse(sim, call, "there is no node number %u", node);
}

static inline bool is_type(const struct sim *sim, const char *call, uint32_t type)
{
    return type < sim->variant->type_count || misuse(sim, call, "there is no instance type number %u", type);
}

static inline bool is_waiting(const struct sim *sim, const char *call, sim_job job)
{
    return is_job(sim, call, job) &&
           (state_of(sim, job) == SIM_JOB_WAITING || misuse_of_job(sim, call, job, "is not waiting"));
}

static inline bool holds_nodes(const struct sim *sim, const char *call, sim_job job)
{
    return is_job(sim, call, job) &&
           ((state_of(sim, job) >= SIM_JOB_STARTING && state_of(sim, job) <= SIM_JOB_STOPPING) ||
            misuse_of_job(sim, call, job, "holds no nodes"));
}

static inline bool may_decide(const struct sim *sim, const char *call)
{
    return !has_failed(sim) && (sim->deciding || misuse(sim, call, "only schedule() may decide"));
}

static inline bool may_see_nodes(const struct sim *sim, const char *call)
{
    return !sim->cluster.counts_only || misuse(sim, call, "a policy with counts_places may not ask about nodes here");
}

static inline bool in_forecast(const struct sim *sim, const char *call)
{
    return sim->forecasting || misuse(sim, call, "no forecast is under way");
}

#endif
