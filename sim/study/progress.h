/* Adds up how far the runs on all threads have come, and tells the caller, one call at a time. */
#ifndef STUDY_PROGRESS_H
#define STUDY_PROGRESS_H

#include "engine/run.h"
#include "simcluster/simcluster.h"
#include "study/pipeline.h"

#include <pthread.h>

struct progress_listener {
    simcluster_progress_hook *hear; /* may be NULL */
    void *context;
    void (*hear_of_growing_queue)(void *context, uint32_t waiting); /* may be NULL */
};

/* Starts with `.lock = PTHREAD_MUTEX_INITIALIZER`. */
struct study_progress {
    pthread_mutex_t lock;
    struct progress_listener listener;
    double runs_done; /* with the parts of those under way */
    size_t run_count;
    bool stopped; /* by the listener */
};

/* Compares a run's queue with itself each time that the arrivals have doubled. Starts as zeroes. */
struct queue_trend {
    uint32_t arrived, waiting; /* at the last comparison */
    uint32_t growths;          /* in a row */
};

/* Whether the queue is long, and has grown by half over each of the last two doublings. */
bool queue_keeps_growing(struct queue_trend *trend, struct run_progress jobs);

/* run_simulate, counted as one run. It is given up if the listener says so or the task is no longer wanted. */
struct records *progress_simulate(struct study_progress *progress, const struct task *task, struct run_request request,
                                  struct error *error);

#endif
