/* The scenario keys of the Slurm policy. */
#ifndef POLICY_SLURM_KEYS_H
#define POLICY_SLURM_KEYS_H

#include "simcluster/policy.h"

/* Ended by a row with no name. */
extern const struct sim_key slurm_keys[];

#endif
