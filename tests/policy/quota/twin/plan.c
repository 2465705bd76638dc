#include "tests/policy/quota/twin/state.h"

enum twin_grade { NO_FIT, BLOCKED, PREEMPT, RECLAIM, FIT };

struct twin_rating {
    enum twin_grade grade;
    uint32_t level, highest_level;
    unsigned short_cells;
};

static uint32_t level_of(const struct twin *twin, uint32_t team, const twin_request request)
{
    uint32_t highest = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        bool covered;
        const uint32_t level = request[cell] ? twin_level(twin, team, cell, request[cell], &covered) : 0;
        highest = level > highest ? level : highest;
    }
    return highest;
}

static struct twin_rating rate_by_victims(struct twin *twin, sim_job job, uint32_t type, const twin_request request,
                                          unsigned short_cells)
{
    const struct twin_list victims = twin_victims(twin, job, type, request, short_cells);
    enum twin_grade grade = victims.count ? RECLAIM : BLOCKED;
    for (uint32_t i = 0; i < victims.count; i++) {
        twin_remove(twin, victims.jobs[i], true);
        if (twin->jobs[victims.jobs[i]].team == twin->jobs[job].team)
            grade = PREEMPT;
    }
    const uint32_t level = level_of(twin, twin->jobs[job].team, request);
    for (uint32_t i = 0; i < victims.count; i++)
        twin_remove(twin, victims.jobs[i], false);
    return (struct twin_rating){grade, level, level, short_cells};
}

static struct twin_rating rate_cell(struct twin *twin, sim_job job, int cell, int64_t amount)
{
    const uint32_t team = twin->jobs[job].team;
    const struct twin_rules *rules = &twin->members[team].rules;
    bool covered;
    const uint32_t level = twin_level(twin, team, cell, amount, &covered);
    if (amount > twin_most(twin, team, cell))
        return (struct twin_rating){.grade = NO_FIT};
    if (amount <= twin_free(twin, team, cell))
        return (struct twin_rating){FIT, level, level, 0};
    if (!(amount <= twin->members[team].nominal[cell] || covered || rules->borrow_within_cohort != PREEMPT_NEVER ||
          (twin->fair_share && rules->reclaim != PREEMPT_NEVER)))
        return (struct twin_rating){.grade = NO_FIT};
    twin_request alone = {0};
    alone[cell] = amount;
    return rate_by_victims(twin, job, (uint32_t)cell / KINDS, alone, 1U << cell);
}

static bool is_better(struct twin_rating a, struct twin_rating b)
{
    return a.grade > b.grade || (a.grade == b.grade && a.level < b.level);
}

static struct twin_rating rate_type(struct twin *twin, sim_job job, uint32_t type, const twin_request request)
{
    struct twin_rating whole = {.grade = FIT};
    for (int cell = 0; cell < CELLS; cell++) {
        if (!request[cell])
            continue;
        const struct twin_rating part = rate_cell(twin, job, cell, request[cell]);
        if (is_better(whole, part)) {
            whole.grade = part.grade;
            whole.level = part.level;
        }
        whole.highest_level = part.level > whole.highest_level ? part.level : whole.highest_level;
        whole.short_cells |= part.short_cells;
    }
    if (!twin->by_placement || whole.grade == NO_FIT || (whole.grade == FIT && twin_has_room(twin, job, type, NULL)))
        return whole;
    return rate_by_victims(twin, job, type, request, whole.short_cells ? whole.short_cells : twin_cells_of(request));
}

static void place_without_victims(struct twin *twin, struct twin_plan *plan)
{
    for (uint32_t i = 0; i < plan->victims.count; i++)
        twin_remove(twin, plan->victims.jobs[i], true);
    twin_place_admitted(twin, plan->job, plan->type, false, &plan->placement);
    for (uint32_t i = 0; i < plan->victims.count; i++)
        twin_remove(twin, plan->victims.jobs[i], false);
}

static void finish_by_topology(struct twin *twin, struct twin_plan *plan)
{
    if (plan->mode == TWIN_FIT && twin_place_admitted(twin, plan->job, plan->type, false, &plan->placement))
        return;
    plan->mode = twin_place_admitted(twin, plan->job, plan->type, true, &plan->placement) ? TWIN_PREEMPT : TWIN_NONE;
    if (plan->mode == TWIN_NONE)
        return;
    twin->victims_must_make_room = true;
    plan->victims = twin_victims(twin, plan->job, plan->type, plan->request, twin_cells_of(plan->request));
    twin->victims_must_make_room = false;
    if (plan->victims.count)
        place_without_victims(twin, plan);
}

/* A job whose victims are in their grace period waits for those. */
static void await_earlier_victims(struct twin *twin, struct twin_plan *plan)
{
    struct twin_list stopping = {.count = 0};
    for (sim_job job = 0; job < twin->job_count; job++)
        if (twin->jobs[job].holds && twin->jobs[job].evicted_for == plan->job)
            stopping.jobs[stopping.count++] = job;
    if (!stopping.count)
        return;
    *plan = (struct twin_plan){.job = plan->job,
                               .mode = TWIN_PREEMPT,
                               .type = twin->jobs[stopping.jobs[0]].type,
                               .victims = stopping,
                               .awaiting = true};
    twin_request_on(twin, plan->job, plan->type, plan->request);
    plan->level = level_of(twin, twin->jobs[plan->job].team, plan->request);
    if (twin->by_topology)
        place_without_victims(twin, plan);
}

struct twin_plan twin_plan(struct twin *twin, sim_job job, uint32_t cursor, uint32_t only)
{
    const struct twin_rules *rules = &twin->members[twin->jobs[job].team].rules;
    const struct quota_holder *holder = &twin->hierarchy->teams[twin->jobs[job].team].holder;
    struct twin_plan plan = {.job = job, .type = SIM_NONE};
    struct twin_rating best = {.grade = NO_FIT};
    bool stops = false;
    for (uint32_t at = cursor; !stops && at < holder->quota_count; at++) {
        const uint32_t type = holder->quotas[at].type;
        twin_request request;
        if (!twin->obtainable[type] || (only != SIM_NONE && type != only) || !twin_request_on(twin, job, type, request))
            continue;
        const struct twin_rating rating = rate_type(twin, job, type, request);
        stops = !(rating.grade <= BLOCKED || (rating.grade != FIT && rules->preempt_tries_next_type) ||
                  (rating.level > 0 && rules->borrow_tries_next_type));
        if (stops || is_better(rating, best)) {
            best = rating;
            plan.type = type;
        }
        plan.cursor = stops ? (at + 1) % holder->quota_count : 0;
    }
    if (best.grade != NO_FIT) {
        plan.mode = best.grade == FIT ? TWIN_FIT : TWIN_PREEMPT;
        plan.level = best.highest_level;
        twin_request_on(twin, job, plan.type, plan.request);
    }
    if (twin->by_topology && plan.mode != TWIN_NONE)
        finish_by_topology(twin, &plan);
    else if (plan.mode == TWIN_PREEMPT)
        plan.victims = twin_victims(twin, job, plan.type, plan.request, best.short_cells);
    if (plan.mode != TWIN_FIT && only == SIM_NONE && !twin->real_timing)
        await_earlier_victims(twin, &plan);
    return plan;
}
