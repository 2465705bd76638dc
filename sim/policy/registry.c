#include "policy/registry.h"

const struct sim_policy *const built_in_policies[] = {
    &policy_fcfs, &policy_easy, &policy_conservative, &policy_quota, &policy_slurm, NULL,
};
