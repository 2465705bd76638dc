/* EASY backfilling: a job may pass the head of the queue if that does not delay the head.
 *
 * Each class of waiting jobs is indexed by estimate. Where one job of a class is refused, so is every other that is no
 * shorter, so the cost of a pass follows the number of classes and not the length of the queue. */
#include "base/heap.h"
#include "base/units.h"
#include "policy/batch/keys.h"
#include "policy/batch/queue.h"
#include "policy/registry.h"

#include <stdio.h>

/* In a pass, a class whose jobs fit now, and the next of them that is worth trying. */
struct backfill_cursor {
    struct ordered_key place;
    struct batch_class *class;
    uint32_t entry;
};

static inline bool is_tried_earlier(struct backfill_cursor a, struct backfill_cursor b)
{
    return ordered_before(a.place, b.place);
}

DEFINE_HEAP(cursor_heap, struct backfill_cursor, is_tried_earlier, HEAP_UNTRACKED)

#define UNSORTED UINT32_MAX

struct easy {
    struct sim *sim;
    struct batch_queue queue;
    bool protects_head;
    bool length_matters; /* a shorter job may fit where a longer one of its class does not */

    /* Where a count of places decides, a job that was refused stays so until a job ends or the head changes. */
    bool counts_decide;
    bool refusals_hold;           /* since the last pass, but for the jobs of `newcomer` */
    struct batch_class *newcomer; /* or NULL */
    bool has_shadow;              /* in a pass, once it was needed */
    sim_time shadow;
    struct ordered_pool pool;
    uint32_t running;           /* an ordered set, by expected end */
    VECTOR(sim_job) unsorted;   /* started since the set was last needed, which on a roomy cluster is long ago */
    uint32_t *running_entry_of; /* by job: ORDERED_EMPTY, UNSORTED or its entry in the set */

    VECTOR(struct batch_class *) open;      /* in a pass, the classes that fit and have jobs left to try */
    VECTOR(struct backfill_cursor) cursors; /* a heap of those that have not been refused to their end */
};

static void *create(struct sim *sim)
{
    struct easy *easy = sim_allocate(sim, 1, sizeof *easy);
    if (!easy)
        return NULL;
    *easy = (struct easy){.sim = sim,
                          .protects_head = sim_setting_number(sim, "scheduler", NULL, "head_reservation") != 0,
                          .length_matters = sim_fit_depends_on_length(sim),
                          .counts_decide = sim_uniform_places(sim) > 0,
                          .running_entry_of = sim_allocate(sim, sim_job_count(sim), sizeof(uint32_t))};
    return batch_queue_create(&easy->queue, sim, true) ? easy : NULL;
}

static void destroy(void *state)
{
    struct easy *easy = state;
    batch_queue_free(&easy->queue);
    ordered_pool_free(&easy->pool);
    VECTOR_FREE(easy->unsorted);
    VECTOR_FREE(easy->open);
    VECTOR_FREE(easy->cursors);
}

/* ---- The queue and the running jobs ---- */

static void submit(void *state, sim_job job)
{
    struct easy *easy = state;
    struct batch_class *class = batch_queue_submit(&easy->queue, job);
    easy->refusals_hold &= class != easy->queue.head && (!easy->newcomer || easy->newcomer == class);
    easy->newcomer = class;
}

static void withdraw(void *state, sim_job job)
{
    struct easy *easy = state;
    batch_queue_withdraw(&easy->queue, job);
    easy->refusals_hold = false;
}

static void sort_running(struct easy *easy)
{
    for (size_t i = 0; i < easy->unsorted.count; i++) {
        const sim_job job = easy->unsorted.items[i];
        if (easy->running_entry_of[job] != UNSORTED)
            continue;
        const struct ordered_key key = {.major = sim_job_attempt(easy->sim, job).expected_end, .id = job};
        easy->running_entry_of[job] = ordered_insert(&easy->pool, &easy->running, key, 0);
        if (!easy->running_entry_of[job])
            sim_out_of_memory(easy->sim);
    }
    easy->unsorted.count = 0;
}

static void release(void *state, sim_job job)
{
    struct easy *easy = state;
    batch_queue_release(&easy->queue, job);
    easy->refusals_hold = false;
    const uint32_t entry = easy->running_entry_of[job];
    if (entry && entry != UNSORTED)
        ordered_remove(&easy->pool, &easy->running, entry);
    easy->running_entry_of[job] = ORDERED_EMPTY;
}

static void note_running(struct easy *easy, sim_job job)
{
    easy->running_entry_of[job] = UNSORTED;
    if (!VECTOR_PUSH(easy->unsorted, job))
        sim_out_of_memory(easy->sim);
}

static void restore(void *state, sim_job job)
{
    batch_queue_restore(&((struct easy *)state)->queue, job);
    note_running(state, job);
}

static void note_start(void *state, struct batch_class *class, uint32_t entry)
{
    struct easy *easy = state;
    const sim_job job = ordered_key_of(&easy->queue.pool, entry).id;
    batch_queue_take(&easy->queue, class, entry);
    note_running(easy, job);
}

