/* The node selector, as a policy calls it. */
#include "cluster/select.h"
#include "engine/misuse.h"

static const struct job_layout *layout_to_select(const struct sim *sim, const char *call, sim_job job,
                                                 const struct sim_availability *view)
{
    if (!is_job(sim, call, job) || !may_see_nodes(sim, call))
        return NULL;
    if (view && view->nodes && view->vacancy && rule_of_view(sim->cluster.rule, view->rule))
        return request_of(sim, job)->layout;
    misuse(sim, call, "a view needs its nodes, a vacancy function and one of the rules");
    return NULL;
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
    struct node_choice *choice = &selector->for_policy;
    if (!layout || !select_nodes(selector, layout, view, choice))
        return NULL;
    selector->published = (struct sim_selection){choice->spans.items, (uint32_t)choice->spans.count, choice->nodes};
    return &selector->published;
}
