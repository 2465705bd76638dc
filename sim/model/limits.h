/* The stated limits. Input past one is refused; within them, no sum overflows. */
#ifndef MODEL_LIMITS_H
#define MODEL_LIMITS_H

#include "simcluster/types.h"

enum {
    MOST_JOBS = 100000000,
    MOST_NODES = 1000000,
    MOST_TEAMS = 100000,
    MOST_NODESETS = 10000,
    MOST_RUNS = 1000000,
    MOST_INCLUDE_DEPTH = 16,
    MOST_TASKS = 100000000,
    MOST_NODE_GPUS = 1024,
    MOST_NODE_CPUS = 1000000,
    MOST_NODE_GIB = 1000000,
};

/* The latest submit, the longest duration, and the end of simulated time: 1,000 years. */
#define MOST_TIME (SIM_HOUR * 24 * 365 * 1000)

#endif
