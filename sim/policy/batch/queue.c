#include "policy/batch/queue.h"

#include <stdio.h>

/* What the jobs of a class have in common; a member that does not matter is 0. It has no padding. */
struct batch_class_key {
    sim_time estimate;
    uint32_t shape, kind, user;
    int32_t priority;
    sim_job job;
    uint32_t window;
    uint64_t is_family; /* and `shape` is its number */
};

bool batch_queue_create(struct batch_queue *queue, struct sim *sim, bool backfills)
{
    *queue = (struct batch_queue){.sim = sim, .last_released = SIM_NONE};
    if (!queue_order_create(&queue->order, sim, backfills) || !user_limits_create(&queue->limits, sim))
        return false;
    queue->by_inputs = queue->order.changes || queue->order.backfill != queue->order.queue;
    queue->by_shape = backfills || queue->limits.by_size || (queue->by_inputs && queue->order.inputs & INPUT_SIZE);
    queue->is_plain = !queue->by_inputs && !queue->limits.counted;
    const size_t shapes = queue->by_shape ? sim_shape_count(sim) : 1;
    queue->plain_classes = sim_allocate(sim, shapes * ESTIMATE_KINDS, sizeof(struct batch_class *));
    const bool sizes_matter =
        queue->limits.by_size || (queue->by_inputs && queue->order.inputs & (INPUT_SIZE | INPUT_JOB));
    queue->by_family = backfills && !sizes_matter && sim_family_count(sim) > 0;
    if (sim_may_withdraw(sim) || queue->by_family) {
        queue->entries = sim_allocate(sim, sim_job_count(sim), sizeof *queue->entries);
        queue->blocked_in = sim_allocate(sim, sim_window_count(sim), sizeof *queue->blocked_in);
    }
    return !sim_has_failed(sim);
}

void batch_queue_free(struct batch_queue *queue)
{
    for (size_t i = 0; i < queue->keyed_classes.count; i++)
        if (queue->keyed_classes.items[i])
            VECTOR_FREE(queue->keyed_classes.items[i]->parts);
    ordered_pool_free(&queue->pool);
    names_free(&queue->class_keys);
    VECTOR_FREE(queue->keyed_classes);
    VECTOR_FREE(queue->in_use);
    VECTOR_FREE(queue->in_windows);
}

/* ---- Classes ---- */

/* Of the job's family, or with SIM_NONE of its shape. Valid until the next call. */
static struct batch_class **class_slot(struct batch_queue *queue, sim_job job, const struct sim_job_info *info,
                                       enum estimate_kind kind, uint32_t family)
{
    const uint32_t shape = family != SIM_NONE ? family : queue->by_shape ? info->shape : 0;
    const uint32_t window = queue->entries ? sim_job_window(queue->sim, job) : SIM_NONE;
    if (queue->is_plain && window == SIM_NONE && family == SIM_NONE)
        return &queue->plain_classes[(size_t)shape * ESTIMATE_KINDS + kind];
    const unsigned inputs = (queue->by_inputs ? queue->order.inputs : 0U) | (queue->limits.counted ? INPUT_USER : 0U);
    const struct batch_class_key key = {.shape = shape,
                                        .kind = kind,
                                        .window = window,
                                        .is_family = family != SIM_NONE,
                                        .estimate = inputs & INPUT_ESTIMATE ? info->estimate : 0,
                                        .user = inputs & INPUT_USER ? info->user : 0,
                                        .priority = inputs & INPUT_PRIORITY ? info->priority : 0,
                                        .job = inputs & INPUT_JOB ? job : 0};
    const uint32_t index = names_intern(&queue->class_keys, &key, sizeof key);
    if (index != NO_NAME && (index < queue->keyed_classes.count || VECTOR_PUSH(queue->keyed_classes, NULL)))
        return &queue->keyed_classes.items[index];
    sim_out_of_memory(queue->sim);
    return NULL;
}

static struct batch_class *whole_of(struct batch_queue *queue, sim_job job, const struct batch_class *part)
{
    const uint32_t family = queue->by_family && part->window == SIM_NONE ? sim_job_family(queue->sim, job) : SIM_NONE;
    if (family == SIM_NONE)
        return NULL;
    struct batch_class **slot = class_slot(queue, job, &part->like, part->kind, family);
    if (slot && !*slot && (*slot = sim_allocate(queue->sim, 1, sizeof **slot)))
        **slot = *part;
    return slot ? *slot : NULL;
}

