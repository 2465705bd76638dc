#include "tests/policy/batch/easy_twins.h"

#include "engine/state.h"
#include "policy/batch/order.h"
#include "policy/batch/user_limits.h"

#include <math.h>
#include <string.h>

struct books {
    int32_t free[TWIN_MOST_NODES][SIM_BASIC_RESOURCES];
    int32_t jobs[TWIN_MOST_NODES];
};

struct twin {
    struct sim *sim;
    struct queue_order order;
    struct user_limits limits;
    struct books books;
    uint32_t tasks[TWIN_MOST_JOBS][TWIN_MOST_NODES];
    sim_time expected_end[TWIN_MOST_JOBS];
    bool waits[TWIN_MOST_JOBS], runs[TWIN_MOST_JOBS];
};

static const struct instance_type *type_of(const struct twin *twin, uint32_t node)
{
    return &twin->sim->variant->types[sim_nodes(twin->sim)[node].type];
}

static void *create(struct sim *sim)
{
    struct twin *twin = sim_allocate(sim, 1, sizeof *twin);
    twin->sim = sim;
    queue_order_create(&twin->order, sim, true);
    user_limits_create(&twin->limits, sim);
    for (uint32_t node = 0; node < sim_node_count(sim) && node < TWIN_MOST_NODES; node++)
        memcpy(twin->books.free[node], sim_nodes(sim)[node].free, sizeof twin->books.free[node]);
    return twin;
}

static void submit(void *state, sim_job job)
{
    ((struct twin *)state)->waits[job] = true;
}

static void count_running(struct twin *twin, sim_job job, int sign)
{
    twin->runs[job] = sign > 0;
    queue_order_count(&twin->order, job, sign);
    user_limits_count(&twin->limits, job, sign);
}

/* The first job that waits and is within its user's limits, behind `passed` or the very first. */
static sim_job next_by_rule(struct twin *twin, enum order_rule rule, sim_job passed)
{
    queue_order_advance(&twin->order);
    struct ordered_key keys[TWIN_MOST_JOBS];
    sim_job best = SIM_NONE;
    for (sim_job job = 0; job < sim_job_count(twin->sim); job++) {
        const struct sim_job_info info = sim_job_info(twin->sim, job);
        keys[job] = queue_order_key(&twin->order, rule, &info, job);
    }
    for (sim_job job = 0; job < sim_job_count(twin->sim); job++)
        if (twin->waits[job] && user_limits_allow_job(&twin->limits, job) &&
            (passed == SIM_NONE || ordered_before(keys[passed], keys[job])) &&
            (best == SIM_NONE || ordered_before(keys[job], keys[best])))
            best = job;
    return best;
}

static sim_job head_of(struct twin *twin)
{
    return next_by_rule(twin, twin->order.queue, SIM_NONE);
}

static bool protects_head(const struct twin *twin)
{
    return sim_setting_number(twin->sim, "scheduler", NULL, "head_reservation") != 0;
}

static sim_time next_end(const struct twin *twin, sim_time after)
{
    sim_time next = SIM_NEVER;
    for (sim_job job = 0; job < sim_job_count(twin->sim); job++)
        if (twin->runs[job] && twin->expected_end[job] > after && twin->expected_end[job] < next)
            next = twin->expected_end[job];
    return next;
}

/* ---- With books of its own ---- */

static void charge(const struct twin *twin, struct books *books, sim_job job, int sign)
{
    const struct sim_tasks asked = sim_job_tasks(twin->sim, job);
    for (uint32_t node = 0; node < sim_node_count(twin->sim); node++) {
        const int32_t tasks = (int32_t)twin->tasks[job][node];
        books->jobs[node] += tasks ? sign : 0;
        for (int r = 0; tasks && r < SIM_BASIC_RESOURCES; r++)
            books->free[node][r] -= sign * (asked.exclusive ? type_of(twin, node)->size[r] : tasks * asked.each[r]);
    }
}

static bool has_room(const struct twin *twin, const struct books *books, sim_job job, uint32_t node)
{
    const struct sim_tasks asked = sim_job_tasks(twin->sim, job);
    const struct trace *trace = twin->sim->trace;
    const char *types = trace_word(trace, trace_request(trace, trace->jobs.items[job].request)->instance_types);
    const int32_t tasks = (int32_t)twin->tasks[job][node] + 1;
    bool room = (!types || strstr(types, type_of(twin, node)->name)) && !(asked.distinct && tasks > 1) &&
                !(asked.exclusive && books->jobs[node]);
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        room &= tasks * asked.each[r] <= books->free[node][r];
    return room;
}

/* Lower goes first. */
static double rank_of(const struct twin *twin, const struct books *books, sim_job job, uint32_t node)
{
    const struct variant *variant = twin->sim->variant;
    const struct sim_tasks asked = sim_job_tasks(twin->sim, job);
    const bool ranks = variant->placement != PLACEMENT_FIRST_FIT && !asked.exclusive;
    const int32_t own = variant->placement == PLACEMENT_SPREAD ? (int32_t)twin->tasks[job][node] : 0;
    double left = 0;
    for (int r = 0; ranks && r < SIM_BASIC_RESOURCES; r++)
        left = left * 1e5 + books->free[node][r] - own * asked.each[r];
    return 1e15 * variant->nodesets[sim_nodes(twin->sim)[node].nodeset].weight +
           (variant->placement == PLACEMENT_SPREAD ? -left : left);
}

