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
    MOST_SCENARIO_BYTES = 64 << 20, /* of one file */
    MOST_SCENARIO_LINE_BYTES = 65535,
    MOST_SECTIONS = 200000,
    MOST_NAME_BYTES = 255, /* of a section */
    MOST_KEY_BYTES = 1000,
    MOST_COHORT_DEPTH = 100,
    MOST_EVENTS = 10000,
    MOST_EVENT_STATES = 5000000, /* events times teams and cohorts */
    MOST_RESERVATIONS = 10000,
    MOST_RESERVED_NODES = 1000000000,  /* reservations times nodes */
    MOST_LISTED_HOST_NAMES = 20000000, /* in all of a scenario's lists of nodes */
    MOST_TASKS = 100000000,
    MOST_NODE_GPUS = 1024,
    MOST_NODE_CPUS = 1000000,
    MOST_NODE_GIB = 1000000,
};

/* The latest submit, the longest duration, and the end of simulated time: 1,000 years. */
#define MOST_TIME (SIM_HOUR * 24 * 365 * 1000)

#endif
