#include "policy/batch/conservative_profile.h"

#include <string.h>

static int32_t task_needs(const struct booking *booking, int resource)
{
    return resource < SIM_MIG ? booking->tasks.each[resource] : booking->mig[resource - SIM_MIG];
}

static size_t step_at(const struct node_profile *profile, sim_time time)
{
    size_t at = 0;
    while (at + 1 < profile->steps.count && profile->steps.items[at + 1].from <= time)
        at++;
    return at;
}

static sim_time step_end(const struct node_profile *profile, size_t at)
{
    return at + 1 < profile->steps.count ? profile->steps.items[at + 1].from : SIM_NEVER;
}

/* ---- Reserving ---- */

static void remove_steps(struct node_profile *profile, size_t first, size_t count)
{
    struct profile_step *gone = profile->steps.items + first;
    profile->steps.count -= count;
    memmove(gone, gone + count, (profile->steps.count - first) * sizeof *gone);
}

static size_t begin_step_at(struct node_profile *profile, sim_time time)
{
    const size_t at = step_at(profile, time);
    struct profile_step *step = profile->steps.items + at;
    if (step->from == time)
        return at;
    memmove(step + 1, step, (profile->steps.count++ - at) * sizeof *step);
    step[1].from = time;
    return at + 1;
}

static void join_if_same(struct node_profile *profile, size_t at)
{
    const struct profile_step *step = profile->steps.items + at;
    if (at && memcmp(&step->load, &step[-1].load, sizeof step->load) == 0)
        remove_steps(profile, at, 1);
}

static void add_load(struct reserved_load *load, const struct booking *booking, int32_t tasks)
{
    const int32_t jobs = tasks > 0 ? 1 : -1;
    load->jobs += jobs;
    load->counted_jobs += booking->countables ? (uint32_t)jobs * (booking->job + 1) : 0;
    if (booking->tasks.exclusive) {
        load->exclusive_jobs += jobs;
        return;
    }
    for (int resource = 0; resource < SIM_RESOURCES; resource++)
        load->of[resource] += task_needs(booking, resource) * tasks;
}

static bool list_counted(struct node_profile *profile, const struct booking *booking, int32_t tasks)
{
    if (tasks > 0)
        return VECTOR_PUSH(profile->counted, (struct counted_reservation){booking, tasks});
    for (size_t i = 0; i < profile->counted.count; i++)
        if (profile->counted.items[i].booking == booking)
            profile->counted.items[i] = profile->counted.items[--profile->counted.count];
    return true;
}

bool profile_reserve(struct node_profile *profile, const struct booking *booking, int32_t tasks, sim_time now)
{
    if (booking->countables && !list_counted(profile, booking, tasks))
        return false;
    if (booking->end <= now)
        return true;
    if (!VECTOR_RESERVE(profile->steps, profile->steps.count + 3))
        return false;
    if (!profile->steps.count)
        profile->steps.items[profile->steps.count++] = (struct profile_step){0};
    const size_t past = step_at(profile, now);
    if (past)
        remove_steps(profile, 0, past);
    profile->steps.items[0].from = now;

    const size_t first = begin_step_at(profile, booking->start > now ? booking->start : now);
    const size_t end = begin_step_at(profile, booking->end);
    for (size_t at = first; at < end; at++)
        add_load(&profile->steps.items[at].load, booking, tasks);
    join_if_same(profile, end);
    join_if_same(profile, first);
    return true;
}

/* ---- Looking for room ---- */

/* A walk through a node's future. The load is the same from `from` to `until`. */
struct load_walk {
    const struct node_offer *offer;
    const struct room_search *search;
    sim_time from, until;
    size_t step;
    uint32_t occupant;           /* the running job that ends next, or 0 */
    int32_t held[SIM_RESOURCES]; /* by that one and those after it */
};

static uint32_t tasks_on(struct sim *sim, sim_job job, uint32_t node)
{
    uint32_t count = 0;
    const struct sim_span *spans = sim_job_nodes(sim, job, &count);
    for (uint32_t i = 0; i < count; i++)
        if (node - spans[i].first < spans[i].count)
            return spans[i].tasks;
    return 0;
}

static void count_partitions(struct load_walk *walk, sim_job job, int32_t sign)
{
    struct sim *sim = walk->search->sim;
    const struct sim_tasks tasks = sim_job_tasks(sim, job);
    const int64_t *demand = sim_job_demand(sim, job, SIM_NONE)->of, here = tasks_on(sim, job, walk->offer->node);
    for (int r = SIM_MIG; r < SIM_RESOURCES; r++)
        walk->held[r] +=
            sign * (tasks.exclusive ? walk->offer->capacity[r] : (int32_t)(demand[r] / tasks.count * here));
}

static inline void count_occupant(struct load_walk *walk, const struct sim_occupant *occupant, int32_t sign)
{
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        walk->held[r] += sign * occupant->holds[r];
    if (walk->search->booking->resources > SIM_BASIC_RESOURCES)
        count_partitions(walk, occupant->job, sign);
}

static inline void find_next_change(struct load_walk *walk)
{
    const sim_time end = walk->occupant ? walk->search->occupancy->occupants[walk->occupant].end : SIM_NEVER;
    const sim_time step = step_end(walk->offer->profile, walk->step);
    walk->until = end < step ? end : step;
}

static inline struct load_walk walk_from(const struct node_offer *offer, const struct room_search *search,
                                         sim_time time)
{
    const struct sim_occupancy *occupancy = search->occupancy;
    const struct sim_occupant *all = occupancy->occupants;
    struct load_walk walk = {.offer = offer, .search = search, .from = time, .step = step_at(offer->profile, time)};
    for (uint32_t i = occupancy->last_end[offer->node] > time ? occupancy->first[offer->node] : 0; i; i = all[i].next) {
        if (all[i].end <= time)
            continue;
        walk.occupant = walk.occupant ? walk.occupant : i;
        count_occupant(&walk, &all[i], 1);
    }
    find_next_change(&walk);
    return walk;
}

