#include "policy/quota/feasibility.h"

#include "policy/quota/size_groups.h"

/* Whose jobs a request may preempt. */
enum preemption_scope {
    SCOPE_NONE, /* it cannot run there, or would pass its team's limit */
    SCOPE_OWN_TEAM,
    SCOPE_BORROWERS, /* of a flat cohort */
    SCOPE_ANYONE,
};

/* On one flavor. */
struct best_case {
    enum preemption_scope scope;
    resource_set over; /* a bit for each resource in which it competes by share */
    fair_share share;  /* its team's; a borrower with less loses nothing to it */
    int64_t *growth;   /* of its team's usage; -SIM_UNLIMITED where it asks for nothing */
};

/* The first of a cohort's ranked borrowers that has something to lose on a flavor. */
struct first_borrower {
    uint64_t epoch, ranking;
    const struct share_ranking *cohort;
    const struct ranked_borrower *first;
};

/* NULL when out of memory. */
static struct best_case *best_cases_create(const struct quota_run *run, size_t count)
{
    struct best_case *cases = sim_allocate(run->sim, count, sizeof *cases);
    int64_t *growth = sim_allocate(run->sim, count * run->cache.resource_count, sizeof *growth);
    for (size_t i = 0; cases && growth && i < count; i++)
        cases[i].growth = growth + i * run->cache.resource_count;
    return growth ? cases : NULL;
}

bool feasibility_open(struct quota_run *run)
{
    const size_t flavors = run->cache.flavor_count;
    run->first_borrowers = sim_allocate(run->sim, flavors, sizeof(struct first_borrower));
    struct best_case *cases = best_cases_create(run, (size_t)run->cache.team_count * MOST_PREFIXES * flavors);
    for (uint32_t i = 0; cases && i < run->cache.team_count * MOST_PREFIXES; i++)
        run->teams[i / MOST_PREFIXES].prefixes[i % MOST_PREFIXES].best_cases = cases + i * flavors;
    return run->first_borrowers && cases;
}

/* ---- What depends on the team alone ---- */

static enum preemption_scope scope_of(const struct quota_run *run, const struct cluster_queue *team,
                                      bool borrows_anyway)
{
    if (!team->node->parent || team->rules.reclaim == PREEMPT_NEVER)
        return SCOPE_OWN_TEAM;
    if (has_nested_cohorts(team))
        return SCOPE_ANYONE;
    const bool may_borrow = run->options.fair_share || team->rules.borrow_within_cohort != PREEMPT_NEVER;
    return may_borrow || !borrows_anyway ? SCOPE_BORROWERS : SCOPE_OWN_TEAM;
}

struct bounded_request {
    const struct cluster_queue *team;
    const int64_t *least; /* by cell */
    int32_t priority;
};

static void find_best_case(const struct quota_run *run, struct bounded_request request, uint32_t flavor,
                           struct best_case *best)
{
    const struct cluster_queue *team = request.team;
    const struct quota_cell *cells = &team->node->cells[first_cell(&run->cache, flavor)];
    const int64_t *amounts = request.least + first_cell(&run->cache, flavor);
    best->scope = SCOPE_NONE;
    best->over = 0;
    if (!run->obtainable[flavor] || amounts[0] == SIM_UNLIMITED)
        return;
    const struct candidate_list *own = candidates_at(run, team->node->index, flavor);
    const int64_t safe = safe_tier(team->rules.within_queue, request.priority);
    bool borrows_anyway = false;
    for (uint32_t r = 0; r < run->cache.resource_count; r++) {
        best->growth[r] = amounts[r] - candidates_sum_below(own, safe, r);
        if (!amounts[r])
            continue;
        if (cells[r].usage + best->growth[r] > cells[r].limit)
            return;
        best->over |= (resource_set)(run->options.fair_share && cells[r].usage + amounts[r] > cells[r].subtree_quota)
                      << r;
        borrows_anyway |= cells[r].usage + best->growth[r] > cells[r].subtree_quota;
    }
    best->scope = scope_of(run, team, borrows_anyway);
    best->share = best->over ? share_after(&run->shares, team->node, flavor, best->growth, 1) : 0;
    for (uint32_t r = 0; r < run->cache.resource_count; r++)
        if (!amounts[r])
            best->growth[r] = -SIM_UNLIMITED;
}

/* Returns false when out of memory. */
static bool measure_class(struct quota_run *run, struct equivalence_class *class)
{
    const struct cluster_queue *team = &run->teams[class->team];
    if (!class->best_cases)
        class->best_cases = best_cases_create(run, run->cache.flavor_count);
    if (!class->best_cases)
        return false;
    history_apply(&run->history, &run->shares, run->now);
    const struct bounded_request request = {team, class->group->least, class->priority};
    for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++)
        find_best_case(run, request, *flavor, &class->best_cases[*flavor]);
    class->best_cases_in = run->epoch;
    return true;
}

static inline bool has_best_cases(struct quota_run *run, struct equivalence_class *class)
{
    return class_is_measured(run, class) || measure_class(run, class);
}

