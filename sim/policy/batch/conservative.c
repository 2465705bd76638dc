/* Conservative backfilling: every waiting job has a reservation, and none is made later by another job. */
#include "base/units.h"
#include "policy/batch/conservative_plan.h"
#include "policy/batch/keys.h"
#include "policy/batch/order.h"
#include "policy/batch/user_limits.h"
#include "policy/registry.h"

#include <math.h>
#include <stdio.h>

/* No run lasts longer, and sums of such times do not overflow. */
#define LONGEST_PLAN (SIM_HOUR * 24 * 365 * 1000)

typedef VECTOR(struct booking *) booking_list;

struct conservative {
    struct sim *sim;
    const struct planner *planner;
    void *plan;
    struct queue_order order;
    struct user_limits limits;             /* they count the jobs in the queue too, since each is promised a start */
    int64_t promised[SIM_MOST_COUNTABLES]; /* likewise, of the resources that belong to the cluster */
    struct booking **of_job;
    booking_list queue;    /* in queue order */
    booking_list arrivals; /* of this instant, not yet in the queue */
    booking_list over_limit;
    booking_list spare, all;
    size_t reservations;
    sim_time next_due; /* the earliest reservation */
    bool job_ended;
    bool plan_is_void;
};

static void conservative_destroy(void *context)
{
    struct conservative *state = context;
    for (size_t i = 0; i < state->all.count; i++)
        VECTOR_FREE(state->all.items[i]->spans);
    VECTOR_FREE(state->all);
    VECTOR_FREE(state->spare);
    VECTOR_FREE(state->arrivals);
    VECTOR_FREE(state->over_limit);
    VECTOR_FREE(state->queue);
    state->planner->destroy(state->plan);
}

static void *conservative_create(struct sim *sim)
{
    struct conservative *state = sim_allocate(sim, 1, sizeof *state);
    struct booking **of_job = sim_allocate(sim, sim_job_count(sim), sizeof(struct booking *));
    if (!state || !of_job)
        return NULL;
    *state = (struct conservative){
        .sim = sim,
        .planner = sim_uniform_places(sim) ? &planner_by_counts : &planner_by_nodes,
        .of_job = of_job,
        .next_due = SIM_NEVER,
    };
    if (!queue_order_create(&state->order, sim, true) || !user_limits_create(&state->limits, sim))
        return NULL;
    state->plan = state->planner->create(sim);
    return state->plan ? state : NULL;
}

/* ---- Arrivals and ends ---- */

static void count_against_limits(struct conservative *state, const struct booking *booking, int sign)
{
    user_limits_count(&state->limits, booking->job, sign);
    for (uint32_t i = 0; booking->countables && i < sim_countable_count(state->sim); i++)
        state->promised[i] += sign * booking->countables[i];
}

/* A resource of the cluster of which too many are promised to other jobs, or SIM_NONE. */
static uint32_t lacking_countable(const struct conservative *state, const struct booking *booking)
{
    for (uint32_t i = 0; booking->countables && i < sim_countable_count(state->sim); i++)
        if (booking->countables[i] && state->promised[i] + booking->countables[i] > sim_countable_total(state->sim, i))
            return i;
    return SIM_NONE;
}

static bool is_within_limits(const struct conservative *state, const struct booking *booking)
{
    return user_limits_allow_job(&state->limits, booking->job) && lacking_countable(state, booking) == SIM_NONE;
}

static void append(struct conservative *state, booking_list *list, struct booking *booking)
{
    if (!VECTOR_PUSH(*list, booking))
        sim_out_of_memory(state->sim);
}

static struct booking *take_booking(struct conservative *state)
{
    if (state->spare.count)
        return state->spare.items[--state->spare.count];
    struct booking *booking = sim_allocate(state->sim, 1, sizeof *booking);
    if (booking)
        append(state, &state->all, booking);
    return sim_has_failed(state->sim) ? NULL : booking;
}

