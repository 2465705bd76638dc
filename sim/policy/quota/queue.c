#include "policy/quota/queue.h"

#include "base/heap.h"

DEFINE_HEAP(job_heap, struct queued_job, queued_before, HEAP_UNTRACKED)

static void insert_class(struct pending_queue *queue, struct equivalence_class *class)
{
    class->first = class->jobs.items[0];
    class_tree_insert(&queue->classes, class);
}

bool queue_add(struct pending_queue *queue, struct equivalence_class *class, struct queued_job job)
{
    if (!VECTOR_RESERVE(class->jobs, class->jobs.count + 1))
        return false;
    const bool leads = class->jobs.count == 0 || queued_before(job, class->first);
    if (leads && class->jobs.count)
        class_tree_remove(&queue->classes, class);
    job_heap_push(class->jobs.items, class->jobs.count++, job, NULL);
    if (leads)
        insert_class(queue, class);
    return true;
}

bool queue_remove(struct pending_queue *queue, struct equivalence_class *class, sim_job job)
{
    /* An admitted job is on top of its heap, or was so not long ago. Only a cancelled one may lie deep. */
    size_t at = 0;
    while (at < class->jobs.count && class->jobs.items[at].job != job)
        at++;
    if (at == class->jobs.count)
        return false;
    if (at == 0)
        class_tree_remove(&queue->classes, class);
    if (at < --class->jobs.count)
        job_heap_set(class->jobs.items, class->jobs.count, at, class->jobs.items[class->jobs.count], NULL);
    if (at == 0 && class->jobs.count)
        insert_class(queue, class);
    if (queue->sticky.queued.job == job)
        queue->sticky.class = NULL;
    return true;
}

struct queue_head queue_head(const struct pending_queue *queue)
{
    if (queue->sticky.class && class_tree_is_active(&queue->classes, queue->sticky.class))
        return queue->sticky;
    struct equivalence_class *class = class_tree_first_active(&queue->classes);
    return (struct queue_head){class, class ? class->first : (struct queued_job){.job = SIM_NONE}};
}

uint32_t queue_next_flavor(const struct pending_queue *queue, sim_job job, uint64_t cycle)
{
    for (size_t i = 0; i < queue->last_assignments.count; i++) {
        const struct last_assignment *last = &queue->last_assignments.items[i];
        if (last->job == job)
            return last->set_in + 1 < cycle && last->set_in <= queue->changed_in ? 0 : last->next_flavor;
    }
    return 0;
}

bool queue_set_next_flavor(struct pending_queue *queue, sim_job job, uint32_t position, uint64_t cycle)
{
    for (size_t i = queue->last_assignments.count; i-- > 0;)
        if (queue->last_assignments.items[i].job == job)
            queue->last_assignments.items[i] = queue->last_assignments.items[--queue->last_assignments.count];
    return position == 0 || VECTOR_PUSH(queue->last_assignments, (struct last_assignment){cycle, job, position});
}
