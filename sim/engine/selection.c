/* The node selector, as a policy calls it. */
#include "cluster/select.h"
#include "engine/misuse.h"
#include "engine/topology.h"

static bool are_block_sizes(const struct sim_availability *view)
{
    const uint32_t *sizes = view->block_sizes;
    for (uint32_t i = 0; i < view->block_size_count; i++)
        if (!sizes || !sizes[i] || sizes[i] % sizes[0] || __builtin_popcount(sizes[i] / sizes[0]) != 1 ||
            (i && sizes[i] <= sizes[i - 1]))
            return false;
    return true;
}

static const struct job_layout *layout_to_select(const struct sim *sim, const char *call, sim_job job,
                                                 const struct sim_availability *view)
{
    if (!is_job(sim, call, job) || !may_see_nodes(sim, call))
        return NULL;
    if (!view || !view->nodes || !view->vacancy || !rule_of_view(sim->cluster.rule, view->rule) ||
        !are_block_sizes(view)) {
        misuse(sim, call, "a view needs its nodes, a vacancy function, one of the rules, and block sizes that double");
        return NULL;
    }
    const struct job_layout *layout = request_of(sim, job)->layout;
    return layout ? layout_at(sim, job, layout, view->at > sim->now ? view->at : sim->now) : NULL;
}

bool sim_select_fits(struct sim *sim, sim_job job, const struct sim_availability *view)
{
    const struct job_layout *layout = layout_to_select(sim, __func__, job, view);
    return layout && select_fits(sim->cluster.selector, layout, view);
}

const struct sim_selection *sim_select_nodes(struct sim *sim, sim_job job, const struct sim_availability *view)
{
    const struct job_layout *layout = layout_to_select(sim, __func__, job, view);
    struct selector *selector = sim->cluster.selector;
    return layout && select_nodes(selector, layout, view, &selector->for_policy) ? selector_publish(selector) : NULL;
}
