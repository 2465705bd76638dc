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
};

/* Starts with `.lock = PTHREAD_MUTEX_INITIALIZER`. */
struct study_progress {
    pthread_mutex_t lock;
    struct progress_listener listener;
    double runs_done; /* with the parts of those under way */
    size_t run_count;
    bool stopped; /* by the listener */
};

/* run_simulate, counted as one run. It is given up if the listener says so or the task is no longer wanted. */
struct records *progress_simulate(struct study_progress *progress, const struct task *task, struct run_request request,
                                  struct error *error);

#endif
