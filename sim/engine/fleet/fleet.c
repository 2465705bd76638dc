/* Setting the fleet up, passing its timers on, and closing its records. */
#include "engine/fleet/slots.h"

#include "cluster/provider.h"

static bool is_ever_limited(const struct supply *supply)
{
    for (uint32_t step = 0; step < supply->step_count; step++)
        if (supply->steps[step].count != SIM_NONE)
            return true;
    return supply->mean_gap > 0;
}

static bool loses_nodes(const struct sim *sim, const struct nodeset *nodeset)
{
    return nodeset->mtbf != SIM_NEVER || nodeset->max_duration != SIM_NEVER ||
           (nodeset->market == MARKET_SPOT && (nodeset->spot_lifetime != SIM_NEVER || sim->tracks_nodes));
}

/* Static nodes that are all there and never replaced keep their types. Otherwise any of them may come to be of a type
 * unless an earlier one is always to be had. */
static void set_most_machines(struct sim *sim, uint32_t set)
{
    const struct nodeset *nodeset = &sim->variant->nodesets[set];
    struct nodeset_state *set_state = &sim->cluster.nodesets[set];
    const uint32_t drained = outages_fewest(sim, set);
    const uint32_t statics = nodeset->static_count > drained ? nodeset->static_count - drained : 0;
    set_state->usable = set_state->node_count - drained;
    bool settled = !loses_nodes(sim, nodeset) && !nodeset->move_back;
    for (uint32_t node = set_state->first_node; node < set_state->first_node + statics; node++)
        settled &= sim->cluster.group_of[node] != SIM_NONE;
    for (uint32_t node = set_state->first_node; settled && node < set_state->first_node + statics; node++)
        sim->cluster.groups[sim->cluster.group_of[node]].most++;
    bool reached = !settled;
    for (uint32_t group = set_state->first_group; group < set_state->first_group + set_state->group_count; group++) {
        struct node_group *own = &sim->cluster.groups[group];
        own->most += set_state->usable - statics + (reached ? statics : 0);
        reached &= is_ever_limited(&sim->variant->types[own->type].supply);
    }
}

static void fill_nodeset(struct sim *sim, uint32_t set)
{
    const struct nodeset *nodeset = &sim->variant->nodesets[set];
    struct nodeset_state *set_state = &sim->cluster.nodesets[set];
    struct nodeset_fleet *set_fleet = &sim->fleet->nodesets[set];
    *set_fleet = (struct nodeset_fleet){.fallback_at = SIM_NEVER, .drained = nodeset->drained, .down = nodeset->down};
    set_state->fallback_barred = nodeset->fallback_wait > 0;
    if (!got_memory(sim, bitset_create(&set_fleet->wanted, set_state->node_count, &sim->arena) &&
                             bitset_create(&set_fleet->overdue, set_state->node_count, &sim->arena)))
        return;
    for (uint32_t node = set_state->first_node; node < set_state->first_node + set_state->node_count; node++) {
        struct slot *slot = &sim->fleet->slots[node];
        *slot = (struct slot){.ready_at = -1,
                              .ends_at = SIM_NEVER,
                              .idle_since = SIM_NEVER,
                              .release_at = SIM_NEVER,
                              .idle_timer = SIM_NEVER,
                              .life = SIM_NONE};
        slot->drained = outages_hold_at_start(sim, node);
        set_fleet->out += slot->drained;
        const uint32_t group = is_dynamic(sim, node) ? SIM_NONE : provider_first_group(&sim->cluster, set);
        if (group != SIM_NONE) {
            cluster_attach(&sim->cluster, node, group);
            slot_open_life(sim, node, 0);
            slot->booted = true;
        }
        slot_update_state(sim, node);
    }
    if (nodeset->standby_count || nodeset->fallback_wait || nodeset->move_back || exchange_concerns(nodeset))
        got_memory(sim, VECTOR_PUSH(sim->fleet->managed_sets, set));
}

