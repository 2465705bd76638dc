/* First come, first served: the head of the queue starts when it fits, and nothing passes it. */
#include "engine/inspect.h"
#include "policy/batch/order.h"
#include "policy/registry.h"

#include <stdio.h>

struct fcfs {
    struct sim *sim;
    enum queue_order order;
    struct ordered_pool pool;
    uint32_t queue;
};

static void *create(struct sim *sim)
{
    struct fcfs *fcfs = sim_allocate(sim, 1, sizeof *fcfs);
    if (fcfs)
        *fcfs = (struct fcfs){.sim = sim, .order = queue_order_of(sim)};
    return fcfs;
}

static void destroy(void *state)
{
    ordered_pool_free(&((struct fcfs *)state)->pool);
}

static void submit(void *state, sim_job job)
{
    struct fcfs *fcfs = state;
    const struct sim_job_info info = sim_job_info(fcfs->sim, job);
    if (!ordered_insert(&fcfs->pool, &fcfs->queue, queue_key(fcfs->order, &info, job), 0))
        run_out_of_memory(fcfs->sim);
}

static void schedule(void *state)
{
    struct fcfs *fcfs = state;
    uint32_t head;
    while ((head = ordered_first(&fcfs->pool, fcfs->queue, INT64_MIN)) &&
           sim_start(fcfs->sim, ordered_key_of(&fcfs->pool, head).id))
        ordered_remove(&fcfs->pool, &fcfs->queue, head);
}

static void describe(void *state, sim_job job, char *text, size_t size)
{
    const struct fcfs *fcfs = state;
    const sim_job head = ordered_key_of(&fcfs->pool, ordered_first(&fcfs->pool, fcfs->queue, INT64_MIN)).id;
    if (head == job)
        snprintf(text, size, "It is first in the queue.");
    else
        snprintf(text, size, "Job %s is first in the queue and does not fit, and no job may pass it.",
                 sim_job_name(fcfs->sim, head));
}

const struct sim_policy policy_fcfs = {.version = SIM_POLICY_VERSION,
                                       .name = "fcfs",
                                       .keys = batch_keys,
                                       .counts_places = true,
                                       .create = create,
                                       .destroy = destroy,
                                       .submit = submit,
                                       .schedule = schedule,
                                       .describe = describe};
