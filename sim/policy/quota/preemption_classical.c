/* Kueue's classical preemption (pkg/scheduler/preemption/classical/): borrowers' jobs, then the team's own, each by
 * lowest priority. The preemptor has the advantage over a borrower if it stays within the quota of its own side. */
#include "policy/quota/preemption_search.h"

struct classical_search {
    struct target_search *search;
    struct candidate_source *sources;
    uint32_t count;
    bool any_advantage;
};

static bool is_borrowing(const struct target_search *search, const struct quota_node *node)
{
    return cache_borrows_in(&search->run->cache, node, search->flavor, search->lacking);
}

/* Adds the teams below `cohort` that borrow all the way down, apart from those below `ours`. */
static void gather(struct classical_search *classical, const struct quota_node *cohort, const struct quota_node *ours,
                   struct candidate_source source)
{
    const struct quota_run *run = classical->search->run;
    const struct share_ranking *ranking = &run->shares.rankings[cohort->index];
    for (uint32_t i = 0; i < ranking->borrower_count; i++) {
        const struct quota_node *child = ranking->borrowers[i].node;
        if (child == ours || !is_borrowing(classical->search, child))
            continue;
        if (!is_team(&run->cache, child)) {
            gather(classical, child, NULL, source);
            continue;
        }
        source.team = child;
        source.first = search_first(classical->search, child->index);
        if (source.first) {
            classical->sources[classical->count++] = source;
            classical->any_advantage |= source.has_advantage;
        }
    }
}

static void collect_other_teams(struct classical_search *classical)
{
    const struct target_search *search = classical->search;
    const struct quota_cache *cache = &search->run->cache;
    const resource_set asked = cache_requested(cache, search->amounts);
    bool has_advantage = false;
    for (const struct quota_node *ours = search->team->node; ours->parent; ours = ours->parent) {
        has_advantage |= !cache_borrows_in(cache, ours, search->flavor, asked);
        gather(classical, ours->parent, ours,
               (struct candidate_source){.ancestor = ours->parent, .has_advantage = has_advantage});
    }
}

static bool still_borrows(const struct target_search *search, const struct candidate_source *source)
{
    for (const struct quota_node *node = source->team; node != source->ancestor; node = node->parent)
        if (!is_borrowing(search, node))
            return false;
    return true;
}

/* One way through the candidates. Jobs that are already stopping have a round of their own, before all others. */
struct search_round {
    bool tight, stopping;
};

static bool is_due(const struct admitted_workload *candidate, struct search_round round)
{
    return candidate && (!round.stopping || candidate->tier == STOPPING_TIER);
}

/* The source of the first candidate in one group of other teams, or NULL. */
static struct candidate_source *first_source(const struct classical_search *classical, bool has_advantage,
                                             struct search_round round)
{
    struct candidate_source *first = NULL;
    for (struct candidate_source *source = classical->sources; source < classical->sources + classical->count; source++)
        if (source->has_advantage == has_advantage && is_due(source->next, round) &&
            (!first || candidate_before(source->next, first->next)))
            first = source;
    return first;
}

static bool take_from_other_teams(const struct classical_search *classical, bool has_advantage,
                                  struct search_round round)
{
    struct target_search *search = classical->search;
    const bool lower_priority_only = !has_advantage && !round.tight;
    if (lower_priority_only && search->team->rules.borrow_within_cohort == PREEMPT_NEVER)
        return false;
    for (struct candidate_source *source; (source = first_source(classical, has_advantage, round));) {
        struct admitted_workload *candidate = source->next;
        const bool spared = lower_priority_only && candidate->priority >= search->priority;
        if (!still_borrows(search, source) || (spared && !round.stopping)) {
            source->next = NULL;
            continue;
        }
        source->next = search_next(search, candidate->next);
        if (!spared && search_take(search, candidate, round.tight))
            return true;
    }
    return false;
}

static bool run_round(const struct classical_search *classical, struct admitted_workload **own,
                      struct search_round round)
{
    if (take_from_other_teams(classical, true, round) || take_from_other_teams(classical, false, round))
        return true;
    for (; is_due(*own, round); *own = search_next(classical->search, (*own)->next))
        if (search_take(classical->search, *own, round.tight))
            return true;
    return false;
}

static bool run_pass(const struct classical_search *classical, bool tight)
{
    for (uint32_t i = 0; i < classical->count; i++)
        classical->sources[i].next = classical->sources[i].first;
    struct admitted_workload *own = search_first(classical->search, classical->search->team->node->index);
    if (run_round(classical, &own, (struct search_round){tight, true}) ||
        run_round(classical, &own, (struct search_round){tight, false}))
        return true;
    search_undo(classical->search);
    return false;
}

/* In some short cell, and not counting the request. */
static bool quota_is_used_up(const struct target_search *search)
{
    const struct quota_cache *cache = &search->run->cache;
    const struct quota_cell *cells = &search->team->node->cells[first_cell(cache, search->flavor)];
    for (uint32_t r = 0; r < cache->resource_count; r++)
        if ((search->lacking >> r & 1) && cells[r].usage - search->amounts[r] >= cells[r].nominal)
            return true;
    return false;
}

bool classical_preemptions(struct target_search *search)
{
    struct classical_search classical = {.search = search, .sources = search->run->sources};
    if (search->team->rules.reclaim != PREEMPT_NEVER)
        collect_other_teams(&classical);
    const bool may_borrow = search->team->rules.borrow_within_cohort != PREEMPT_NEVER;
    if (!classical.count || (!may_borrow && quota_is_used_up(search)))
        return run_pass(&classical, false);
    const bool tight_first = !may_borrow && !classical.any_advantage;
    return run_pass(&classical, tight_first) || run_pass(&classical, !tight_first);
}
