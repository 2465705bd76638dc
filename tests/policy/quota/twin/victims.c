#include "tests/policy/quota/twin/state.h"

#include <string.h>

struct twin_search {
    struct twin *twin;
    sim_job job;
    uint32_t team, type;
    const struct twin_rules *rules;
    const int64_t *request;
    unsigned short_cells;
    bool request_added; /* to its team */
    struct twin_list candidates, removed;
};

static bool is_stopping(const struct twin *twin, sim_job job)
{
    return twin->jobs[job].evicted_for != SIM_NONE;
}

/* Before the request is added to its team. */
static bool would_borrow(const struct twin_search *attempt)
{
    twin_add(attempt->twin, attempt->team, attempt->request, 1);
    const bool over = twin_is_over(attempt->twin, attempt->team, attempt->short_cells);
    twin_add(attempt->twin, attempt->team, attempt->request, -1);
    return over;
}

static bool is_eligible(const struct twin_search *attempt, sim_job index)
{
    const struct twin *twin = attempt->twin;
    const struct twin_job *job = &twin->jobs[index];
    if (!job->holds || job->removed || job->shielded || job->admitted_in_cycle ||
        !(twin_cells_of(job->held) & attempt->short_cells) ||
        twin_root(twin, job->team) != twin_root(twin, attempt->team))
        return false;
    if (sim_job_state(twin->sim, index) == SIM_JOB_RUNNING &&
        sim_now(twin->sim) - sim_job_attempt(twin->sim, index).start < twin->min_runtime)
        return false;
    if (job->admitted_starving && job->team != attempt->team && index < attempt->job && would_borrow(attempt))
        return false;
    const enum twin_rule rule = job->team == attempt->team ? attempt->rules->preempt_own : attempt->rules->reclaim;
    const int32_t priority = twin->jobs[attempt->job].priority;
    const bool newer = twin->trace->jobs.items[index].submit > twin->jobs[attempt->job].timestamp;
    return rule == PREEMPT_ANY || (rule != PREEMPT_NEVER && job->priority < priority) ||
           (rule == PREEMPT_LOWER_OR_NEWER_EQUAL && job->priority == priority && newer);
}

static double loss_of(const struct twin *twin, sim_job job)
{
    const sim_time whole_seconds = twin->jobs[job].admitted_at / SIM_SECOND;
    if (!twin->least_lost_work)
        return -(double)whole_seconds;
    if (sim_job_state(twin->sim, job) != SIM_JOB_RUNNING)
        return 0;
    return (double)sim_job_attempt(twin->sim, job).unsaved * sim_job_info(twin->sim, job).size;
}

static bool goes_first(const struct twin_search *attempt, sim_job a, sim_job b)
{
    const struct twin *twin = attempt->twin;
    const struct twin_job *x = &twin->jobs[a], *y = &twin->jobs[b];
    if (is_stopping(twin, a) != is_stopping(twin, b))
        return is_stopping(twin, a);
    if ((x->team == attempt->team) != (y->team == attempt->team))
        return y->team == attempt->team;
    if (x->priority != y->priority && !is_stopping(twin, a))
        return x->priority < y->priority;
    return loss_of(twin, a) != loss_of(twin, b) ? loss_of(twin, a) < loss_of(twin, b) : a < b;
}

static void list_candidates(struct twin_search *attempt)
{
    struct twin_list *list = &attempt->candidates;
    for (sim_job job = 0; job < attempt->twin->job_count; job++) {
        const uint32_t team = attempt->twin->jobs[job].team;
        if (!is_eligible(attempt, job) ||
            (team != attempt->team && !twin_is_over(attempt->twin, team, attempt->short_cells)))
            continue;
        uint32_t at = list->count++;
        for (; at > 0 && goes_first(attempt, job, list->jobs[at - 1]); at--)
            list->jobs[at] = list->jobs[at - 1];
        list->jobs[at] = job;
    }
}

bool twin_has_room(const struct twin *twin, sim_job job, uint32_t type, const struct twin_list *victims)
{
    struct twin_placement unused;
    if (twin->victims_must_make_room)
        return twin_place_admitted(twin, job, type, false, &unused);
    if (!twin->by_placement)
        return true;
    if (!victims || !victims->count)
        return sim_fits(twin->sim, job, type);
    bool fits = sim_forecast_begin(twin->sim, job, type);
    for (uint32_t i = 0; i < victims->count; i++)
        if (sim_job_state(twin->sim, victims->jobs[i]) != SIM_JOB_ADMITTED)
            fits = sim_forecast_without(twin->sim, victims->jobs[i]);
    return fits;
}

