#include "study/pipeline.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SLOTS_PER_THREAD = 32, MOST_WAITING_BYTES = 128 << 20 };

struct task_slot {
    void *product;
    size_t bytes;
};

struct pipeline {
    const struct stages *stages;
    pthread_mutex_t lock; /* guards all changes to what follows */
    pthread_cond_t moved;
    struct task_slot *slots; /* a ring, by index */
    size_t slot_count, waiting_bytes;
    size_t next;
    atomic_size_t collected;
    atomic_size_t end; /* the count, or the first task that failed */
    struct error *error;
};

bool task_has_turn(const struct task *task)
{
    return task->pipeline->collected == task->index;
}

bool task_is_wanted(const struct task *task)
{
    return task->index < task->pipeline->end;
}

static void fail(struct pipeline *pipeline, size_t index, const struct error *error)
{
    if (index < pipeline->end) {
        pipeline->end = index;
        *pipeline->error = *error;
    }
    pthread_cond_broadcast(&pipeline->moved);
}

/* Emptying the slot before unlocking keeps other threads from collecting until `collected` moves on. */
static void collect_ready(struct pipeline *pipeline)
{
    const struct stages *stages = pipeline->stages;
    for (size_t index = pipeline->collected; index < pipeline->end; index++) {
        const struct task_slot slot = pipeline->slots[index % pipeline->slot_count];
        if (!slot.product)
            return;
        pipeline->slots[index % pipeline->slot_count] = (struct task_slot){0};
        pthread_mutex_unlock(&pipeline->lock);
        struct error error;
        const bool collected = stages->collect(stages->context, index, slot.product, &error);
        stages->release(slot.product);
        pthread_mutex_lock(&pipeline->lock);
        if (!collected) {
            fail(pipeline, index, &error);
            return;
        }
        pipeline->waiting_bytes -= slot.bytes;
        pipeline->collected = index + 1;
        pthread_cond_broadcast(&pipeline->moved);
    }
}

static void take_tasks(struct pipeline *pipeline)
{
    pthread_mutex_lock(&pipeline->lock);
    while (pipeline->next < pipeline->end) {
        if (pipeline->next - pipeline->collected >= pipeline->slot_count ||
            pipeline->waiting_bytes > MOST_WAITING_BYTES) {
            pthread_cond_wait(&pipeline->moved, &pipeline->lock);
            continue;
        }
        struct task task = {.pipeline = pipeline, .index = pipeline->next++};
        pthread_mutex_unlock(&pipeline->lock);
        struct error error;
        void *product = pipeline->stages->work(pipeline->stages->context, &task, &error);
        pthread_mutex_lock(&pipeline->lock);
        if (!product) {
            fail(pipeline, task.index, &error);
            continue;
        }
        pipeline->slots[task.index % pipeline->slot_count] = (struct task_slot){product, task.bytes};
        pipeline->waiting_bytes += task.bytes;
        collect_ready(pipeline);
    }
    pthread_mutex_unlock(&pipeline->lock);
}

bool pipeline_run(const struct stages *stages, size_t count, int threads, struct error *error)
{
    if (!count)
        return true;
    if (threads <= 0)
        threads = omp_get_max_threads();
    if ((size_t)threads > count)
        threads = (int)count;
    struct pipeline pipeline = {.stages = stages,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .moved = PTHREAD_COND_INITIALIZER,
                                .slot_count = (size_t)threads * SLOTS_PER_THREAD,
                                .end = count,
                                .error = error};
    pipeline.slots = calloc(pipeline.slot_count, sizeof *pipeline.slots);
    if (!pipeline.slots)
        return error_no_memory(error);
#pragma omp parallel num_threads(threads)
    take_tasks(&pipeline);
    for (size_t i = 0; i < pipeline.slot_count; i++)
        if (pipeline.slots[i].product)
            stages->release(pipeline.slots[i].product);
    free(pipeline.slots);
    pthread_cond_destroy(&pipeline.moved);
    pthread_mutex_destroy(&pipeline.lock);
    return pipeline.end == count;
}
