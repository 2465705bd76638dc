#include "policy/quota/classes.h"

#include "policy/quota/resources.h"
#include "policy/quota/setup.h"

/* Scatters the bits of a number, so that the trees of classes are balanced whatever the order of arrival. */
static uint32_t scattered(uint64_t number)
{
    number = (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    number = (number ^ number >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    return (uint32_t)(number >> 32);
}

bool classes_form(struct quota_run *run)
{
    run->class_of_request = sim_allocate(run->sim, sim_request_count(run->sim), sizeof(uint32_t));
    run->class_count = run->class_of_request ? sim_classify_requests(run->sim, run->class_of_request) : 0;
    run->classes = sim_allocate(run->sim, run->class_count, sizeof(struct equivalence_class));
    if (sim_has_failed(run->sim))
        return false;
    for (uint32_t i = 0; i < run->class_count; i++)
        run->classes[i].example = SIM_NONE;
    uint32_t left = run->class_count;
    for (sim_job job = 0, count = sim_job_count(run->sim); left && job < count; job++) {
        struct equivalence_class *class = class_of(run, job);
        if (class->example != SIM_NONE)
            continue;
        const struct sim_job_info info = sim_job_info(run->sim, job);
        *class = (struct equivalence_class){
            .team = info.team, .example = job, .priority = info.priority, .heap_key = scattered(job)};
        left--;
    }
    return true;
}

flavor_demands demands_of(struct quota_run *run, sim_job job, const int64_t **by_cell)
{
    const struct quota_cache *cache = &run->cache;
    int64_t *cells = sim_allocate(run->sim, cache->cell_count, sizeof *cells);
    const int64_t **by_flavor = sim_allocate(run->sim, cache->flavor_count, sizeof *by_flavor);
    if (!cells || !by_flavor)
        return NULL;
    for (uint32_t flavor = 0; flavor < cache->flavor_count; flavor++) {
        const struct sim_amounts *demand = sim_job_demand(run->sim, job, cache->flavor_types[flavor]);
        int64_t *amounts = cells + first_cell(cache, flavor);
        for (uint32_t r = 0; r < cache->resource_count; r++)
            amounts[r] = demand
                             ? resources_demand(run->sim, job, cache->flavor_types[flavor], demand, cache->counted[r])
                             : SIM_UNLIMITED;
        by_flavor[flavor] = demand ? amounts : NULL;
    }
    if (by_cell)
        *by_cell = cells;
    return by_flavor;
}

static bool copy_demands(struct quota_run *run, struct equivalence_class *class)
{
    class->demand = demands_of(run, class->example, &class->least);
    const uint32_t fewest = sim_job_min_tasks(run->sim, class->example);
    /* Slices may rule out the smallest sizes. */
    for (uint32_t tasks = fewest; fewest && !class->min_tasks && tasks < sim_job_tasks(run->sim, class->example).count;
         tasks++) {
        if (!sim_reduce_job(run->sim, class->example, tasks))
            continue;
        class->min_tasks = fewest;
        demands_of(run, class->example, &class->least);
        sim_reduce_job(run->sim, class->example, 0);
    }
    return !sim_has_failed(run->sim);
}

static bool is_within_reach(const struct quota_run *run, const struct equivalence_class *class)
{
    const struct quota_cache *cache = &run->cache;
    const struct cluster_queue *team = &run->teams[class->team];
    for (const uint32_t *flavor = team->flavors; flavor < team->flavors + team->flavor_count; flavor++) {
        bool within = class->least[first_cell(cache, *flavor)] != SIM_UNLIMITED;
        for (uint32_t r = 0, at = first_cell(cache, *flavor); within && r < cache->resource_count; r++, at++)
            within = class->least[at] <= cache_potential(team->node, at);
        if (within)
            return true;
    }
    return false;
}

/* Marks the classes that the quotas after so many events, which hold until then, could admit. Returns whether any is
 * still unmarked. */
static bool mark_viable(struct quota_run *run, uint32_t events, sim_time until)
{
    struct quota_cache *cache = &run->cache;
    quotas_load(run, events);
    for (uint32_t flavor = 0; cache->pool_holder && flavor < cache->flavor_count; flavor++) {
        const struct sim_amounts most = resources_at_most(run->sim, cache->flavor_types[flavor]);
        cache_set_capacity(cache, flavor, &most);
    }
    bool any_left = false;
    for (struct equivalence_class *class = run->classes; class < run->classes + run->class_count; class ++) {
        if (!class->viable_until && is_within_reach(run, class))
            class->viable_until = until;
        any_left |= !class->viable_until;
    }
    return any_left;
}

bool classes_measure(struct quota_run *run)
{
    for (uint32_t i = 0; i < run->class_count; i++)
        if (!copy_demands(run, &run->classes[i]))
            return false;
    sim_time until = SIM_NEVER;
    for (uint32_t events = sim_event_count(run->sim); events > 0; until = sim_event_time(run->sim, --events))
        if (sim_event_time(run->sim, events - 1) < until && !mark_viable(run, events, until))
            return true;
    mark_viable(run, 0, until);
    return true;
}
