/* One node's changes of state. */
#include "engine/fleet/slots.h"

#include "engine/admitted.h"
#include "engine/attempts.h"
#include "engine/notices.h"

enum { MINUTE = 60 * 1000 };

static enum sim_node_state state_to_show(const struct sim *sim, uint32_t node)
{
    const struct slot *slot = &sim->fleet->slots[node];
    if (slot->drained || slot->noticed || slot->in_repair)
        return SIM_NODE_DOWN;
    if (slot->life != SIM_NONE)
        return slot->booted ? SIM_NODE_READY : SIM_NODE_BOOTING;
    return is_dynamic(sim, node) ? SIM_NODE_OFF : SIM_NODE_DOWN;
}

void slot_update_state(struct sim *sim, uint32_t node)
{
    struct fleet *fleet = sim->fleet;
    struct slot *slot = &fleet->slots[node];
    const uint32_t set = sim->cluster.resources.nodes[node].nodeset;
    const bool missing = slot->life == SIM_NONE && !slot->drained;
    const bool wanted = missing && !slot->in_repair && !is_dynamic(sim, node);
    sim->cluster.nodesets[set].missing += (uint32_t)(missing - slot->counts_as_missing);
    if (wanted != slot->counts_as_wanted) {
        (wanted ? bitset_add : bitset_remove)(&fleet->nodesets[set].wanted, number_of(sim, node), 1);
        fleet->wanted += wanted ? 1 : UINT32_MAX;
        fleet->may_restore |= wanted;
    }
    slot->counts_as_missing = missing;
    slot->counts_as_wanted = wanted;
    const enum sim_node_state state = state_to_show(sim, node);
    if (!sim->cluster.out_of_memory && state != sim->cluster.resources.nodes[node].state) {
        cluster_set_state(&sim->cluster, node, state);
        sim->forecasting = false;
    }
    if (sim->policy_state)
        notify(sim, NOTICE_CHANGE, node);
}

void slot_open_life(struct sim *sim, uint32_t node, sim_time requested)
{
    const struct node_group *group = &sim->cluster.groups[sim->cluster.group_of[node]];
    const struct node_life life = {.requested = requested,
                                   .ended = SIM_NEVER,
                                   .ready = -1,
                                   .price = group->price,
                                   .node = node,
                                   .nodeset = group->nodeset,
                                   .type = group->type,
                                   .reason = NODE_END_RUN,
                                   .dynamic = is_dynamic(sim, node),
                                   .fallback = group->fallback};
    if (got_memory(sim, sim->records->lives.count < SIM_NONE && VECTOR_PUSH(sim->records->lives, life)))
        sim->fleet->slots[node].life = (uint32_t)sim->records->lives.count - 1;
}

/* When the next request goes out. */
static sim_time next_request_time(struct rate_limiter *limiter, uint32_t rate, sim_time now)
{
    if (!rate)
        return now;
    if (!limiter->requests || now >= limiter->minute + MINUTE)
        *limiter = (struct rate_limiter){.minute = now};
    else if (limiter->requests == rate)
        *limiter = (struct rate_limiter){.minute = limiter->minute + MINUTE};
    limiter->requests++;
    return limiter->minute > now ? limiter->minute : now;
}

void slot_request(struct sim *sim, uint32_t node)
{
    const struct nodeset *nodeset = nodeset_at(sim, node);
    struct nodeset_fleet *set_fleet = &sim->fleet->nodesets[sim->cluster.resources.nodes[node].nodeset];
    const sim_time requested = next_request_time(&set_fleet->limiter, nodeset->launch_rate, sim->now);
    slot_open_life(sim, node, requested);
    sim->fleet->slots[node].ready_at = requested + nodeset->boot_time;
    set_timer(sim, requested + nodeset->boot_time, TIMER_NODE_READY, node);
    slot_update_state(sim, node);
}

void fleet_request_fresh(struct sim *sim)
{
    for (size_t i = 0; i < sim->placer.fresh.count; i++)
        slot_request(sim, sim->placer.fresh.items[i].node);
}

sim_time fleet_ready_time(const struct sim *sim, const allocation_list *held)
{
    sim_time ready = sim->now;
    for (const struct allocation *allocation = held->items; allocation < held->items + held->count; allocation++)
        for (uint32_t node = allocation->first; node < allocation->first + allocation->count; node++)
            ready = sim->fleet->slots[node].ready_at > ready ? sim->fleet->slots[node].ready_at : ready;
    uint32_t limiter_of = SIM_NONE;
    struct rate_limiter limiter = {0};
    for (size_t i = 0; i < sim->placer.fresh.count; i++) {
        const uint32_t set = sim->cluster.groups[sim->placer.fresh.items[i].group].nodeset;
        const struct nodeset *nodeset = &sim->variant->nodesets[set];
        limiter = set == limiter_of ? limiter : sim->fleet->nodesets[set].limiter;
        limiter_of = set;
        const sim_time fresh = next_request_time(&limiter, nodeset->launch_rate, sim->now) + nodeset->boot_time;
        ready = fresh > ready ? fresh : ready;
    }
    return ready;
}