/* ---- Backfilling ---- */

/* Between two expected ends, a window may close, or the job may stop insisting on one domain. */
static sim_time find_shadow_among_windows(struct easy *easy)
{
    sim_time from = sim_now(easy->sim);
    for (uint32_t entry = ordered_first(&easy->pool, easy->running, INT64_MIN); entry;
         entry = ordered_next(&easy->pool, entry, INT64_MIN)) {
        const struct ordered_key key = ordered_key_of(&easy->pool, entry);
        const sim_time shadow = sim_forecast_first_fit(easy->sim, from, key.major);
        if (shadow != SIM_NEVER)
            return shadow;
        sim_forecast_without(easy->sim, key.id);
        from = key.major;
    }
    return sim_forecast_first_fit(easy->sim, from, SIM_NEVER);
}

/* Leaves the forecast without every job that is expected to end by then. SIM_NEVER if no end makes room. */
static sim_time find_shadow(struct easy *easy)
{
    sort_running(easy);
    sim_time shadow = SIM_NEVER;
    sim_forecast_begin(easy->sim, easy->queue.head->front.id, SIM_NONE);
    if (easy->length_matters ||
        sim_job_topology(easy->sim, easy->queue.head->front.id).insists_until > sim_now(easy->sim))
        return find_shadow_among_windows(easy);
    for (uint32_t entry = ordered_first(&easy->pool, easy->running, INT64_MIN); entry;
         entry = ordered_next(&easy->pool, entry, INT64_MIN)) {
        const struct ordered_key key = ordered_key_of(&easy->pool, entry);
        if (key.major > shadow)
            break;
        if (sim_forecast_without(easy->sim, key.id))
            shadow = key.major;
    }
    return shadow;
}

static sim_time shadow_of_pass(struct easy *easy)
{
    if (!easy->has_shadow)
        easy->shadow = easy->protects_head ? find_shadow(easy) : SIM_NEVER;
    easy->has_shadow = true;
    return easy->shadow;
}

static void push_cursor(struct easy *easy, struct batch_class *class, uint32_t entry)
{
    if (!VECTOR_RESERVE(easy->cursors, easy->cursors.count + 1)) {
        sim_out_of_memory(easy->sim);
        return;
    }
    const struct backfill_cursor cursor = {batch_queue_backfill_key(&easy->queue, class, entry), class, entry};
    cursor_heap_push(easy->cursors.items, easy->cursors.count++, cursor, NULL);
}

static inline bool some_job_may_fit(const struct easy *easy, const struct batch_class *class)
{
    const struct ordered_pool *pool = &easy->queue.pool;
    sim_job shortest = class->front.id;
    if (easy->length_matters && class->kind == ESTIMATE_RERUN)
        return true;
    if (easy->length_matters)
        shortest =
            ordered_key_of(pool, ordered_first(pool, class->jobs, pool->items.items[class->jobs].subtree_max)).id;
    return class->parts.count ? sim_family_may_fit(easy->sim, shortest) : sim_fits(easy->sim, shortest, SIM_NONE);
}

static void open_parts(struct easy *easy, const struct batch_class *whole, const struct ordered_key *passed)
{
    for (size_t i = 0; i < whole->parts.count; i++) {
        struct batch_class *part = whole->parts.items[i];
        if (!some_job_may_fit(easy, part))
            continue;
        const uint32_t entry = passed ? batch_queue_first_after(&easy->queue, part, *passed) : part->first;
        if (entry)
            push_cursor(easy, part, entry);
    }
}

/* Opens those of the classes that fit, each at its first job behind `passed`, or with NULL at its very first. */
static void open_classes(struct easy *easy, struct batch_class *const classes[], size_t count,
                         const struct ordered_key *passed)
{
    easy->open.count = easy->cursors.count = 0;
    uint32_t most_that_fit = 0, fewest_refused = UINT32_MAX; /* tasks */
    for (size_t i = 0; i < count; i++) {
        struct batch_class *class = classes[i];
        if (class->tasks >= fewest_refused || !class->first || !batch_class_is_allowed(&easy->queue, class))
            continue;
        const bool fits = class->tasks <= most_that_fit || some_job_may_fit(easy, class);
        if (easy->counts_decide && class->tasks > most_that_fit)
            *(fits ? &most_that_fit : &fewest_refused) = class->tasks;
        if (!fits)
            continue;
        const uint32_t entry = passed ? batch_queue_first_after(&easy->queue, class, *passed) : class->first;
        if (!entry)
            continue;
        easy->open.items[easy->open.count++] = class;
        if (class->parts.count && !sim_family_starts_alike(easy->sim, class->front.id, shadow_of_pass(easy)))
            open_parts(easy, class, passed);
        else
            push_cursor(easy, class, entry);
    }
}

