/* Idle dynamic nodes that are never released, as standby nodes or for lack of a timeout, can hold every place of their
 * nodeset. Where a waiting job needs another of the nodeset's types, just enough of them are exchanged for that type.
 */
#include "engine/fleet/slots.h"

#include "cluster/fit.h"
#include "cluster/provider.h"
#include "engine/requests.h"

bool exchange_concerns(const struct nodeset *nodeset)
{
    return nodeset->type_count > 1 && nodeset->dynamic_count &&
           (nodeset->standby_count || nodeset->idle_timeout == SIM_NEVER);
}

void exchange_begin(struct sim *sim)
{
    sim->fleet->whole_shapes = (uint32_t)sim->shapes.all.count;
    for (uint32_t set = 0; set < sim->variant->nodeset_count && !sim->fleet->waiting_of_shape; set++)
        if (exchange_concerns(&sim->variant->nodesets[set]))
            sim->fleet->waiting_of_shape = sim_allocate(sim, sim->shapes.all.count, sizeof(uint32_t));
}

/* A node that is new in this instant stays, so that two jobs cannot exchange it back and forth for ever. */
static bool is_kept_idle(const struct sim *sim, uint32_t node)
{
    const struct slot *slot = &sim->fleet->slots[node];
    const sim_time timeout = nodeset_at(sim, node)->idle_timeout;
    return slot->idle_since != SIM_NEVER && (timeout == SIM_NEVER || slot->idle_since + timeout <= sim->now) &&
           slot->ready_at < sim->now && slot->pinned_in != sim->fleet->pin_serial &&
           sim->cluster.resources.nodes[node].state == SIM_NODE_READY;
}

/* Into fleet.scratch, those of the nodeset that are of no use to the layout. */
static void list_kept_nodes(struct sim *sim, uint32_t set, const struct job_layout *layout)
{
    const struct nodeset_state *set_state = &sim->cluster.nodesets[set];
    sim->fleet->scratch.count = 0;
    for (uint32_t group = set_state->first_group; group < set_state->first_group + set_state->group_count; group++) {
        const struct bitset *idle = &sim->cluster.groups[group].by_state[SIM_NODE_READY].idle;
        if (layout->eligible_of[group] || !idle->count)
            continue;
        for (uint32_t at = bitset_next(idle, 0); at != BITSET_END; at = bitset_next(idle, at + 1))
            if (is_kept_idle(sim, set_state->first_node + at))
                got_memory(sim, VECTOR_PUSH(sim->fleet->scratch, set_state->first_node + at));
    }
}

/* The layout's first group in the nodeset whose type can be had, or NULL. An exchange frees its own compute capacity.
 */
static const struct eligible_group *group_to_request(const struct sim *sim, uint32_t set,
                                                     const struct job_layout *layout, uint32_t *obtainable)
{
    for (const struct eligible_group *own = layout->eligible; own < layout->eligible + layout->eligible_count; own++) {
        const struct node_group *group = &sim->cluster.groups[own->group];
        const struct capacity_limit *type = &sim->cluster.types[group->type];
        *obtainable = type->limit > type->held ? type->limit - type->held : 0;
        if (group->nodeset == set && *obtainable)
            return own;
    }
    return NULL;
}

static void exchange_for(struct sim *sim, uint32_t set, const struct job_layout *layout)
{
    struct cluster *cluster = &sim->cluster;
    uint32_t obtainable;
    const struct eligible_group *wanted = group_to_request(sim, set, layout, &obtainable);
    if (!wanted)
        return;
    list_kept_nodes(sim, set, layout);
    const size_t most = sim->fleet->scratch.count < obtainable ? sim->fleet->scratch.count : obtainable;
    const uint64_t on_request = most ? provider_room(cluster, layout, OFFER_NOW) : 0;
    if (!most || !fit_with(cluster, layout, REACH_BOOTING, on_request + most * wanted->room))
        return;
    for (size_t i = 0; i < most && !fit_with(cluster, layout, REACH_BOOTING, on_request) && !has_failed(sim); i++) {
        const uint32_t node = sim->fleet->scratch.items[i];
        slot_empty(sim, node, NODE_END_IDLE);
        cluster_attach(cluster, node, wanted->group);
        slot_request(sim, node);
    }
}

/* Those that are admitted or starting. */
static void count_jobs_past_the_queue(struct sim *sim, int sign)
{
    for (size_t i = 1; i < sim->attempts.count; i++) {
        const sim_job job = sim->attempts.items[i]->job;
        if (sim->attempt_of[job] == i && state_of(sim, job) >= SIM_JOB_ADMITTED &&
            state_of(sim, job) <= SIM_JOB_STARTING)
            sim->fleet->waiting_of_shape[whole_request_of(sim, job)->shape] += (uint32_t)sign;
    }
}

static bool has_waiting_jobs_anywhere(const struct sim *sim)
{
    for (uint32_t partition = 0; partition < sim->variant->partition_count; partition++)
        if (sim->waiting_in[partition])
            return true;
    return false;
}

void exchange_kept_nodes(struct sim *sim, uint32_t set)
{
    if (!idle_count(sim, set) || !has_waiting_jobs_anywhere(sim))
        return;
    count_jobs_past_the_queue(sim, -1);
    for (uint32_t shape = 0; shape < sim->fleet->whole_shapes; shape++)
        if (sim->fleet->waiting_of_shape[shape])
            exchange_for(sim, set, sim->shapes.all.items[shape].any);
    count_jobs_past_the_queue(sim, 1);
    for (size_t i = 1; sim->admitted && i < sim->attempts.count; i++) {
        const struct attempt *attempt = sim->attempts.items[i];
        if (sim->attempt_of[attempt->job] == i && state_of(sim, attempt->job) == SIM_JOB_ADMITTED && !attempt->claims)
            exchange_for(sim, set, attempt->layout);
    }
}
