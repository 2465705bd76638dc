/* What a walk through the record says about the machine: when it started no job, and when it lacked nodes. */
#ifndef STUDY_CALIBRATE_DOWNTIME_H
#define STUDY_CALIBRATE_DOWNTIME_H

#include "study/calibrate/walk.h"

/* How far back the limits of jobs are checked against a maintenance window, and so how early it is known. */
#define MAINTENANCE_NOTICE (3 * WALK_DAY)

/* No job starts in the pool, and running jobs run on. */
struct inferred_outage {
    uint32_t pool;
    sim_time from, to;
    sim_time announced_from; /* from here on it was planned for; `to` if it never was */
    uint32_t startable;      /* the most jobs that were startable at once */
    uint32_t released;       /* of those at its end, how many then started together */
};

/* Whole days on which the pool never used more than `peak` of itself, although jobs fitted. */
struct lost_capacity {
    uint32_t pool;
    sim_time from, to;
    double peak;
    uint32_t nodes_out;
    bool was_startable; /* the stronger evidence: the jobs were startable too */
};

/* Starts zeroed. Both lists are by pool, then by time. */
struct downtime {
    VECTOR(struct inferred_outage) outages;
    VECTOR(struct lost_capacity) losses;
};

/* Each adds to its list, and returns false when out of memory. The second needs the outages. */
bool find_outages(struct downtime *downtime, const struct walk *walk, uint32_t pool);
bool find_lost_capacity(struct downtime *downtime, const struct walk *walk, uint32_t pool);

/* The share of all node time, up to the last recorded start, that is taken out. */
double downtime_share(const struct downtime *downtime, const struct walk *walk);

void downtime_free(struct downtime *downtime);

#endif
