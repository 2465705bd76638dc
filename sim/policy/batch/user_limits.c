#include "policy/batch/user_limits.h"

#include "base/units.h"

#include <math.h>
#include <stdio.h>

static int64_t limit_of(const struct sim *sim, const char *key, double unit)
{
    const double limit = sim_setting_number(sim, "scheduler", NULL, key);
    return isnan(limit) ? SIM_UNLIMITED : llround(limit * unit);
}

bool user_limits_create(struct user_limits *limits, struct sim *sim)
{
    *limits = (struct user_limits){.sim = sim,
                                   .most = {.jobs = limit_of(sim, "max_jobs_per_user", 1),
                                            .cpus = limit_of(sim, "max_cpus_per_user", SIM_WHOLE),
                                            .gpus = limit_of(sim, "max_gpus_per_user", SIM_WHOLE)}};
    limits->by_size = limits->most.cpus != SIM_UNLIMITED || limits->most.gpus != SIM_UNLIMITED;
    if (!limits->by_size && limits->most.jobs == SIM_UNLIMITED)
        return true;
    if (!sim_user_count(sim))
        sim_warn(sim, "the limits for each user have no effect, because no job names a user; add a user column");
    limits->counted = sim_allocate(sim, sim_user_count(sim), sizeof *limits->counted);
    return limits->counted;
}

struct user_amounts user_limits_demand(const struct user_limits *limits, sim_job job)
{
    const struct sim_amounts *demand = limits->by_size ? sim_job_demand(limits->sim, job, SIM_NONE) : NULL;
    return (struct user_amounts){1, demand ? demand->of[SIM_CPU] : 0, demand ? demand->of[SIM_GPU] : 0};
}

bool user_limits_allow_job(const struct user_limits *limits, sim_job job)
{
    if (!limits->counted)
        return true;
    const struct user_amounts demand = user_limits_demand(limits, job);
    return user_limits_allow(limits, sim_job_info(limits->sim, job).user, &demand);
}

void user_limits_count(struct user_limits *limits, sim_job job, int sign)
{
    const uint32_t user = limits->counted ? sim_job_info(limits->sim, job).user : SIM_NONE;
    if (user == SIM_NONE)
        return;
    const struct user_amounts demand = user_limits_demand(limits, job);
    limits->counted[user].jobs += sign;
    limits->counted[user].cpus += sign * demand.cpus;
    limits->counted[user].gpus += sign * demand.gpus;
}

void user_limits_describe(const struct user_limits *limits, sim_job job, char *text, size_t size)
{
    const uint32_t user = sim_job_info(limits->sim, job).user;
    const char *name = sim_user_name(limits->sim, user);
    const struct user_amounts *has = &limits->counted[user], demand = user_limits_demand(limits, job);
    if (has->jobs >= limits->most.jobs) {
        snprintf(text, size, "User %s has reached max_jobs_per_user, which is %lld.", name, (long long)has->jobs);
        return;
    }
    const bool cpus = demand.cpus && has->cpus + demand.cpus > limits->most.cpus;
    snprintf(text, size, "User %s has %s %s, and %s more would pass max_%s_per_user, which is %s.", name,
             thousandths_format(cpus ? has->cpus : has->gpus).text, cpus ? "CPUs" : "GPUs",
             thousandths_format(cpus ? demand.cpus : demand.gpus).text, cpus ? "cpus" : "gpus",
             thousandths_format(cpus ? limits->most.cpus : limits->most.gpus).text);
}