static bool passes_test(const struct twin_search *attempt, bool tight)
{
    struct twin *twin = attempt->twin;
    const struct twin_member *team = &twin->members[attempt->team];
    twin_add(twin, attempt->team, attempt->request, -attempt->request_added);
    bool passes = twin_fits(twin, attempt->team, attempt->request);
    for (int cell = 0; tight && cell < CELLS; cell++)
        passes &= !attempt->request[cell] || team->used[cell] + attempt->request[cell] <= team->nominal[cell];
    twin_add(twin, attempt->team, attempt->request, attempt->request_added);
    return passes && twin_has_room(twin, attempt->job, attempt->type, &attempt->removed);
}

/* Returns whether that ends the search. */
static bool remove_and_trim(struct twin_search *attempt, sim_job victim, bool tight)
{
    struct twin_list *removed = &attempt->removed;
    twin_remove(attempt->twin, removed->jobs[removed->count++] = victim, true);
    if (!passes_test(attempt, tight))
        return false;
    for (uint32_t i = removed->count - 1; i-- > 0;) {
        const sim_job spared = removed->jobs[i];
        twin_remove(attempt->twin, spared, false);
        removed->jobs[i] = removed->jobs[--removed->count];
        if (!passes_test(attempt, tight))
            twin_remove(attempt->twin, removed->jobs[removed->count++] = spared, true);
    }
    return true;
}

static void put_back(struct twin_search *attempt)
{
    for (uint32_t i = 0; i < attempt->removed.count; i++)
        twin_remove(attempt->twin, attempt->removed.jobs[i], false);
}

/* The child of the lowest cohort above both teams that leads to the first. */
static uint32_t side_of(const struct twin *twin, uint32_t team, uint32_t other)
{
    while (!twin_is_below(twin, other, twin->members[team].parent))
        team = twin->members[team].parent;
    return team;
}

/* ---- Without fair share ---- */

enum twin_group { OUTRANKED, OUTSIDER, OWN, LEFT_OUT };

static bool path_is_in_debt(const struct twin_search *attempt, uint32_t team)
{
    for (; !twin_is_below(attempt->twin, attempt->team, team); team = attempt->twin->members[team].parent)
        if (!twin_is_over(attempt->twin, team, attempt->short_cells))
            return false;
    return true;
}

static enum twin_group group_of(const struct twin_search *attempt, uint32_t team)
{
    const struct twin *twin = attempt->twin;
    if (team == attempt->team || !path_is_in_debt(attempt, team))
        return team == attempt->team ? OWN : LEFT_OUT;
    twin_request left;
    memcpy(left, attempt->request, sizeof left);
    for (uint32_t ours = attempt->team; !twin_is_below(twin, team, ours); ours = twin->members[ours].parent) {
        bool within = true;
        for (int cell = 0; cell < CELLS; cell++) {
            within &=
                !attempt->request[cell] || twin_used(twin, ours, cell) + left[cell] <= twin->members[ours].total[cell];
            left[cell] = positive(left[cell] - twin_spare(twin, ours, cell));
        }
        if (within)
            return OUTRANKED;
    }
    return OUTSIDER;
}

static bool take_group(struct twin_search *attempt, const enum twin_group *groups, enum twin_group group, bool stopping,
                       bool tight)
{
    const struct twin *twin = attempt->twin;
    for (uint32_t i = 0; i < attempt->candidates.count; i++) {
        const sim_job job = attempt->candidates.jobs[i];
        const bool may_borrow = attempt->rules->borrow_within_cohort != PREEMPT_NEVER &&
                                twin->jobs[job].priority < twin->jobs[attempt->job].priority;
        if (groups[i] == group && is_stopping(twin, job) == stopping &&
            path_is_in_debt(attempt, twin->jobs[job].team) && (tight || group != OUTSIDER || may_borrow) &&
            remove_and_trim(attempt, job, tight))
            return true;
    }
    return false;
}

static bool classical_pass(struct twin_search *attempt, const enum twin_group *groups, bool tight)
{
    for (int stopping = 1; stopping >= 0; stopping--)
        for (enum twin_group group = OUTRANKED; group <= OWN; group++)
            if (take_group(attempt, groups, group, stopping, tight))
                return true;
    put_back(attempt);
    attempt->removed.count = 0;
    return false;
}

static bool search_classically(struct twin_search *attempt)
{
    enum twin_group groups[TWIN_JOBS];
    bool any[LEFT_OUT + 1] = {false}, used_up = false;
    for (uint32_t i = 0; i < attempt->candidates.count; i++)
        any[groups[i] = group_of(attempt, attempt->twin->jobs[attempt->candidates.jobs[i]].team)] = true;
    const struct twin_member *team = &attempt->twin->members[attempt->team];
    for (int cell = 0; cell < CELLS; cell++)
        used_up |= (attempt->short_cells >> cell & 1) && team->used[cell] >= team->nominal[cell];
    const bool never = attempt->rules->borrow_within_cohort == PREEMPT_NEVER;
    if ((!any[OUTRANKED] && !any[OUTSIDER]) || (never && used_up))
        return classical_pass(attempt, groups, false);
    if (never && !any[OUTRANKED])
        return classical_pass(attempt, groups, true) || classical_pass(attempt, groups, false);
    return classical_pass(attempt, groups, false) || classical_pass(attempt, groups, true);
}