/* Makes `best` at least as good as `other` in every respect. */
static void take_the_better(struct best_case *best, const struct best_case *other, uint32_t resource_count)
{
    if (other->scope == SCOPE_NONE)
        return;
    if (best->scope == SCOPE_NONE) {
        *best = (struct best_case){other->scope, other->over, other->share, best->growth};
        for (uint32_t r = 0; r < resource_count; r++)
            best->growth[r] = other->growth[r];
        return;
    }
    best->scope = other->scope > best->scope ? other->scope : best->scope;
    best->over &= other->over;
    best->share = other->share < best->share ? other->share : best->share;
    for (uint32_t r = 0; r < resource_count; r++)
        best->growth[r] = smaller(best->growth[r], other->growth[r]);
}

static bool is_better(const struct best_case *other, const struct best_case *best, uint32_t resource_count)
{
    if (other->scope == SCOPE_NONE || other->scope > best->scope)
        return other->scope != SCOPE_NONE;
    bool better = best->over & ~other->over || other->share < best->share;
    for (uint32_t r = 0; r < resource_count; r++)
        better |= other->growth[r] < best->growth[r];
    return better;
}

/* A new prefix begins as the one before it. Past the last that there is room for, that one grows instead. */
static void open_prefix(const struct quota_run *run, struct cluster_queue *team, uint32_t ahead)
{
    if (team->prefix_count == MOST_PREFIXES || (team->prefix_count && !ahead))
        return;
    struct queue_prefix *prefix = &team->prefixes[team->prefix_count++];
    for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++) {
        prefix->best_cases[*flavor].scope = SCOPE_NONE;
        if (ahead)
            take_the_better(&prefix->best_cases[*flavor], &prefix[-1].best_cases[*flavor], run->cache.resource_count);
    }
    if (ahead)
        prefix[-1].length = ahead;
}

static void take_in_class(const struct quota_run *run, struct cluster_queue *team,
                          const struct equivalence_class *class, uint32_t ahead)
{
    const uint32_t count = run->cache.resource_count, *const end = team->flavors + team->flavor_count,
                   *flavor = team->flavors;
    const struct best_case *so_far = team->prefixes[team->prefix_count - 1].best_cases;
    while (flavor < end && !is_better(&class->best_cases[*flavor], &so_far[*flavor], count))
        flavor++;
    if (flavor < end)
        open_prefix(run, team, ahead);
    for (; flavor < end; flavor++)
        take_the_better(&team->prefixes[team->prefix_count - 1].best_cases[*flavor], &class->best_cases[*flavor],
                        count);
}

/* A borrower loses a job only if its share is above the preemptor's before that, or no lower after it. With one cell
 * and no past use, every job that it loses lowers its share, so an equal share is safe too. */
static inline fair_share least_share_at_risk(const struct quota_run *run, const struct best_case *best,
                                             uint32_t resource)
{
    if (!(best->over >> resource & 1))
        return 0;
    return best->share + (best->share > 0 && run->cache.cell_count == 1 && !run->history.half_life);
}

static void find_thresholds(const struct quota_run *run, const struct cluster_queue *team, struct queue_prefix *prefix)
{
    prefix->cell = NULL;
    if (team->flavor_count != 1 || !team->node->parent || has_nested_cohorts(team))
        return;
    const struct best_case *best = &prefix->best_cases[team->flavors[0]];
    const uint32_t at = first_cell(&run->cache, team->flavors[0]);
    if (best->scope == SCOPE_NONE)
        return;
    prefix->cohort = team->node->parent->index;
    prefix->cell = &team->node->parent->cells[at];
    prefix->lacking = best->growth[0] - local_available(&team->node->cells[at]);
    prefix->share_at_risk = best->scope == SCOPE_OWN_TEAM ? SHARE_BEYOND_ALL : least_share_at_risk(run, best, 0);
}

/* The first class of a size group has its highest priority, and so answers for the group. */
static void measure_team(struct quota_run *run, struct cluster_queue *team)
{
    const struct class_tree *classes = &team->queue.classes;
    team->prefix_count = 0;
    open_prefix(run, team, 0);
    for (uint64_t left = classes->root ? classes->root->subtree.groups : 0; left;) {
        uint32_t ahead = 0;
        struct equivalence_class *class = class_tree_first_of(classes, left, &ahead);
        if (!has_best_cases(run, class))
            break;
        take_in_class(run, team, class, ahead);
        left &= ~class->group_bit;
    }
    team->prefixes[team->prefix_count - 1].length = class_tree_count(classes);
    for (uint32_t i = 0; i < team->prefix_count; i++)
        find_thresholds(run, team, &team->prefixes[i]);
    team->best_cases_in = run->epoch;
}

static inline const struct queue_prefix *whole_queue_of(struct quota_run *run, struct cluster_queue *team)
{
    if (team->best_cases_in < team->changed_in || team->best_cases_in < run->all_changed_in)
        measure_team(run, team);
    return &team->prefixes[team->prefix_count - 1];
}

