/* The scenario keys of the Slurm policy: those of slurm.conf (src/common/read_config.c) and of sacctmgr.
 *
 * Invariant: a value that passes its key's check can be read by the policy without another. */
#ifndef POLICY_SLURM_KEYS_H
#define POLICY_SLURM_KEYS_H

#include "simcluster/policy.h"

/* Ended by a row with no name. */
extern const struct sim_key slurm_keys[];

#endif
