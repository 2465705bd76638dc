#include "policy/quota/preemption_search.h"

#include "policy/quota/tas.h"

#include <string.h>

bool preemption_open(struct quota_run *run)
{
    run->target_nodes = sim_allocate(run->sim, run->cache.node_count, sizeof(struct target_node));
    run->target_heaps = sim_allocate(run->sim, run->cache.node_count, sizeof(struct ranked_target));
    run->sources = sim_allocate(run->sim, run->cache.team_count, sizeof(struct candidate_source));
    return run->target_nodes && run->target_heaps && run->sources;
}

/* ---- Candidates ---- */

static bool is_too_young(const struct quota_run *run, sim_job job)
{
    return sim_job_state(run->sim, job) == SIM_JOB_RUNNING &&
           run->now < sim_job_attempt(run->sim, job).start + run->options.min_runtime;
}

static bool rule_allows(const struct target_search *search, enum preemption_policy rule,
                        const struct admitted_workload *workload)
{
    const struct sim *sim = search->run->sim;
    return rule == PREEMPT_ANY || workload->priority < search->priority ||
           (rule == PREEMPT_LOWER_OR_NEWER_EQUAL && workload->priority == search->priority &&
            sim_job_info(sim, workload->job).submit > search->timestamp);
}

/* Later borrowers give way to a starving job, and may not undo that by evicting it. */
static bool must_give_way(const struct target_search *search, const struct admitted_workload *workload)
{
    return workload->starved && search->borrows && search->job > workload->job;
}

struct admitted_workload *search_next(const struct target_search *search, struct admitted_workload *workload)
{
    if (!workload)
        return NULL;
    const bool own = workload->team == search->team->node->index;
    const enum preemption_policy rule = own ? search->team->rules.within_queue : search->team->rules.reclaim;
    for (const int64_t safe = safe_tier(rule, search->priority); workload && workload->tier < safe;
         workload = workload->next)
        if ((workload->resources & search->lacking) && !workload->removed && !workload->shielded &&
            rule_allows(search, rule, workload) && (own || !must_give_way(search, workload)) &&
            !(search->run->options.min_runtime && is_too_young(search->run, workload->job)))
            return workload;
    return NULL;
}

static void order_by_lost_work(struct quota_run *run, struct candidate_list *list)
{
    for (struct admitted_workload *workload = list->first; workload; workload = workload->next) {
        const bool runs = sim_job_state(run->sim, workload->job) == SIM_JOB_RUNNING;
        const sim_time unsaved = runs ? sim_job_attempt(run->sim, workload->job).unsaved : 0;
        /* Doubles that are not negative order as their bits do. */
        const double loss = (double)unsaved * sim_job_info(run->sim, workload->job).size;
        memcpy(&workload->loss, &loss, sizeof loss);
    }
    allocated(run, candidates_sort(list));
    list->sorted_at = run->now + 1;
}

struct admitted_workload *search_first(const struct target_search *search, uint32_t team)
{
    struct quota_run *run = search->run;
    struct candidate_list *list = candidates_at(run, team, search->flavor);
    if (run->options.least_lost_work && list->sorted_at != run->now + 1)
        order_by_lost_work(run, list);
    return search_next(search, list->first);
}

/* ---- Taking targets on trial ---- */

static void move(struct target_search *search, const struct admitted_workload *workload, int sign)
{
    struct quota_run *run = search->run;
    cache_add_usage(&run->cache, &run->cache.nodes[workload->team], workload->flavor, workload->amounts, sign);
    if (search->needs_room && sim_job_state(run->sim, workload->job) != SIM_JOB_ADMITTED)
        search->has_room = (sign < 0 ? sim_forecast_without : sim_forecast_with)(run->sim, workload->job);
}

static bool request_fits(const struct target_search *search, bool within_quota)
{
    const struct quota_cache *cache = &search->run->cache;
    const struct quota_node *team = search->team->node;
    for (uint32_t r = 0, at = first_cell(cache, search->flavor); r < cache->resource_count; r++, at++)
        if (search->amounts[r] &&
            (cache_available(team, at) < 0 || (within_quota && team->cells[at].usage > team->cells[at].nominal)))
            return false;
    return search->has_room;
}

bool search_take(struct target_search *search, struct admitted_workload *target, bool within_quota)
{
    struct quota_run *run = search->run;
    if (!allocated(run, VECTOR_PUSH(run->targets, target)))
        return true;
    move(search, target, -1);
    if (!request_fits(search, within_quota))
        return false;
    struct admitted_workload **targets = run->targets.items;
    size_t kept = run->targets.count - 1;
    for (size_t i = kept; i-- > search->first_target;) {
        move(search, targets[i], 1);
        if (!request_fits(search, within_quota)) {
            move(search, targets[i], -1);
            targets[--kept] = targets[i];
        }
    }
    memmove(targets + search->first_target, targets + kept,
            (run->targets.count - kept) * sizeof(struct admitted_workload *));
    run->targets.count -= kept - search->first_target;
    return true;
}

void targets_restore(struct target_search *search)
{
    for (size_t i = search->first_target; i < search->run->targets.count; i++)
        move(search, search->run->targets.items[i], 1);
}

void search_undo(struct target_search *search)
{
    targets_restore(search);
    search->run->targets.count = search->first_target;
}

/* ---- The search ---- */

uint32_t targets_find(struct target_search *search)
{
    struct quota_run *run = search->run;
    search->first_target = run->targets.count;
    rank_shares(run);
    search->has_room = !search->needs_room || tas_forecast_begin(run, search->job, search->flavor);
    cache_add_usage(&run->cache, search->team->node, search->flavor, search->amounts, 1);
    search->borrows = cache_borrows_in(&run->cache, search->team->node, search->flavor, search->lacking);
    if (!(run->options.fair_share ? fair_preemptions(search) : classical_preemptions(search)))
        search_undo(search);
    cache_add_usage(&run->cache, search->team->node, search->flavor, search->amounts, -1);
    return (uint32_t)(run->targets.count - search->first_target);
}

bool targets_exist(struct target_search *search)
{
    const bool found = targets_find(search) > 0;
    search_undo(search);
    return found;
}
