#include "model/fleet_size.h"

#include "model/amounts.h"

static uint32_t most_available(const struct supply *supply)
{
    uint32_t most = !supply->step_count || supply->steps[0].from > 0 ? SIM_NONE : 0;
    for (uint32_t i = 0; i < supply->step_count; i++)
        most = supply->steps[i].count > most ? supply->steps[i].count : most;
    return most;
}

static uint32_t nodes_in_service(const struct variant *variant, uint32_t set, uint32_t type, sim_time at)
{
    const struct nodeset *nodeset = &variant->nodesets[set];
    const bool counts = service_covers(&nodeset->service, at) && nodeset_find_type(variant->types, nodeset, type);
    return counts ? nodeset->static_count + nodeset->dynamic_count : 0;
}

/* Nodesets draw on a compute resource in their order. */
static uint32_t nodes_within_capacity(const struct variant *variant, uint32_t set, uint32_t type, sim_time at)
{
    const uint32_t nodes = nodes_in_service(variant, set, type, at), compute = variant->nodesets[set].compute;
    if (!nodes || compute == SIM_NONE || variant->computes[compute].capacity == SIM_NONE)
        return nodes;
    int64_t left = variant->computes[compute].capacity;
    for (uint32_t earlier = 0; earlier < set && left > 0; earlier++)
        left -= variant->nodesets[earlier].compute == compute ? nodes_in_service(variant, earlier, type, at) : 0;
    return left <= 0 ? 0 : left < nodes ? (uint32_t)left : nodes;
}

struct sim_amounts fleet_size(const struct variant *variant, uint32_t type, sim_time at)
{
    const struct instance_type *types = variant->types;
    struct sim_amounts size = {0};
    uint32_t available = most_available(&types[type].supply);
    for (uint32_t set = 0; set < variant->nodeset_count; set++) {
        const uint32_t wanted = nodes_within_capacity(variant, set, type, at);
        const uint32_t nodes = wanted < available ? wanted : available;
        if (!nodes)
            continue;
        available -= nodes;
        const struct sim_amounts each = amounts_of_node(types, nodeset_find_type(types, &variant->nodesets[set], type));
        for (int resource = 0; resource < SIM_RESOURCES; resource++)
            size.of[resource] += nodes * each.of[resource];
    }
    return size;
}

bool fleet_changes(const struct variant *variant, uint32_t type)
{
    for (const struct nodeset *set = variant->nodesets; set < variant->nodesets + variant->nodeset_count; set++)
        if (!service_is_permanent(&set->service) && nodeset_find_type(variant->types, set, type))
            return true;
    return false;
}
