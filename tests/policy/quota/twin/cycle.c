#include "tests/policy/quota/twin/state.h"

#include <string.h>

struct twin_cycle {
    struct twin *twin;
    struct twin_plan plans[TWIN_MEMBERS]; /* by team; the job is SIM_NONE where there is no head */
    twin_request booked[TWIN_MEMBERS];
    struct twin_list victims, evictors, starters;
    sim_job guarded; /* the starving job that later borrowers of one type give way to */
    uint32_t guarded_type;
    bool changed, stopped_a_job;
};

void twin_wake(struct twin *twin, uint32_t team)
{
    twin->unsettled = true;
    for (struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++)
        if (team == SIM_NONE || twin_root(twin, job->team) == twin_root(twin, team))
            job->parked = job->class_parked = false;
}

static bool is_more_urgent(const struct twin *twin, sim_job a, sim_job b)
{
    const struct twin_job *x = &twin->jobs[a], *y = &twin->jobs[b];
    return x->priority != y->priority     ? x->priority > y->priority
           : x->timestamp != y->timestamp ? x->timestamp < y->timestamp
                                          : a < b;
}

static sim_job head_of(const struct twin *twin, uint32_t team)
{
    sim_job head = SIM_NONE;
    for (sim_job job = 0; job < twin->job_count; job++) {
        if (twin->jobs[job].team != team || !twin->jobs[job].waits || twin->jobs[job].parked)
            continue;
        if (job == twin->members[team].sticky)
            return job;
        if (head == SIM_NONE || is_more_urgent(twin, job, head))
            head = job;
    }
    return head;
}

static bool is_starving(const struct twin *twin, sim_job job)
{
    return twin->starvation_limit && sim_now(twin->sim) - twin->trace->jobs.items[job].submit >= twin->starvation_limit;
}

/* ---- The order of heads ---- */

struct twin_standing {
    bool over;
    struct twin_share share;
};

static struct twin_standing standing_of(struct twin *twin, const struct twin_plan *plan, uint32_t child)
{
    if (!twin->fair_share)
        return (struct twin_standing){.share.value = plan->level};
    twin_add(twin, twin->jobs[plan->job].team, plan->request, 1);
    const struct twin_standing standing = {twin_is_over(twin, child, twin_cells_of(plan->request)),
                                           twin_share(twin, child)};
    twin_add(twin, twin->jobs[plan->job].team, plan->request, -1);
    return standing;
}

/* SIM_NONE stands for all trees together. */
static struct twin_plan *offer_of(struct twin_cycle *cycle, uint32_t member)
{
    struct twin *twin = cycle->twin;
    if (member < twin->team_count)
        return cycle->plans[member].job == SIM_NONE || cycle->plans[member].handled ? NULL : &cycle->plans[member];
    struct twin_plan *best = NULL;
    struct twin_standing leading = {0};
    for (uint32_t child = 0; child < twin->member_count; child++) {
        struct twin_plan *plan = twin->members[child].parent == member ? offer_of(cycle, child) : NULL;
        if (!plan)
            continue;
        const struct twin_standing standing = standing_of(twin, plan, child);
        const int order = standing.over != leading.over ? standing.over - leading.over
                                                        : twin_compare_shares(standing.share, leading.share);
        if (!best || order < 0 || (order == 0 && is_more_urgent(twin, plan->job, best->job))) {
            best = plan;
            leading = standing;
        }
    }
    return best;
}

/* ---- Handling a head ---- */

static void book(struct twin_cycle *cycle, uint32_t team, const twin_request amounts)
{
    twin_add(cycle->twin, team, amounts, 1);
    memcpy(cycle->booked[team], amounts, sizeof(twin_request));
}

static void remove_all(struct twin *twin, const struct twin_list *list, bool removed)
{
    for (uint32_t i = 0; i < list->count; i++)
        twin_remove(twin, list->jobs[i], removed);
}

static bool is_listed(const struct twin_list *list, sim_job job)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->jobs[i] == job)
            return true;
    return false;
}

static bool fails(const struct twin_plan *plan)
{
    return plan->mode != TWIN_FIT && !plan->victims.count;
}