/* Without a limit, a job is planned with its runtime on the slowest type that it may get. */
static sim_time planned_duration(const struct sim *sim, sim_job job, const struct sim_job_info *info)
{
    if (info->limit != SIM_NEVER)
        return info->limit;

    double slowest = INFINITY;
    for (uint32_t type = 0; type < sim_type_count(sim); type++)
        if (sim_type_speed(sim, type) < slowest && sim_job_demand(sim, job, type))
            slowest = sim_type_speed(sim, type);
    return isinf(slowest) ? info->estimate
                          : (sim_time)fmin(ceil((double)info->estimate / slowest), (double)LONGEST_PLAN);
}

static void conservative_submit(void *context, sim_job job)
{
    struct conservative *state = context;
    struct booking *booking = take_booking(state);
    if (!booking)
        return;
    const struct sim_job_info info = queue_order_info(state->sim, job);
    const sim_time duration = planned_duration(state->sim, job, &info);
    *booking = (struct booking){
        .job = job,
        .turn = queue_order_key(&state->order, state->order.queue, &info, job),
        .tasks = sim_job_tasks(state->sim, job),
        .countables = sim_job_countables(state->sim, job),
        .estimate = duration > 0 ? duration : 1,
        .start = SIM_NEVER,
        .spans = booking->spans,
        .most_off = SIM_NONE,
    };
    state->of_job[job] = booking;
    append(state, &state->arrivals, booking);
}

static void conservative_release(void *context, sim_job job)
{
    struct conservative *state = context;
    state->planner->cancel(state->plan, state->of_job[job]);
    count_against_limits(state, state->of_job[job], -1);
    append(state, &state->spare, state->of_job[job]);
    state->of_job[job] = NULL;
    queue_order_count(&state->order, job, -1);
    state->job_ended = true;
}

static void conservative_change(void *context, uint32_t node)
{
    struct conservative *state = context;
    if (state->planner == &planner_by_counts)
        return;
    state->plan_is_void = true;
    const enum sim_node_state now_is = node == SIM_NONE ? SIM_NODE_OFF : sim_nodes(state->sim)[node].state;
    const bool provider_may_have_more = now_is == SIM_NODE_OFF || now_is == SIM_NODE_DOWN;
    for (size_t i = 0; provider_may_have_more && i < state->queue.count; i++)
        state->queue.items[i]->most_off = SIM_NONE;
}

/* ---- One job's turn ---- */

static void cancel_reservation(struct conservative *state, struct booking *booking)
{
    if (booking->start == SIM_NEVER)
        return;
    state->planner->cancel(state->plan, booking);
    state->reservations--;
}

static void advance_reservation(struct conservative *state, struct booking *booking)
{
    const bool had_none = booking->start == SIM_NEVER;
    state->planner->advance(state->plan, booking);
    state->reservations += had_none && booking->start != SIM_NEVER;
}

static bool remove_from(booking_list *list, const struct booking *booking)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] != booking)
            list->items[kept++] = list->items[i];
    const bool found = kept < list->count;
    list->count = kept;
    return found;
}

/* The room that it had reserved is free again, as after a job's end. */
static void conservative_withdraw(void *context, sim_job job)
{
    struct conservative *state = context;
    struct booking *booking = state->of_job[job];
    if (remove_from(&state->queue, booking)) {
        cancel_reservation(state, booking);
        count_against_limits(state, booking, -1);
        state->job_ended = true;
    } else if (!remove_from(&state->arrivals, booking)) {
        remove_from(&state->over_limit, booking);
    }
    append(state, &state->spare, booking);
    state->of_job[job] = NULL;
}

static sim_time expected_end(const struct conservative *state, const struct booking *started)
{
    const sim_time end = sim_job_attempt(state->sim, started->job).expected_end;
    return end > sim_now(state->sim) ? end : sim_now(state->sim) + 1;
}

static void hold_until(struct conservative *state, struct booking *started, sim_time end)
{
    started->start = sim_now(state->sim);
    started->end = end;
    state->planner->hold(state->plan, started);
}

