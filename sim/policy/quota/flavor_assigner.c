#include "policy/quota/flavor_assigner.h"

#include "policy/quota/feasibility.h"
#include "policy/quota/preemption.h"
#include "policy/quota/tas.h"

#include <string.h>

enum granular_mode { GRADE_NO_FIT, GRADE_NO_CANDIDATES, GRADE_PREEMPT, GRADE_RECLAIM, GRADE_FIT };

struct flavor_grade {
    enum granular_mode grade;
    uint32_t level;         /* of the worst resource */
    uint32_t highest_level; /* of any */
};

static struct target_search search_for(struct quota_run *run, const struct cycle_entry *entry, uint32_t flavor)
{
    return (struct target_search){.run = run,
                                  .team = entry->team,
                                  .job = entry->job,
                                  .timestamp = entry->timestamp,
                                  .priority = entry->class->priority,
                                  .flavor = flavor,
                                  .amounts = entry->demand[flavor],
                                  .needs_room = run->options.by_placement};
}

static bool has_room(const struct quota_run *run, sim_job job, uint32_t flavor)
{
    return !run->options.by_placement || sim_fits(run->sim, job, run->cache.flavor_types[flavor]);
}

static bool may_preempt_for(const struct target_search *search, uint32_t at, int64_t amount)
{
    const struct quota_node *team = search->team->node;
    const struct queue_rules *rules = &search->team->rules;
    return amount <= cache_potential(team, at) &&
           ((search->run->options.fair_share && rules->reclaim != PREEMPT_NEVER) || amount <= team->cells[at].nominal ||
            rules->borrow_within_cohort != PREEMPT_NEVER || cache_lender(team, at, amount)->parent);
}

/* Notes which resources are short: all that are asked for, if only room is. False if no eviction may be tried. */
static bool find_shortage(struct target_search *search)
{
    const struct quota_cache *cache = &search->run->cache;
    for (uint32_t r = 0, at = first_cell(cache, search->flavor); r < cache->resource_count; r++, at++) {
        const int64_t amount = search->amounts[r];
        if (amount && amount > cache_available(search->team->node, at)) {
            if (!may_preempt_for(search, at, amount))
                return false;
            search->lacking |= (resource_set)1 << r;
        }
    }
    if (!search->lacking && search->needs_room && !has_room(search->run, search->job, search->flavor))
        search->lacking = cache_requested(cache, search->amounts);
    return true;
}

static struct flavor_grade grade_by_search(struct target_search *search)
{
    struct quota_run *run = search->run;
    const struct quota_node *team = search->team->node;
    enum granular_mode grade = targets_find(search) ? GRADE_RECLAIM : GRADE_NO_CANDIDATES;
    for (size_t i = search->first_target; i < run->targets.count; i++)
        if (run->targets.items[i]->team == team->index)
            grade = GRADE_PREEMPT;
    const uint32_t level = cache_borrowing_level(&run->cache, team, search->flavor, search->amounts);
    targets_restore(search);
    run->targets.count = search->first_target;
    return (struct flavor_grade){grade, level, level};
}

/* The bound does not hold once the cycle has assumed or removed usage. */
static bool may_find_targets(struct quota_run *run, struct equivalence_class *class, uint32_t flavor)
{
    return run->processing || class_is_feasible_on(run, class, flavor);
}

static bool ranks_above(struct flavor_grade a, struct flavor_grade b)
{
    return a.grade != b.grade ? a.grade > b.grade : a.level < b.level;
}