static void fail(struct twin_cycle *cycle, const struct twin_plan *plan)
{
    struct twin *twin = cycle->twin;
    const struct twin_job *head = &twin->jobs[plan->job];
    if (plan->cursor || twin->members[head->team].rules.strict_fifo || is_starving(twin, plan->job))
        return;
    cycle->changed = twin->jobs[head->class].class_parked = true;
    for (struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++)
        job->parked |= job->waits && job->class == head->class;
}

static void reserve(struct twin_cycle *cycle, const struct twin_plan *plan)
{
    const uint32_t index = cycle->twin->jobs[plan->job].team;
    const struct twin_member *team = &cycle->twin->members[index];
    twin_request amounts;
    for (int cell = 0; cell < CELLS; cell++) {
        const int64_t most = team->nominal[cell] + (plan->level ? team->borrow_limit[cell] : 0);
        amounts[cell] = positive(lesser(plan->request[cell], most - team->used[cell]));
    }
    book(cycle, index, amounts);
    cycle->twin->bookings[cycle->twin->booking_count++] = plan;
}

static void await(struct twin_cycle *cycle, struct twin_plan *plan)
{
    const uint32_t team = cycle->twin->jobs[plan->job].team;
    book(cycle, team, plan->request);
    cycle->twin->bookings[cycle->twin->booking_count++] = plan;
    plan->cursor = 0;
    if (!cycle->twin->members[team].rules.strict_fifo)
        cycle->twin->members[team].sticky = plan->job;
    for (uint32_t i = 0; i < plan->victims.count; i++) {
        if (!is_listed(&cycle->victims, plan->victims.jobs[i])) {
            cycle->victims.jobs[cycle->victims.count++] = plan->victims.jobs[i];
            cycle->evictors.jobs[cycle->evictors.count++] = plan->job;
        }
    }
}

static void start(struct twin_cycle *cycle, struct twin_plan *plan)
{
    struct twin *twin = cycle->twin;
    struct twin_job *job = &twin->jobs[plan->job];
    struct twin_member *team = &twin->members[job->team];
    twin_update_averages(twin, job->team);
    twin_add(twin, job->team, plan->request, 1);
    memcpy(job->held, plan->request, sizeof job->held);
    job->type = plan->type;
    job->waits = false;
    job->holds = job->admitted_in_cycle = cycle->changed = true;
    job->admitted_at = sim_now(twin->sim);
    job->shielded = job->evictions_to_shield >= 3;
    job->admitted_starving = is_starving(twin, plan->job);
    plan->cursor = 0;
    team->changed_in = twin->cycle;
    if (team->sticky == plan->job)
        team->sticky = SIM_NONE;
    cycle->starters.jobs[cycle->starters.count++] = plan->job;
    twin->bookings[twin->booking_count++] = plan;
    if (twin->by_placement) {
        sim_admit(twin->sim, plan->job, plan->type);
        twin_note_admission(twin, plan->job, false);
        sim_place_admitted(twin->sim);
    }
}

static bool shares_a_victim(const struct twin_cycle *cycle, const struct twin_plan *plan)
{
    for (uint32_t i = 0; i < plan->victims.count && !plan->awaiting; i++)
        if (is_listed(&cycle->victims, plan->victims.jobs[i]))
            return true;
    return false;
}

struct twin_verdict {
    bool fits, stands;
};

/* With the cycle's victims and its own removed. */
static struct twin_verdict judge(struct twin_cycle *cycle, const struct twin_plan *plan)
{
    struct twin *twin = cycle->twin;
    remove_all(twin, &cycle->victims, true);
    remove_all(twin, &plan->victims, true);
    const struct twin_verdict verdict = {twin_fits(twin, twin->jobs[plan->job].team, plan->request),
                                         !twin->by_topology || twin_placement_stands(twin, plan)};
    remove_all(twin, &plan->victims, false);
    remove_all(twin, &cycle->victims, false);
    return verdict;
}

