/* The quota policy with no shortcut: Kueue's rules as they are stated, on plain arrays, for small scenarios. It shares
 * no code with the real one. It knows GPUs, CPUs and memory, and idle sharing within one tree. */
#ifndef TESTS_POLICY_QUOTA_TWIN_TWIN_H
#define TESTS_POLICY_QUOTA_TWIN_TWIN_H

#include "simcluster/policy.h"

/* Named "twin". */
extern const struct sim_policy quota_twin;

#endif