/* Kueue judges each resource as if the job asked for it alone. Room on the nodes can be judged only for the whole. */
static struct flavor_grade grade_flavor(struct target_search *whole, struct equivalence_class *class)
{
    const struct quota_cache *cache = &whole->run->cache;
    if (!find_shortage(whole))
        return (struct flavor_grade){GRADE_NO_FIT, 0, 0};
    if (whole->lacking && (whole->needs_room || cache->resource_count == 1)) {
        if (may_find_targets(whole->run, class, whole->flavor))
            return grade_by_search(whole);
        const uint32_t level = cache_borrowing_level(cache, whole->team->node, whole->flavor, whole->amounts);
        return (struct flavor_grade){GRADE_NO_CANDIDATES, level, level};
    }
    struct flavor_grade worst = {GRADE_FIT, 0, 0};
    uint32_t highest = 0;
    for (uint32_t r = 0, at = first_cell(cache, whole->flavor); r < cache->resource_count; r++, at++) {
        if (!whole->amounts[r])
            continue;
        struct flavor_grade graded = {GRADE_FIT, cache_lender(whole->team->node, at, whole->amounts[r])->height, 0};
        if (whole->lacking >> r & 1) {
            int64_t alone[QUOTA_RESOURCES];
            memset(alone, 0, cache->resource_count * sizeof *alone);
            alone[r] = whole->amounts[r];
            struct target_search single = *whole;
            single.amounts = alone;
            single.lacking = (resource_set)1 << r;
            graded = grade_by_search(&single);
        }
        highest = graded.level > highest ? graded.level : highest;
        worst = ranks_above(worst, graded) ? graded : worst;
    }
    worst.highest_level = highest;
    return worst;
}

static bool stops_scan(const struct queue_rules *rules, struct flavor_grade graded)
{
    return graded.grade > GRADE_NO_CANDIDATES && (graded.grade == GRADE_FIT || !rules->preempt_tries_next_flavor) &&
           (graded.level == 0 || !rules->borrow_tries_next_flavor);
}

static uint32_t position_after(const struct cluster_queue *team, uint32_t position)
{
    return position + 1 < team->flavor_count ? position + 1 : 0;
}

/* Under topology-aware scheduling the scan looks at quota alone. If the job then cannot be placed, every resource that
 * it asks for counts as short, and the targets must make room on the nodes too. */
static void assign_topology(struct quota_run *run, struct cycle_entry *entry)
{
    entry->span_count = 0;
    if (entry->mode == MODE_NO_FIT || (entry->mode == MODE_FIT && tas_forecast_begin(run, entry->job, entry->flavor) &&
                                       tas_place_in_forecast(run, entry)))
        return;
    entry->mode = MODE_PREEMPT;
    if (!may_find_targets(run, entry->class, entry->flavor))
        return;
    struct target_search search = search_for(run, entry, entry->flavor);
    search.needs_room = true;
    search.lacking = cache_requested(&run->cache, search.amounts);
    entry->first_target = (uint32_t)run->targets.count;
    entry->target_count = targets_find(&search);
    if (entry->target_count)
        tas_place_in_forecast(run, entry);
    targets_restore(&search);
}

/* `only` is a flavor or SIM_NONE. */
static void scan(struct quota_run *run, struct cycle_entry *entry, uint32_t only)
{
    const struct cluster_queue *team = entry->team;
    struct flavor_grade best = {GRADE_NO_FIT, 0, 0};
    struct target_search chosen = {0};
    entry->next_flavor = entry->target_count = 0;
    for (uint32_t position = only == SIM_NONE ? entry->scan_from : 0; position < team->flavor_count; position++) {
        const uint32_t flavor = team->flavors[position];
        if (!usable_demand(run, entry->demand, flavor) || (only != SIM_NONE && flavor != only))
            continue;
        struct target_search search = search_for(run, entry, flavor);
        const struct flavor_grade graded = grade_flavor(&search, entry->class);
        const bool stops = stops_scan(&team->rules, graded);
        if (stops || ranks_above(graded, best)) {
            best = graded;
            chosen = search;
        }
        if (stops) {
            entry->next_flavor = position_after(team, position);
            break;
        }
    }
    entry->mode = best.grade == GRADE_FIT ? MODE_FIT : best.grade == GRADE_NO_FIT ? MODE_NO_FIT : MODE_PREEMPT;
    entry->flavor = chosen.flavor;
    entry->level = best.highest_level;
    if (run->options.by_topology) {
        assign_topology(run, entry);
    } else if (entry->mode == MODE_PREEMPT && may_find_targets(run, entry->class, entry->flavor)) {
        entry->first_target = (uint32_t)run->targets.count;
        entry->target_count = targets_find(&chosen);
        targets_restore(&chosen);
    }
}

