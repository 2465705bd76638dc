#include "policy/quota/failures.h"

#include "policy/quota/feasibility.h"
#include "policy/quota/preemption_search.h"
#include "policy/quota/size_groups.h"

static struct known_failures *known_failures_of(const struct quota_run *run, struct cluster_queue *team)
{
    if (team->known.epoch != run->epoch || team->known.requeue != team->tree->requeue)
        team->known = (struct known_failures){.epoch = run->epoch, .requeue = team->tree->requeue};
    return &team->known;
}

/* ---- One failure for a whole size group ---- */

/* A job whose priority is above the result, and no higher than the entry's, has the same preemption candidates. */
static int64_t same_candidates_above(const struct quota_run *run, const struct cycle_entry *entry)
{
    const struct cluster_queue *team = entry->team;
    const int64_t priority = entry->class->priority;
    if (team->rules.reclaim == PREEMPT_LOWER_PRIORITY ||
        (!run->options.fair_share && team->rules.borrow_within_cohort != PREEMPT_NEVER))
        return priority - 1;
    int64_t highest = INT64_MIN;
    for (uint32_t i = 0; team->rules.within_queue != PREEMPT_NEVER && i < team->flavor_count; i++) {
        const struct candidate_list *own = candidates_at(run, team->node->index, team->flavors[i]);
        if (own->first && own->first->tier == STOPPING_TIER)
            return priority - 1;
        highest = larger(highest, candidates_tier_below(own, priority));
    }
    return highest;
}

static bool borrows_nowhere(const struct quota_node *team, uint32_t at, int64_t amount)
{
    for (const struct quota_node *node = team; node->parent; node = node->parent)
        if (node->cells[at].usage + amount > node->cells[at].subtree_quota)
            return false;
    return true;
}

/* Whether the team has one share with the group's least and with its most, however many of its own jobs are taken. */
static bool shares_agree(struct target_search *search, const struct size_group *group)
{
    const struct quota_run *run = search->run;
    const struct quota_node *team = search->team->node;
    const uint32_t first = first_cell(&run->cache, search->flavor);
    int64_t least[QUOTA_RESOURCES], most[QUOTA_RESOURCES];
    const uint32_t count = run->cache.resource_count;
    for (uint32_t r = 0; r < count; r++) {
        least[r] = group->least[first + r];
        most[r] = group->most[first + r];
    }
    for (struct admitted_workload *own = search_first(search, team->index);; own = search_next(search, own->next)) {
        const fair_share highest = share_after(&run->shares, team, search->flavor, most, 1);
        if (highest != share_after(&run->shares, team, search->flavor, least, 1))
            return false;
        if (!own || !highest)
            return true;
        for (uint32_t r = 0; r < count; r++) {
            least[r] -= own->amounts[r];
            most[r] -= own->amounts[r];
        }
    }
}

/* Whether the resources in which the group's classes differ can play no part in a search on the flavor. */
static bool differences_are_slack(struct quota_run *run, const struct cycle_entry *entry, uint32_t flavor)
{
    const struct size_group *group = entry->class->group;
    const struct quota_node *team = entry->team->node;
    struct target_search search = {
        .run = run, .team = entry->team, .job = entry->job, .priority = entry->class->priority, .flavor = flavor};
    bool may_borrow_them = false;
    for (uint32_t r = 0, at = first_cell(&run->cache, flavor); r < run->cache.resource_count; r++, at++) {
        const bool lacks = group->most[at] && group->most[at] > cache_available(team, at);
        search.lacking |= (resource_set)lacks << r;
        if (group->least[at] == group->most[at])
            continue;
        if (lacks)
            return false;
        may_borrow_them |= !borrows_nowhere(team, at, group->most[at]);
    }
    return !may_borrow_them ||
           (run->options.fair_share && !has_nested_cohorts(entry->team) && shares_agree(&search, group));
}

static bool answers_for_its_group(struct quota_run *run, const struct cycle_entry *entry)
{
    const struct cluster_queue *team = entry->team;
    if (entry->class->group->mixed || run->options.by_placement || run->options.by_topology ||
        team->rules.within_queue == PREEMPT_LOWER_OR_NEWER_EQUAL)
        return false;
    for (uint32_t i = 0; !entry->class->group->exact && i < team->flavor_count; i++)
        if (class_is_feasible_on(run, entry->class, team->flavors[i]) &&
            !differences_are_slack(run, entry, team->flavors[i]))
            return false;
    return true;
}

void failure_note(struct quota_run *run, const struct cycle_entry *entry)
{
    struct cluster_queue *team = entry->team;
    if (entry->scan_from || entry->class == team->queue.sticky.class || class_tree_active(&team->queue.classes) < 2 ||
        !answers_for_its_group(run, entry))
        return;
    struct known_failures *known = known_failures_of(run, team);
    const int64_t above = same_candidates_above(run, entry);
    known->failed = (known->failed_above == above ? known->failed : 0) | entry->class->group_bit;
    known->failed_above = above;
}

/* ---- Looking ahead in the queue ---- */

struct team_filter {
    struct class_filter filter; /* first, so that the callbacks find the rest */
    struct quota_run *run;
    struct cluster_queue *team;
};

static bool admits(const struct class_filter *filter, const int64_t *least, int32_t priority)
{
    const struct team_filter *own = (const struct team_filter *)filter;
    return request_is_feasible(own->run, own->team, least, priority);
}

/* Subtrees are judged by their amounts only once a group has proved too coarse, because that costs more. */
static bool accepts(struct class_filter *filter, struct equivalence_class *class)
{
    const struct team_filter *own = (const struct team_filter *)filter;
    if (!class_is_feasible(own->run, class)) {
        own->team->known.infeasible |= class->group_bit;
        filter->groups &= ~class->group_bit;
        return false;
    }
    if (class->group->exact || admits(filter, class->least, class->priority))
        return true;
    filter->admits = admits;
    return false;
}

uint32_t count_failing_classes(struct quota_run *run, struct cluster_queue *team, uint64_t enough)
{
    const struct known_failures *known = known_failures_of(run, team);
    struct team_filter own = {
        .filter = {~known->infeasible, known->failed, known->failed_above, accepts, NULL}, .run = run, .team = team};
    return class_tree_count_refused(&team->queue.classes, &own.filter, enough);
}