static void conservative_restore(void *context, sim_job job)
{
    struct conservative *state = context;
    conservative_submit(state, job);
    if (sim_has_failed(state->sim))
        return;
    struct booking *booking = state->arrivals.items[--state->arrivals.count];
    queue_order_count(&state->order, job, 1);
    count_against_limits(state, booking, 1);
    hold_until(state, booking, expected_end(state, booking));
}

static bool start_reserved(struct conservative *state, struct booking *booking)
{
    if (!state->planner->start(state->plan, booking))
        return false;
    state->reservations--;
    queue_order_count(&state->order, booking->job, 1);
    const sim_time end = expected_end(state, booking);
    if (end != booking->end) {
        state->plan_is_void |= end > booking->end;
        state->planner->cancel(state->plan, booking);
        hold_until(state, booking, end);
    }
    return true;
}

/* Gives the job the earliest time that it can have. Returns true if that is now, and it has started. */
static bool start_or_reserve(struct conservative *state, struct booking *booking)
{
    if (!state->reservations && sim_start(state->sim, booking->job)) {
        queue_order_count(&state->order, booking->job, 1);
        hold_until(state, booking, expected_end(state, booking));
        return true;
    }
    advance_reservation(state, booking);
    while (booking->start <= sim_now(state->sim) && !sim_has_failed(state->sim)) {
        if (start_reserved(state, booking))
            return true;
        cancel_reservation(state, booking);
        advance_reservation(state, booking);
    }
    return false;
}

/* ---- The pass ---- */

static int by_turn(const void *left, const void *right)
{
    const struct booking *const *a = left, *const *b = right;
    return ordered_before((*b)->turn, (*a)->turn) - ordered_before((*a)->turn, (*b)->turn);
}

static bool turns_are_fixed(const struct conservative *state)
{
    return !state->order.changes && state->order.backfill == state->order.queue;
}

static void sort_by_rule(const struct conservative *state, const booking_list *list, enum order_rule rule)
{
    for (size_t i = 0; !turns_are_fixed(state) && i < list->count; i++) {
        const struct sim_job_info info = queue_order_info(state->sim, list->items[i]->job);
        list->items[i]->turn = queue_order_key(&state->order, rule, &info, list->items[i]->job);
    }
    if (list->count > 1)
        qsort(list->items, list->count, sizeof(struct booking *), by_turn);
}

static void keep_waiting(struct conservative *state, struct booking *booking, size_t place)
{
    state->queue.items[place] = booking;
    if (booking->start < state->next_due)
        state->next_due = booking->start;
}

/* Starts the jobs whose time has come. With `compress`, each of the others moves as early as it can, once. */
static void sweep_queue(struct conservative *state, enum order_rule rule, bool compress)
{
    if (!turns_are_fixed(state))
        sort_by_rule(state, &state->queue, rule);
    const sim_time now = sim_now(state->sim);
    size_t kept = 0;
    state->next_due = SIM_NEVER;
    for (size_t i = 0; i < state->queue.count; i++) {
        struct booking *booking = state->queue.items[i];
        bool started = false;
        if (!state->plan_is_void && booking->start <= now) {
            started = start_reserved(state, booking);
            state->plan_is_void |= !started;
        } else if (!state->plan_is_void && compress) {
            started = start_or_reserve(state, booking);
        }
        if (!started)
            keep_waiting(state, booking, kept++);
    }
    state->queue.count = kept;
}

static void plan_afresh_while_void(struct conservative *state)
{
    while (state->plan_is_void && !sim_has_failed(state->sim)) {
        for (size_t i = 0; i < state->queue.count; i++)
            cancel_reservation(state, state->queue.items[i]);
        state->plan_is_void = false;
        sweep_queue(state, state->order.queue, true);
    }
}

