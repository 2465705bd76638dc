/* Kueue's fair preemption (pkg/scheduler/preemption/fairsharing/): targets come from whoever has the highest share.
 * The first pass is its strategy LessThanOrEqualToFinalShare, and the second is LessThanInitialShare.
 *
 * A cohort's borrowers are already ranked, so a search looks only at those that reach the top. */
#include "base/heap.h"
#include "policy/quota/preemption_search.h"

struct fair_search {
    struct target_search *search;
    struct quota_run *run;
    struct target_node *root, *own;
    bool second_pass;
};

static struct target_node *target_of(const struct fair_search *fair, const struct quota_node *node)
{
    return &fair->run->target_nodes[node->index];
}

/* Higher share; then a cohort, the first defined; then by the order of candidates. */
static inline bool goes_before(struct ranked_target first, struct ranked_target second)
{
    if (first.share != second.share)
        return first.share > second.share;
    const struct target_node *a = first.target, *b = second.target;
    if (!a->is_team || !b->is_team)
        return a->is_team == b->is_team ? a->node->index < b->node->index : b->is_team;
    const bool a_stops = a->next->tier == STOPPING_TIER, b_stops = b->next->tier == STOPPING_TIER;
    if (a_stops != b_stops)
        return a_stops;
    return a->ours != b->ours ? b->ours : candidate_before(a->next, b->next);
}

DEFINE_HEAP(target_heap, struct ranked_target, goes_before, HEAP_UNTRACKED)

static inline bool may_lose_a_job(const struct fair_search *fair, const struct target_node *target)
{
    return !target->pruned && (!target->is_team || target->next) &&
           (target->ours || target->share || cache_is_borrowing(&fair->run->cache, target->node));
}

static void set_spent(struct target_node *cohort, struct target_node *child)
{
    child->sibling = cohort->spent;
    cohort->spent = child;
}

static void add_child(const struct fair_search *fair, struct target_node *cohort, struct target_node *child)
{
    if (may_lose_a_job(fair, child))
        target_heap_push(cohort->children, cohort->child_count++, (struct ranked_target){child->share, child}, NULL);
    else
        set_spent(cohort, child);
}

/* Its parent has been added. */
static struct target_node *add_target(const struct fair_search *fair, struct quota_node *node, fair_share share,
                                      bool ours)
{
    struct target_node *target = target_of(fair, node);
    *target = (struct target_node){.search = fair->run->search_count,
                                   .node = node,
                                   .share = share,
                                   .is_team = is_team(&fair->run->cache, node),
                                   .ours = ours};
    if (target->is_team)
        target->next = search_first(fair->search, node->index);
    else
        target->children = fair->run->target_heaps + shares_first_child(&fair->run->shares, node);
    if (node->parent)
        add_child(fair, target_of(fair, node->parent), target);
    return target;
}

static struct target_node *add_own_path(const struct fair_search *fair, struct quota_node *node)
{
    if (node->parent)
        add_own_path(fair, node->parent);
    return add_target(fair, node, share_of(&fair->run->shares, node), true);
}

/* In a flat cohort, the share below which a team loses nothing unless the preemptor's own share falls first. */
static fair_share immune_below(const struct fair_search *fair, bool unconditional)
{
    return unconditional || has_nested_cohorts(fair->search->team) ? 0 : fair->own->share;
}

static bool may_hold_candidates(const struct target_search *search, const struct quota_node *node)
{
    const struct quota_cache *cache = &search->run->cache;
    if (!is_team(cache, node))
        return true;
    return cache_requested(cache, candidates_at(search->run, node->index, search->flavor)->unshielded) &
               search->lacking &&
           cache_borrows_in(cache, node, search->flavor, search->lacking);
}

static struct target_node *pick_child(const struct fair_search *fair, struct target_node *cohort, fair_share least)
{
    struct ranked_target *children = cohort->children;
    if (cohort->child_count)
        add_child(fair, cohort, target_heap_pop(children, cohort->child_count--, NULL).target);
    const struct share_ranking *ranking = &fair->run->shares.rankings[cohort->node->index];
    for (; !fair->second_pass && cohort->drawn < ranking->borrower_count; cohort->drawn++) {
        const struct ranked_borrower *next = &ranking->borrowers[cohort->drawn];
        if (next->share < least || (cohort->child_count && next->share < children->share))
            break;
        if (target_of(fair, next->node)->search != fair->run->search_count &&
            may_hold_candidates(fair->search, next->node))
            add_target(fair, next->node, next->share, false);
    }
    return cohort->child_count && children->share >= least ? children->target : NULL;
}

