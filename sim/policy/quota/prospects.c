#include "policy/quota/prospects.h"

enum reach {
    REACH_NOTHING, /* it cannot run there, or would pass its team's limit */
    REACH_OWN_TEAM,
    REACH_BORROWERS, /* of a flat cohort */
    REACH_ANYONE,
};

/* Where a class would stand on one flavor if its team gave up all that the class may evict. */
struct outlook {
    enum reach reach;
    unsigned over;                 /* a bit for each resource in which it competes by share */
    fair_share share;              /* its team's; a borrower with less loses nothing to it */
    int64_t growth[SIM_RESOURCES]; /* of its team's use; -SIM_UNLIMITED where it asks for nothing */
};

/* The first of a cohort's ranked borrowers that has something to lose on a flavor. */
struct front {
    uint64_t epoch;
    const struct standing *cohort;
    const struct ranked *first;
};

bool prospects_open(struct quota_run *run)
{
    const size_t flavors = run->books.flavor_count;
    run->fronts = sim_allocate(run->sim, flavors, sizeof(struct front));
    struct outlook *outlooks = sim_allocate(run->sim, run->books.team_count * flavors, sizeof(struct outlook));
    for (uint32_t i = 0; outlooks && i < run->books.team_count; i++)
        run->teams[i].outlooks = outlooks + i * flavors;
    return run->fronts && outlooks;
}

/* ---- What depends on the team alone ---- */

static enum reach reach_of(const struct quota_run *run, const struct team_state *team, bool borrows_anyway)
{
    if (!team->member->parent || team->rules->reclaim == PREEMPT_NEVER)
        return REACH_OWN_TEAM;
    if (has_nested_cohorts(team))
        return REACH_ANYONE;
    const bool may_borrow = run->options.fair_share || team->rules->borrow_within_cohort != PREEMPT_NEVER;
    return may_borrow || !borrows_anyway ? REACH_BORROWERS : REACH_OWN_TEAM;
}

static void look_out(struct quota_run *run, const struct job_class *class, uint32_t flavor, struct outlook *outlook)
{
    const struct team_state *team = &run->teams[class->team];
    const struct cell *cells = &team->member->cells[first_cell(&run->books, flavor)];
    const int64_t *amounts = usable_demand(run, class, flavor);
    const int64_t safe = safe_tier(team->rules->preempt_own, class->priority);
    bool borrows_anyway = false;
    outlook->reach = REACH_NOTHING;
    outlook->over = 0;
    if (!amounts)
        return;
    for (uint32_t r = 0; r < run->books.resource_count; r++) {
        outlook->growth[r] = amounts[r] - shelf_below(shelf_at(run, class->team, flavor), safe, r);
        if (!amounts[r])
            continue;
        if (cells[r].used + outlook->growth[r] > cells[r].ceiling)
            return;
        outlook->over |= (unsigned)(run->options.fair_share && cells[r].used + amounts[r] > cells[r].total) << r;
        borrows_anyway |= cells[r].used + outlook->growth[r] > cells[r].total;
    }
    outlook->reach = reach_of(run, team, borrows_anyway);
    outlook->share = outlook->over ? share_after(&run->shares, team->member, flavor, outlook->growth, 1) : 0;
    for (uint32_t r = 0; r < run->books.resource_count; r++)
        if (!amounts[r])
            outlook->growth[r] = -SIM_UNLIMITED;
}

/* Returns false when out of memory. */
static bool renew_outlooks(struct quota_run *run, struct job_class *class)
{
    const struct team_state *team = &run->teams[class->team];
    if (!class->outlooks)
        class->outlooks = sim_allocate(run->sim, run->books.flavor_count, sizeof(struct outlook));
    if (!class->outlooks)
        return false;
    history_apply(&run->history, &run->shares, run->now);
    for (uint32_t position = 0; position < team->flavor_count; position++)
        look_out(run, class, team->flavors[position], &class->outlooks[team->flavors[position]]);
    class->looked_in = run->epoch;
    return true;
}

static inline bool has_outlooks(struct quota_run *run, struct job_class *class)
{
    return prospects_are_known(run, class) || renew_outlooks(run, class);
}

