/* Nodesets that are delivered or retired during a run. Outside its service, the provider has no machine for one. */
#include "engine/fleet/slots.h"

void service_set_limits(struct sim *sim)
{
    for (uint32_t set = 0; set < sim->variant->nodeset_count; set++) {
        const struct service *service = &sim->variant->nodesets[set].service;
        sim->cluster.nodesets[set].out_of_service = !service_covers(service, 0);
        if (!service_is_permanent(service))
            sim->supply_varies = sim->tracks_nodes = true;
    }
}

/* From then on, a job that only it could hold is rejected. */
static void retire(struct sim *sim, uint32_t set)
{
    struct nodeset_state *set_state = &sim->cluster.nodesets[set];
    set_state->usable = 0;
    for (uint32_t node = set_state->first_node; node < set_state->first_node + set_state->node_count; node++)
        if (sim->fleet->slots[node].life != SIM_NONE)
            slot_empty(sim, node, NODE_END_EXPIRED);
}

void service_begin(struct sim *sim)
{
    for (uint32_t set = 0; set < sim->variant->nodeset_count; set++) {
        const struct service *service = &sim->variant->nodesets[set].service;
        if (service->start > 0)
            set_timer(sim, service->start, TIMER_SERVICE, set);
        if (service->end <= 0)
            retire(sim, set);
        else if (service->end != SIM_NEVER)
            set_timer(sim, service->end, TIMER_SERVICE, set);
    }
}

void service_on_timer(struct sim *sim, uint32_t set)
{
    sim->cluster.nodesets[set].out_of_service = !service_covers(&sim->variant->nodesets[set].service, sim->now);
    if (sim->cluster.nodesets[set].out_of_service)
        retire(sim, set);
    supply_changed(sim);
}

sim_time service_last_delivery(const struct variant *variant)
{
    sim_time last = 0;
    for (const struct nodeset *set = variant->nodesets; set < variant->nodesets + variant->nodeset_count; set++)
        last = set->service.start > last ? set->service.start : last;
    return last;
}
