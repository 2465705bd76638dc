/* The order of the queue under fcfs, easy and conservative, and the order in which they backfill. */
#ifndef POLICY_BATCH_ORDER_H
#define POLICY_BATCH_ORDER_H

#include "base/ordered.h"
#include "policy/batch/past_use.h"

enum order_rule {
    ORDER_SUBMIT,
    ORDER_PRIORITY,
    ORDER_SHORTEST,
    ORDER_SMALLEST,
    ORDER_LARGEST,
    ORDER_WEIGHTED,
    ORDER_PLUGIN
};

/* What an order reads of a job beside its age. Of two jobs that agree in these, the older always goes first. */
enum order_input {
    INPUT_PRIORITY = 1,
    INPUT_ESTIMATE = 2,
    INPUT_SIZE = 4,
    INPUT_USER = 8,
    INPUT_JOB = 16, /* anything about it */
};

struct queue_order {
    struct sim *sim;
    enum order_rule queue, backfill;
    unsigned inputs; /* of both */
    bool changes;    /* two waiting jobs may change places */
    double age_weight, size_weight, expansion_weight, past_use_weight;
    struct past_use use; /* kept only with a weight for it */
};

/* Reads the scenario's keys. Its memory is the run's; returns false if there is none. */
bool queue_order_create(struct queue_order *order, struct sim *sim, bool backfills);

/* Must be called once time has passed, before any key is asked for. */
static inline void queue_order_advance(struct queue_order *order)
{
    if (order->past_use_weight > 0)
        past_use_advance(&order->use);
}

/* A job has been started (sign 1) or released (-1). */
static inline void queue_order_count(struct queue_order *order, sim_job job, int sign)
{
    if (order->past_use_weight > 0) {
        const struct sim_job_info info = sim_job_info(order->sim, job);
        past_use_count(&order->use, &info, sign);
    }
}

/* The job's place now, under `order->queue` or `order->backfill`. Lower keys go first; ties go by order in the trace.
 * The key's id is the job. */
struct ordered_key queue_order_key(const struct queue_order *order, enum order_rule rule,
                                   const struct sim_job_info *info, sim_job job);

/* Appends, for `explain`, a sentence on the job's points under the weighted order; under others, nothing. */
void queue_order_describe(const struct queue_order *order, sim_job job, char *text, size_t size);

/* As sim_job_info(), but a job that was already waiting at time 0 has its earlier submit time, and so keeps its age. */
static inline struct sim_job_info queue_order_info(const struct sim *sim, sim_job job)
{
    struct sim_job_info info = sim_job_info(sim, job);
    if (!info.submit)
        info.submit = -sim_job_waited_at_start(sim, job);
    return info;
}

#endif