static inline void walk_on(struct load_walk *walk)
{
    const struct sim_occupant *all = walk->search->occupancy->occupants;
    walk->from = walk->until;
    walk->step += step_end(walk->offer->profile, walk->step) == walk->from && walk->from != SIM_NEVER;
    for (; walk->occupant && all[walk->occupant].end <= walk->from; walk->occupant = all[walk->occupant].next)
        count_occupant(walk, &all[walk->occupant], -1);
    find_next_change(walk);
}

static inline const struct reserved_load *reserved_during(const struct load_walk *walk)
{
    static const struct reserved_load none;
    const struct node_profile *profile = walk->offer->profile;
    return profile->steps.count ? &profile->steps.items[walk->step].load : &none;
}

/* Whether the walk is at the present, or every job that runs on the node now is still there. */
static inline bool is_as_now(const struct load_walk *walk)
{
    const struct room_search *search = walk->search;
    if (walk->from == search->now)
        return true;
    return walk->occupant && walk->occupant == search->occupancy->first[walk->offer->node];
}

/* How many of a countable are neither held nor reserved. */
static int64_t countable_left(const struct load_walk *walk, uint32_t countable)
{
    struct sim *sim = walk->search->sim;
    const struct sim_occupant *all = walk->search->occupancy->occupants;
    const struct node_profile *profile = walk->offer->profile;
    int64_t left = sim_node_countable(sim, walk->search->booking->job, walk->offer->node, countable);
    for (uint32_t i = walk->occupant; i; i = all[i].next) {
        const int64_t *held = sim_job_countables(sim, all[i].job);
        left -=
            held ? held[countable] / sim_job_tasks(sim, all[i].job).count * tasks_on(sim, all[i].job, walk->offer->node)
                 : 0;
    }
    for (size_t i = 0; i < profile->counted.count; i++) {
        const struct booking *other = profile->counted.items[i].booking;
        if (other->start <= walk->from && walk->from < other->end)
            left -= other->countables[countable] / other->tasks.count * profile->counted.items[i].tasks;
    }
    return left;
}

static uint32_t room_by_countables(const struct load_walk *walk, uint32_t room)
{
    const struct booking *booking = walk->search->booking;
    for (uint32_t i = 0; room && i < sim_node_countable_count(walk->search->sim); i++) {
        const int64_t need = booking->countables[i] / booking->tasks.count, left = need ? countable_left(walk, i) : 0;
        if (need && need * room > left)
            room = left < need ? 0 : (uint32_t)(left / need);
    }
    return room;
}

static inline uint32_t room_during(const struct load_walk *walk)
{
    const struct booking *booking = walk->search->booking;
    const struct reserved_load *load = reserved_during(walk);
    uint32_t room = is_as_now(walk) ? walk->offer->most_now : walk->offer->most;
    if (!load->jobs && !walk->occupant)
        return room;
    if (load->exclusive_jobs || booking->tasks.exclusive)
        return 0;
    for (int r = 0; r < booking->resources && room; r++) {
        const int32_t need = task_needs(booking, r), left = walk->offer->capacity[r] - walk->held[r] - load->of[r];
        if (need && (int64_t)need * room > left)
            room = left < need ? 0 : (uint32_t)(left / need);
    }
    return booking->countables ? room_by_countables(walk, room) : room;
}

/* The beginning of the first period that is long enough and has room for a task, after the walk's own. */
static sim_time first_gap(struct load_walk *walk)
{
    sim_time start = walk->until;
    while (walk->until < search_end(walk->search, start) && walk->until != SIM_NEVER) {
        walk_on(walk);
        if (!room_during(walk))
            start = walk->until;
    }
    return start;
}

void offer_evaluate(struct node_offer *offer, const struct room_search *search, sim_time start)
{
    offer->room = offer->most;
    offer->better = SIM_NEVER;
    for (struct load_walk walk = walk_from(offer, search, start);; walk_on(&walk)) {
        const uint32_t room = room_during(&walk);
        if (room <= offer->room && room < offer->most) {
            offer->room = room;
            offer->better = room ? walk.until : first_gap(&walk);
        }
        if (!room || walk.until >= search_end(search, start) || walk.until == SIM_NEVER)
            return;
    }
}

void offer_free_at(const struct node_offer *offer, const struct room_search *search, sim_time time, int32_t free[])
{
    const struct load_walk walk = walk_from(offer, search, time);
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        free[r] = offer->capacity[r] - walk.held[r] - reserved_during(&walk)->of[r];
}

struct gap_summary offer_summarize(const struct node_offer *offer, const struct room_search *search)
{
    const struct leading_need need = leading_need_of(search->booking);
    struct gap_summary gaps = {.first = SIM_NEVER, .open_from = search->now};
    for (struct load_walk walk = walk_from(offer, search, search->now); walk.until != SIM_NEVER; walk_on(&walk)) {
        const struct reserved_load *load = reserved_during(&walk);
        const int32_t left = offer->capacity[need.resource] - walk.held[need.resource] - load->of[need.resource];
        if ((load->jobs || walk.occupant) && (load->exclusive_jobs || left < need.amount)) {
            gaps.open_from = walk.until;
        } else {
            gaps.first = gaps.first < walk.from ? gaps.first : walk.from;
            gaps.longest = gaps.longest > walk.until - gaps.open_from ? gaps.longest : walk.until - gaps.open_from;
        }
    }
    gaps.first = gaps.first < gaps.open_from ? gaps.first : gaps.open_from;
    return gaps;
}