/* Fills in the job's tasks, one at a time. */
static bool choose(struct twin *twin, const struct books *books, sim_job job)
{
    memset(twin->tasks[job], 0, sizeof twin->tasks[job]);
    for (uint32_t task = 0; task < sim_job_tasks(twin->sim, job).count; task++) {
        uint32_t best = SIM_NONE;
        for (uint32_t node = 0; node < sim_node_count(twin->sim); node++)
            if (has_room(twin, books, job, node) &&
                (best == SIM_NONE || rank_of(twin, books, job, node) < rank_of(twin, books, job, best)))
                best = node;
        if (best == SIM_NONE)
            return false;
        twin->tasks[job][best]++;
    }
    return true;
}

static sim_time end_if_started(const struct twin *twin, sim_job job)
{
    const struct sim_job_info info = sim_job_info(twin->sim, job);
    double speed = INFINITY;
    for (uint32_t node = 0; node < sim_node_count(twin->sim); node++)
        speed = twin->tasks[job][node] ? fmin(speed, type_of(twin, node)->speed) : speed;
    return sim_now(twin->sim) + (info.limit == SIM_NEVER ? (sim_time)((double)info.estimate / speed) : info.limit);
}

static void start(struct twin *twin, sim_job job)
{
    struct sim_span spans[TWIN_MOST_NODES];
    uint32_t count = 0;
    for (uint32_t node = 0; node < sim_node_count(twin->sim); node++)
        if (twin->tasks[job][node])
            spans[count++] = (struct sim_span){node, 1, twin->tasks[job][node]};
    sim_start_on(twin->sim, job, spans, count);
    charge(twin, &twin->books, job, 1);
    twin->expected_end[job] = end_if_started(twin, job);
    twin->waits[job] = false;
    count_running(twin, job, 1);
}

static void release_from_books(void *state, sim_job job)
{
    struct twin *twin = state;
    charge(twin, &twin->books, job, -1);
    count_running(twin, job, -1);
}

static void start_heads(void *state)
{
    struct twin *twin = state;
    for (sim_job head; (head = head_of(twin)) != SIM_NONE && choose(twin, &twin->books, head);)
        start(twin, head);
}

/* Whether the head could be placed then, beside `guest` if there is one. */
static bool head_fits_at(struct twin *twin, sim_job head, sim_time at, sim_job guest)
{
    struct books then = twin->books;
    for (sim_job job = 0; job < sim_job_count(twin->sim); job++)
        if (twin->runs[job] && twin->expected_end[job] <= at)
            charge(twin, &then, job, -1);
    if (guest != SIM_NONE)
        charge(twin, &then, guest, 1);
    return choose(twin, &then, head);
}

static void backfill_by_books(void *state)
{
    struct twin *twin = state;
    start_heads(twin);
    const sim_job head = head_of(twin);
    if (head == SIM_NONE)
        return;
    sim_time shadow = protects_head(twin) ? next_end(twin, -1) : SIM_NEVER;
    while (shadow != SIM_NEVER && !head_fits_at(twin, head, shadow, SIM_NONE))
        shadow = next_end(twin, shadow);
    for (sim_job job = SIM_NONE; (job = next_by_rule(twin, twin->order.backfill, job)) != SIM_NONE;)
        if (choose(twin, &twin->books, job) &&
            (end_if_started(twin, job) <= shadow || head_fits_at(twin, head, shadow, job)))
            start(twin, job);
    if (!user_limits_allow_job(&twin->limits, head))
        backfill_by_books(twin);
}

const struct sim_policy plain_fcfs = {
    SIM_POLICY_VERSION,     "plain-fcfs", .create = create, .submit = submit, .release = release_from_books,
    .schedule = start_heads};
const struct sim_policy plain_easy = {
    SIM_POLICY_VERSION,           "plain-easy", .create = create, .submit = submit, .release = release_from_books,
    .schedule = backfill_by_books};

/* ---- With the engine's forecasts ---- */

static bool try_start(struct twin *twin, sim_job job, sim_time shadow)
{
    if (!sim_start_guarded(twin->sim, job, shadow))
        return false;
    twin->expected_end[job] = sim_job_attempt(twin->sim, job).expected_end;
    twin->waits[job] = false;
    count_running(twin, job, 1);
    return true;
}

static void release(void *state, sim_job job)
{
    count_running(state, job, -1);
}

static bool forecast_at(const struct twin *twin, sim_job head, sim_time at)
{
    bool fits = sim_forecast_begin(twin->sim, head, SIM_NONE);
    for (sim_job job = 0; job < sim_job_count(twin->sim); job++)
        if (twin->runs[job] && twin->expected_end[job] <= at)
            fits = sim_forecast_without(twin->sim, job);
    return fits;
}

static void backfill_every_job(void *state)
{
    struct twin *twin = state;
    sim_job head;
    while ((head = head_of(twin)) != SIM_NONE && try_start(twin, head, SIM_NEVER))
        continue;
    if (head == SIM_NONE)
        return;
    sim_time shadow = protects_head(twin) ? next_end(twin, -1) : SIM_NEVER;
    while (shadow != SIM_NEVER && !forecast_at(twin, head, shadow))
        shadow = next_end(twin, shadow);
    for (sim_job job = SIM_NONE; (job = next_by_rule(twin, twin->order.backfill, job)) != SIM_NONE;) {
        forecast_at(twin, head, shadow);
        try_start(twin, job, shadow);
    }
    if (!user_limits_allow_job(&twin->limits, head))
        backfill_every_job(twin);
}

const struct sim_policy unskipping_easy = {SIM_POLICY_VERSION, "unskipping-easy",  .create = create,
                                           .submit = submit,   .release = release, .schedule = backfill_every_job};
