#include "policy/slurm/job_queue.h"
#include "base/heap.h"

#include <string.h>

bool job_queue_init(struct job_queue *queue, const struct job_table *jobs, struct fair_tree *tree)
{
    const uint32_t qos_count = jobs->config->preempt_type == PREEMPT_TYPE_QOS ? jobs->config->qos_count : 1;
    *queue = (struct job_queue){
        .jobs = jobs, .tree = tree, .by_qos = sim_allocate(jobs->sim, qos_count, sizeof *queue->by_qos)};
    queue->qos_count = queue->by_qos ? qos_count : 0;
    return queue->by_qos;
}

void job_queue_free(struct job_queue *queue)
{
    for (uint32_t i = 0; i < queue->qos_count; i++) {
        VECTOR_FREE(queue->by_qos[i].front);
        VECTOR_FREE(queue->by_qos[i].heap);
    }
    lanes_free(&queue->lanes);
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

static struct slurm_job *job_in(const struct job_queue *queue, uint32_t slot)
{
    return &queue->jobs->slots.items[slot];
}

/* ---- The front ---- */

static size_t front_length(const struct qos_queue *own)
{
    return own->front.count - own->head;
}

static void add_to_front(struct qos_queue *own, struct slurm_job *job)
{
    struct sort_key *first = own->front.items + own->head;
    const size_t length = front_length(own), at = sort_keys_rank(first, length, &job->place.key);
    if (own->head > 0 && at < length / 2) {
        memmove(first - 1, first, at * sizeof *first);
        own->head--;
    } else {
        memmove(first + at + 1, first + at, (length - at) * sizeof *first);
        own->front.count++;
    }
    own->front.items[own->head + at] = job->place.key;
    job->place.part = PLACE_FRONT;
}

/* `next` is a cursor's place in the front. */
static void remove_from_front(struct qos_queue *own, const struct slurm_job *job, size_t *next)
{
    struct sort_key *first = own->front.items + own->head;
    const size_t length = front_length(own), at = sort_keys_rank(first, length, &job->place.key);
    const bool passed = own->head + at < *next;
    if (at < length / 2) {
        memmove(first + 1, first, at * sizeof *first);
        own->head++;
        *next += !passed;
    } else {
        memmove(first + at, first + at + 1, (length - at - 1) * sizeof *first);
        own->front.count--;
        *next -= passed;
    }
}

/* ---- The heap ---- */

static inline bool key_is_before(struct sort_key a, struct sort_key b)
{
    return sort_key_before(&a, &b);
}

static inline void note_heap_index(void *queue, struct sort_key key, size_t index)
{
    job_in(queue, key.item)->place.heap_index = (uint32_t)index;
}

DEFINE_HEAP(key_heap, struct sort_key, key_is_before, note_heap_index)

/* Returns the entry's key as of the latest tick. */
static struct sort_key prepare_for_heap(const struct job_queue *queue, struct slurm_job *job)
{
    priority_refresh(queue->tree, job);
    job->place.part = PLACE_HEAP;
    return job->place.key = key_of(queue->jobs, job);
}

/* The next of its lane takes its place. */
static void remove_from_heap(struct job_queue *queue, struct qos_queue *own, const struct slurm_job *job)
{
    const struct sort_key next = job->place.behind != SIM_NONE
                                     ? prepare_for_heap(queue, job_in(queue, job->place.behind))
                                     : own->heap.items[--own->heap.count];
    if (job->place.heap_index < own->heap.count)
        key_heap_set(own->heap.items, own->heap.count, job->place.heap_index, next, queue);
}

/* Whether the QOS has an entry at that place of its front, which grows if it must. */
static inline bool reach(struct job_queue *queue, struct qos_queue *own, size_t place)
{
    if (place < own->front.count || own->heap.count == 0)
        return place < own->front.count;
    struct slurm_job *job = job_in(queue, own->heap.items->item);
    own->front.items[own->front.count++] = job->place.key;
    job->place.part = PLACE_FRONT;
    remove_from_heap(queue, own, job);
    return true;
}

/* ---- Changes ---- */

bool job_queue_add(struct job_queue *queue, struct slurm_job *job)
{
    struct qos_queue *own = qos_queue_of(queue, job);
    const size_t length = front_length(own);
    if (own->head > length) {
        memmove(own->front.items, own->front.items + own->head, length * sizeof *own->front.items);
        own->front.count = length;
        own->head = 0;
    }
    if (!VECTOR_RESERVE(own->front, own->head + own->count + 1) || !VECTOR_RESERVE(own->heap, own->count + 1))
        return false;
    job->place = (struct queue_place){key_of(queue->jobs, job), SIM_NONE, SIM_NONE, SIM_NONE, 0, PLACE_HEAP};
    if (own->heap.count == 0 ||
        (length > 0 && sort_key_before(&job->place.key, &own->front.items[own->front.count - 1])))
        add_to_front(own, job);
    else
        key_heap_push(own->heap.items, own->heap.count++, job->place.key, queue);
    own->count++;
    queue->count++;
    return true;
}

void job_queue_remove(struct job_queue *queue, struct slurm_job *job, job_queue_cursor cursor)
{
    struct qos_queue *own = qos_queue_of(queue, job);
    if (job->place.part == PLACE_FRONT)
        remove_from_front(own, job, cursor ? &cursor[own - queue->by_qos] : &(size_t){0});
    else if (job->place.part == PLACE_HEAP)
        remove_from_heap(queue, own, job);
    else
        priority_refresh(queue->tree, job);
    lanes_leave(&queue->lanes, queue->jobs, job);
    own->count--;
    queue->count--;
}

/* ---- Ticks ---- */

static bool may_join_a_lane(const struct job_queue *queue, const struct slurm_job *job)
{
    return job->place.lane == SIM_NONE && queue->jobs->config->order == SIM_ORDER_NONE && !job->running_at_start &&
           queue->tick > job->submit;
}

/* Hides an entry that has another ahead of it. */
static void take_place_anew(struct job_queue *queue, struct qos_queue *own, struct slurm_job *job)
{
    if (job->place.ahead == SIM_NONE)
        key_heap_push(own->heap.items, own->heap.count++, prepare_for_heap(queue, job), queue);
    else
        job->place.part = PLACE_HIDDEN;
}

static void reorder(struct job_queue *queue, struct qos_queue *own)
{
    struct sort_key *visible = own->front.items, *newcomers = visible;
    memcpy(visible + own->front.count, own->heap.items, own->heap.count * sizeof *visible);
    const size_t end = own->front.count + own->heap.count;
    size_t newcomer_count = 0;
    own->heap.count = 0;
    for (size_t i = own->head; i < end; i++) {
        struct slurm_job *job = job_in(queue, visible[i].item);
        if (may_join_a_lane(queue, job)) {
            newcomers[newcomer_count] = visible[i];
            newcomers[newcomer_count++].major = 0;
        } else {
            take_place_anew(queue, own, job);
        }
    }
    sort_keys_sort(newcomers, newcomer_count);
    for (size_t i = 0; i < newcomer_count; i++) {
        struct slurm_job *job = job_in(queue, newcomers[i].item);
        if (!lanes_join(&queue->lanes, queue->jobs, job))
            sim_out_of_memory(queue->jobs->sim);
        take_place_anew(queue, own, job);
    }
    own->head = own->front.count = 0;
}

void job_queue_reprioritize(struct job_queue *queue)
{
    const struct slurm_config *config = queue->jobs->config;
    if ((queue->tick == queue->tree->tick && config->order != SIM_ORDER_CHANGING) || !priorities_move(config))
        return;
    queue->tick = queue->tree->tick;
    for (struct qos_queue *own = queue->by_qos; own < queue->by_qos + queue->qos_count; own++)
        if (own->count > 0)
            reorder(queue, own);
}

/* ---- Reading ---- */

job_queue_cursor job_queue_cursor_create(const struct job_queue *queue)
{
    return sim_allocate(queue->jobs->sim, queue->qos_count, sizeof(size_t));
}

void job_queue_rewind(const struct job_queue *queue, job_queue_cursor cursor)
{
    for (uint32_t i = 0; i < queue->qos_count; i++)
        cursor[i] = queue->by_qos[i].head;
}

static bool yields(const struct job_queue *queue, const size_t *cursor, uint32_t qos)
{
    if (queue->by_qos[qos].front.items[cursor[qos]].major == INT64_MIN)
        return false;
    for (uint32_t i = 0; i < queue->qos_count; i++) {
        const bool *preempts = queue->jobs->config->qoses[i].preempts;
        const struct qos_queue *other = &queue->by_qos[i];
        if (preempts && preempts[qos] && cursor[i] < other->front.count + other->heap.count)
            return true;
    }
    return false;
}

static struct slurm_job *next_among_qoses(struct job_queue *queue, job_queue_cursor cursor)
{
    const struct sort_key *best = NULL;
    uint32_t best_qos = 0;
    for (uint32_t i = 0; i < queue->qos_count; i++) {
        if (!reach(queue, &queue->by_qos[i], cursor[i]))
            continue;
        const struct sort_key *first = &queue->by_qos[i].front.items[cursor[i]];
        if ((!best || sort_key_before(first, best)) && !yields(queue, cursor, i)) {
            best = first;
            best_qos = i;
        }
    }
    if (!best)
        return NULL;
    cursor[best_qos]++;
    return job_in(queue, best->item);
}

struct slurm_job *job_queue_next(struct job_queue *queue, job_queue_cursor cursor)
{
    if (queue->qos_count > 1)
        return next_among_qoses(queue, cursor);
    return reach(queue, queue->by_qos, *cursor) ? job_in(queue, queue->by_qos->front.items[(*cursor)++].item) : NULL;
}

bool job_queue_any(const struct job_queue *queue, const size_t *cursor,
                   bool (*test)(void *context, const struct slurm_job *job), void *context)
{
    for (uint32_t qos = 0; qos < queue->qos_count; qos++) {
        const struct qos_queue *own = &queue->by_qos[qos];
        for (size_t i = cursor[qos]; i < own->front.count; i++)
            if (test(context, job_in(queue, own->front.items[i].item)))
                return true;
        for (size_t i = 0; i < own->heap.count; i++)
            for (uint32_t slot = own->heap.items[i].item; slot != SIM_NONE; slot = job_in(queue, slot)->place.behind)
                if (test(context, job_in(queue, slot)))
                    return true;
    }
    return false;
}
