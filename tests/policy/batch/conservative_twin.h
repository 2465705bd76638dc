/* Conservative backfilling with no shortcut, for static nodes, whole GPUs and `placement = first_fit`. */
#ifndef TESTS_POLICY_BATCH_CONSERVATIVE_TWIN_H
#define TESTS_POLICY_BATCH_CONSERVATIVE_TWIN_H

#include "simcluster/policy.h"

/* Named "twin". Where places are uniform it plans with their count, and elsewhere with named nodes. */
extern const struct sim_policy conservative_twin;

#endif
