#include "engine/site_rules.h"

#include "engine/misuse.h"

void site_rules_prepare(struct sim *sim)
{
    if (sim->policy->prepare && !has_failed(sim))
        sim->policy->prepare(sim);
}

static bool may_prepare(const struct sim *sim, const char *call)
{
    return !sim->requests || misuse(sim, call, "only prepare() may call it");
}

void sim_set_node_rules(struct sim *sim, uint32_t type, struct sim_node_rules rules)
{
    if (!may_prepare(sim, __func__) || !is_type(sim, __func__, type))
        return;
    if (rules.cpu_step < 0 || (rules.cpu_step && sim->variant->types[type].allocatable[SIM_CPU] % rules.cpu_step)) {
        misuse(sim, __func__, "cpu_step does not divide the type's CPUs");
        return;
    }
    for (uint32_t i = 0; i < sim->cluster.group_count; i++)
        if (sim->cluster.groups[i].type == type &&
            (!rules.cpu_step || sim->cluster.groups[i].size[SIM_CPU] % rules.cpu_step == 0))
            sim->cluster.groups[i].rules = rules;
}

void sim_set_job_defaults(struct sim *sim, uint32_t partition, struct sim_job_defaults defaults)
{
    const bool valid =
        partition < sim->variant->partition_count && defaults.memory_per_cpu >= 0 && defaults.cpu_step >= 0;
    if (!may_prepare(sim, __func__) ||
        (!valid && !misuse(sim, __func__, "there is no such partition, or an amount is negative")))
        return;
    if (!sim->job_defaults && (defaults.exclusive || defaults.memory_per_cpu))
        sim->job_defaults = sim_allocate(sim, sim->variant->partition_count, sizeof *sim->job_defaults);
    if (sim->job_defaults)
        sim->job_defaults[partition] = defaults;
}

static int64_t memory_for(const struct sim_job_defaults *defaults, int64_t cpus, bool is_whole_share_of_node)
{
    const int64_t step = is_whole_share_of_node && defaults->cpu_step ? defaults->cpu_step : 1;
    const int64_t given = (cpus + step - 1) / step * step;
    return (int64_t)fmin(ceil((double)given * (double)defaults->memory_per_cpu / SIM_WHOLE), (double)SIM_UNLIMITED);
}

static void fill_in_memory(struct request *request, const struct sim_job_defaults *defaults)
{
    const bool distinct = request->flags & REQUEST_DISTINCT_NODES;
    bool names_nothing = request->mig_profile == NO_NAME;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        names_nothing &= !request->each[r] && !request->total[r];
    /* Such a job takes whole nodes, or one CPU for each task. */
    if (names_nothing && !distinct)
        request->each[SIM_CPU] = SIM_WHOLE;
    if (request->total[SIM_CPU])
        request->total[SIM_MEMORY] = memory_for(defaults, request->total[SIM_CPU], true);
    else
        request->each[SIM_MEMORY] = memory_for(defaults, request->each[SIM_CPU], distinct || request->count == 1);
}

const struct request *site_rules_apply(struct sim *sim, const struct request *asked, uint32_t partition)
{
    const struct sim_job_defaults *defaults = sim->job_defaults ? &sim->job_defaults[partition] : NULL;
    const bool lacks_memory =
        defaults && defaults->memory_per_cpu && !asked->each[SIM_MEMORY] && !asked->total[SIM_MEMORY];
    struct request *request =
        lacks_memory || (defaults && defaults->exclusive) ? sim_allocate(sim, 1, sizeof *request) : NULL;
    if (!request)
        return asked;
    *request = *asked;
    request->flags |= defaults->exclusive ? REQUEST_EXCLUSIVE : 0U;
    if (lacks_memory)
        fill_in_memory(request, defaults);
    return request;
}

void sim_set_time_limit(struct sim *sim, sim_job job, sim_time limit)
{
    if (!is_job(sim, __func__, job) || sim->jobs[job].time_limit != SIM_NEVER || limit == limit_of(sim, job))
        return;
    if (limit < 0 || (state_of(sim, job) > SIM_JOB_WAITING && state_of(sim, job) < SIM_JOB_COMPLETED)) {
        misuse_of_job(sim, __func__, job, limit < 0 ? "cannot have a limit below 0" : "is no longer pending");
        return;
    }
    give_limit(sim, job, limit);
}
