/* Numbered tasks done side by side and collected in order, so that the outcome does not depend on the threads. Only a
 * bounded amount of finished work waits for its turn. */
#ifndef STUDY_PIPELINE_H
#define STUDY_PIPELINE_H

#include "base/error.h"

struct pipeline;

struct task {
    struct pipeline *pipeline;
    size_t index;
    size_t bytes; /* work() may say here how much memory its product holds */
};

struct stages {
    /* On any thread. Returns the product, or NULL with *error set. */
    void *(*work)(void *context, struct task *task, struct error *error);
    /* In order of index, one at a time. */
    bool (*collect)(void *context, size_t index, void *product, struct error *error);
    /* Every product, collected or not. */
    void (*release)(void *product);
    void *context;
};

/* Does tasks 0 to count - 1 on that many threads; 0 for as many as there are cores. If some fail, all before the first
 * of them are collected, and *error is that one's. */
bool pipeline_run(const struct stages *stages, size_t count, int threads, struct error *error);

/* True once all earlier tasks are collected. From then on, work() may touch what collect() does. */
bool task_has_turn(const struct task *task);

/* False once an earlier task has failed. */
bool task_is_wanted(const struct task *task);

#endif