/* A flavor that fits ranks above all that need preemption, so those need no grade. */
static bool scan_for_fit(const struct quota_run *run, struct cycle_entry *entry)
{
    const struct cluster_queue *team = entry->team;
    bool found = false;
    for (uint32_t position = entry->scan_from; position < team->flavor_count; position++) {
        const uint32_t flavor = team->flavors[position];
        const int64_t *amounts = usable_demand(run, entry->demand, flavor);
        if (!amounts || !cache_fits(&run->cache, team->node, flavor, amounts) || !has_room(run, entry->job, flavor))
            continue;
        const uint32_t level = cache_borrowing_level(&run->cache, team->node, flavor, amounts);
        const bool stops = stops_scan(&team->rules, (struct flavor_grade){GRADE_FIT, level, level});
        if (stops || !found || level < entry->level) {
            entry->flavor = flavor;
            entry->level = level;
        }
        found = true;
        if (stops) {
            entry->next_flavor = position_after(team, position);
            break;
        }
    }
    return found;
}

static bool can_preempt_anywhere(struct quota_run *run, const struct cycle_entry *entry)
{
    for (uint32_t position = entry->scan_from; position < entry->team->flavor_count; position++) {
        const uint32_t flavor = entry->team->flavors[position];
        if (!usable_demand(run, entry->demand, flavor) || !class_is_feasible_on(run, entry->class, flavor))
            continue;
        struct target_search search = search_for(run, entry, flavor);
        if (find_shortage(&search) && (run->options.by_topology || targets_exist(&search)))
            return true;
    }
    return false;
}

/* With one flavor the grade decides nothing, so one search for the whole request is enough. Only the level of a request
 * for several resources needs a search for each, and only the order without fair share and the starvation guard read
 * that. Returns false if the full scan is needed. */
static bool preempt_on_only_flavor(struct quota_run *run, struct cycle_entry *entry)
{
    if (entry->team->flavor_count != 1 || run->options.by_topology ||
        (run->cache.resource_count > 1 && (!run->options.fair_share || run->options.starvation_limit != SIM_NEVER)))
        return false;
    entry->mode = MODE_FAILS;
    entry->flavor = entry->team->flavors[0];
    if (!usable_demand(run, entry->demand, entry->flavor) || !class_is_feasible_on(run, entry->class, entry->flavor))
        return true;
    struct target_search search = search_for(run, entry, entry->flavor);
    entry->first_target = (uint32_t)run->targets.count;
    if (find_shortage(&search) && (entry->target_count = targets_find(&search))) {
        entry->mode = MODE_PREEMPT;
        entry->level = cache_borrowing_level(&run->cache, entry->team->node, entry->flavor, search.amounts);
        targets_restore(&search);
    }
    return true;
}

void assign_flavor(struct quota_run *run, struct cycle_entry *entry, bool may_give_up)
{
    entry->next_flavor = entry->target_count = entry->span_count = 0;
    const bool tries_all = tries_all_flavors_before_preempting(entry->team);
    if (tries_all && scan_for_fit(run, entry))
        entry->mode = MODE_FIT;
    else if (may_give_up && preempt_on_only_flavor(run, entry))
        return;
    else if (tries_all && may_give_up && !can_preempt_anywhere(run, entry))
        entry->mode = MODE_FAILS;
    else
        scan(run, entry, SIM_NONE);
    if (run->options.by_topology && entry->mode == MODE_FIT && !entry->span_count)
        assign_topology(run, entry);
}

/* With one cell, the search that would grade the flavor is the one for the targets, so it is made only once. */
void reassign_flavor(struct quota_run *run, struct cycle_entry *entry)
{
    struct target_search search = search_for(run, entry, entry->flavor);
    if (run->cache.cell_count > 1 || run->options.by_topology || !usable_demand(run, entry->demand, entry->flavor) ||
        !find_shortage(&search) || !search.lacking) {
        scan(run, entry, entry->flavor);
        return;
    }
    entry->mode = MODE_PREEMPT;
    entry->next_flavor = 0;
    entry->first_target = (uint32_t)run->targets.count;
    entry->target_count = targets_find(&search);
    entry->level = cache_borrowing_level(&run->cache, entry->team->node, entry->flavor, search.amounts);
    targets_restore(&search);
}