/* The longest estimate that is still worth trying in a class after one was refused. */
static sim_time longest_worth_trying(const struct batch_class *class, sim_time refused, sim_time window)
{
    if (class->kind == ESTIMATE_RERUN)
        return SIM_NEVER;
    return class->kind == ESTIMATE_LIMIT && window < refused ? window : refused - 1;
}

static void backfill(struct easy *easy, struct batch_class *const classes[], size_t count)
{
    const struct batch_queue *queue = &easy->queue;
    if (!VECTOR_RESERVE(easy->open, count)) {
        sim_out_of_memory(easy->sim);
        return;
    }
    easy->has_shadow = false;
    open_classes(easy, classes, count, NULL);
    if (!easy->open.count)
        return;
    const sim_time shadow = shadow_of_pass(easy);
    while (easy->cursors.count && !sim_has_failed(easy->sim)) {
        const struct backfill_cursor next = cursor_heap_pop(easy->cursors.items, easy->cursors.count--, NULL);
        if (sim_start_guarded(easy->sim, next.place.id, shadow)) {
            note_start(easy, next.class, next.entry);
            /* Jobs of a refused class may now be placed elsewhere, where they are harmless. */
            open_classes(easy, easy->open.items, easy->open.count, &next.place);
            continue;
        }
        const sim_time refused = -queue->pool.items.items[next.entry].value;
        const sim_time longest =
            longest_worth_trying(next.class, refused, easy->length_matters ? SIM_NEVER : shadow - sim_now(easy->sim));
        const uint32_t entry = ordered_next(&queue->pool, next.entry, -longest);
        if (entry)
            push_cursor(easy, next.class, entry);
    }
}

static void schedule(void *state)
{
    struct easy *easy = state;
    struct batch_queue *queue = &easy->queue;
    struct batch_class *newcomer = easy->newcomer;
    easy->newcomer = NULL;
    if (easy->refusals_hold) {
        if (newcomer && some_job_may_fit(easy, newcomer))
            backfill(easy, &newcomer, 1);
        return;
    }
    easy->refusals_hold = easy->counts_decide && queue->is_plain;
    batch_queue_refresh(queue);
    if (queue->in_windows.count)
        batch_queue_serve_windows(queue, note_start, easy);
    for (;;) {
        while (queue->head && sim_start(easy->sim, queue->head->front.id)) {
            note_start(easy, queue->head, queue->head->first);
            batch_queue_find_head(queue);
        }
        if (queue->head && (queue->in_use.count > 1 || queue->head->parts.count > 1 || easy->length_matters))
            backfill(easy, queue->in_use.items, queue->in_use.count);
        /* A backfilled job may have taken the head's user to a limit, which frees what was kept for the head. */
        if (!queue->head || batch_class_is_allowed(queue, queue->head))
            return;
        batch_queue_find_head(queue);
    }
}

/* ---- Why a job waits ---- */

static void diagnose(void *state, sim_job job, struct sim_hold *hold)
{
    batch_queue_diagnose(&((const struct easy *)state)->queue, job, hold);
}

static bool diagnose_resized(void *state, sim_job job, int64_t cpus, int64_t memory, struct sim_hold *hold)
{
    (void)memory;
    return batch_queue_diagnose_resized(&((const struct easy *)state)->queue, job, cpus, hold);
}

static void describe_place(struct easy *easy, sim_job job, char *text, size_t size)
{
    if (batch_queue_describe_window(&easy->queue, job, text, size))
        return;
    const sim_job head = easy->queue.head->front.id;
    const sim_time shadow = easy->protects_head ? find_shadow(easy) : SIM_NEVER;
    const struct short_text left = duration_describe(shadow - sim_now(easy->sim));
    if (head == job && !easy->protects_head)
        snprintf(text, size, "It is first in the queue, but head_reservation is off, so no room is kept for it.");
    else if (head == job && shadow == SIM_NEVER)
        snprintf(text, size, "It is first in the queue, and no running job's end would make room for it.");
    else if (head == job)
        snprintf(text, size, "It is first in the queue, and is sure of room within %s.", left.text);
    else if (shadow == SIM_NEVER || !sim_fits(easy->sim, job, SIM_NONE))
        snprintf(text, size, "Job %s is first in the queue.", sim_job_name(easy->sim, head));
    else
        snprintf(text, size,
                 "Job %s is first in the queue and is to start within %s; this one may need %s, and would delay it.",
                 sim_job_name(easy->sim, head), left.text,
                 duration_describe(sim_job_info(easy->sim, job).estimate).text);
}

static void describe(void *state, sim_job job, char *text, size_t size)
{
    struct easy *easy = state;
    if (user_limits_allow_job(&easy->queue.limits, job))
        describe_place(easy, job, text, size);
    else
        user_limits_describe(&easy->queue.limits, job, text, size);
    queue_order_describe(&easy->queue.order, job, text, size);
}

const struct sim_policy policy_easy = {.version = SIM_POLICY_VERSION,
                                       .name = "easy",
                                       .keys = easy_keys,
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