void slot_count_ready(struct sim *sim, uint32_t group, int32_t count)
{
    const uint32_t type = sim->cluster.groups[group].type;
    for (uint32_t flavor = 0; sim->variant->flavor_count && flavor < sim->variant->type_count; flavor++)
        if (flavor != type && group_is_of(&sim->cluster, group, flavor))
            ledger_nodes(sim->ledger, sim->now, flavor, count);
    sim->gpus_ready += (int64_t)count * sim->variant->types[type].allocatable[SIM_GPU];
    ledger_nodes(sim->ledger, sim->now, type, count);
}

void slot_end_at(struct sim *sim, uint32_t node, sim_time at, enum node_end why)
{
    struct slot *slot = &sim->fleet->slots[node];
    if (at >= slot->ends_at)
        return;
    slot->ends_at = at;
    slot->ends_by = why;
    set_timer(sim, at, TIMER_NODE_END, node);
}

/* From the last job to the first, since dropping a claim takes its job off the list. */
static void drop_claims(struct sim *sim, const struct slot *slot)
{
    for (size_t i = slot->jobs.count; i-- > 0;)
        if (state_of(sim, slot->jobs.items[i]) == SIM_JOB_ADMITTED)
            admitted_drop_claim(sim, attempt_of(sim, slot->jobs.items[i]));
}

void slot_become_ready(struct sim *sim, uint32_t node)
{
    struct slot *slot = &sim->fleet->slots[node];
    drop_claims(sim, slot);
    slot->booted = true;
    sim->records->lives.items[slot->life].ready = sim->now;
    slot_count_ready(sim, sim->cluster.group_of[node], 1);
    slot_end_at(sim, node, sim->now + nodeset_at(sim, node)->max_duration, NODE_END_EXPIRED);
    slot_update_state(sim, node);
    for (size_t i = 0; i < slot->jobs.count; i++)
        attempt_node_ready(sim, attempt_of(sim, slot->jobs.items[i]));
    if (!slot->jobs.count)
        idle_begin(sim, node);
}

void fleet_power_on(struct sim *sim, uint32_t node, uint32_t group)
{
    cluster_attach(&sim->cluster, node, group);
    slot_open_life(sim, node, sim->now);
    sim->fleet->slots[node].ready_at = sim->now;
    if (!has_failed(sim))
        slot_become_ready(sim, node);
}

void slot_cordon(struct sim *sim, uint32_t node)
{
    drop_claims(sim, &sim->fleet->slots[node]);
    slot_update_state(sim, node);
}

void slot_empty(struct sim *sim, uint32_t node, enum node_end why)
{
    struct slot *slot = &sim->fleet->slots[node];
    const uint32_t type = sim->cluster.resources.nodes[node].type;
    drop_claims(sim, slot);
    while (slot->jobs.count)
        attempt_lose_node(sim, attempt_of(sim, slot->jobs.items[0]), why);
    idle_end(sim, node);
    struct node_life *life = &sim->records->lives.items[slot->life];
    life->requested = life->requested < sim->now ? life->requested : sim->now;
    life->ended = sim->now;
    life->reason = why;
    if (slot->booted)
        slot_count_ready(sim, sim->cluster.group_of[node], -1);
    sim->fleet->supplies[type].noticed -= slot->noticed;
    sim->fleet->may_restore = true;
    cluster_detach(&sim->cluster, node);
    sim->forecasting = slot->booted = slot->noticed = false;
    slot->life = SIM_NONE;
    slot->ready_at = -1;
    slot->ends_at = SIM_NEVER;
    slot_update_state(sim, node);
}

uint32_t fleet_occupy(struct sim *sim, const struct attempt *attempt)
{
    fleet_request_fresh(sim);
    uint32_t booting = 0;
    for (const struct allocation *allocation = attempt->held.items;
         allocation < attempt->held.items + attempt->held.count; allocation++) {
        for (uint32_t node = allocation->first; !allocation->repeat && node < allocation->first + allocation->count;
             node++) {
            struct slot *slot = &sim->fleet->slots[node];
            if (!slot->jobs.count)
                idle_end(sim, node);
            got_memory(sim, VECTOR_PUSH(slot->jobs, attempt->job));
            booting += !slot->booted;
        }
    }
    return booting;
}

void fleet_vacate(struct sim *sim, const struct attempt *attempt)
{
    for (const struct allocation *allocation = attempt->held.items;
         allocation < attempt->held.items + attempt->held.count; allocation++) {
        for (uint32_t node = allocation->first; !allocation->repeat && node < allocation->first + allocation->count;
             node++) {
            struct slot *slot = &sim->fleet->slots[node];
            for (size_t i = 0; i < slot->jobs.count; i++) {
                if (slot->jobs.items[i] == attempt->job) {
                    slot->jobs.items[i] = slot->jobs.items[--slot->jobs.count];
                    break;
                }
            }
            if (!slot->jobs.count && slot->booted)
                idle_begin(sim, node);
        }
    }
}
