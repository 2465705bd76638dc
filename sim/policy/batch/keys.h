/* The scenario keys of the three policies that keep one queue. Each table is ended by a row with no name. */
#ifndef POLICY_BATCH_KEYS_H
#define POLICY_BATCH_KEYS_H

#include "simcluster/policy.h"

extern const struct sim_key fcfs_keys[], conservative_keys[], easy_keys[];

#endif
