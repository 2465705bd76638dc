#include "policy/quota/starvation.h"

#include "policy/quota/flavor_assigner.h"
#include "policy/quota/requeue.h"

/* Whether the request would fit once other teams gave back what they use. */
static bool waits_only_for_others(const struct quota_cache *cache, const struct quota_node *team, uint32_t flavor,
                                  const int64_t *amounts)
{
    for (uint32_t r = 0, at = first_cell(cache, flavor); r < cache->resource_count; r++, at++)
        if (amounts[r] && team->cells[at].usage + amounts[r] > cache_potential(team, at))
            return false;
    return true;
}

/* The assigned flavor; failing that, the first on which it waits only for others; else SIM_NONE. */
static uint32_t flavor_to_guard(const struct quota_run *run, const struct cycle_entry *entry)
{
    if (!entry_fails(entry))
        return entry->flavor;
    for (uint32_t i = 0; i < entry->team->flavor_count; i++) {
        const uint32_t flavor = entry->team->flavors[i];
        const int64_t *amounts = usable_demand(run, entry->demand, flavor);
        if (amounts && waits_only_for_others(&run->cache, entry->team->node, flavor, amounts))
            return flavor;
    }
    return SIM_NONE;
}

struct starvation_guard starvation_find_guard(const struct quota_run *run, const struct cycle_entry *entries,
                                              uint32_t count)
{
    struct starvation_guard guard = {SIM_NONE, SIM_NONE};
    for (const struct cycle_entry *entry = entries; entry < entries + count; entry++) {
        const uint32_t flavor = entry->starving && entry->job < guard.job ? flavor_to_guard(run, entry) : SIM_NONE;
        if (flavor != SIM_NONE)
            guard = (struct starvation_guard){entry->job, flavor};
    }
    return guard;
}

void starvation_requeue(struct quota_run *run)
{
    for (const uint32_t count = sim_job_count(run->sim);
         run->next_to_starve < count && is_starving(run, run->next_to_starve); run->next_to_starve++)
        if (sim_job_state(run->sim, run->next_to_starve) == SIM_JOB_WAITING)
            requeue_inadmissible(run, team_of(run, run->next_to_starve)->tree);
}
