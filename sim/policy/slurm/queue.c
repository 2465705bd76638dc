#include "policy/slurm/queue.h"

#include <string.h>

bool queue_init(struct queue *queue, const struct jobs *jobs)
{
    const uint32_t lane_count = jobs->config->preempt_type == PREEMPT_TYPE_QOS ? jobs->config->qos_count : 1;
    *queue = (struct queue){.jobs = jobs, .lanes = sim_allocate(jobs->sim, lane_count, sizeof *queue->lanes)};
    queue->lane_count = queue->lanes ? lane_count : 0;
    return queue->lanes;
}

void slurm_queue_free(struct queue *queue)
{
    for (uint32_t i = 0; i < queue->lane_count; i++)
        VECTOR_FREE(queue->lanes[i].jobs);
    VECTOR_FREE(queue->spare);
}

/* Jobs that were running when the trace begins, then tier, priority, submit time and place in the trace. */
static struct sortable key_of(const struct jobs *jobs, const struct slurm_job *job)
{
    struct sortable key = {.major = INT64_MIN, .id = job->id, .item = jobs_slot(jobs, job)};
    if (job->inherited)
        return key;
    const bool multifactor = jobs->config->multifactor;
    key.major = -((int64_t)jobs->config->partitions[job->partition].tier << 32 | (multifactor ? job->priority : 0));
    key.minor = multifactor ? job->submit : (int64_t)job->id - job->profile->boost;
    return key;
}

static struct lane *lane_of(const struct queue *queue, const struct slurm_job *job)
{
    return &queue->lanes[queue->lane_count > 1 ? job->qos : 0];
}

static size_t lane_length(const struct lane *lane)
{
    return lane->jobs.count - lane->head;
}

bool slurm_queue_add(struct queue *queue, const struct slurm_job *job)
{
    struct lane *lane = lane_of(queue, job);
    const size_t length = lane_length(lane);
    if (lane->head > length) {
        memmove(lane->jobs.items, lane->jobs.items + lane->head, length * sizeof *lane->jobs.items);
        lane->jobs.count = length;
        lane->head = 0;
    }
    if (!VECTOR_RESERVE(lane->jobs, lane->jobs.count + 1) || !VECTOR_RESERVE(queue->spare, length + 1))
        return false;
    const struct sortable key = key_of(queue->jobs, job);
    struct sortable *first = lane->jobs.items + lane->head;
    const size_t at = sortables_rank(first, length, &key);
    if (lane->head > 0 && at < length / 2) {
        memmove(first - 1, first, at * sizeof key);
        lane->head--;
    } else {
        memmove(first + at + 1, first + at, (length - at) * sizeof key);
        lane->jobs.count++;
    }
    lane->jobs.items[lane->head + at] = key;
    queue->count++;
    return true;
}

void queue_take(struct queue *queue, const struct slurm_job *job, queue_cursor cursor)
{
    struct lane *lane = lane_of(queue, job);
    size_t *next = &cursor[lane - queue->lanes];
    struct sortable *first = lane->jobs.items + lane->head;
    const size_t length = lane_length(lane), at = *next - 1 - lane->head;
    if (at < length / 2) {
        memmove(first + 1, first, at * sizeof *first);
        lane->head++;
    } else {
        memmove(first + at, first + at + 1, (length - at - 1) * sizeof *first);
        lane->jobs.count--;
        --*next;
    }
    queue->count--;
}

void queue_reprioritize(struct queue *queue, struct fair_tree *tree)
{
    if (queue->tick == tree->tick || !priorities_move(tree->config))
        return;
    queue->tick = tree->tick;
    for (struct lane *lane = queue->lanes; lane < queue->lanes + queue->lane_count; lane++) {
        for (size_t i = lane->head; i < lane->jobs.count; i++) {
            struct slurm_job *job = &queue->jobs->slots.items[lane->jobs.items[i].item];
            priority_refresh(tree, job);
            lane->jobs.items[i] = key_of(queue->jobs, job);
        }
        if (lane_length(lane) > 1)
            sortables_sort(lane->jobs.items + lane->head, queue->spare.items, lane_length(lane));
    }
}

queue_cursor queue_cursor_create(const struct queue *queue)
{
    return sim_allocate(queue->jobs->sim, queue->lane_count, sizeof(size_t));
}

void queue_rewind(const struct queue *queue, queue_cursor cursor)
{
    for (uint32_t i = 0; i < queue->lane_count; i++)
        cursor[i] = queue->lanes[i].head;
}

static bool yields(const struct queue *queue, const size_t *cursor, uint32_t lane)
{
    if (queue->lanes[lane].jobs.items[cursor[lane]].major == INT64_MIN)
        return false;
    for (uint32_t i = 0; i < queue->lane_count; i++) {
        const bool *preempts = queue->jobs->config->qoses[i].preempts;
        if (preempts && preempts[lane] && cursor[i] < queue->lanes[i].jobs.count)
            return true;
    }
    return false;
}

struct slurm_job *queue_next(const struct queue *queue, queue_cursor cursor)
{
    const struct sortable *best = NULL;
    uint32_t best_lane = 0;
    for (uint32_t i = 0; i < queue->lane_count; i++) {
        if (cursor[i] == queue->lanes[i].jobs.count)
            continue;
        const struct sortable *first = &queue->lanes[i].jobs.items[cursor[i]];
        if ((!best || sortable_before(first, best)) && (queue->lane_count == 1 || !yields(queue, cursor, i))) {
            best = first;
            best_lane = i;
        }
    }
    if (!best)
        return NULL;
    cursor[best_lane]++;
    return &queue->jobs->slots.items[best->item];
}
