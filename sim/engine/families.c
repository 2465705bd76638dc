/* What a policy may ask about a whole family of shapes. */
#include "cluster/families.h"

#include "cluster/fit.h"
#include "cluster/rules.h"
#include "engine/allowed.h"
#include "engine/misuse.h"

uint32_t sim_family_count(const struct sim *sim)
{
    return (uint32_t)sim->shapes.families.count;
}

uint32_t sim_job_family(const struct sim *sim, sim_job job)
{
    const bool may_have = sim->shapes.families.count && is_job(sim, __func__, job) && request_of(sim, job)->layout;
    const uint32_t family = may_have ? sim->shapes.all.items[request_of(sim, job)->shape].family : 0;
    return family ? family - 1 : SIM_NONE;
}

/* NULL after a misuse. */
static const struct task_sizes *sizes_asked_for(const struct sim *sim, const char *call, sim_job job)
{
    const uint32_t family = sim_job_family(sim, job);
    if (family != SIM_NONE && !sim->policy->single_type)
        return &sim->shapes.families.items[family];
    misuse(sim, call, "the job is in no family, or the policy keeps jobs on one type");
    return NULL;
}

bool sim_family_may_fit(struct sim *sim, sim_job job)
{
    const struct task_sizes *sizes = sizes_asked_for(sim, __func__, job);
    /* At time 0 some jobs may have been there before any window. */
    struct layout_walk walk = {.type = SIM_NONE, .at = sim->now, .ignore_windows = sim->now == 0};
    for (const struct job_layout *layout; sizes && (layout = next_allowed_layout(sim, job, &walk));) {
        struct resized_layout least;
        if (fit_now(&sim->cluster, layout_resize(&least, layout, sizes->least), REACH_NEW))
            return true;
    }
    return false;
}

static bool same_nodes(const allocation_list *a, const allocation_list *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = a->items[i].first == b->items[i].first && a->items[i].count == b->items[i].count &&
               a->items[i].tasks == b->items[i].tasks;
    return same;
}

static bool forecast_fits_beside(struct sim *sim, const struct job_layout *layout)
{
    forecast_charge(&sim->forecast, layout, &sim->placer.chosen, 1);
    const bool fits = forecast_fits(&sim->forecast);
    forecast_charge(&sim->forecast, layout, &sim->placer.chosen, -1);
    return fits;
}

/* A placement that does not rerank takes nodes in an order that is the same for every size. So if it gives the least
 * and the most the same nodes, it gives them to all. */
bool sim_family_starts_alike(struct sim *sim, sim_job job, sim_time shadow)
{
    const struct task_sizes *sizes = sizes_asked_for(sim, __func__, job);
    if (!sizes || sim->allowed || sim->cluster.elastic)
        return false;
    struct resized_layout least, most;
    const struct job_layout *member = request_of(sim, job)->layout;
    if (!fit_now(&sim->cluster, layout_resize(&most, member, sizes->most), REACH_NEW))
        return false;
    if (shadow >= SIM_NEVER)
        return true;
    if (!in_forecast(sim, __func__) || member->fractional || member->by_domains ||
        rule_reranks(sim->cluster.rule, member))
        return false;
    place_choose(&sim->placer, &most.layout, REACH_NEW);
    const allocation_list of_most = sim->placer.chosen;
    sim->placer.chosen = sim->placer.set_aside;
    sim->placer.set_aside = of_most;
    place_choose(&sim->placer, layout_resize(&least, member, sizes->least), REACH_NEW);
    if (!same_nodes(&sim->placer.chosen, &of_most))
        return false;
    forecast_prepare(&sim->forecast);
    return !forecast_fits_beside(sim, &least.layout) || forecast_fits_beside(sim, &most.layout);
}