static void handle(struct twin_cycle *cycle, struct twin_plan *plan)
{
    struct twin *twin = cycle->twin;
    const uint32_t team = twin->jobs[plan->job].team;
    if (plan->job > cycle->guarded && plan->type == cycle->guarded_type && plan->level && !plan->awaiting) {
        fail(cycle, plan);
        return;
    }
    const bool overlaps = shares_a_victim(cycle, plan);
    if (overlaps && twin->by_placement)
        return;
    if (overlaps) {
        remove_all(twin, &cycle->victims, true);
        *plan = twin_plan(twin, plan->job, 0, plan->type);
        remove_all(twin, &cycle->victims, false);
        if (plan->mode == TWIN_FIT) {
            await(cycle, plan);
            return;
        }
    } else if (twin->by_topology && plan->mode != TWIN_NONE && !plan->awaiting) {
        const struct twin_verdict verdict = judge(cycle, plan);
        if (verdict.fits && !verdict.stands)
            *plan = twin_plan(twin, plan->job, 0, plan->type);
    }
    if (fails(plan)) {
        if (plan->mode == TWIN_PREEMPT && twin->members[team].rules.reclaim != PREEMPT_ANY)
            reserve(cycle, plan);
        fail(cycle, plan);
        return;
    }
    if (plan->mode == TWIN_FIT && twin->blocks_admission && cycle->starters.count)
        return;
    const struct twin_verdict verdict = judge(cycle, plan);
    if (verdict.fits && verdict.stands && !shares_a_victim(cycle, plan) &&
        twin_has_room(twin, plan->job, plan->type, &plan->victims))
        (plan->mode == TWIN_FIT ? start : await)(cycle, plan);
}

/* That of the plan, or else the first on which only other teams' use is in the job's way. */
static uint32_t type_to_guard(const struct twin *twin, const struct twin_plan *plan)
{
    if (!fails(plan))
        return plan->type;
    const sim_job job = plan->job;
    const uint32_t team = twin->jobs[job].team;
    const struct quota_holder *holder = &twin->hierarchy->teams[team].holder;
    for (const struct quota *quota = holder->quotas; quota < holder->quotas + holder->quota_count; quota++) {
        twin_request request;
        bool suits = twin_request_on(twin, job, quota->type, request) && twin->obtainable[quota->type];
        for (int cell = 0; cell < CELLS; cell++)
            suits &= !request[cell] || twin->members[team].used[cell] + request[cell] <= twin_most(twin, team, cell);
        if (suits)
            return quota->type;
    }
    return SIM_NONE;
}

static void handle_tree(struct twin_cycle *cycle, uint32_t root)
{
    struct twin *twin = cycle->twin;
    cycle->guarded = SIM_NONE;
    for (uint32_t team = 0; team < twin->team_count; team++) {
        const sim_job job = cycle->plans[team].job;
        if (job < cycle->guarded && (root == SIM_NONE || twin_root(twin, team) == root) && is_starving(twin, job) &&
            type_to_guard(twin, &cycle->plans[team]) != SIM_NONE) {
            cycle->guarded = job;
            cycle->guarded_type = type_to_guard(twin, &cycle->plans[team]);
        }
    }
    for (struct twin_plan *plan; (plan = offer_of(cycle, root)); plan->handled = true) {
        handle(cycle, plan);
        twin->jobs[plan->job].cursor = plan->cursor;
        twin->jobs[plan->job].cursor_set_in = twin->cycle;
    }
}

/* By topology, trees share the nodes: they are in one order, or with fair share cohorts go before lone teams. */
static void handle_trees(struct twin_cycle *cycle)
{
    const struct twin *twin = cycle->twin;
    if (twin->by_topology && !twin->fair_share) {
        handle_tree(cycle, SIM_NONE);
        return;
    }
    for (uint32_t i = 0; i < twin->member_count; i++) {
        const uint32_t root = twin->by_topology ? (twin->team_count + i) % twin->member_count : i;
        if (twin->members[root].parent == SIM_NONE)
            handle_tree(cycle, root);
    }
}

/* ---- Cycles ---- */

static void evict(struct twin_cycle *cycle, sim_job victim, sim_job by)
{
    struct twin *twin = cycle->twin;
    if (twin->jobs[victim].evicted_for != SIM_NONE)
        return;
    sim_preempt(twin->sim, victim, by);
    twin->jobs[victim].evicted_for = by;
    twin->jobs[victim].evictions_to_shield++;
    if (++twin->jobs[victim].evictions >= 3 && !twin->looped) {
        sim_report_eviction_loop(twin->sim, victim, by);
        twin->looped = true;
    }
    if (++twin->meter >= twin->storm_limit && twin->storm_limit)
        sim_report_eviction_storm(twin->sim);
    cycle->changed = true;
    cycle->stopped_a_job |= sim_job_state(twin->sim, victim) != SIM_JOB_STOPPING;
}

