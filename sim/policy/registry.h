/* The built-in policies. */
#ifndef POLICY_REGISTRY_H
#define POLICY_REGISTRY_H

#include "simcluster/policy.h"

extern const struct sim_policy policy_fcfs, policy_easy, policy_conservative, policy_quota, policy_slurm;

/* Ended by NULL. */
extern const struct sim_policy *const built_in_policies[];

#endif
