/* Limits on what one user may have at once under fcfs, easy and conservative. A job that names no user has none. */
#ifndef POLICY_BATCH_USER_LIMITS_H
#define POLICY_BATCH_USER_LIMITS_H

#include "simcluster/policy.h"

/* CPUs and GPUs are in thousandths. */
struct user_amounts {
    int64_t jobs, cpus, gpus;
};

struct user_limits {
    struct sim *sim;
    struct user_amounts most;
    struct user_amounts *counted; /* by user; NULL if the scenario sets no limit */
    bool by_size;                 /* a limit on CPUs or GPUs is set */
};

/* Reads the scenario's keys. Its memory is the run's; returns false if there is none. */
bool user_limits_create(struct user_limits *limits, struct sim *sim);

struct user_amounts user_limits_demand(const struct user_limits *limits, sim_job job);

/* Whether the user may have one more job with that demand. The first job is always allowed, so that none waits for
 * ever. */
static inline bool user_limits_allow(const struct user_limits *limits, uint32_t user, const struct user_amounts *demand)
{
    if (!limits->counted || user == SIM_NONE || !limits->counted[user].jobs)
        return true;
    const struct user_amounts *has = &limits->counted[user];
    return has->jobs < limits->most.jobs && (!demand->cpus || has->cpus + demand->cpus <= limits->most.cpus) &&
           (!demand->gpus || has->gpus + demand->gpus <= limits->most.gpus);
}

bool user_limits_allow_job(const struct user_limits *limits, sim_job job);

/* Counts a job against its user (sign 1), or no longer (-1). */
void user_limits_count(struct user_limits *limits, sim_job job, int sign);

/* For `explain`: the limit that a job which is not allowed would pass. */
void user_limits_describe(const struct user_limits *limits, sim_job job, char *text, size_t size);

#endif