static struct batch_class *class_of(struct batch_queue *queue, sim_job job, const struct sim_job_info *info)
{
    const enum estimate_kind kind = info->limit != SIM_NEVER      ? ESTIMATE_LIMIT
                                    : job == queue->last_released ? ESTIMATE_RERUN
                                                                  : ESTIMATE_RUNTIME;
    struct batch_class **slot = class_slot(queue, job, info, kind, SIM_NONE);
    if (!slot || *slot)
        return slot ? *slot : NULL;
    struct batch_class *class = *slot = sim_allocate(queue->sim, 1, sizeof *class);
    if (!class)
        return NULL;
    *class = (struct batch_class){.window = sim_job_window(queue->sim, job),
                                  .tasks = sim_job_tasks(queue->sim, job).count,
                                  .kind = kind,
                                  .like = *info,
                                  .demand = user_limits_demand(&queue->limits, job)};
    class->whole = whole_of(queue, job, class);
    return class;
}

/* A job's place under a rule, from its key in the class's set. */
static inline struct ordered_key place_of(const struct batch_queue *queue, enum order_rule rule,
                                          const struct batch_class *class, struct ordered_key stored)
{
    if (!queue->by_inputs)
        return stored;
    struct sim_job_info info = class->like;
    info.submit = stored.major;
    return queue_order_key(&queue->order, rule, &info, stored.id);
}

static void set_front(const struct batch_queue *queue, struct batch_class *class)
{
    class->front = place_of(queue, queue->order.queue, class, ordered_key_of(&queue->pool, class->first));
}

/* ---- Jobs come and go ---- */

static inline batch_class_list *list_of(struct batch_queue *queue, const struct batch_class *class)
{
    if (class->whole)
        return &class->whole->parts;
    return class->window == SIM_NONE ? &queue->in_use : &queue->in_windows;
}

/* Returns the entry, or ORDERED_EMPTY when out of memory. */
static inline uint32_t add_entry(struct batch_queue *queue, struct batch_class *class, struct ordered_key key,
                                 sim_time estimate)
{
    const uint32_t entry = ordered_insert(&queue->pool, &class->jobs, key, -estimate);
    batch_class_list *list = list_of(queue, class);
    if (!entry || (!class->first && !VECTOR_PUSH(*list, class))) {
        sim_out_of_memory(queue->sim);
        return ORDERED_EMPTY;
    }
    if (!class->first)
        class->position = (uint32_t)list->count - 1;
    else if (ordered_before(ordered_key_of(&queue->pool, class->first), key))
        return entry;
    class->first = entry;
    set_front(queue, class);
    if (queue->is_plain && list == &queue->in_use && (!queue->head || ordered_before(key, queue->head->front)))
        queue->head = class;
    return entry;
}

struct batch_class *batch_queue_submit(struct batch_queue *queue, sim_job job)
{
    const struct sim_job_info info = queue_order_info(queue->sim, job);
    struct batch_class *class = class_of(queue, job, &info);
    if (!class)
        return NULL;
    const struct ordered_key key = queue->by_inputs ? (struct ordered_key){.major = info.submit, .id = job}
                                                    : queue_order_key(&queue->order, queue->order.queue, &info, job);
    const uint32_t entry = add_entry(queue, class, key, info.estimate);
    if (queue->entries)
        queue->entries[job] = (struct batch_entry){
            class, entry, class->whole ? add_entry(queue, class->whole, key, info.estimate) : ORDERED_EMPTY};
    if (queue->limits.counted && info.user != SIM_NONE)
        sim_tag(queue->sim, job, info.user + 1);
    return class->whole ? class->whole : class;
}

static void count_running(struct batch_queue *queue, sim_job job, int sign)
{
    if (queue->is_plain)
        return;
    queue_order_count(&queue->order, job, sign);
    user_limits_count(&queue->limits, job, sign);
}

void batch_queue_restore(struct batch_queue *queue, sim_job job)
{
    count_running(queue, job, 1);
}

void batch_queue_release(struct batch_queue *queue, sim_job job)
{
    queue->last_released = job;
    count_running(queue, job, -1);
}

static inline void remove_entry(struct batch_queue *queue, struct batch_class *class, uint32_t entry)
{
    if (entry == class->first)
        class->first = ordered_next(&queue->pool, entry, INT64_MIN);
    ordered_remove(&queue->pool, &class->jobs, entry);
    if (class->first) {
        set_front(queue, class);
    } else {
        batch_class_list *list = list_of(queue, class);
        list->items[class->position] = list->items[--list->count];
        list->items[class->position]->position = class->position;
    }
}

/* Returns the class that stood for the job in the queue. */
static const struct batch_class *remove_job(struct batch_queue *queue, sim_job job)
{
    const struct batch_entry own = queue->entries[job];
    remove_entry(queue, own.class, own.entry);
    if (own.class->whole)
        remove_entry(queue, own.class->whole, own.entry_in_whole);
    return own.class->whole ? own.class->whole : own.class;
}

