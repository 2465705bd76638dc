/* What the provider lets the cluster hold over time, and the spot nodes that it takes back. */
#include "engine/fleet/slots.h"

#include "base/random.h"
#include "engine/notices.h"

static void set_limit(struct sim *sim, uint32_t type)
{
    const struct supply *supply = &sim->variant->types[type].supply;
    struct type_supply *own = &sim->fleet->supplies[type];
    struct capacity_limit *capacity = &sim->cluster.types[type];
    for (; own->next_step < supply->step_count && supply->steps[own->next_step].from <= sim->now; own->next_step++)
        own->step_count = supply->steps[own->next_step].count;
    capacity->limit =
        own->short_now && supply->shortage_count < own->step_count ? supply->shortage_count : own->step_count;
    capacity->peak = own->step_count;
    for (uint32_t step = own->next_step; step < supply->step_count; step++)
        capacity->peak = supply->steps[step].count > capacity->peak ? supply->steps[step].count : capacity->peak;
}

void supply_set_limits(struct sim *sim)
{
    const struct variant *variant = sim->variant;
    for (uint32_t compute = 0; compute < variant->compute_count; compute++)
        sim->cluster.computes[compute].limit = variant->computes[compute].capacity;
    for (uint32_t type = 0; type < variant->type_count; type++) {
        sim->fleet->supplies[type].step_count = SIM_NONE;
        set_limit(sim, type);
        sim->supply_varies |= sim->fleet->supplies[type].next_step < variant->types[type].supply.step_count;
        sim->tracks_nodes |= sim->supply_varies || variant->types[type].supply.mean_gap > 0;
    }
}

static void await_step(struct sim *sim, uint32_t type)
{
    const struct supply *supply = &sim->variant->types[type].supply;
    const uint32_t next = sim->fleet->supplies[type].next_step;
    if (next < supply->step_count)
        set_timer(sim, supply->steps[next].from, TIMER_SUPPLY_STEP, type);
}

static void await_turn_of_shortage(struct sim *sim, uint32_t type)
{
    const struct supply *supply = &sim->variant->types[type].supply;
    const struct type_supply *own = &sim->fleet->supplies[type];
    const sim_time mean = own->short_now ? supply->mean_shortage : supply->mean_gap;
    set_timer(sim, sim->now + random_span(own->shortages, mean), TIMER_SHORTAGE, type);
}

void supply_begin(struct sim *sim)
{
    const struct variant *variant = sim->variant;
    for (uint32_t type = 0; type < variant->type_count; type++) {
        await_step(sim, type);
        if (!variant->types[type].supply.mean_gap)
            continue;
        sim->fleet->supplies[type].shortages = random_open((struct random_source){
            variant->seed, sim->request->replication, "shortages", variant->types[type].name, 0});
        if (got_memory(sim, sim->fleet->supplies[type].shortages))
            await_turn_of_shortage(sim, type);
    }
}

void supply_give_notice(struct sim *sim, uint32_t node)
{
    struct slot *slot = &sim->fleet->slots[node];
    const sim_time notice = nodeset_at(sim, node)->spot_notice;
    if (!notice || !slot->booted) {
        slot_empty(sim, node, NODE_END_INTERRUPTED);
        return;
    }
    slot->noticed = true;
    sim->fleet->supplies[sim->cluster.resources.nodes[node].type].noticed++;
    slot_end_at(sim, node, sim->now + notice, NODE_END_INTERRUPTED);
    slot_cordon(sim, node);
}

static int newest_first(const void *left, const void *right, void *context)
{
    const struct slot *slots = context;
    const uint32_t a = slots[*(const uint32_t *)left].life, b = slots[*(const uint32_t *)right].life;
    return (a < b) - (a > b);
}

static bool holds_too_many(const struct sim *sim, uint32_t type)
{
    return sim->cluster.types[type].held - sim->fleet->supplies[type].noticed > sim->cluster.types[type].limit;
}

static void take_back_spot_nodes(struct sim *sim, uint32_t type)
{
    struct fleet *fleet = sim->fleet;
    fleet->scratch.count = 0;
    for (uint32_t set = 0; set < sim->variant->nodeset_count; set++) {
        const struct nodeset_state *set_state = &sim->cluster.nodesets[set];
        if (sim->variant->nodesets[set].market != MARKET_SPOT)
            continue;
        for (uint32_t node = set_state->first_node; node < set_state->first_node + set_state->node_count; node++)
            if (sim->cluster.resources.nodes[node].type == type && !fleet->slots[node].noticed)
                got_memory(sim, VECTOR_PUSH(fleet->scratch, node));
    }
    if (fleet->scratch.count)
        qsort_r(fleet->scratch.items, fleet->scratch.count, sizeof(uint32_t), newest_first, fleet->slots);
    for (size_t i = 0; i < fleet->scratch.count && holds_too_many(sim, type); i++)
        supply_give_notice(sim, fleet->scratch.items[i]);
}

void supply_changed(struct sim *sim)
{
    sim->cluster.gains++;
    sim->forecasting = false;
    sim->fleet->may_restore = true;
    notify(sim, NOTICE_CHANGE, SIM_NONE);
}

void supply_on_timer(struct sim *sim, struct timer timer)
{
    const uint32_t type = timer_subject(timer);
    if (timer_kind(timer) == TIMER_SHORTAGE) {
        sim->fleet->supplies[type].short_now = !sim->fleet->supplies[type].short_now;
        await_turn_of_shortage(sim, type);
    }
    set_limit(sim, type);
    if (timer_kind(timer) == TIMER_SUPPLY_STEP)
        await_step(sim, type);
    if (holds_too_many(sim, type))
        take_back_spot_nodes(sim, type);
    supply_changed(sim);
}
