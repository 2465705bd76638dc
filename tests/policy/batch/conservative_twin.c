#include "tests/policy/batch/conservative_twin.h"

#include "policy/batch/order.h"
#include "policy/batch/user_limits.h"

#include <criterion/criterion.h>
#include <string.h>

enum { MOST_TWIN_NODES = 16 };

struct entry {
    enum { ABSENT, ARRIVED, RESERVED, RUNNING } stage;
    struct ordered_key turn;
    struct sim_tasks tasks;
    sim_time start, length;
    uint32_t on[MOST_TWIN_NODES]; /* tasks by node; with uniform places, all are on node 0 */
};

struct twin {
    struct sim *sim;
    struct queue_order order;
    struct user_limits limits;
    struct entry *entries; /* by job */
    uint32_t job_count, node_count, places;
    int32_t capacity[MOST_TWIN_NODES][SIM_BASIC_RESOURCES];
    bool job_ended;
};

static void *twin_create(struct sim *sim)
{
    struct twin *twin = sim_allocate(sim, 1, sizeof *twin);
    twin->sim = sim;
    queue_order_create(&twin->order, sim, true);
    user_limits_create(&twin->limits, sim);
    twin->job_count = sim_job_count(sim);
    twin->entries = sim_allocate(sim, twin->job_count, sizeof *twin->entries);
    twin->places = sim_uniform_places(sim);
    twin->node_count = twin->places ? 1 : sim_node_count(sim);
    cr_assert_leq(twin->node_count, MOST_TWIN_NODES);
    for (uint32_t node = 0; node < twin->node_count; node++)
        memcpy(twin->capacity[node], sim_nodes(sim)[node].free, sizeof twin->capacity[node]);
    return twin;
}

static void twin_submit(void *context, sim_job job)
{
    struct twin *twin = context;
    const struct sim_job_info info = sim_job_info(twin->sim, job);
    twin->entries[job] = (struct entry){
        .stage = ARRIVED, .tasks = sim_job_tasks(twin->sim, job), .start = SIM_NEVER, .length = info.estimate};
}

static void twin_release(void *context, sim_job job)
{
    struct twin *twin = context;
    twin->entries[job].stage = ABSENT;
    queue_order_count(&twin->order, job, -1);
    user_limits_count(&twin->limits, job, -1);
    twin->job_ended = true;
}

static bool is_in_the_way(const struct twin *twin, sim_job other, sim_job job)
{
    return other != job && twin->entries[other].stage >= RESERVED;
}

static uint32_t room_at(const struct twin *twin, sim_job job, uint32_t node, sim_time time)
{
    const struct sim_tasks tasks = twin->entries[job].tasks;
    int64_t used[SIM_BASIC_RESOURCES] = {0};
    uint32_t room = twin->places ? twin->places : sim_node_room_when_empty(twin->sim, job, node);
    for (sim_job other = 0; other < twin->job_count; other++) {
        const struct entry *entry = &twin->entries[other];
        if (!is_in_the_way(twin, other, job) || !entry->on[node] || time < entry->start ||
            time >= entry->start + entry->length)
            continue;
        if (twin->places)
            room -= entry->on[node];
        else if (tasks.exclusive || entry->tasks.exclusive)
            return 0;
        for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
            used[resource] += (int64_t)entry->on[node] * entry->tasks.each[resource];
    }
    for (int resource = 0; !twin->places && !tasks.exclusive && resource < SIM_BASIC_RESOURCES; resource++)
        while (room && used[resource] + (int64_t)room * tasks.each[resource] > twin->capacity[node][resource])
            room--;
    return !twin->places && tasks.distinct && room ? 1 : room;
}

/* Room shrinks only where another job starts. */
static uint32_t room_throughout(const struct twin *twin, sim_job job, uint32_t node, sim_time start)
{
    uint32_t least = room_at(twin, job, node, start);
    for (sim_job other = 0; least && other < twin->job_count; other++) {
        const sim_time time = twin->entries[other].start;
        if (is_in_the_way(twin, other, job) && time > start && time < start + twin->entries[job].length) {
            const uint32_t room = room_at(twin, job, node, time);
            least = room < least ? room : least;
        }
    }
    return least;
}

static void move_if_earlier(struct twin *twin, sim_job job, sim_time start)
{
    struct entry *entry = &twin->entries[job];
    if (start >= entry->start)
        return;
    uint32_t on[MOST_TWIN_NODES] = {0}, left = entry->tasks.count;
    for (uint32_t node = 0; node < twin->node_count; node++) {
        const uint32_t room = room_throughout(twin, job, node, start);
        on[node] = room < left ? room : left;
        left -= on[node];
    }
    if (left)
        return;
    entry->start = start;
    memcpy(entry->on, on, sizeof on);
}

static void reserve_earliest(struct twin *twin, sim_job job)
{
    move_if_earlier(twin, job, sim_now(twin->sim));
    for (sim_job other = 0; other < twin->job_count; other++)
        if (is_in_the_way(twin, other, job))
            move_if_earlier(twin, job, twin->entries[other].start + twin->entries[other].length);
    twin->entries[job].stage = RESERVED;
}

static void reserve_in_turn(struct twin *twin, unsigned stage, enum order_rule rule)
{
    for (sim_job job = 0; job < twin->job_count; job++) {
        const struct sim_job_info info = sim_job_info(twin->sim, job);
        twin->entries[job].turn = queue_order_key(&twin->order, rule, &info, job);
    }
    for (const struct entry *last = NULL;;) {
        const struct entry *next = NULL;
        for (const struct entry *entry = twin->entries; entry < twin->entries + twin->job_count; entry++)
            if (entry->stage == stage && (!last || ordered_before(last->turn, entry->turn)) &&
                (!next || ordered_before(entry->turn, next->turn)))
                next = entry;
        if (!next)
            return;
        last = next;
        const sim_job job = (sim_job)(next - twin->entries);
        if (stage == ARRIVED && !user_limits_allow_job(&twin->limits, job))
            continue;
        if (stage == ARRIVED)
            user_limits_count(&twin->limits, job, 1);
        reserve_earliest(twin, job);
    }
}

static void start(struct twin *twin, sim_job job)
{
    struct sim_span spans[MOST_TWIN_NODES];
    uint32_t count = 0;
    for (uint32_t node = 0; node < twin->node_count; node++)
        if (twin->entries[job].on[node])
            spans[count++] = (struct sim_span){node, 1, twin->entries[job].on[node]};
    cr_assert(twin->places ? sim_start(twin->sim, job) : sim_start_on(twin->sim, job, spans, count));
    twin->entries[job].stage = RUNNING;
    queue_order_count(&twin->order, job, 1);
}

static void twin_schedule(void *context)
{
    struct twin *twin = context;
    queue_order_advance(&twin->order);
    if (twin->job_ended)
        reserve_in_turn(twin, RESERVED, twin->order.backfill);
    twin->job_ended = false;
    reserve_in_turn(twin, ARRIVED, twin->order.queue);
    sim_time next = SIM_NEVER;
    for (sim_job job = 0; job < twin->job_count; job++) {
        const struct entry *entry = &twin->entries[job];
        if (entry->stage == RESERVED && entry->start == sim_now(twin->sim))
            start(twin, job);
        else if (entry->stage == RESERVED && entry->start < next)
            next = entry->start;
    }
    sim_wake_at(twin->sim, next);
}

const struct sim_policy conservative_twin = {
    .version = SIM_POLICY_VERSION,
    .name = "twin",
    .create = twin_create,
    .submit = twin_submit,
    .release = twin_release,
    .schedule = twin_schedule,
};