static struct target_node *pick_team(const struct fair_search *fair, fair_share least)
{
    if (fair->root == fair->own)
        return fair->own->next ? fair->own : NULL;
    for (struct target_node *at = fair->root;;) {
        struct target_node *child = pick_child(fair, at, least);
        if (child && child->is_team)
            return child;
        if (!child && at == fair->root)
            return NULL;
        at->pruned = !child;
        at = child ? child : fair->root;
    }
}

struct compared_sides {
    const struct target_node *mine, *theirs;
};

/* The two children of the lowest cohort that holds both teams. */
static struct compared_sides sides_of(const struct fair_search *fair, const struct target_node *team)
{
    const struct quota_node *theirs = team->node, *mine = fair->own->node;
    while (!target_of(fair, theirs->parent)->ours)
        theirs = theirs->parent;
    while (mine->parent != theirs->parent)
        mine = mine->parent;
    return (struct compared_sides){target_of(fair, mine), target_of(fair, theirs)};
}

/* The share of a node at or above the team, if the team gave up those amounts. */
static fair_share share_without(const struct fair_search *fair, const struct quota_node *node, struct quota_node *team,
                                const int64_t *amounts)
{
    const struct quota_run *run = fair->run;
    const uint32_t flavor = fair->search->flavor;
    if (node == team)
        return share_after(&run->shares, team, flavor, amounts, -1);
    cache_add_usage(&run->cache, team, flavor, amounts, -1);
    const fair_share share = share_of(&run->shares, node);
    cache_add_usage(&run->cache, team, flavor, amounts, 1);
    return share;
}

/* Takes the team's next candidate. Returns whether that ends the search. */
static bool take_from(const struct fair_search *fair, struct target_node *team)
{
    struct admitted_workload *target = team->next;
    if (search_take(fair->search, target, false))
        return true;
    team->next = search_next(fair->search, target->next);
    for (const struct quota_node *node = team->node; node->parent; node = node->parent)
        target_of(fair, node)->share = share_of(&fair->run->shares, node);
    return false;
}

static bool holds_at_least(const struct quota_cache *cache, const int64_t *amounts, const int64_t *other)
{
    for (uint32_t r = 0; r < cache->resource_count; r++)
        if (amounts[r] < other[r])
            return false;
    return true;
}

/* Sets aside the candidates whose loss would leave their side with a lower share than the preemptor's. If that is so
 * for one, it is so for all that hold at least as much. */
static void skip_unfair(const struct fair_search *fair, struct target_node *team)
{
    const struct quota_cache *cache = &fair->run->cache;
    const struct compared_sides sides = sides_of(fair, team);
    if (sides.mine->share <= share_without(fair, sides.theirs->node, team->node, team->next->amounts))
        return;
    if (!team->retry)
        team->retry = team->next;
    const int64_t *least = candidates_at(fair->run, team->node->index, fair->search->flavor)->least;
    if (sides.mine->share > sides.theirs->share ||
        sides.mine->share > share_without(fair, sides.theirs->node, team->node, least)) {
        team->next = NULL;
        return;
    }
    const int64_t *too_much = team->next->amounts;
    while ((team->next = search_next(fair->search, team->next->next))) {
        if (holds_at_least(cache, team->next->amounts, too_much))
            continue;
        if (sides.mine->share <= share_without(fair, sides.theirs->node, team->node, team->next->amounts))
            return;
        too_much = team->next->amounts;
    }
}

static bool first_pass(const struct fair_search *fair)
{
    const bool unconditional = !fair->search->borrows;
    for (struct target_node *team; (team = pick_team(fair, immune_below(fair, unconditional)));) {
        if (team != fair->own && !unconditional)
            skip_unfair(fair, team);
        if (team->next && take_from(fair, team))
            return true;
    }
    return false;
}

static void recall_retry_candidates(const struct fair_search *fair, struct target_node *target)
{
    target->pruned = false;
    target->next = target->retry;
    while (target->child_count)
        set_spent(target, target->children[--target->child_count].target);
    struct target_node *child = target->spent;
    target->spent = NULL;
    for (struct target_node *sibling; child; child = sibling) {
        sibling = child->sibling;
        recall_retry_candidates(fair, child);
        add_child(fair, target, child);
    }
}

static bool second_pass(struct fair_search *fair)
{
    fair->second_pass = true;
    recall_retry_candidates(fair, fair->root);
    for (struct target_node *team; (team = pick_team(fair, immune_below(fair, false)));) {
        const struct compared_sides sides = sides_of(fair, team);
        if (sides.mine->share < sides.theirs->share && take_from(fair, team))
            return true;
        team->next = NULL;
    }
    return false;
}

bool fair_preemptions(struct target_search *search)
{
    struct fair_search fair = {.search = search, .run = search->run};
    fair.run->search_count++;
    fair.own = add_own_path(&fair, search->team->node);
    fair.root = target_of(&fair, search->team->node->root);
    return first_pass(&fair) || second_pass(&fair);
}