bool team_is_within_its_limits(struct quota_run *run, struct cluster_queue *team)
{
    const struct best_case *cases = whole_queue_of(run, team)->best_cases;
    for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++)
        if (cases[*flavor].scope != SCOPE_NONE)
            return true;
    return false;
}

/* ---- What depends on the others ---- */

static const struct ranked_borrower *first_borrower(struct quota_run *run, const struct share_ranking *cohort,
                                                    uint32_t flavor)
{
    struct first_borrower *known = &run->first_borrowers[flavor];
    rank_shares(run);
    if (known->epoch == run->epoch && known->ranking == run->shares.ranking_count && known->cohort == cohort)
        return known->first;
    const struct ranked_borrower *first = cohort->borrowers;
    while (first < cohort->borrowers + cohort->borrower_count &&
           !(candidates_at(run, first->node->index, flavor)->first &&
             cache_borrows_in(&run->cache, first->node, flavor, ALL_RESOURCES)))
        first++;
    *known = (struct first_borrower){run->epoch, run->shares.ranking_count, cohort, first};
    return first;
}

struct quota_shortage {
    uint32_t flavor, resource;
    int64_t amount;
};

/* Counts those other than `team` that have at least that share. */
static inline bool borrowers_hold_enough(struct quota_run *run, const struct quota_node *team,
                                         struct quota_shortage shortage, fair_share least)
{
    const struct share_ranking *cohort = &run->shares.rankings[team->parent->index];
    for (const struct ranked_borrower *other = first_borrower(run, cohort, shortage.flavor);
         other < cohort->borrowers + cohort->borrower_count && other->share >= least; other++) {
        if (other->node == team || !cache_borrows_in(&run->cache, other->node, shortage.flavor, ALL_RESOURCES))
            continue;
        shortage.amount -= candidates_at(run, other->node->index, shortage.flavor)->unshielded[shortage.resource];
        if (shortage.amount <= 0)
            return true;
    }
    return false;
}

static inline bool may_succeed(struct quota_run *run, const struct quota_node *team, uint32_t flavor,
                               const struct best_case *best)
{
    if (best->scope == SCOPE_NONE || best->scope == SCOPE_ANYONE)
        return best->scope == SCOPE_ANYONE;
    for (uint32_t r = 0, at = first_cell(&run->cache, flavor); r < run->cache.resource_count; r++, at++) {
        const struct quota_shortage shortage = {flavor, r, best->growth[r] - cache_available(team, at)};
        if (shortage.amount > 0 && (best->scope == SCOPE_OWN_TEAM ||
                                    !borrowers_hold_enough(run, team, shortage, least_share_at_risk(run, best, r))))
            return false;
    }
    return true;
}

static bool may_succeed_anywhere(struct quota_run *run, const struct cluster_queue *team, const struct best_case *cases)
{
    for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++)
        if (may_succeed(run, team->node, *flavor, &cases[*flavor]))
            return true;
    return false;
}

bool class_is_feasible_on(struct quota_run *run, struct equivalence_class *class, uint32_t flavor)
{
    return has_best_cases(run, class) &&
           may_succeed(run, run->teams[class->team].node, flavor, &class->best_cases[flavor]);
}

bool class_is_feasible(struct quota_run *run, struct equivalence_class *class)
{
    return has_best_cases(run, class) && may_succeed_anywhere(run, &run->teams[class->team], class->best_cases);
}

static inline bool prefix_is_feasible(struct quota_run *run, const struct cluster_queue *team,
                                      const struct queue_prefix *prefix)
{
    if (prefix->cell && prefix->lacking > prefix->cell->limit - prefix->cell->usage) {
        rank_shares(run);
        const struct share_ranking *cohort = &run->shares.rankings[prefix->cohort];
        if (!cohort->borrower_count || cohort->borrowers->share < prefix->share_at_risk)
            return false;
    }
    return may_succeed_anywhere(run, team, prefix->best_cases);
}

bool team_is_feasible(struct quota_run *run, struct cluster_queue *team)
{
    return prefix_is_feasible(run, team, whole_queue_of(run, team));
}

uint32_t team_infeasible_prefix(struct quota_run *run, struct cluster_queue *team, uint64_t beyond, uint64_t enough)
{
    const struct queue_prefix *last = whole_queue_of(run, team);
    uint32_t length = 0;
    for (const struct queue_prefix *prefix = team->prefixes; prefix <= last && length < enough; prefix++) {
        if (prefix->length <= beyond)
            continue;
        if (prefix_is_feasible(run, team, prefix))
            break;
        length = prefix->length;
    }
    return length;
}

bool request_is_feasible(struct quota_run *run, const struct cluster_queue *team, const int64_t *least,
                         int32_t priority)
{
    for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++) {
        int64_t growth[QUOTA_RESOURCES];
        struct best_case best = {.growth = growth};
        find_best_case(run, (struct bounded_request){team, least, priority}, *flavor, &best);
        if (may_succeed(run, team->node, *flavor, &best))
            return true;
    }
    return false;
}
