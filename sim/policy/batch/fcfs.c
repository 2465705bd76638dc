/* First come, first served: the head of the queue starts when it fits, and nothing passes it. */
#include "policy/batch/keys.h"
#include "policy/batch/queue.h"
#include "policy/registry.h"

#include <stdio.h>

static void *create(struct sim *sim)
{
    struct batch_queue *queue = sim_allocate(sim, 1, sizeof *queue);
    return queue && batch_queue_create(queue, sim, false) ? queue : NULL;
}

static void destroy(void *state)
{
    batch_queue_free(state);
}

static void submit(void *state, sim_job job)
{
    batch_queue_submit(state, job);
}

static void restore(void *state, sim_job job)
{
    batch_queue_restore(state, job);
}

static void release(void *state, sim_job job)
{
    batch_queue_release(state, job);
}

static void withdraw(void *state, sim_job job)
{
    batch_queue_withdraw(state, job);
}

static void take(void *state, struct batch_class *class, uint32_t entry)
{
    batch_queue_take(state, class, entry);
}

static void schedule(void *state)
{
    struct batch_queue *queue = state;
    batch_queue_refresh(queue);
    if (queue->in_windows.count)
        batch_queue_serve_windows(queue, take, queue);
    while (queue->head && sim_start(queue->sim, queue->head->front.id)) {
        batch_queue_take(queue, queue->head, queue->head->first);
        batch_queue_find_head(queue);
    }
}

static void diagnose(void *state, sim_job job, struct sim_hold *hold)
{
    batch_queue_diagnose(state, job, hold);
}

static bool diagnose_resized(void *state, sim_job job, int64_t cpus, int64_t memory, struct sim_hold *hold)
{
    (void)memory;
    return batch_queue_diagnose_resized(state, job, cpus, hold);
}

static void describe(void *state, sim_job job, char *text, size_t size)
{
    const struct batch_queue *queue = state;
    if (!user_limits_allow_job(&queue->limits, job))
        user_limits_describe(&queue->limits, job, text, size);
    else if (batch_queue_describe_window(queue, job, text, size))
        return;
    else if (queue->head->front.id == job)
        snprintf(text, size, "It is first in the queue.");
    else
        snprintf(text, size, "Job %s is first in the queue and does not fit, and no job may pass it.",
                 sim_job_name(queue->sim, queue->head->front.id));
    queue_order_describe(&queue->order, job, text, size);
}

const struct sim_policy policy_fcfs = {.version = SIM_POLICY_VERSION,
                                       .name = "fcfs",
                                       .keys = fcfs_keys,
                                       .counts_places = true,
                                       .capabilities = SIM_TAKES_ORDER | SIM_HOLDS_BY_TAG | SIM_IGNORES_NODES,
                                       .create = create,
                                       .destroy = destroy,
                                       .submit = submit,
                                       .restore = restore,
                                       .release = release,
                                       .withdraw = withdraw,
                                       .schedule = schedule,
                                       .diagnose = diagnose,
                                       .diagnose_resized = diagnose_resized,
                                       .describe = describe};
