#include "policy/quota/best_case.h"
#include "policy/quota/size_groups.h"

struct best_case *best_cases_create(const struct quota_run *run, size_t count)
{
    struct best_case *cases = sim_allocate(run->sim, count, sizeof *cases);
    int64_t *growth = sim_allocate(run->sim, count * run->cache.resource_count, sizeof *growth);
    for (size_t i = 0; cases && growth && i < count; i++)
        cases[i].growth = growth + i * run->cache.resource_count;
    return growth ? cases : NULL;
}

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

void best_case_find(const struct quota_run *run, struct bounded_request request, uint32_t flavor,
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

bool best_cases_measure_class(struct quota_run *run, struct equivalence_class *class)
{
    const struct cluster_queue *team = &run->teams[class->team];
    if (!class->best_cases)
        class->best_cases = best_cases_create(run, run->cache.flavor_count);
    if (!class->best_cases)
        return false;
    history_apply(&run->history, &run->shares, run->now);
    const struct bounded_request request = {team, class->group->least, class->priority};
    for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++)
        best_case_find(run, request, *flavor, &class->best_cases[*flavor]);
    class->best_cases_in = run->epoch;
    return true;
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
void best_cases_measure_team(struct quota_run *run, struct cluster_queue *team)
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
