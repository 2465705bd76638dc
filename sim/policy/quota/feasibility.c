#include "policy/quota/feasibility.h"

#include "policy/quota/best_case.h"

/* The first of a cohort's ranked borrowers that has something to lose on a flavor. */
struct first_borrower {
    uint64_t epoch, ranking;
    const struct share_ranking *cohort;
    const struct ranked_borrower *first;
};

bool feasibility_open(struct quota_run *run)
{
    const size_t flavors = run->cache.flavor_count;
    run->first_borrowers = sim_allocate(run->sim, flavors, sizeof(struct first_borrower));
    struct best_case *cases = best_cases_create(run, (size_t)run->cache.team_count * MOST_PREFIXES * flavors);
    for (uint32_t i = 0; cases && i < run->cache.team_count * MOST_PREFIXES; i++)
        run->teams[i / MOST_PREFIXES].prefixes[i % MOST_PREFIXES].best_cases = cases + i * flavors;
    return run->first_borrowers && cases;
}

bool team_is_within_its_limits(struct quota_run *run, struct cluster_queue *team)
{
    const struct best_case *cases = whole_queue_of(run, team)->best_cases;
    for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++)
        if (cases[*flavor].scope != SCOPE_NONE)
            return true;
    return false;
}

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
        best_case_find(run, (struct bounded_request){team, least, priority}, *flavor, &best);
        if (may_succeed(run, team->node, *flavor, &best))
            return true;
    }
    return false;
}
