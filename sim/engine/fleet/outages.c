/* Nodes that a scenario drains or sets down, by count or by name. */
#include "engine/fleet/slots.h"

#include "engine/attempts.h"

/* Static nodes are taken out from the highest number down, and then dynamic ones. The rule is its own inverse. */
static uint32_t outage_rank(const struct nodeset *nodeset, uint32_t number)
{
    const uint32_t statics = nodeset->static_count;
    return number < statics ? statics - 1 - number : statics + (statics + nodeset->dynamic_count - 1 - number);
}

static enum outage outage_of(const struct sim *sim, uint32_t node)
{
    const struct nodeset_fleet *set_fleet = &sim->fleet->nodesets[sim->cluster.resources.nodes[node].nodeset];
    const uint32_t rank = outage_rank(nodeset_at(sim, node), number_of(sim, node));
    const enum outage by_count = rank < set_fleet->down      ? OUTAGE_DOWN
                                 : rank < set_fleet->drained ? OUTAGE_DRAINED
                                                             : OUTAGE_NONE;
    const enum outage by_name = sim->fleet->slots[node].outage_by_name;
    return by_name > by_count ? by_name : by_count;
}

bool outages_hold_at_start(const struct sim *sim, uint32_t node)
{
    return outage_of(sim, node) != OUTAGE_NONE;
}

uint32_t outages_fewest(const struct sim *sim, uint32_t set)
{
    const struct variant *variant = sim->variant;
    uint32_t drained = variant->nodesets[set].drained, down = variant->nodesets[set].down;
    uint32_t fewest = drained > down ? drained : down;
    for (const struct change *change = variant->changes; fewest && change < variant->changes + variant->change_count;
         change++) {
        for (const struct node_change *own = change->nodes; own < change->nodes + change->node_count; own++)
            if (own->kind <= SET_DOWN_COUNT && own->nodeset == set)
                *(own->kind == SET_DOWN_COUNT ? &down : &drained) = own->nodes.count;
        const uint32_t out = drained > down ? drained : down;
        fewest = out < fewest ? out : fewest;
    }
    return fewest;
}

/* Returns whether the node is down. */
static bool update_node(struct sim *sim, uint32_t node)
{
    struct slot *slot = &sim->fleet->slots[node];
    const enum outage outage = outage_of(sim, node);
    if (slot->drained != (outage != OUTAGE_NONE)) {
        slot->drained = !slot->drained;
        sim->fleet->nodesets[sim->cluster.resources.nodes[node].nodeset].out += slot->drained ? 1 : UINT32_MAX;
        slot_cordon(sim, node);
    }
    return outage == OUTAGE_DOWN;
}

/* Notes in fleet.scratch the first and last-plus-one node of each stretch that the change may concern. */
static void apply(struct sim *sim, const struct node_change *change)
{
    struct fleet *fleet = sim->fleet;
    struct host_range nodes = change->nodes;
    if (change->kind <= SET_DOWN_COUNT) {
        struct nodeset_fleet *set_fleet = &fleet->nodesets[change->nodeset];
        const struct nodeset_state *set_state = &sim->cluster.nodesets[change->nodeset];
        uint32_t *count = change->kind == SET_DOWN_COUNT ? &set_fleet->down : &set_fleet->drained;
        const uint32_t most = *count > nodes.count ? *count : nodes.count;
        const uint32_t statics = sim->variant->nodesets[change->nodeset].static_count;
        *count = nodes.count;
        nodes = most <= statics ? (struct host_range){set_state->first_node + statics - most, most}
                                : (struct host_range){set_state->first_node, set_state->node_count};
    }
    const enum outage by_name = change->kind == DOWN_HOSTS    ? OUTAGE_DOWN
                                : change->kind == DRAIN_HOSTS ? OUTAGE_DRAINED
                                                              : OUTAGE_NONE;
    for (uint32_t i = 0; change->kind > SET_DOWN_COUNT && i < nodes.count; i++)
        fleet->slots[nodes.first + i].outage_by_name = by_name;
    got_memory(sim, VECTOR_PUSH(fleet->scratch, nodes.first) && VECTOR_PUSH(fleet->scratch, nodes.first + nodes.count));
}

static bool is_on_a_down_node(const struct sim *sim, const struct attempt *attempt)
{
    for (size_t i = 0; i < attempt->held.count; i++) {
        const struct allocation *allocation = &attempt->held.items[i];
        for (uint32_t node = allocation->first; node < allocation->first + allocation->count; node++)
            if (sim->fleet->slots[node].drained && outage_of(sim, node) == OUTAGE_DOWN)
                return true;
    }
    return false;
}

static int by_job(const void *left, const void *right)
{
    const sim_job a = *(const sim_job *)left, b = *(const sim_job *)right;
    return (a > b) - (a < b);
}

/* It searches the attempts, so that a run need not keep each node's jobs for the sake of a few events. */
static void fail_jobs_on_down_nodes(struct sim *sim)
{
    struct fleet *fleet = sim->fleet;
    fleet->scratch.count = 0;
    for (size_t i = 1; i < sim->attempts.count; i++) {
        const struct attempt *attempt = sim->attempts.items[i];
        const enum sim_job_state state = state_of(sim, attempt->job);
        if (sim->attempt_of[attempt->job] == i && state >= SIM_JOB_STARTING && state <= SIM_JOB_STOPPING &&
            is_on_a_down_node(sim, attempt))
            got_memory(sim, VECTOR_PUSH(fleet->scratch, attempt->job));
    }
    if (fleet->scratch.count)
        qsort(fleet->scratch.items, fleet->scratch.count, sizeof(sim_job), by_job);
    for (size_t i = 0; i < fleet->scratch.count; i++)
        attempt_lose_node(sim, attempt_of(sim, fleet->scratch.items[i]), NODE_END_FAILED);
}

void fleet_apply_event(struct sim *sim, const struct change *change)
{
    struct fleet *fleet = sim->fleet;
    bool any_down = false;
    if (change->resizes_fleet)
        ledger_hierarchy(sim->ledger, sim->now, &change->hierarchy);
    fleet->scratch.count = 0;
    for (uint32_t i = 0; i < change->node_count; i++)
        apply(sim, &change->nodes[i]);
    for (size_t i = 0; i + 1 < fleet->scratch.count; i += 2)
        for (uint32_t node = fleet->scratch.items[i]; node < fleet->scratch.items[i + 1]; node++)
            any_down |= update_node(sim, node);
    if (any_down)
        fail_jobs_on_down_nodes(sim);
}
