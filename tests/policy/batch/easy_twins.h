/* Plain, slow versions of fcfs and easy. */
#ifndef TESTS_POLICY_BATCH_EASY_TWINS_H
#define TESTS_POLICY_BATCH_EASY_TWINS_H

#include "simcluster/policy.h"

enum { TWIN_MOST_JOBS = 256, TWIN_MOST_NODES = 16 };

/* These keep their own books of every node and choose nodes by scanning, so they check the engine's index, fitting
 * and forecasts too. For static nodes and whole GPUs. */
extern const struct sim_policy plain_fcfs, plain_easy;

/* Leaves placement and forecasts to the engine, but tries every job of the queue. For any cluster. */
extern const struct sim_policy unskipping_easy;

#endif
