/* One team's waiting jobs, grouped into classes that are tried and parked together. */
#ifndef POLICY_QUOTA_QUEUE_H
#define POLICY_QUOTA_QUEUE_H

#include "base/vector.h"
#include "simcluster/types.h"

/* Jobs of one team and priority that ask for the same. */
struct job_class {
    VECTOR(sim_job) jobs; /* a heap of those that wait, the oldest on top */
    uint64_t parked_in;   /* the wake-up after which it was parked */
    uint32_t team;
    sim_job example;
    int32_t priority;
    struct outlook *outlooks; /* by flavor; NULL until it first has to wait */
    uint64_t looked_in;       /* the epoch of those */
    sim_time viable_until;    /* a job that arrives from then on can never be admitted */
    const int64_t *demand[];  /* by flavor; NULL where it cannot run */
};

/* Where a job's next scan of its team's flavors begins, if not at the first. */
struct cursor {
    uint64_t set_in; /* a cycle */
    sim_job job;
    uint32_t position;
};

struct queue_head {
    struct job_class *class; /* NULL if there is none */
    sim_job job;
};

/* Starts zeroed. Wake-ups are numbered from 1, and `wake` is the latest. */
struct queue {
    VECTOR(struct job_class *) classes; /* those with waiting jobs: by priority, then oldest job */
    struct queue_head sticky;           /* goes first, having evicted for room */
    size_t parked;                      /* at least that many of the first classes are parked, */
    uint64_t parked_in;                 /* if this is still the latest wake-up */
    VECTOR(struct cursor) cursors;
    uint64_t changed_in; /* the last cycle in or after which one of the team's jobs was admitted or released */
};

/* Returns false when out of memory. */
bool queue_add(struct queue *queue, struct job_class *class, sim_job job);
void queue_remove(struct queue *queue, struct job_class *class, sim_job job);

/* The first job that is not parked. */
struct queue_head queue_head(struct queue *queue, uint64_t wake);

/* Where the job's scan begins in that cycle; 0 if Kueue would find its cursor outdated. */
uint32_t queue_cursor(const struct queue *queue, sim_job job, uint64_t cycle);

/* Returns false when out of memory. */
bool queue_set_cursor(struct queue *queue, sim_job job, uint32_t position, uint64_t cycle);

void queue_free(struct queue *queue);

#endif
