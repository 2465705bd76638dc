#include "policy/slurm/job_queue.h"

#include <string.h>

bool job_queue_init(struct job_queue *queue, const struct job_table *jobs)
{
    const uint32_t qos_count = jobs->config->preempt_type == PREEMPT_TYPE_QOS ? jobs->config->qos_count : 1;
    *queue = (struct job_queue){.jobs = jobs, .by_qos = sim_allocate(jobs->sim, qos_count, sizeof *queue->by_qos)};
    queue->qos_count = queue->by_qos ? qos_count : 0;
    return queue->by_qos;
}

void job_queue_free(struct job_queue *queue)
{
    for (uint32_t i = 0; i < queue->qos_count; i++)
        VECTOR_FREE(queue->by_qos[i].jobs);
}

/* A whole number that falls as the priority rises. */
static int64_t falling_with(double priority)
{
    int64_t bits = 0;
    priority += 0.0; /* -0 becomes 0 */
    memcpy(&bits, &priority, sizeof bits);
    return bits < 0 ? bits & INT64_MAX : -bits;
}

/* Jobs that were running when the trace begins go first, then those that name a window. Then come the tier, the
 * priority, the submit time, the place of the job or its array in the trace, the order in which the job lists its
 * partitions, and the task's own place. */
static struct sort_key key_of(const struct job_table *jobs, const struct slurm_job *job)
{
    struct sort_key key = {.major = INT64_MIN,
                           .tie = (uint64_t)job->position << 32 | job->id,
                           .id = job->id,
                           .item = jobs_slot(jobs, job)};
    if (job->running_at_start)
        return key;
    const bool multifactor = jobs->config->multifactor;
    const int64_t tier =
        (job->window != SIM_NONE ? 1 << 16 : 0) + (int64_t)jobs->config->partitions[job->partition].tier;
    key.id = job->array != SIM_NONE ? jobs->arrays[job->array].first - 1 : job->id;
    key.major = -(tier << 32 | (multifactor ? job->priority : 0));
    key.minor = multifactor ? job->submit : (int64_t)key.id - job->details->boost;
    if (jobs->config->order != SIM_ORDER_NONE)
        key.minor = falling_with(sim_order_priority(jobs->sim, job->id));
    return key;
}

static struct qos_queue *qos_queue_of(const struct job_queue *queue, const struct slurm_job *job)
{
    return &queue->by_qos[queue->qos_count > 1 ? job->qos : 0];
}

static size_t qos_queue_length(const struct qos_queue *qos_queue)
{
    return qos_queue->jobs.count - qos_queue->head;
}

bool job_queue_add(struct job_queue *queue, struct slurm_job *job)
{
    struct qos_queue *qos_queue = qos_queue_of(queue, job);
    const size_t length = qos_queue_length(qos_queue);
    if (qos_queue->head > length) {
        memmove(qos_queue->jobs.items, qos_queue->jobs.items + qos_queue->head, length * sizeof *qos_queue->jobs.items);
        qos_queue->jobs.count = length;
        qos_queue->head = 0;
    }
    if (!VECTOR_RESERVE(qos_queue->jobs, qos_queue->jobs.count + 1))
        return false;
    const struct sort_key key = job->key = key_of(queue->jobs, job);
    struct sort_key *first = qos_queue->jobs.items + qos_queue->head;
    const size_t at = sort_keys_rank(first, length, &key);
    if (qos_queue->head > 0 && at < length / 2) {
        memmove(first - 1, first, at * sizeof key);
        qos_queue->head--;
    } else {
        memmove(first + at + 1, first + at, (length - at) * sizeof key);
        qos_queue->jobs.count++;
    }
    qos_queue->jobs.items[qos_queue->head + at] = key;
    queue->count++;
    return true;
}

void job_queue_remove(struct job_queue *queue, const struct slurm_job *job, job_queue_cursor cursor)
{
    struct qos_queue *own = qos_queue_of(queue, job);
    struct sort_key *first = own->jobs.items + own->head;
    const size_t length = qos_queue_length(own), at = sort_keys_rank(first, length, &job->key);
    size_t *next = cursor ? &cursor[own - queue->by_qos] : &(size_t){0};
    const bool passed = own->head + at < *next;
    if (at < length / 2) {
        memmove(first + 1, first, at * sizeof *first);
        own->head++;
        *next += !passed;
    } else {
        memmove(first + at, first + at + 1, (length - at - 1) * sizeof *first);
        own->jobs.count--;
        *next -= passed;
    }
    queue->count--;
}

void job_queue_reprioritize(struct job_queue *queue, struct fair_tree *tree)
{
    if ((queue->tick == tree->tick && tree->config->order != SIM_ORDER_CHANGING) || !priorities_move(tree->config))
        return;
    queue->tick = tree->tick;
    for (struct qos_queue *qos_queue = queue->by_qos; qos_queue < queue->by_qos + queue->qos_count; qos_queue++) {
        for (size_t i = qos_queue->head; i < qos_queue->jobs.count; i++) {
            struct slurm_job *job = &queue->jobs->slots.items[qos_queue->jobs.items[i].item];
            priority_refresh(tree, job);
            qos_queue->jobs.items[i] = job->key = key_of(queue->jobs, job);
        }
        if (qos_queue_length(qos_queue) > 1)
            sort_keys_sort(qos_queue->jobs.items + qos_queue->head, qos_queue_length(qos_queue));
    }
}

job_queue_cursor job_queue_cursor_create(const struct job_queue *queue)
{
    return sim_allocate(queue->jobs->sim, queue->qos_count, sizeof(size_t));
}

void job_queue_rewind(const struct job_queue *queue, job_queue_cursor cursor)
{
    for (uint32_t i = 0; i < queue->qos_count; i++)
        cursor[i] = queue->by_qos[i].head;
}

static bool yields(const struct job_queue *queue, const size_t *cursor, uint32_t qos_queue)
{
    if (queue->by_qos[qos_queue].jobs.items[cursor[qos_queue]].major == INT64_MIN)
        return false;
    for (uint32_t i = 0; i < queue->qos_count; i++) {
        const bool *preempts = queue->jobs->config->qoses[i].preempts;
        if (preempts && preempts[qos_queue] && cursor[i] < queue->by_qos[i].jobs.count)
            return true;
    }
    return false;
}

struct slurm_job *job_queue_next(const struct job_queue *queue, job_queue_cursor cursor)
{
    const struct sort_key *best = NULL;
    uint32_t best_qos = 0;
    for (uint32_t i = 0; i < queue->qos_count; i++) {
        if (cursor[i] == queue->by_qos[i].jobs.count)
            continue;
        const struct sort_key *first = &queue->by_qos[i].jobs.items[cursor[i]];
        if ((!best || sort_key_before(first, best)) && (queue->qos_count == 1 || !yields(queue, cursor, i))) {
            best = first;
            best_qos = i;
        }
    }
    if (!best)
        return NULL;
    cursor[best_qos]++;
    return &queue->jobs->slots.items[best->item];
}