void fleet_create(struct sim *sim)
{
    const struct variant *variant = sim->variant;
    struct fleet *fleet = sim->fleet = sim_allocate(sim, 1, sizeof *fleet);
    if (!fleet)
        return;
    fleet->slots = sim_allocate(sim, sim->cluster.node_count, sizeof *fleet->slots);
    fleet->nodesets = sim_allocate(sim, variant->nodeset_count, sizeof *fleet->nodesets);
    fleet->supplies = sim_allocate(sim, variant->type_count, sizeof *fleet->supplies);
    fleet->pin_serial = 1;
    if (has_failed(sim))
        return;
    supply_set_limits(sim);
    service_set_limits(sim);
    for (uint32_t set = 0; set < variant->nodeset_count && !has_failed(sim); set++)
        fill_nodeset(sim, set);
    for (uint32_t set = 0; set < variant->nodeset_count && !has_failed(sim); set++) {
        set_most_machines(sim, set);
        sim->tracks_nodes |= loses_nodes(sim, &variant->nodesets[set]);
    }
    /* A static node that cannot be had may be requested when it returns from an outage. */
    sim->tracks_nodes |= fleet_outage_events(sim) && sim->records->lives.count < sim->cluster.node_count;
    sim->tracks_nodes |= sim->cluster.elastic || fleet->managed_sets.count;
}

void fleet_free(struct sim *sim)
{
    struct fleet *fleet = sim->fleet;
    if (!fleet)
        return;
    for (uint32_t node = 0; sim->tracks_nodes && fleet->slots && node < sim->cluster.node_count; node++) {
        VECTOR_FREE(fleet->slots[node].jobs);
        gsl_rng_free(fleet->slots[node].failures);
        gsl_rng_free(fleet->slots[node].interruptions);
    }
    for (uint32_t type = 0; fleet->supplies && type < sim->variant->type_count; type++)
        gsl_rng_free(fleet->supplies[type].shortages);
    VECTOR_FREE(fleet->managed_sets);
    VECTOR_FREE(fleet->overdue_sets);
    VECTOR_FREE(fleet->scratch);
}

void fleet_begin(struct sim *sim)
{
    for (uint32_t group = 0; group < sim->cluster.group_count; group++)
        if (sim->cluster.groups[group].machines)
            slot_count_ready(sim, group, (int32_t)sim->cluster.groups[group].machines);
    for (size_t i = 0; i < sim->records->lives.count; i++) {
        struct node_life *life = &sim->records->lives.items[i];
        life->ready = 0;
        slot_end_at(sim, life->node, sim->variant->nodesets[life->nodeset].max_duration, NODE_END_EXPIRED);
    }
    if (!sim->tracks_nodes)
        return;
    service_begin(sim);
    exchange_begin(sim);
    supply_begin(sim);
    faults_begin(sim);
}

void fleet_close(struct sim *sim)
{
    struct records *records = sim->records;
    size_t kept = 0;
    for (size_t i = 0; i < records->lives.count; i++) {
        struct node_life life = records->lives.items[i];
        life.ready = life.ready > records->end ? -1 : life.ready;
        life.reason = life.ended > records->end ? NODE_END_RUN : life.reason;
        life.ended = life.ended > records->end ? records->end : life.ended;
        if (life.requested <= records->end)
            records->lives.items[kept++] = life;
    }
    records->lives.count = kept;
}

sim_time fleet_last_planned_change(const struct sim *sim)
{
    const struct variant *variant = sim->variant;
    sim_time last = variant->change_count ? variant->changes[variant->change_count - 1].at : 0;
    for (uint32_t type = 0; type < variant->type_count; type++) {
        const struct supply *supply = &variant->types[type].supply;
        if (supply->step_count && supply->steps[supply->step_count - 1].from > last)
            last = supply->steps[supply->step_count - 1].from;
    }
    const sim_time delivery = service_last_delivery(variant);
    return delivery > last ? delivery : last;
}

uint32_t fleet_outage_events(const struct sim *sim)
{
    uint32_t count = sim->variant->change_count;
    while (count && !sim->variant->changes[count - 1].node_count)
        count--;
    return count;
}

void fleet_on_timer(struct sim *sim, struct timer timer)
{
    const uint32_t subject = timer_subject(timer);
    switch (timer_kind(timer)) {
    case TIMER_SERVICE:
        service_on_timer(sim, subject);
        break;
    case TIMER_SUPPLY_STEP:
    case TIMER_SHORTAGE:
        supply_on_timer(sim, timer);
        break;
    case TIMER_REPAIR:
    case TIMER_FAILURE:
    case TIMER_INTERRUPTION:
        faults_on_timer(sim, timer);
        break;
    case TIMER_NODE_END:
        if (sim->fleet->slots[subject].ends_at == sim->now)
            slot_empty(sim, subject, sim->fleet->slots[subject].ends_by);
        break;
    case TIMER_NODE_READY:
        if (sim->fleet->slots[subject].ready_at == sim->now && !sim->fleet->slots[subject].booted)
            slot_become_ready(sim, subject);
        break;
    case TIMER_IDLE:
        idle_on_timer(sim, subject);
        break;
    default: /* the end of a fallback_wait is seen after the instant's decisions */
        break;
    }
}
