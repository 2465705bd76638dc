/* What a nodeset does of its own accord: restore static nodes, keep standby ones, fall back and move back. */
#include "engine/fleet/slots.h"

#include "cluster/provider.h"

/* Requests a machine for the lowest node of the set. False if there is none, or none can be had. */
static bool request_lowest(struct sim *sim, uint32_t nodeset, const struct bitset *nodes)
{
    const uint32_t group = nodes->count ? provider_first_group(&sim->cluster, nodeset) : SIM_NONE;
    if (group == SIM_NONE || has_failed(sim))
        return false;
    const uint32_t node = sim->cluster.nodesets[nodeset].first_node + bitset_next(nodes, 0);
    cluster_attach(&sim->cluster, node, group);
    slot_request(sim, node);
    return true;
}

static void restore_static_nodes(struct sim *sim)
{
    struct fleet *fleet = sim->fleet;
    for (uint32_t set = 0; fleet->may_restore && fleet->wanted && set < sim->variant->nodeset_count; set++)
        while (request_lowest(sim, set, &fleet->nodesets[set].wanted))
            continue;
    fleet->may_restore = false;
}

void fleet_count_waiting(struct sim *sim, sim_job job, int sign)
{
    const struct resolved_request *resolved = whole_request_of(sim, job);
    for (uint32_t i = 0; i < resolved->partition_count; i++)
        sim->waiting_in[resolved->partitions[i]] += (uint32_t)sign;
    if (sim->fleet->waiting_of_shape)
        sim->fleet->waiting_of_shape[resolved->shape] += (uint32_t)sign;
}

static bool has_waiting_jobs(const struct sim *sim, uint32_t nodeset)
{
    for (uint32_t index = 0; index < sim->variant->partition_count; index++) {
        const struct partition *partition = &sim->variant->partitions[index];
        for (uint32_t i = 0; sim->waiting_in[index] && i < partition->nodeset_count; i++)
            if (partition->nodesets[i] == nodeset)
                return true;
    }
    return false;
}

static bool is_short_of_first_type(const struct sim *sim, uint32_t set)
{
    const struct nodeset_state *set_state = &sim->cluster.nodesets[set];
    const bool grows = has_waiting_jobs(sim, set) || idle_count(sim, set) < sim->variant->nodesets[set].standby_count;
    return provider_left(&sim->cluster, set_state->first_group) <
           sim->fleet->nodesets[set].wanted.count + (grows ? set_state->off.count : 0);
}

/* The wait begins when the nodeset could use nodes that its first type cannot supply, and is forgotten once it could
 * not. */
static void wait_for_first_type(struct sim *sim, uint32_t set)
{
    struct nodeset_fleet *set_fleet = &sim->fleet->nodesets[set];
    if (!is_short_of_first_type(sim, set)) {
        set_fleet->fallback_at = SIM_NEVER;
    } else if (set_fleet->fallback_at == SIM_NEVER) {
        set_fleet->fallback_at = sim->now + sim->variant->nodesets[set].fallback_wait;
        set_timer(sim, set_fleet->fallback_at, TIMER_FALLBACK, set);
    }
    const bool barred = set_fleet->fallback_at > sim->now;
    if (barred == sim->cluster.nodesets[set].fallback_barred)
        return;
    sim->cluster.nodesets[set].fallback_barred = barred;
    supply_changed(sim);
}

/* A static node that is released here is restored at once, with the better type. */
static void move_back(struct sim *sim, uint32_t set)
{
    const struct nodeset_state *set_state = &sim->cluster.nodesets[set];
    for (uint32_t group = set_state->first_group + set_state->group_count; --group > set_state->first_group;) {
        const struct bitset *idle = &sim->cluster.groups[group].by_state[SIM_NODE_READY].idle;
        uint64_t better = 0;
        for (uint32_t earlier = set_state->first_group; idle->count && earlier < group; earlier++) {
            const struct capacity_limit *type = &sim->cluster.types[sim->cluster.groups[earlier].type];
            better += type->limit > type->held ? type->limit - type->held : 0;
        }
        for (uint32_t at = bitset_next(idle, 0); at != BITSET_END && better > sim->fleet->nodesets[set].wanted.count;
             at = bitset_next(idle, at + 1)) {
            const uint32_t node = set_state->first_node + at;
            if (sim->fleet->slots[node].pinned_in == sim->fleet->pin_serial)
                continue;
            better -= is_dynamic(sim, node);
            slot_empty(sim, node, NODE_END_IDLE);
        }
        restore_static_nodes(sim);
    }
}

void fleet_before_decisions(struct sim *sim)
{
    const struct fleet *fleet = sim->fleet;
    /* A node that has only just become idle is offered to the waiting jobs first, even with a timeout of 0. */
    idle_release_overdue(sim, sim->now);
    restore_static_nodes(sim);
    for (size_t i = 0; i < fleet->managed_sets.count; i++)
        if (sim->variant->nodesets[fleet->managed_sets.items[i]].move_back)
            move_back(sim, fleet->managed_sets.items[i]);
}

void fleet_after_decisions(struct sim *sim)
{
    const struct fleet *fleet = sim->fleet;
    idle_release_overdue(sim, SIM_NEVER);
    for (size_t i = 0; i < fleet->managed_sets.count; i++)
        if (sim->variant->nodesets[fleet->managed_sets.items[i]].fallback_wait)
            wait_for_first_type(sim, fleet->managed_sets.items[i]);
    restore_static_nodes(sim);
    for (size_t i = 0; i < fleet->managed_sets.count; i++) {
        const uint32_t set = fleet->managed_sets.items[i];
        if (exchange_concerns(&sim->variant->nodesets[set]))
            exchange_kept_nodes(sim, set);
        while (idle_count(sim, set) < sim->variant->nodesets[set].standby_count &&
               request_lowest(sim, set, &sim->cluster.nodesets[set].off))
            continue;
    }
}
