/* The calls of simcluster/countables.h, but for quotas. */
#include "cluster/countables.h"

#include "cluster/provider.h"
#include "engine/misuse.h"

static bool is_countable(const struct sim *sim, const char *call, uint32_t countable)
{
    return countable < sim->variant->countables.count || misuse(sim, call, "there is no resource number %u", countable);
}

uint32_t sim_countable_count(const struct sim *sim)
{
    return sim->variant->countables.count;
}

uint32_t sim_node_countable_count(const struct sim *sim)
{
    return sim->variant->countables.on_nodes;
}

const char *sim_countable_name(const struct sim *sim, uint32_t countable)
{
    return is_countable(sim, __func__, countable) ? sim->variant->countables.all[countable].name : "";
}

int64_t sim_countable_total(const struct sim *sim, uint32_t countable)
{
    return is_countable(sim, __func__, countable) ? sim->variant->countables.all[countable].total : 0;
}

int32_t sim_node_countable(const struct sim *sim, sim_job job, uint32_t node, uint32_t countable)
{
    if (!is_job(sim, __func__, job) || !is_node(sim, __func__, node) || countable >= sim->variant->countables.on_nodes)
        return 0;
    const struct cluster *cluster = &sim->cluster;
    const struct job_layout *layout = request_of(sim, job)->layout;
    const uint32_t nodeset = cluster->resources.nodes[node].nodeset;
    uint32_t group = cluster->group_of[node];
    if (group == SIM_NONE) {
        const struct eligible_group *eligible = layout ? provider_first_eligible(cluster, layout, nodeset) : NULL;
        group = eligible ? eligible->group : cluster->nodesets[nodeset].first_group;
    }
    return cluster->groups[group].countables ? cluster->groups[group].countables[countable] : 0;
}

const int64_t *sim_job_countables(const struct sim *sim, sim_job job)
{
    const struct job_layout *layout = is_job(sim, __func__, job) ? request_of(sim, job)->layout : NULL;
    return layout ? layout->countables : NULL;
}

uint32_t sim_job_lacks_countable(const struct sim *sim, sim_job job)
{
    const struct job_layout *layout = is_job(sim, __func__, job) ? request_of(sim, job)->layout : NULL;
    return layout && layout->countables ? countables_lacking(&sim->cluster, layout, sim->cluster.countables_held)
                                        : SIM_NONE;
}
