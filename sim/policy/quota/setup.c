#include "policy/quota/setup.h"

#include "policy/quota/classes.h"
#include "policy/quota/entry_order.h"
#include "policy/quota/feasibility.h"
#include "policy/quota/preemption.h"
#include "policy/quota/readiness.h"
#include "policy/quota/requeue.h"
#include "policy/quota/resources.h"
#include "policy/quota/size_groups.h"
#include "policy/quota/skip.h"

static bool open_teams(struct quota_run *run)
{
    struct quota_cache *cache = &run->cache;
    const size_t pairs = (size_t)cache->team_count * cache->flavor_count;
    run->teams = sim_allocate(run->sim, cache->team_count, sizeof(struct cluster_queue));
    run->trees = sim_allocate(run->sim, cache->node_count, sizeof(struct cohort_tree));
    uint32_t *tree_of_root = sim_allocate(run->sim, cache->node_count, sizeof(uint32_t));
    run->candidates = sim_allocate(run->sim, pairs, sizeof(struct candidate_list));
    uint32_t *flavors = sim_allocate(run->sim, pairs, sizeof(uint32_t));
    if (sim_has_failed(run->sim))
        return false;
    for (uint32_t i = 0; i < cache->node_count; i++) {
        if (!cache->nodes[i].parent) {
            tree_of_root[i] = run->tree_count;
            run->trees[run->tree_count++].requeue = 1;
        }
    }
    for (uint32_t i = 0; i < cache->team_count; i++) {
        struct cohort_tree *tree = &run->trees[tree_of_root[cache->nodes[i].root->index]];
        run->teams[i] = (struct cluster_queue){
            .node = &cache->nodes[i],
            .tree = tree,
            .flavors = flavors + (size_t)i * cache->flavor_count,
            .queue.classes = {.requeue = &tree->requeue, .cell_count = cache->cell_count},
            .listed_at = SIM_NONE,
        };
    }
    return true;
}

void quotas_load(struct quota_run *run, uint32_t events)
{
    cache_load(&run->cache, run->sim, events);
    for (uint32_t i = 0; i < run->cache.team_count; i++) {
        struct cluster_queue *team = &run->teams[i];
        team->flavor_count = sim_quota_holder(run->sim, events, i).quota_count;
        for (uint32_t q = 0; q < team->flavor_count; q++)
            team->flavors[q] = run->cache.type_flavors[sim_quota(run->sim, events, i, q).type];
    }
}

static void load_current_rules(struct quota_run *run)
{
    run->events = sim_events_applied(run->sim);
    quotas_load(run, run->events);
    for (uint32_t i = 0; i < run->cache.team_count; i++) {
        struct cluster_queue *team = &run->teams[i];
        team->rules = queue_rules_read(run->sim, i);
        team->queue.last_assignments.count = 0;
        if (team->rules.strict_fifo)
            team->queue.sticky.class = NULL;
    }
}

void quota_run_refresh(struct quota_run *run)
{
    struct quota_cache *cache = &run->cache;
    bool rules_changed = sim_events_applied(run->sim) != run->events, pool_changed = false;
    if (rules_changed)
        load_current_rules(run);
    for (uint32_t flavor = 0; flavor < cache->flavor_count; flavor++) {
        const bool obtainable = sim_type_obtainable(run->sim, cache->flavor_types[flavor]);
        rules_changed |= obtainable != run->obtainable[flavor];
        run->obtainable[flavor] = obtainable;
        if (cache->pool_holder) {
            const struct sim_amounts ready = sim_type_ready(run->sim, cache->flavor_types[flavor]);
            pool_changed |= cache_set_capacity(cache, flavor, &ready);
        }
    }
    if (rules_changed || pool_changed) {
        run->shares.all_outdated = true;
        note_change_for_all(run);
    }
    if (rules_changed || pool_changed || run->options.by_placement || run->options.by_topology)
        requeue_all_inadmissible(run);
    for (uint32_t i = 0; rules_changed && i < cache->team_count; i++)
        skip_end(run, &run->teams[i]);
    run->cluster_changed = false;
}

static bool open_run(struct quota_run *run)
{
    struct sim *sim = run->sim;
    run->workloads = sim_allocate(sim, sim_job_count(sim), sizeof(struct admitted_workload *));
    run->obtainable = sim_allocate(sim, sim_type_count(sim), sizeof(bool));
    return loops_open(run) && cache_list_flavors(&run->cache, sim) && classes_form(run) &&
           cache_open(&run->cache, sim, resources_that_count(run)) && open_teams(run) && classes_measure(run) &&
           size_groups_form(run) && shares_open(&run->shares, sim, &run->cache) &&
           history_open(&run->history, sim, &run->cache) && preemption_open(run) && entries_open(run) &&
           readiness_open(run) && feasibility_open(run);
}

struct quota_run *quota_run_create(struct sim *sim)
{
    struct quota_run *run = sim_allocate(sim, 1, sizeof *run);
    if (!run)
        return NULL;
    run->sim = sim;
    run->options = quota_options_read(sim);
    run->settlements = 1;
    if (!open_run(run))
        return NULL;
    load_current_rules(run);
    note_change_for_all(run);
    run->cluster_changed = true;
    return run;
}

void quota_run_destroy(struct quota_run *run)
{
    for (struct cluster_queue *team = run->teams; team < run->teams + run->cache.team_count; team++) {
        VECTOR_FREE(team->queue.last_assignments);
        VECTOR_FREE(team->awaited);
        for (uint32_t flavor = 0; flavor < run->cache.flavor_count; flavor++) {
            VECTOR_FREE(candidates_at(run, team->node->index, flavor)->sums);
            VECTOR_FREE(candidates_at(run, team->node->index, flavor)->amounts);
        }
    }
    for (uint32_t i = 0; i < run->tree_count; i++) {
        VECTOR_FREE(run->trees[i].retried);
        VECTOR_FREE(run->trees[i].watched);
    }
    for (uint32_t i = 0; i < run->class_count; i++)
        VECTOR_FREE(run->classes[i].jobs);
    VECTOR_FREE(run->loops.in_span.victims);
    VECTOR_FREE(run->loops.in_instant.victims);
    VECTOR_FREE(run->timers.heap);
    VECTOR_FREE(run->active);
    VECTOR_FREE(run->unsettled_trees);
    VECTOR_FREE(run->targets);
    VECTOR_FREE(run->assumed);
    VECTOR_FREE(run->assumed_amounts);
    VECTOR_FREE(run->preemptions);
    VECTOR_FREE(run->admissions);
    VECTOR_FREE(run->bookings);
    VECTOR_FREE(run->spans);
    names_free(&run->scans_seen);
}