static void finish_cycle(struct twin_cycle *cycle)
{
    struct twin *twin = cycle->twin;
    for (uint32_t team = 0; team < twin->team_count; team++)
        twin_add(twin, team, cycle->booked[team], -1);
    twin->booking_count = 0;
    if (cycle->victims.count)
        sim_place_admitted(twin->sim);
    for (uint32_t i = 0; i < cycle->victims.count; i++)
        evict(cycle, cycle->victims.jobs[i], cycle->evictors.jobs[i]);
    for (uint32_t i = 0; i < cycle->starters.count; i++) {
        const sim_job job = cycle->starters.jobs[i];
        twin->jobs[job].admitted_in_cycle = false;
        const bool fails = !twin->by_placement && twin_request_fails(twin, &cycle->plans[twin->jobs[job].team]);
        if (twin->by_topology)
            twin_admit_on_placement(twin, &cycle->plans[twin->jobs[job].team]);
        else if (!twin->by_placement)
            sim_admit(twin->sim, job, twin->jobs[job].type);
        if (!twin->by_placement)
            cycle->stopped_a_job |= twin_note_admission(twin, job, fails);
        if (is_starving(twin, job))
            twin_wake(twin, twin->jobs[job].team);
    }
    if (cycle->starters.count && twin->min_runtime)
        sim_place_admitted(twin->sim);
    for (uint32_t team = 0; team < twin->team_count; team++)
        if (cycle->plans[team].job != SIM_NONE && sim_job_state(twin->sim, cycle->plans[team].job) == SIM_JOB_WAITING)
            sim_reduce_job(twin->sim, cycle->plans[team].job, 0);
}

/* Kueue searches by halves for the fewest tasks that the job has to give up. */
static struct twin_plan plan_any_size(struct twin *twin, sim_job job, uint32_t cursor)
{
    struct twin_plan plan = twin_plan(twin, job, cursor, SIM_NONE);
    const uint32_t tasks = sim_job_tasks(twin->sim, job).count, fewest = sim_job_min_tasks(twin->sim, job);
    if (!fewest || !fails(&plan))
        return plan;
    uint32_t found = 0;
    for (uint32_t low = 0, high = tasks - fewest + 1; low < high;) {
        const uint32_t fewer = (low + high) / 2;
        sim_reduce_job(twin->sim, job, fewer ? tasks - fewer : 0);
        plan = twin_plan(twin, job, cursor, SIM_NONE);
        found = fails(&plan) ? found : tasks - fewer;
        low = fails(&plan) ? fewer + 1 : low;
        high = fails(&plan) ? high : fewer;
    }
    sim_reduce_job(twin->sim, job, found);
    return twin_plan(twin, job, cursor, SIM_NONE);
}

/* Returns false if no team has a head. */
static bool plan_heads(struct twin_cycle *cycle)
{
    struct twin *twin = cycle->twin;
    bool any = false;
    for (uint32_t team = 0; team < twin->team_count; team++) {
        const sim_job head = cycle->plans[team].job = head_of(twin, team);
        if (head == SIM_NONE)
            continue;
        twin->cycle += !any;
        any = true;
        const struct twin_job *job = &twin->jobs[head];
        const bool outdated =
            job->cursor_set_in + 1 < twin->cycle && job->cursor_set_in <= twin->members[team].changed_in;
        cycle->plans[team] = plan_any_size(twin, head, outdated ? 0 : job->cursor);
    }
    return any;
}

void twin_run_cycles(struct twin *twin)
{
    struct names seen = {0};
    bool stopped_a_job = false;
    for (bool repeats = false; !repeats && !stopped_a_job;) {
        struct twin_cycle cycle = {.twin = twin};
        stopped_a_job = twin_admission_is_blocked(twin);
        if (stopped_a_job || !plan_heads(&cycle))
            break;
        handle_trees(&cycle);
        finish_cycle(&cycle);
        stopped_a_job = cycle.stopped_a_job;
        if (cycle.changed) {
            names_free(&seen);
            seen = (struct names){0};
            continue;
        }
        uint32_t cursors[TWIN_JOBS];
        for (sim_job job = 0; job < twin->job_count; job++)
            cursors[job] = twin->jobs[job].cursor;
        const size_t count = seen.texts.count;
        repeats = names_intern(&seen, cursors, twin->job_count * sizeof *cursors) < count;
    }
    names_free(&seen);
    twin->unsettled = stopped_a_job;
}