/* ---- With fair share ---- */

/* Where the team's first candidate is in the list, or its length. */
static uint32_t first_of(const struct twin_search *attempt, uint32_t team)
{
    uint32_t at = 0;
    while (at < attempt->candidates.count && attempt->twin->jobs[attempt->candidates.jobs[at]].team != team)
        at++;
    return at;
}

static sim_job pop_first(struct twin_search *attempt, uint32_t team)
{
    struct twin_list *list = &attempt->candidates;
    const uint32_t at = first_of(attempt, team);
    if (at == list->count)
        return SIM_NONE;
    const sim_job job = list->jobs[at];
    memmove(list->jobs + at, list->jobs + at + 1, (--list->count - at) * sizeof job);
    return job;
}

static bool is_picked_over(const struct twin_search *attempt, uint32_t later, uint32_t earlier)
{
    const struct twin *twin = attempt->twin;
    const int order = twin_compare_shares(twin_share(twin, later), twin_share(twin, earlier));
    if (order || earlier >= twin->team_count)
        return order > 0;
    return later >= twin->team_count || goes_first(attempt, attempt->candidates.jobs[first_of(attempt, later)],
                                                   attempt->candidates.jobs[first_of(attempt, earlier)]);
}

static uint32_t pick_team(const struct twin_search *attempt, bool *struck)
{
    const struct twin *twin = attempt->twin;
    const uint32_t root = twin_root(twin, attempt->team);
    if (root == attempt->team)
        return attempt->candidates.count ? root : SIM_NONE;
    for (uint32_t cohort = root; !struck[root];) {
        uint32_t best = SIM_NONE;
        for (uint32_t child = 0; child < twin->member_count; child++) {
            if (twin->members[child].parent != cohort || struck[child])
                continue;
            struck[child] = (child < twin->team_count && first_of(attempt, child) == attempt->candidates.count) ||
                            (!twin_is_below(twin, attempt->team, child) && !twin_is_over(twin, child, ~0U));
            if (!struck[child] && (best == SIM_NONE || is_picked_over(attempt, child, best)))
                best = child;
        }
        if (best < twin->team_count)
            return best;
        struck[cohort] = best == SIM_NONE;
        cohort = best == SIM_NONE ? root : best;
    }
    return SIM_NONE;
}

static bool is_fair_without(struct twin *twin, uint32_t preemptor, sim_job job)
{
    const uint32_t team = twin->jobs[job].team;
    const struct twin_share mine = twin_share(twin, side_of(twin, preemptor, team));
    twin_remove(twin, job, true);
    const struct twin_share theirs = twin_share(twin, side_of(twin, team, preemptor));
    twin_remove(twin, job, false);
    return twin_compare_shares(mine, theirs) <= 0;
}

static bool search_fairly(struct twin_search *attempt)
{
    struct twin *twin = attempt->twin;
    const bool within_quota = !twin_is_over(twin, attempt->team, attempt->short_cells);
    bool struck[TWIN_MEMBERS] = {false};
    struct twin_list set_aside = {.count = 0};
    for (uint32_t team; (team = pick_team(attempt, struck)) != SIM_NONE;) {
        sim_job job = pop_first(attempt, team);
        for (; job != SIM_NONE && team != attempt->team && !within_quota && !is_fair_without(twin, attempt->team, job);
             job = pop_first(attempt, team))
            set_aside.jobs[set_aside.count++] = job;
        if (job != SIM_NONE && remove_and_trim(attempt, job, false))
            return true;
    }
    memset(struck, 0, sizeof struck);
    attempt->candidates = set_aside;
    for (uint32_t team; (team = pick_team(attempt, struck)) != SIM_NONE; struck[team] = true)
        if (twin_compare_shares(twin_share(twin, side_of(twin, attempt->team, team)),
                                twin_share(twin, side_of(twin, team, attempt->team))) < 0 &&
            remove_and_trim(attempt, pop_first(attempt, team), false))
            return true;
    return false;
}

struct twin_list twin_victims(struct twin *twin, sim_job job, uint32_t type, const twin_request request,
                              unsigned short_cells)
{
    const uint32_t team = twin->jobs[job].team;
    struct twin_search attempt = {.twin = twin,
                                  .job = job,
                                  .team = team,
                                  .type = type,
                                  .rules = &twin->members[team].rules,
                                  .request = request,
                                  .short_cells = short_cells,
                                  .request_added = twin->fair_share};
    list_candidates(&attempt);
    twin_add(twin, team, request, attempt.request_added);
    const bool found = twin->fair_share ? search_fairly(&attempt) : search_classically(&attempt);
    twin_add(twin, team, request, -attempt.request_added);
    put_back(&attempt);
    return found ? attempt.removed : (struct twin_list){.count = 0};
}