/* Makes `best` at least as good as `other` in every respect. */
static void take_the_better(struct outlook *best, const struct outlook *other, uint32_t resource_count)
{
    if (other->reach == REACH_NOTHING)
        return;
    if (best->reach == REACH_NOTHING) {
        *best = *other;
        return;
    }
    best->reach = other->reach > best->reach ? other->reach : best->reach;
    best->over &= other->over;
    best->share = other->share < best->share ? other->share : best->share;
    for (uint32_t r = 0; r < resource_count; r++)
        best->growth[r] = smaller(best->growth[r], other->growth[r]);
}

static void renew_sum(struct quota_run *run, struct team_state *team)
{
    for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++)
        team->outlooks[*flavor].reach = REACH_NOTHING;
    for (size_t i = 0; i < team->queue.classes.count && has_outlooks(run, team->queue.classes.items[i]); i++)
        for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++)
            take_the_better(&team->outlooks[*flavor], &team->queue.classes.items[i]->outlooks[*flavor],
                            run->books.resource_count);
    team->looked_in = run->epoch;
}

bool prospects_sum_up(struct quota_run *run, struct team_state *team)
{
    if (team->looked_in < team->changed_in || team->looked_in < run->all_changed_in)
        renew_sum(run, team);
    for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++)
        if (team->outlooks[*flavor].reach != REACH_NOTHING)
            return true;
    return false;
}

/* ---- What depends on the others ---- */

static inline bool has_something_to_lose(const struct quota_run *run, const struct member *team, uint32_t flavor)
{
    return shelf_has_exposed(shelf_at(run, team->index, flavor)) && books_in_debt(&run->books, team, flavor, ~0U);
}

static void find_front(struct quota_run *run, const struct standing *cohort, uint32_t flavor)
{
    rank_shares(run);
    const struct ranked *first = cohort->borrowers;
    while (first < cohort->borrowers + cohort->borrower_count && !has_something_to_lose(run, first->member, flavor))
        first++;
    run->fronts[flavor] = (struct front){run->epoch, cohort, first};
}

struct shortage {
    uint32_t flavor, resource;
    int64_t amount;
};

/* Counts those other than `team` that have at least that share. */
static inline bool borrowers_hold_enough(struct quota_run *run, const struct member *team, struct shortage shortage,
                                         fair_share least)
{
    const struct standing *cohort = &run->shares.standings[team->parent->index];
    const struct front *front = &run->fronts[shortage.flavor];
    if (front->epoch != run->epoch || front->cohort != cohort)
        find_front(run, cohort, shortage.flavor);
    for (const struct ranked *other = front->first;
         other < cohort->borrowers + cohort->borrower_count && other->share >= least; other++) {
        if (other->member == team || !books_in_debt(&run->books, other->member, shortage.flavor, ~0U))
            continue;
        shortage.amount -= shelf_at(run, other->member->index, shortage.flavor)->exposed[shortage.resource];
        if (shortage.amount <= 0)
            return true;
    }
    return false;
}

static inline bool may_succeed(struct quota_run *run, const struct member *team, uint32_t flavor,
                               const struct outlook *outlook)
{
    if (outlook->reach == REACH_NOTHING || outlook->reach == REACH_ANYONE)
        return outlook->reach == REACH_ANYONE;
    for (uint32_t r = 0, at = first_cell(&run->books, flavor); r < run->books.resource_count; r++, at++) {
        const struct shortage shortage = {flavor, r, outlook->growth[r] - books_free(team, at)};
        if (shortage.amount > 0 &&
            (outlook->reach == REACH_OWN_TEAM ||
             !borrowers_hold_enough(run, team, shortage, outlook->over >> r & 1 ? outlook->share : 0)))
            return false;
    }
    return true;
}

static bool may_succeed_anywhere(struct quota_run *run, const struct team_state *team, const struct outlook *outlooks)
{
    for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++)
        if (may_succeed(run, team->member, *flavor, &outlooks[*flavor]))
            return true;
    return false;
}

bool prospects_exist(struct quota_run *run, struct job_class *class, uint32_t flavor)
{
    return has_outlooks(run, class) &&
           may_succeed(run, &run->books.members[class->team], flavor, &class->outlooks[flavor]);
}

bool prospects_exist_anywhere(struct quota_run *run, struct job_class *class)
{
    return has_outlooks(run, class) && may_succeed_anywhere(run, &run->teams[class->team], class->outlooks);
}

bool prospects_exist_for_team(struct quota_run *run, const struct team_state *team)
{
    return team->looked_in < run->all_changed_in || may_succeed_anywhere(run, team, team->outlooks);
}
