#include "study/calibrate/pools.h"

#include <math.h>

static uint32_t root_of(uint32_t *parents, uint32_t nodeset)
{
    while (parents[nodeset] != nodeset)
        nodeset = parents[nodeset] = parents[parents[nodeset]];
    return nodeset;
}

static bool may_use(struct sim *sim, sim_job job, uint32_t nodeset)
{
    if (sim_nodeset_count(sim) == 1 || sim_uniform_places(sim))
        return true;
    const struct sim_nodeset_info info = sim_nodeset_info(sim, nodeset);
    return info.static_count + info.dynamic_count && sim_node_room_when_empty(sim, job, info.first_node);
}

/* Joins the nodesets that the job may use, and returns one of them, or SIM_NONE. */
static uint32_t join_nodesets(struct sim *sim, sim_job job, uint32_t *parents)
{
    uint32_t first = SIM_NONE;
    for (uint32_t nodeset = 0; nodeset < sim_nodeset_count(sim); nodeset++) {
        if (!may_use(sim, job, nodeset))
            continue;
        first = first == SIM_NONE ? nodeset : first;
        parents[root_of(parents, nodeset)] = root_of(parents, first);
    }
    return first;
}

static void add_nodeset(struct node_pool *pool, const struct variant *variant, const struct nodeset *nodeset)
{
    const uint32_t nodes = nodeset->static_count + nodeset->dynamic_count;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        pool->capacity[resource] +=
            (int64_t)nodes * nodeset_allocatable(nodeset, &variant->types[nodeset->types[0].type], resource);
    pool->nodes += nodes;
    pool->is_elastic |= nodeset->dynamic_count > 0;
}

bool node_pools_find(struct node_pools *pools, struct sim *sim, const struct variant *variant, struct arena *arena)
{
    const uint32_t nodesets = variant->nodeset_count, shapes = sim_shape_count(sim);
    *pools = (struct node_pools){.all = arena_array(arena, nodesets, sizeof *pools->all),
                                 .of_nodeset = arena_array(arena, nodesets, sizeof *pools->of_nodeset),
                                 .of_shape = arena_array(arena, shapes, sizeof *pools->of_shape)};
    uint32_t *parents = sim_allocate(sim, nodesets, sizeof *parents);
    bool *seen = sim_allocate(sim, shapes, sizeof *seen);
    if (!pools->all || !pools->of_nodeset || !pools->of_shape || !parents || !seen)
        return false;
    for (uint32_t nodeset = 0; nodeset < nodesets; nodeset++)
        parents[nodeset] = nodeset;
    for (sim_job job = 0; job < sim_job_count(sim); job++) {
        const uint32_t shape = sim_job_info(sim, job).shape;
        if (shape >= shapes || seen[shape] || !sim_job_demand(sim, job, SIM_NONE))
            continue;
        seen[shape] = true;
        pools->of_shape[shape] = join_nodesets(sim, job, parents);
    }
    for (uint32_t nodeset = 0; nodeset < nodesets; nodeset++)
        if (parents[nodeset] == nodeset)
            pools->of_nodeset[nodeset] = pools->count++;
    for (uint32_t nodeset = 0; nodeset < nodesets; nodeset++) {
        pools->of_nodeset[nodeset] = pools->of_nodeset[root_of(parents, nodeset)];
        add_nodeset(&pools->all[pools->of_nodeset[nodeset]], variant, &variant->nodesets[nodeset]);
    }
    for (uint32_t shape = 0; shape < shapes; shape++) {
        const uint32_t nodeset = seen[shape] ? pools->of_shape[shape] : SIM_NONE;
        pools->of_shape[shape] = nodeset == SIM_NONE ? SIM_NONE : pools->of_nodeset[nodeset];
    }
    return true;
}

double node_pool_share(const struct node_pool *pool, const int64_t amounts[SIM_BASIC_RESOURCES])
{
    double share = 0;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        if (pool->capacity[resource])
            share = fmax(share, (double)amounts[resource] / (double)pool->capacity[resource]);
    return share;
}
