/* EASY backfilling: a job may pass the head of the queue if that does not delay the head.
 *
 * Waiting jobs stand in lanes by shape, each indexed by estimate. Where one job of a lane is refused, so is every
 * other that is no shorter, so a pass costs by the number of lanes and not by the length of the queue. */
#include "base/units.h"
#include "engine/inspect.h"
#include "policy/batch/order.h"
#include "policy/registry.h"

#include <stdio.h>

/* How a job's expected end follows from its estimate. */
enum lane_kind {
    LANE_LIMITED,   /* start + estimate */
    LANE_UNLIMITED, /* it also depends on the nodes' speed */
    LANE_RERUN,     /* and on the work that it has saved */
    LANE_KINDS
};

struct lane {
    uint32_t jobs;            /* an ordered set; a job's value is minus its estimate */
    uint32_t first;           /* its first entry */
    struct ordered_key front; /* and that entry's key */
    uint32_t cursor;          /* in a pass, the next entry worth trying */
    uint32_t position;        /* in easy.in_use */
    enum lane_kind kind;
};

#define UNSORTED UINT32_MAX

struct easy {
    struct sim *sim;
    enum queue_order order;
    struct ordered_pool pool;
    uint32_t running;           /* an ordered set, by expected end */
    VECTOR(sim_job) unsorted;   /* started since the set was last needed, which on a roomy cluster is long ago */
    uint32_t *running_entry_of; /* by job: ORDERED_EMPTY, UNSORTED or its entry in the set */
    struct lane *lanes;
    struct lane **in_use, **open; /* those with jobs; in a pass, those whose shape fits */
    uint32_t in_use_count, open_count;
    struct lane *head; /* the lane of the first job, or NULL if none waits */
    sim_job last_released;
};

static void *create(struct sim *sim)
{
    const size_t lanes = (size_t)sim_shape_count(sim) * LANE_KINDS;
    struct easy *easy = sim_allocate(sim, 1, sizeof *easy);
    if (!easy)
        return NULL;
    *easy = (struct easy){.sim = sim,
                          .order = queue_order_of(sim),
                          .running_entry_of = sim_allocate(sim, sim_job_count(sim), sizeof(uint32_t)),
                          .lanes = sim_allocate(sim, lanes, sizeof(struct lane)),
                          .in_use = sim_allocate(sim, lanes, sizeof(struct lane *)),
                          .open = sim_allocate(sim, lanes, sizeof(struct lane *)),
                          .last_released = SIM_NONE};
    return easy;
}

static void destroy(void *state)
{
    struct easy *easy = state;
    ordered_pool_free(&easy->pool);
    VECTOR_FREE(easy->unsorted);
}

/* ---- The queue and the running jobs ---- */

static void submit(void *state, sim_job job)
{
    struct easy *easy = state;
    const struct sim_job_info info = sim_job_info(easy->sim, job);
    const enum lane_kind kind = info.limit != SIM_NEVER      ? LANE_LIMITED
                                : job == easy->last_released ? LANE_RERUN
                                                             : LANE_UNLIMITED;
    struct lane *lane = &easy->lanes[(size_t)info.shape * LANE_KINDS + kind];
    const struct ordered_key key = queue_key(easy->order, &info, job);
    const uint32_t entry = ordered_insert(&easy->pool, &lane->jobs, key, -info.estimate);
    if (!entry) {
        run_out_of_memory(easy->sim);
        return;
    }
    if (!lane->first) {
        lane->kind = kind;
        lane->position = easy->in_use_count;
        easy->in_use[easy->in_use_count++] = lane;
    } else if (ordered_before(lane->front, key)) {
        return;
    }
    lane->first = entry;
    lane->front = key;
    if (!easy->head || ordered_before(key, easy->head->front))
        easy->head = lane;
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
            run_out_of_memory(easy->sim);
    }
    easy->unsorted.count = 0;
}

static void release(void *state, sim_job job)
{
    struct easy *easy = state;
    easy->last_released = job;
    const uint32_t entry = easy->running_entry_of[job];
    if (entry && entry != UNSORTED)
        ordered_remove(&easy->pool, &easy->running, entry);
    easy->running_entry_of[job] = ORDERED_EMPTY;
}