void batch_queue_take(struct batch_queue *queue, struct batch_class *class, uint32_t entry)
{
    const sim_job job = ordered_key_of(&queue->pool, entry).id;
    count_running(queue, job, 1);
    if (queue->entries)
        remove_job(queue, job);
    else
        remove_entry(queue, class, entry);
}

void batch_queue_withdraw(struct batch_queue *queue, sim_job job)
{
    if (remove_job(queue, job) == queue->head)
        batch_queue_find_head(queue);
}

bool batch_queue_diagnose_resized(const struct batch_queue *queue, sim_job job, int64_t cpus, struct sim_hold *hold)
{
    if (!queue->limits.counted)
        return true;
    struct user_amounts demand = user_limits_demand(&queue->limits, job);
    demand.cpus = queue->limits.by_size ? cpus : 0;
    hold->over_limit = !user_limits_allow(&queue->limits, sim_job_info(queue->sim, job).user, &demand);
    return true;
}

void batch_queue_diagnose(const struct batch_queue *queue, sim_job job, struct sim_hold *hold)
{
    hold->over_limit = !user_limits_allow_job(&queue->limits, job);
}

/* ---- The order ---- */

void batch_queue_find_head(struct batch_queue *queue)
{
    struct batch_class *head = NULL;
    for (size_t i = 0; i < queue->in_use.count; i++) {
        struct batch_class *class = queue->in_use.items[i];
        if ((!head || ordered_before(class->front, head->front)) && batch_class_is_allowed(queue, class))
            head = class;
    }
    queue->head = head;
}

void batch_queue_refresh(struct batch_queue *queue)
{
    if (queue->is_plain)
        return;
    queue_order_advance(&queue->order);
    for (size_t i = 0; queue->order.changes && i < queue->in_use.count; i++)
        set_front(queue, queue->in_use.items[i]);
    batch_queue_find_head(queue);
}

static struct batch_class *first_in_windows(const struct batch_queue *queue, uint32_t only_window)
{
    struct batch_class *first = NULL;
    for (size_t i = 0; i < queue->in_windows.count; i++) {
        struct batch_class *class = queue->in_windows.items[i];
        const bool counts =
            only_window == SIM_NONE ? queue->blocked_in[class->window] != queue->passes : class->window == only_window;
        if (counts && (!first || ordered_before(class->front, first->front)) && batch_class_is_allowed(queue, class))
            first = class;
    }
    return first;
}

void batch_queue_serve_windows(struct batch_queue *queue,
                               void (*started)(void *context, struct batch_class *class, uint32_t entry), void *context)
{
    queue->passes++;
    for (size_t i = 0; queue->order.changes && i < queue->in_windows.count; i++)
        set_front(queue, queue->in_windows.items[i]);
    for (struct batch_class *class; (class = first_in_windows(queue, SIM_NONE));) {
        if (sim_start(queue->sim, class->front.id))
            started(context, class, class->first);
        else
            queue->blocked_in[class->window] = queue->passes;
    }
    batch_queue_find_head(queue);
}

bool batch_queue_describe_window(const struct batch_queue *queue, sim_job job, char *text, size_t size)
{
    const uint32_t window = sim_job_window(queue->sim, job);
    const struct batch_class *first = window == SIM_NONE ? NULL : first_in_windows(queue, window);
    if (first && first->front.id == job)
        snprintf(text, size, "It is first among the jobs of reservation %s.", sim_window(queue->sim, window)->name);
    else if (first)
        snprintf(text, size, "Job %s is first among the jobs of reservation %s, and no job may pass it.",
                 sim_job_name(queue->sim, first->front.id), sim_window(queue->sim, window)->name);
    return window != SIM_NONE;
}

struct ordered_key batch_queue_backfill_key(const struct batch_queue *queue, const struct batch_class *class,
                                            uint32_t entry)
{
    /* The fronts of parts are not refreshed. */
    if (entry == class->first && queue->order.backfill == queue->order.queue && !class->whole)
        return class->front;
    return place_of(queue, queue->order.backfill, class, ordered_key_of(&queue->pool, entry));
}

uint32_t batch_queue_first_after(const struct batch_queue *queue, const struct batch_class *class,
                                 struct ordered_key passed)
{
    if (ordered_before(passed, batch_queue_backfill_key(queue, class, class->first)))
        return class->first;
    uint32_t found = ORDERED_EMPTY;
    for (uint32_t at = class->jobs; at;) {
        const bool is_after = ordered_before(passed, batch_queue_backfill_key(queue, class, at));
        found = is_after ? at : found;
        at = is_after ? queue->pool.items.items[at].left : queue->pool.items.items[at].right;
    }
    return found;
}
