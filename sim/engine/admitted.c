#include "engine/admitted.h"

#include "cluster/fit.h"
#include "engine/allowed.h"
#include "engine/attempts.h"
#include "engine/causes.h"
#include "engine/fleet/fleet.h"
#include "engine/story.h"

/* The status of an entry. */
enum { CLAIMS_ROOM, LACKS_ROOM };

/* The admitted jobs of one layout: where one does not fit, none does, unless windows bar it. */
struct layout_queue {
    const struct job_layout *layout;
    uint32_t entries; /* an ordered set, by admission; a key's id is the attempt's index */
    uint32_t cursor;
    bool listed;
};

struct admitted {
    struct ordered_pool pool;
    VECTOR(struct layout_queue) queues; /* by layout */
    VECTOR(uint32_t) listed;            /* the queues that have entries, and some that had */
    VECTOR(uint32_t) open;              /* in a pass, those that are still worth trying */
    VECTOR(struct attempt *) tentative;
    int64_t admissions;
};

static void enter(struct sim *sim, struct attempt *attempt, int64_t order, int64_t status)
{
    struct admitted *admitted = sim->admitted;
    attempt->admission = ordered_insert(&admitted->pool, &admitted->queues.items[attempt->layout->id].entries,
                                        (struct ordered_key){.major = order, .id = attempt->index}, status);
    got_memory(sim, attempt->admission);
    if (sim->causes)
        causes_regroup(sim, attempt->job);
}

/* Returns its place in the order. */
static int64_t leave(struct admitted *admitted, const struct attempt *attempt)
{
    const int64_t order = ordered_key_of(&admitted->pool, attempt->admission).major;
    ordered_remove(&admitted->pool, &admitted->queues.items[attempt->layout->id].entries, attempt->admission);
    return order;
}

static bool list_queue(struct admitted *admitted, const struct job_layout *layout)
{
    while (admitted->queues.count <= layout->id)
        if (!VECTOR_PUSH(admitted->queues, (struct layout_queue){0}))
            return false;
    struct layout_queue *queue = &admitted->queues.items[layout->id];
    if (!queue->listed && !VECTOR_PUSH(admitted->listed, layout->id))
        return false;
    queue->layout = layout;
    queue->listed = true;
    return VECTOR_RESERVE(admitted->open, admitted->listed.count);
}

void admitted_add(struct sim *sim, sim_job job, const struct job_layout *layout)
{
    if (!sim->admitted)
        sim->admitted = sim_allocate(sim, 1, sizeof *sim->admitted);
    struct attempt *attempt = attempt_open(sim, job, layout);
    if (!attempt || !sim->admitted || !got_memory(sim, list_queue(sim->admitted, layout)))
        return;
    sim->attempt_of[job] = attempt->index;
    sim->job_records[job].state = SIM_JOB_ADMITTED;
    enter(sim, attempt, sim->admitted->admissions++, LACKS_ROOM);
    if (job == sim->watched)
        story_admitted(sim, attempt);
}

void admitted_start_at_once(struct sim *sim, sim_job job, const struct job_layout *layout)
{
    struct attempt *attempt = attempt_open(sim, job, layout);
    if (!attempt || has_failed(sim))
        return;
    sim->job_records[job].state = SIM_JOB_ADMITTED;
    if (job == sim->watched)
        story_admitted(sim, attempt);
    sim->forecasting = false;
    place_attach_fresh(&sim->placer);
    attempt_take(sim, attempt);
    attempt_commit(sim, attempt);
}

static void give_back_claim(struct sim *sim, struct attempt *attempt)
{
    place_give_back(&sim->cluster, attempt->layout, &attempt->held);
    fleet_vacate(sim, attempt);
    sim->forecasting = attempt->claims = false;
    attempt->held.count = 0;
}

void admitted_withdraw(struct sim *sim, struct attempt *attempt)
{
    if (attempt->claims)
        give_back_claim(sim, attempt);
    leave(sim->admitted, attempt);
}

void admitted_drop_claim(struct sim *sim, struct attempt *attempt)
{
    fleet_pin(sim, &attempt->held);
    give_back_claim(sim, attempt);
    enter(sim, attempt, leave(sim->admitted, attempt), LACKS_ROOM);
}