static void note_start(struct easy *easy, struct lane *lane, uint32_t entry)
{
    const sim_job job = ordered_key_of(&easy->pool, entry).id;
    if (entry == lane->first)
        lane->first = ordered_next(&easy->pool, entry, INT64_MIN);
    ordered_remove(&easy->pool, &lane->jobs, entry);
    if (lane->first) {
        lane->front = ordered_key_of(&easy->pool, lane->first);
    } else {
        easy->in_use[lane->position] = easy->in_use[--easy->in_use_count];
        easy->in_use[lane->position]->position = lane->position;
    }
    easy->running_entry_of[job] = UNSORTED;
    if (!VECTOR_PUSH(easy->unsorted, job))
        run_out_of_memory(easy->sim);
}

static void find_head(struct easy *easy)
{
    easy->head = easy->in_use_count ? easy->in_use[0] : NULL;
    for (uint32_t i = 1; i < easy->in_use_count; i++)
        if (ordered_before(easy->in_use[i]->front, easy->head->front))
            easy->head = easy->in_use[i];
}

/* ---- Backfilling ---- */

/* Leaves the forecast without every job that is expected to end by then. SIM_NEVER if no end makes room. */
static sim_time find_shadow(struct easy *easy)
{
    sort_running(easy);
    sim_time shadow = SIM_NEVER;
    sim_forecast_begin(easy->sim, easy->head->front.id, SIM_NONE);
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

/* Keeps the open lanes whose shape still fits, and points each at its first job behind `passed`. */
static void reopen_lanes(struct easy *easy, struct lane *const lanes[], uint32_t count, struct ordered_key passed)
{
    passed.id++;
    easy->open_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct lane *lane = lanes[i];
        if (!lane->first || !sim_fits(easy->sim, lane->front.id, SIM_NONE))
            continue;
        lane->cursor = ordered_before(lane->front, passed)
                           ? ordered_first_from(&easy->pool, lane->jobs, passed, INT64_MIN)
                           : lane->first;
        if (lane->cursor)
            easy->open[easy->open_count++] = lane;
    }
}

static struct lane *earliest_lane(const struct easy *easy)
{
    struct lane *best = NULL;
    for (uint32_t i = 0; i < easy->open_count; i++) {
        struct lane *lane = easy->open[i];
        if (lane->cursor && (!best || ordered_before(ordered_key_of(&easy->pool, lane->cursor),
                                                     ordered_key_of(&easy->pool, best->cursor))))
            best = lane;
    }
    return best;
}

/* The longest estimate that is still worth trying in a lane after one was refused. */
static sim_time longest_hopeful(const struct lane *lane, sim_time refused, sim_time window)
{
    if (lane->kind == LANE_RERUN)
        return SIM_NEVER;
    return lane->kind == LANE_LIMITED && window < refused ? window : refused - 1;
}

static void backfill(struct easy *easy)
{
    reopen_lanes(easy, easy->in_use, easy->in_use_count, easy->head->front);
    if (!easy->open_count)
        return;
    const sim_time shadow = find_shadow(easy);
    for (struct lane *lane; (lane = earliest_lane(easy)) && !sim_has_failed(easy->sim);) {
        const struct ordered_key key = ordered_key_of(&easy->pool, lane->cursor);
        if (sim_start_guarded(easy->sim, key.id, shadow)) {
            note_start(easy, lane, lane->cursor);
            /* Jobs of a refused lane may now be placed elsewhere, where they are harmless. */
            reopen_lanes(easy, easy->open, easy->open_count, key);
        } else {
            const sim_time refused = -easy->pool.items.items[lane->cursor].value;
            lane->cursor =
                ordered_next(&easy->pool, lane->cursor, -longest_hopeful(lane, refused, shadow - sim_now(easy->sim)));
        }
    }
}

static void schedule(void *state)
{
    struct easy *easy = state;
    while (easy->head && sim_start(easy->sim, easy->head->front.id)) {
        note_start(easy, easy->head, easy->head->first);
        find_head(easy);
    }
    if (easy->head && easy->in_use_count > 1)
        backfill(easy);
}

static void describe(void *state, sim_job job, char *text, size_t size)
{
    struct easy *easy = state;
    const sim_job head = easy->head->front.id;
    const sim_time shadow = find_shadow(easy);
    const struct short_text left = duration_describe(shadow - sim_now(easy->sim));
    if (head == job && shadow == SIM_NEVER)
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

const struct sim_policy policy_easy = {.version = SIM_POLICY_VERSION,
                                       .name = "easy",
                                       .keys = batch_keys,
                                       .counts_places = true,
                                       .create = create,
                                       .destroy = destroy,
                                       .submit = submit,
                                       .release = release,
                                       .schedule = schedule,
                                       .describe = describe};
