/* Releasing dynamic nodes that have been idle for their timeout. */
#include "engine/fleet/slots.h"

/* A node has one timer at a time; one that fires too early is set again. */
static void arm(struct sim *sim, uint32_t node)
{
    struct slot *slot = &sim->fleet->slots[node];
    if (slot->release_at >= slot->idle_timer)
        return;
    slot->idle_timer = slot->release_at;
    set_timer(sim, slot->release_at, TIMER_IDLE, node);
}

void idle_begin(struct sim *sim, uint32_t node)
{
    if (!is_dynamic(sim, node))
        return;
    struct slot *slot = &sim->fleet->slots[node];
    slot->idle_since = sim->now;
    slot->release_at = sim->now + nodeset_at(sim, node)->idle_timeout;
    slot->release_delayed = false;
    arm(sim, node);
}

void idle_end(struct sim *sim, uint32_t node)
{
    struct slot *slot = &sim->fleet->slots[node];
    if (slot->overdue)
        bitset_remove(&sim->fleet->nodesets[sim->cluster.resources.nodes[node].nodeset].overdue, number_of(sim, node),
                      1);
    slot->overdue = false;
    slot->idle_since = slot->release_at = SIM_NEVER;
}

void idle_on_timer(struct sim *sim, uint32_t node)
{
    struct slot *slot = &sim->fleet->slots[node];
    if (slot->idle_timer != sim->now)
        return;
    slot->idle_timer = SIM_NEVER;
    if (slot->release_at <= sim->now && sim->policy->delay && !slot->release_delayed) {
        slot->release_delayed = sim->needs_schedule = true; /* the policy may want to be woken for it */
        slot->release_at = sim->policy->delay(sim->policy_state, SIM_MOMENT_RELEASE, node, sim->now);
    }
    if (slot->release_at > sim->now) {
        arm(sim, node);
        return;
    }
    const uint32_t set = sim->cluster.resources.nodes[node].nodeset;
    struct nodeset_fleet *set_fleet = &sim->fleet->nodesets[set];
    if (!slot->overdue)
        bitset_add(&set_fleet->overdue, number_of(sim, node), 1);
    slot->overdue = true;
    if (!set_fleet->listed)
        set_fleet->listed = got_memory(sim, VECTOR_PUSH(sim->fleet->overdue_sets, set));
}

uint32_t idle_count(const struct sim *sim, uint32_t nodeset)
{
    const struct nodeset_state *set_state = &sim->cluster.nodesets[nodeset];
    uint32_t count = 0;
    for (uint32_t group = set_state->first_group; group < set_state->first_group + set_state->group_count; group++)
        for (uint32_t state = 0; state < UP_STATES; state++)
            count += sim->cluster.groups[group].by_state[state].idle.count;
    return count;
}

static bool release_unless_kept(struct sim *sim, uint32_t node)
{
    const struct sim_node *own = &sim->cluster.resources.nodes[node];
    const uint32_t standby = nodeset_at(sim, node)->standby_count;
    if (own->state != SIM_NODE_DOWN && (sim->fleet->slots[node].pinned_in == sim->fleet->pin_serial ||
                                        (standby && idle_count(sim, own->nodeset) <= standby)))
        return false;
    slot_empty(sim, node, NODE_END_IDLE);
    return true;
}

bool fleet_power_down(struct sim *sim, uint32_t node)
{
    return sim->fleet->slots[node].idle_since + nodeset_at(sim, node)->idle_timeout <= sim->now &&
           release_unless_kept(sim, node);
}

static void release_last_type_first(struct sim *sim, uint32_t set, sim_time idle_before)
{
    const struct nodeset_state *set_state = &sim->cluster.nodesets[set];
    const struct bitset *overdue = &sim->fleet->nodesets[set].overdue;
    for (uint32_t group = set_state->first_group + set_state->group_count; group-- > set_state->first_group;) {
        if (!sim->cluster.groups[group].machines)
            continue;
        for (uint32_t at = bitset_next(overdue, 0); at != BITSET_END; at = bitset_next(overdue, at + 1)) {
            const uint32_t node = set_state->first_node + at;
            if (sim->cluster.group_of[node] == group && sim->fleet->slots[node].idle_since < idle_before)
                release_unless_kept(sim, node);
        }
    }
}

void idle_release_overdue(struct sim *sim, sim_time idle_before)
{
    struct fleet *fleet = sim->fleet;
    size_t kept = 0;
    for (size_t i = 0; i < fleet->overdue_sets.count; i++) {
        const uint32_t set = fleet->overdue_sets.items[i];
        const uint32_t standby = sim->variant->nodesets[set].standby_count;
        if (!standby || fleet->nodesets[set].out || idle_count(sim, set) > standby)
            release_last_type_first(sim, set, idle_before);
        fleet->nodesets[set].listed = fleet->nodesets[set].overdue.count;
        if (fleet->nodesets[set].listed)
            fleet->overdue_sets.items[kept++] = set;
    }
    fleet->overdue_sets.count = kept;
}

void fleet_pin(struct sim *sim, const allocation_list *held)
{
    for (const struct allocation *allocation = held->items; allocation < held->items + held->count; allocation++)
        for (uint32_t node = allocation->first; node < allocation->first + allocation->count; node++)
            sim->fleet->slots[node].pinned_in = sim->fleet->pin_serial;
}

void fleet_unpin_all(struct sim *sim)
{
    sim->fleet->pin_serial++;
}