static void begin_pass(struct admitted *admitted, int64_t least)
{
    size_t kept = 0;
    admitted->open.count = 0;
    for (size_t i = 0; i < admitted->listed.count; i++) {
        const uint32_t id = admitted->listed.items[i];
        struct layout_queue *queue = &admitted->queues.items[id];
        queue->listed = queue->entries;
        if (!queue->listed)
            continue;
        admitted->listed.items[kept++] = id;
        queue->cursor = ordered_first(&admitted->pool, queue->entries, least);
        admitted->open.items[admitted->open.count++] = id;
    }
    admitted->listed.count = kept;
}

/* The earliest job of the pass that fits within the reach, or NULL; and the layout by which it does. */
static struct attempt *next_that_fits(struct sim *sim, enum node_reach reach, int64_t least,
                                      const struct job_layout **layout)
{
    struct admitted *admitted = sim->admitted;
    while (admitted->open.count && !has_failed(sim)) {
        struct layout_queue *best = NULL;
        for (size_t i = 0; i < admitted->open.count;) {
            struct layout_queue *queue = &admitted->queues.items[admitted->open.items[i]];
            if (!queue->cursor || queue->layout->refused_at[reach] == sim->cluster.gains) {
                admitted->open.items[i] = admitted->open.items[--admitted->open.count];
                continue;
            }
            if (!best || ordered_key_of(&admitted->pool, queue->cursor).major <
                             ordered_key_of(&admitted->pool, best->cursor).major)
                best = queue;
            i++;
        }
        if (!best)
            break;
        const uint32_t entry = best->cursor;
        const bool fits = fit_now(&sim->cluster, best->layout, reach);
        best->cursor = fits ? ordered_next(&admitted->pool, entry, least) : ORDERED_EMPTY;
        struct attempt *attempt = sim->attempts.items[ordered_key_of(&admitted->pool, entry).id];
        *layout = fits && sim->allowed ? allowed_layout_that_fits(sim, attempt->job, best->layout->type, reach)
                                       : best->layout;
        if (fits && *layout)
            return attempt;
    }
    return NULL;
}

static void start_on_ready_nodes(struct sim *sim)
{
    begin_pass(sim->admitted, CLAIMS_ROOM);
    const struct job_layout *layout;
    for (struct attempt *attempt; (attempt = next_that_fits(sim, REACH_READY, CLAIMS_ROOM, &layout));) {
        admitted_withdraw(sim, attempt);
        place_choose(&sim->placer, layout, REACH_READY);
        sim->forecasting = false;
        attempt_take(sim, attempt);
        attempt_commit(sim, attempt);
    }
}

static bool has_ready_node(const struct sim *sim, const allocation_list *held)
{
    for (size_t i = 0; i < held->count; i++)
        if (sim->cluster.resources.nodes[held->items[i].first].state == SIM_NODE_READY)
            return true;
    return false;
}

/* Room on booting nodes stays set aside, so that a job is planned for once and not at every instant. Room on ready
 * nodes must stay open to others, so a job that counts on some holds its room only for the length of the pass. */
static void request_what_is_lacking(struct sim *sim)
{
    struct admitted *admitted = sim->admitted;
    fleet_unpin_all(sim);
    begin_pass(admitted, LACKS_ROOM);
    const struct job_layout *layout;
    for (struct attempt *attempt; (attempt = next_that_fits(sim, REACH_NEW, LACKS_ROOM, &layout));) {
        if (!place_choose(&sim->placer, layout, REACH_NEW))
            continue;
        sim->forecasting = false;
        place_attach_fresh(&sim->placer);
        place_take(&sim->placer, attempt->layout, &attempt->held);
        if (has_ready_node(sim, &attempt->held)) {
            fleet_request_fresh(sim);
            fleet_pin(sim, &attempt->held);
            got_memory(sim, VECTOR_PUSH(admitted->tentative, attempt));
        } else {
            fleet_occupy(sim, attempt);
            attempt->claims = true;
            enter(sim, attempt, leave(admitted, attempt), CLAIMS_ROOM);
        }
    }
    while (admitted->tentative.count) {
        struct attempt *attempt = admitted->tentative.items[--admitted->tentative.count];
        place_give_back(&sim->cluster, attempt->layout, &attempt->held);
        attempt->held.count = 0;
    }
}

void admitted_place(struct sim *sim)
{
    start_on_ready_nodes(sim);
    if (sim->cluster.elastic)
        request_what_is_lacking(sim);
}

void admitted_free(struct sim *sim)
{
    struct admitted *admitted = sim->admitted;
    if (!admitted)
        return;
    ordered_pool_free(&admitted->pool);
    VECTOR_FREE(admitted->queues);
    VECTOR_FREE(admitted->listed);
    VECTOR_FREE(admitted->open);
    VECTOR_FREE(admitted->tentative);
}