static void enqueue(struct conservative *state, struct booking *booking)
{
    if (!VECTOR_PUSH(state->queue, booking)) {
        sim_out_of_memory(state->sim);
        return;
    }
    size_t place = state->queue.count - 1;
    for (; place && ordered_before(booking->turn, state->queue.items[place - 1]->turn); place--)
        state->queue.items[place] = state->queue.items[place - 1];
    keep_waiting(state, booking, place);
}

/* Returns whether the job may have a reservation, which then counts against its user. */
static bool admit(struct conservative *state, struct booking *booking)
{
    const bool over_limit = !is_within_limits(state, booking);
    if (over_limit != booking->over_limit)
        sim_tag(state->sim, booking->job, over_limit);
    booking->over_limit = over_limit;
    if (over_limit)
        append(state, &state->over_limit, booking);
    else
        count_against_limits(state, booking, 1);
    return !over_limit;
}

/* The jobs that their users' limits now allow arrive again. */
static void review_limits(struct conservative *state)
{
    size_t kept = 0;
    for (size_t i = 0; i < state->over_limit.count; i++) {
        struct booking *booking = state->over_limit.items[i];
        if (is_within_limits(state, booking))
            append(state, &state->arrivals, booking);
        else
            state->over_limit.items[kept++] = booking;
    }
    state->over_limit.count = kept;
}

static void conservative_schedule(void *context)
{
    struct conservative *state = context;
    queue_order_advance(&state->order);
    if (state->job_ended || state->next_due <= sim_now(state->sim))
        sweep_queue(state, state->order.backfill, state->job_ended);
    if (state->job_ended)
        review_limits(state);
    state->job_ended = false;
    plan_afresh_while_void(state);

    sort_by_rule(state, &state->arrivals, state->order.queue);
    for (size_t i = 0; i < state->arrivals.count && !sim_has_failed(state->sim); i++) {
        if (admit(state, state->arrivals.items[i]) && !start_or_reserve(state, state->arrivals.items[i]))
            enqueue(state, state->arrivals.items[i]);
        plan_afresh_while_void(state);
    }
    state->arrivals.count = 0;
    if (!sim_has_failed(state->sim))
        sim_wake_at(state->sim, state->next_due);
}

static void conservative_diagnose(void *context, sim_job job, struct sim_hold *hold)
{
    const struct conservative *state = context;
    hold->over_limit = state->of_job[job]->over_limit && lacking_countable(state, state->of_job[job]) == SIM_NONE;
}

static void conservative_describe(void *context, sim_job job, char *text, size_t size)
{
    const struct conservative *state = context;
    const struct booking *booking = state->of_job[job];
    if (!booking || sim_job_state(state->sim, job) != SIM_JOB_WAITING)
        return;
    if (booking->over_limit && lacking_countable(state, booking) != SIM_NONE)
        snprintf(text, size, "It has no reservation, because earlier jobs hold or are promised too many of %s.",
                 sim_countable_name(state->sim, lacking_countable(state, booking)));
    else if (booking->over_limit)
        user_limits_describe(&state->limits, job, text, size);
    else if (booking->start == SIM_NEVER)
        snprintf(text, size, "It has no reservation, because too few of the nodes that it needs can be had.");
    else
        snprintf(text, size, "Its reservation is %s away, in the first gap of %s that delays no other job.",
                 duration_describe(booking->start - sim_now(state->sim)).text,
                 duration_describe(booking->end - booking->start).text);
    queue_order_describe(&state->order, job, text, size);
}

const struct sim_policy policy_conservative = {
    .version = SIM_POLICY_VERSION,
    .name = "conservative",
    .keys = conservative_keys,
    .capabilities = SIM_TAKES_ORDER | SIM_HOLDS_BY_TAG | SIM_PLANS_AROUND_WINDOWS,
    .create = conservative_create,
    .destroy = conservative_destroy,
    .submit = conservative_submit,
    .restore = conservative_restore,
    .release = conservative_release,
    .withdraw = conservative_withdraw,
    .change = conservative_change,
    .schedule = conservative_schedule,
    .diagnose = conservative_diagnose,
    .describe = conservative_describe,
};
