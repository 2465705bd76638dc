#include "policy/quota/queue.h"

#include <string.h>

/* Puts the job into a heap that has a gap at `at`. */
static void fill_gap(struct job_class *class, size_t at, sim_job job)
{
    sim_job *heap = class->jobs.items;
    for (; at > 0 && heap[(at - 1) / 2] > job; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    for (size_t child; (child = 2 * at + 1) < class->jobs.count; at = child) {
        child += child + 1 < class->jobs.count && heap[child + 1] < heap[child];
        if (heap[child] > job)
            break;
        heap[at] = heap[child];
    }
    heap[at] = job;
}

/* How many listed classes go before this one: by higher priority, then older first job. */
static size_t class_position(const struct queue *queue, const struct job_class *class)
{
    size_t low = 0, high = queue->classes.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const struct job_class *other = queue->classes.items[middle];
        if (other->priority != class->priority ? other->priority > class->priority
                                               : other->jobs.items[0] < class->jobs.items[0])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void list_class(struct queue *queue, struct job_class *class)
{
    const size_t at = class_position(queue, class);
    struct job_class **place = &queue->classes.items[at];
    if (at < queue->classes.count)
        memmove(place + 1, place, (queue->classes.count - at) * sizeof(struct job_class *));
    queue->classes.count++;
    *place = class;
    if (queue->parked > at)
        queue->parked = at;
}

static void unlist_class(struct queue *queue, const struct job_class *class)
{
    const size_t at = class_position(queue, class);
    struct job_class **place = &queue->classes.items[at];
    if (at < --queue->classes.count)
        memmove(place, place + 1, (queue->classes.count - at) * sizeof(struct job_class *));
    if (queue->parked > at)
        queue->parked--;
}

bool queue_add(struct queue *queue, struct job_class *class, sim_job job)
{
    if (!VECTOR_RESERVE(class->jobs, class->jobs.count + 1) ||
        !VECTOR_RESERVE(queue->classes, queue->classes.count + 1))
        return false;
    const bool leads = class->jobs.count == 0 || job < class->jobs.items[0];
    if (leads && class->jobs.count)
        unlist_class(queue, class);
    fill_gap(class, class->jobs.count++, job);
    if (leads)
        list_class(queue, class);
    return true;
}

void queue_remove(struct queue *queue, struct job_class *class, sim_job job)
{
    /* Only a sticky job is taken from below the top, and it was on top not long ago. */
    size_t at = 0;
    while (class->jobs.items[at] != job)
        at++;
    if (at == 0)
        unlist_class(queue, class);
    if (at < --class->jobs.count)
        fill_gap(class, at, class->jobs.items[class->jobs.count]);
    if (at == 0 && class->jobs.count)
        list_class(queue, class);
    if (queue->sticky.job == job)
        queue->sticky.class = NULL;
}

struct queue_head queue_head(struct queue *queue, uint64_t wake)
{
    if (queue->sticky.class && queue->sticky.class->parked_in != wake)
        return queue->sticky;
    if (queue->parked_in != wake) {
        queue->parked_in = wake;
        queue->parked = 0;
    }
    for (; queue->parked < queue->classes.count; queue->parked++) {
        struct job_class *class = queue->classes.items[queue->parked];
        if (class->parked_in != wake)
            return (struct queue_head){class, class->jobs.items[0]};
    }
    return (struct queue_head){NULL, SIM_NONE};
}

uint32_t queue_cursor(const struct queue *queue, sim_job job, uint64_t cycle)
{
    for (size_t i = 0; i < queue->cursors.count; i++) {
        const struct cursor *cursor = &queue->cursors.items[i];
        if (cursor->job == job)
            return cursor->set_in + 1 < cycle && cursor->set_in <= queue->changed_in ? 0 : cursor->position;
    }
    return 0;
}

bool queue_set_cursor(struct queue *queue, sim_job job, uint32_t position, uint64_t cycle)
{
    for (size_t i = queue->cursors.count; i-- > 0;)
        if (queue->cursors.items[i].job == job)
            queue->cursors.items[i] = queue->cursors.items[--queue->cursors.count];
    return position == 0 || VECTOR_PUSH(queue->cursors, (struct cursor){cycle, job, position});
}

void queue_free(struct queue *queue)
{
    VECTOR_FREE(queue->classes);
    VECTOR_FREE(queue->cursors);
}
