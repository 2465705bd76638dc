/* The plan where any place is as good as another: the number of free places over time. */
#include "policy/batch/conservative_plan.h"

#include <string.h>

struct free_step {
    sim_time from;
    int64_t free;
};

/* What a search found: no gap of this width and length ends by `before`. Jobs come in batches of one size, so the next
 * search can usually begin there. */
struct dead_end {
    int64_t width;
    sim_time length, before;
};

enum { DEAD_END_BITS = 5 };

/* The first level is from now or before. The last is from SIM_NEVER, and only ends the one before it, at which all is
 * free. Neighbours differ. */
struct count_plan {
    struct sim *sim;
    VECTOR(struct free_step) levels;
    size_t last_found; /* an index there; it may be out of date */
    struct dead_end dead_ends[1 << DEAD_END_BITS];
    sim_time farthest_dead_end; /* at least each one's `before` */
};

static void *counts_create(struct sim *sim)
{
    struct count_plan *plan = sim_allocate(sim, 1, sizeof *plan);
    if (!plan || !VECTOR_RESERVE(plan->levels, 2)) {
        sim_out_of_memory(sim);
        return NULL;
    }
    plan->sim = sim;
    plan->levels.items[0] = (struct free_step){0, sim_uniform_places(sim)};
    plan->levels.items[1] = (struct free_step){SIM_NEVER, INT64_MIN};
    plan->levels.count = 2;
    return plan;
}

static void counts_destroy(void *context)
{
    struct count_plan *plan = context;
    VECTOR_FREE(plan->levels);
}

static void remove_levels(struct count_plan *plan, size_t first, size_t count)
{
    struct free_step *gone = plan->levels.items + first;
    plan->levels.count -= count;
    memmove(gone, gone + count, (plan->levels.count - first) * sizeof *gone);
}

static void forget_the_past(struct count_plan *plan)
{
    const sim_time now = sim_now(plan->sim);
    size_t past = 0;
    while (plan->levels.items[past + 1].from <= now)
        past++;
    if (past)
        remove_levels(plan, 0, past);
    plan->levels.items[0].from = now;
}

/* The level that holds `time`, or the first. Jobs come in batches, so it is mostly near the last one. */
static inline size_t level_at(struct count_plan *plan, sim_time time)
{
    const struct free_step *levels = plan->levels.items;
    size_t low = plan->last_found < plan->levels.count ? plan->last_found : 0, end = low + 1;
    for (size_t step = 1; low && levels[low].from > time; step *= 4) {
        end = low;
        low -= step < low ? step : low;
    }
    for (size_t step = 1; end < plan->levels.count && levels[end].from <= time; step *= 4) {
        low = end;
        end = end + step < plan->levels.count ? end + step : plan->levels.count;
    }
    for (size_t count = end - low; count > 1; count -= count / 2)
        low += levels[low + count / 2].from <= time ? count / 2 : 0;
    return plan->last_found = low;
}

/* Makes a level begin at `time`, in room that has been reserved, and returns it. */
static size_t split_at(struct count_plan *plan, sim_time time)
{
    const size_t at = level_at(plan, time);
    struct free_step *level = plan->levels.items + at;
    if (level->from == time)
        return at;
    memmove(level + 1, level, (plan->levels.count++ - at) * sizeof *level);
    level[1].from = time;
    return at + 1;
}

static void join_if_level(struct count_plan *plan, size_t at)
{
    if (at && plan->levels.items[at].free == plan->levels.items[at - 1].free)
        remove_levels(plan, at, 1);
}

static void reopen_dead_ends(struct count_plan *plan, sim_time freed)
{
    if (freed >= plan->farthest_dead_end)
        return;
    for (struct dead_end *known = plan->dead_ends; known < plan->dead_ends + COUNT_OF(plan->dead_ends); known++)
        known->before = known->before < freed ? known->before : freed;
    plan->farthest_dead_end = freed;
}

static void add_free(struct count_plan *plan, sim_time from, sim_time to, int64_t places)
{
    if (from < plan->levels.items[0].from)
        from = plan->levels.items[0].from;
    if (to <= from)
        return;
    if (!VECTOR_RESERVE(plan->levels, plan->levels.count + 2)) {
        sim_out_of_memory(plan->sim);
        return;
    }
    if (places > 0)
        reopen_dead_ends(plan, from);
    const size_t first = split_at(plan, from), end = split_at(plan, to);
    for (size_t at = first; at < end; at++)
        plan->levels.items[at].free += places;
    join_if_level(plan, end);
    join_if_level(plan, first);
}

/* The earliest start for the job. A gap that reaches its own reservation is long enough, so that need not be lifted. */
static sim_time earliest_start_from(const struct free_step *level, const struct booking *booking)
{
    const int64_t width = booking->tasks.count;
    const sim_time booked = booking->start;
    for (;;) {
        while (level->from < booked && level->free < width)
            level++;
        if (level->from >= booked)
            return booked;
        const sim_time start = level->from;
        const sim_time enough = start + booking->estimate < booked ? start + booking->estimate : booked;
        do
            level++;
        while (level->from < enough && level->free >= width);
        if (level->from >= enough)
            return start;
    }
}

static sim_time earliest_start(struct count_plan *plan, const struct booking *booking)
{
    const int64_t width = booking->tasks.count;
    const uint64_t hash = ((uint64_t)booking->estimate * 0x10001 + (uint64_t)width) * 0x9e3779b97f4a7c15U;
    struct dead_end *known = &plan->dead_ends[hash >> (64 - DEAD_END_BITS)];
    if (known->width != width || known->length != booking->estimate)
        *known = (struct dead_end){width, booking->estimate, 0};
    size_t at = level_at(plan, known->before < booking->start ? known->before : booking->start);
    while (at && plan->levels.items[at - 1].free >= width)
        at--;
    const sim_time start = earliest_start_from(plan->levels.items + at, booking);
    known->before = start > known->before ? start : known->before;
    plan->farthest_dead_end = start > plan->farthest_dead_end ? start : plan->farthest_dead_end;
    return start;
}

static void counts_hold(void *context, struct booking *booking)
{
    forget_the_past(context);
    add_free(context, booking->start, booking->end, -(int64_t)booking->tasks.count);
}

static void counts_cancel(void *context, struct booking *booking)
{
    forget_the_past(context);
    add_free(context, booking->start, booking->end, booking->tasks.count);
    booking->start = SIM_NEVER;
}

static void counts_advance(void *context, struct booking *booking)
{
    struct count_plan *plan = context;
    forget_the_past(plan);
    const sim_time start = earliest_start(plan, booking), end = start + booking->estimate;
    if (start == booking->start)
        return;
    /* Where the old and the new reservation overlap, nothing changes. */
    const int64_t width = booking->tasks.count;
    add_free(plan, start, end < booking->start ? end : booking->start, -width);
    if (booking->start != SIM_NEVER)
        add_free(plan, end > booking->start ? end : booking->start, booking->end, width);
    booking->start = start;
    booking->end = end;
}

static bool counts_start(void *context, struct booking *booking)
{
    const struct count_plan *plan = context;
    if (sim_start(plan->sim, booking->job))
        return true;
    sim_fail(plan->sim, "job %s found no room at the time of its reservation", sim_job_name(plan->sim, booking->job));
    return false;
}

const struct planner planner_by_counts = {
    .create = counts_create,
    .destroy = counts_destroy,
    .advance = counts_advance,
    .cancel = counts_cancel,
    .start = counts_start,
    .hold = counts_hold,
};
