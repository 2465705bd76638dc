#include "cluster/cluster.h"

#include "base/processor.h"
#include "cluster/room.h"
#include "cluster/select.h"

#include <assert.h>
#include <string.h>

/* ---- Setting up ---- */

static bool create_group(struct cluster *cluster, uint32_t set, uint32_t position)
{
    const struct nodeset *nodeset = &cluster->variant->nodesets[set];
    const struct nodeset_type *listed = &nodeset->types[position];
    const struct instance_type *type = &cluster->variant->types[listed->type];
    const struct nodeset_state *set_state = &cluster->nodesets[set];
    struct node_group *group = &cluster->groups[set_state->first_group + position];
    *group = (struct node_group){.nodeset = set,
                                 .type = listed->type,
                                 .first_node = set_state->first_node,
                                 .weight = nodeset->weight,
                                 .price = nodeset_price(nodeset, type),
                                 .fallback = position > 0,
                                 .countables = listed->countables,
                                 .countables_held =
                                     arena_array(&cluster->arena, cluster->resources.countable_count, sizeof(int64_t))};
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        group->size[r] = nodeset_allocatable(nodeset, type, r);
    for (int i = 0; i < SIM_MIG_PROFILES; i++) {
        if (!listed->mig[i])
            continue;
        group->size[SIM_MIG + i] = (int32_t)listed->mig[i] * (type->allocatable[SIM_GPU] / SIM_WHOLE);
        group->size[SIM_GPU] = 0;
        if (!cluster->resources.mig)
            cluster->resources.mig = arena_array(&cluster->arena, cluster->node_count, sizeof *cluster->resources.mig);
        if (!cluster->resources.mig)
            return false;
    }
    return group->countables_held &&
           bitset_create(&group->by_state[SIM_NODE_READY].idle, set_state->node_count, &cluster->arena) &&
           bitset_create(&group->by_state[SIM_NODE_BOOTING].idle, set_state->node_count, &cluster->arena);
}

static bool create_nodeset(struct cluster *cluster, uint32_t set)
{
    struct nodeset_state *set_state = &cluster->nodesets[set];
    for (uint32_t node = set_state->first_node; node < set_state->first_node + set_state->node_count; node++) {
        cluster->resources.nodes[node] = (struct sim_node){.type = SIM_NONE, .nodeset = set, .state = SIM_NODE_DOWN};
        cluster->group_of[node] = SIM_NONE;
    }
    for (uint32_t position = 0; position < set_state->group_count; position++)
        if (!create_group(cluster, set, position))
            return false;
    return bitset_create(&set_state->off, set_state->node_count, &cluster->arena);
}

bool cluster_create(struct cluster *cluster, const struct variant *variant)
{
    *cluster = (struct cluster){.variant = variant, .rule = rule_of_placement(variant->placement), .gains = 1};
    struct arena *arena = &cluster->arena;
    cluster->nodesets = arena_array(arena, variant->nodeset_count, sizeof *cluster->nodesets);
    if (!cluster->nodesets)
        return false;
    for (uint32_t set = 0; set < variant->nodeset_count; set++) {
        const struct nodeset *nodeset = &variant->nodesets[set];
        cluster->nodesets[set] = (struct nodeset_state){.first_node = cluster->node_count,
                                                        .node_count = nodeset->static_count + nodeset->dynamic_count,
                                                        .first_group = cluster->group_count,
                                                        .group_count = nodeset->type_count};
        cluster->node_count += cluster->nodesets[set].node_count;
        cluster->group_count += nodeset->type_count;
        cluster->elastic |= nodeset->dynamic_count > 0;
    }
    cluster->resources.nodes = arena_array(arena, cluster->node_count, sizeof *cluster->resources.nodes);
    cluster->group_of = arena_array(arena, cluster->node_count, sizeof *cluster->group_of);
    cluster->item_of = arena_array(arena, cluster->node_count, sizeof *cluster->item_of);
    cluster->groups = arena_array(arena, cluster->group_count, sizeof *cluster->groups);
    cluster->types = arena_array(arena, variant->type_count, sizeof *cluster->types);
    cluster->computes = arena_array(arena, variant->compute_count, sizeof *cluster->computes);
    cluster->offer_scratch = arena_array(arena, cluster->group_count, sizeof *cluster->offer_scratch);
    cluster->off = arena_array(arena, sim_set_words(cluster->node_count), sizeof *cluster->off);
    cluster->countables_held = arena_array(arena, variant->countables.count, sizeof *cluster->countables_held);
    cluster->resources.countable_count = variant->countables.on_nodes;
    cluster->resources.countables =
        arena_array(arena, (size_t)cluster->node_count * variant->countables.on_nodes, sizeof(int32_t));
    cluster->selector = selector_create(cluster);
    bool made = cluster->countables_held && cluster->resources.countables && cluster->off && cluster->selector &&
                cluster->resources.nodes && cluster->group_of && cluster->item_of && cluster->groups &&
                cluster->types && cluster->computes && cluster->offer_scratch;
    for (uint32_t set = 0; made && set < variant->nodeset_count; set++)
        made = create_nodeset(cluster, set);
    return made && (!variant->topology.domain_count || domain_state_create(cluster));
}

void cluster_free(struct cluster *cluster)
{
    selector_free(cluster->selector);
    domain_state_free(cluster->domains);
    ordered_pool_free(&cluster->index);
    arena_free(&cluster->arena);
}

/* ---- The index ---- */

WITH_BIT_INSTRUCTIONS uint32_t count_in_mask(const sim_node_word *mask, const struct bitset *set, uint32_t first_node)
{
    const uint32_t shift = first_node % SIM_WORD_NODES;
    uint32_t count = 0;
    mask += first_node / SIM_WORD_NODES;
    for (size_t i = 0; i < sim_set_words(set->size); i++) {
        const uint64_t low = set->words[i] << shift, high = shift ? set->words[i] >> (SIM_WORD_NODES - shift) : 0;
        if (low)
            count += (uint32_t)__builtin_popcountll(low & mask[i]);
        if (high)
            count += (uint32_t)__builtin_popcountll(high & mask[i + 1]);
    }
    return count;
}

/* What the rank does not already sort by, so that a search can pass over nodes that lack it. */
static int64_t gauge(const struct cluster *cluster, const int32_t amounts[])
{
    return cluster->rule->order == ORDER_BY_NUMBER ? gpus_then_cpus(amounts[SIM_GPU], amounts[SIM_CPU])
                                                   : amounts[SIM_MEMORY];
}

static bool has_useful_room(const struct cluster *cluster, const int32_t free[])
{
    const int32_t *least = cluster->least_need;
    return free[SIM_GPU] >= least[SIM_GPU] && free[SIM_CPU] >= least[SIM_CPU] && free[SIM_MEMORY] >= least[SIM_MEMORY];
}

static void list_node(struct cluster *cluster, const struct node_group *group, struct free_index *free_index,
                      uint32_t node)
{
    const struct sim_node *own = &cluster->resources.nodes[node];
    if (!own->jobs) {
        bitset_add(&free_index->idle, node - group->first_node, 1);
    } else if (cluster->lists_partial && has_useful_room(cluster, own->free)) {
        cluster->item_of[node] =
            ordered_insert(&cluster->index, &free_index->partial, rank_in_order(cluster->rule->order, own->free, node),
                           gauge(cluster, own->free));
        cluster->out_of_memory |= !cluster->item_of[node];
    }
}

static void unlist_node(struct cluster *cluster, const struct node_group *group, struct free_index *free_index,
                        uint32_t node)
{
    if (!cluster->resources.nodes[node].jobs) {
        bitset_remove(&free_index->idle, node - group->first_node, 1);
    } else if (cluster->item_of[node]) {
        ordered_remove(&cluster->index, &free_index->partial, cluster->item_of[node]);
        cluster->item_of[node] = ORDERED_EMPTY;
    }
}

/* A policy that chooses nodes itself may never ask, and then saves keeping them in order. */
static void list_partial_nodes(struct cluster *cluster)
{
    cluster->lists_partial = true;
    for (uint32_t node = 0; node < cluster->node_count; node++) {
        const struct sim_node *own = &cluster->resources.nodes[node];
        if (!own->jobs || own->state > SIM_NODE_BOOTING)
            continue;
        struct node_group *group = &cluster->groups[cluster->group_of[node]];
        list_node(cluster, group, &group->by_state[own->state], node);
    }
}

uint32_t cluster_next_partial(struct cluster *cluster, const struct job_layout *layout,
                              const struct eligible_group *eligible, uint32_t task_group,
                              const struct free_index *free_index, uint32_t after)
{
    if (!cluster->lists_partial)
        list_partial_nodes(cluster);
    if (!free_index->partial || layout->exclusive)
        return ORDERED_EMPTY;
    const struct ordered_pool *index = &cluster->index;
    const enum node_order order = cluster->rule->order;
    const bool ascending = order == ORDER_FULLEST_FIRST;
    const int32_t *need = layout->task_groups[task_group].need;
    const int64_t least = gauge(cluster, need);
    struct ordered_key from = {.major = ascending ? gpus_then_cpus(need[SIM_GPU], need[SIM_CPU]) : INT64_MIN};
    uint32_t item =
        after ? ordered_next(index, after, least) : ordered_first_from(index, free_index->partial, from, least);
    while (item) {
        const uint32_t node = ordered_key_of(index, item).id;
        const int32_t *free = cluster->resources.nodes[node].free;
        if (layout_allows(layout, node) && resources_room(&cluster->resources, node, layout, eligible, task_group))
            break;
        if (order == ORDER_EMPTIEST_FIRST && free[SIM_GPU] < need[SIM_GPU])
            return ORDERED_EMPTY;
        if (order == ORDER_BY_NUMBER || free[SIM_CPU] >= need[SIM_CPU]) {
            item = ordered_next(index, item, least);
            continue;
        }
        from.major = ascending ? gpus_then_cpus(free[SIM_GPU], need[SIM_CPU]) : 1 - gpus_then_cpus(free[SIM_GPU], 0);
        item = ordered_first_from(index, free_index->partial, from, least);
    }
    return item;
}

/* ---- Changes ---- */

bool cluster_keep_log(struct cluster *cluster)
{
    if (cluster->log)
        return true;
    while (cluster->log_mask < cluster->node_count)
        cluster->log_mask = cluster->log_mask * 2 + 1;
    cluster->changes = 1;
    cluster->log = arena_array(&cluster->arena, cluster->log_mask + 1, sizeof *cluster->log);
    return cluster->log;
}

static void log_changes(struct cluster *cluster, uint32_t first, uint32_t end)
{
    for (uint32_t node = first; cluster->log && node < end; node++)
        cluster->log[cluster->changes++ & cluster->log_mask] = node;
}

void cluster_count_machine(struct cluster *cluster, uint32_t index, int sign)
{
    struct node_group *group = &cluster->groups[index];
    const uint32_t compute = cluster->variant->nodesets[group->nodeset].compute;
    group->machines += (uint32_t)sign;
    cluster->types[group->type].held += (uint32_t)sign;
    if (compute != SIM_NONE)
        cluster->computes[compute].held += (uint32_t)sign;
}

static void set_machine(struct cluster *cluster, uint32_t node, uint32_t type, const int32_t size[])
{
    struct sim_node *own = &cluster->resources.nodes[node];
    own->type = type;
    memcpy(own->free, size, sizeof own->free);
    if (cluster->resources.mig)
        memcpy(cluster->resources.mig[node], size + SIM_MIG, sizeof *cluster->resources.mig);
}

void cluster_attach(struct cluster *cluster, uint32_t node, uint32_t group)
{
    assert(cluster->group_of[node] == SIM_NONE);
    assert(cluster->groups[group].nodeset == cluster->resources.nodes[node].nodeset);
    cluster_set_state(cluster, node, SIM_NODE_DOWN);
    cluster->group_of[node] = group;
    set_machine(cluster, node, cluster->groups[group].type, cluster->groups[group].size);
    cluster_count_machine(cluster, group, 1);
}

void cluster_detach(struct cluster *cluster, uint32_t node)
{
    static const int32_t nothing[SIM_RESOURCES];
    assert(cluster->group_of[node] != SIM_NONE);
    assert(!cluster->resources.nodes[node].jobs || cluster->out_of_memory);
    cluster_set_state(cluster, node, SIM_NODE_DOWN);
    cluster_count_machine(cluster, cluster->group_of[node], -1);
    cluster->group_of[node] = SIM_NONE;
    set_machine(cluster, node, SIM_NONE, nothing);
}

/* Enters the node under its present state (sign 1), or strikes it out (-1). */
static void file_node(struct cluster *cluster, uint32_t node, int sign)
{
    const struct sim_node *own = &cluster->resources.nodes[node];
    if (own->state == SIM_NODE_DOWN)
        return;
    if (own->state == SIM_NODE_OFF) {
        struct nodeset_state *set_state = &cluster->nodesets[own->nodeset];
        (sign > 0 ? bitset_add : bitset_remove)(&set_state->off, node - set_state->first_node, 1);
        sim_set_put(cluster->off, node, sign > 0);
        return;
    }
    struct node_group *group = &cluster->groups[cluster->group_of[node]];
    struct free_index *free_index = &group->by_state[own->state];
    (sign > 0 ? list_node : unlist_node)(cluster, group, free_index, node);
    free_index->node_count += (uint32_t)sign;
    cluster->booting += own->state == SIM_NODE_BOOTING ? (uint32_t)sign : 0;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        free_index->free[r] += (int64_t)sign * own->free[r];
    for (int i = 0; cluster->resources.mig && i < SIM_MIG_PROFILES; i++)
        free_index->free[SIM_MIG + i] += (int64_t)sign * cluster->resources.mig[node][i];
}

void cluster_set_state(struct cluster *cluster, uint32_t node, enum sim_node_state state)
{
    assert(state == SIM_NODE_DOWN || (state == SIM_NODE_OFF) == (cluster->group_of[node] == SIM_NONE));
    file_node(cluster, node, -1);
    cluster->resources.nodes[node].state = state;
    file_node(cluster, node, 1);
    log_changes(cluster, node, node + 1);
    cluster->gains++;
}

static void charge_index(const struct cluster *cluster, struct free_index *free_index,
                         const struct node_amounts *amounts, int64_t times)
{
    const int resources = cluster->resources.mig ? SIM_RESOURCES : SIM_BASIC_RESOURCES;
    for (int r = 0; r < resources; r++)
        free_index->free[r] -= times * amounts->of[r];
}

/* Whether the allocation leaves nothing useful of nodes that were empty, so that it has them to itself. */
static bool fills_nodes(const struct cluster *cluster, const struct job_layout *layout, const struct node_group *group,
                        const struct node_amounts *amounts)
{
    int32_t left[SIM_BASIC_RESOURCES];
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        left[r] = group->size[r] - amounts->of[r];
    return !layout->fractional && !has_useful_room(cluster, left);
}

/* How many nodes from `node` on are ready, and go from idle to full or back. They need no entry in the index. */
static uint32_t whole_run(const struct cluster *cluster, uint32_t node, uint32_t end, int sign)
{
    const uint32_t jobs_before = sign > 0 ? 0 : 1;
    uint32_t at = node;
    while (at < end && cluster->resources.nodes[at].state == SIM_NODE_READY &&
           cluster->resources.nodes[at].jobs == jobs_before)
        at++;
    return at - node;
}

/* A node never gives out more than it has, and has all of it back when its last job has left. */
static bool is_within_size(const struct sim_node *node, const struct node_group *group)
{
    bool within = true;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        within &= node->jobs ? (uint32_t)node->free[r] <= (uint32_t)group->size[r] : node->free[r] == group->size[r];
    return within;
}

void cluster_charge(struct cluster *cluster, const struct job_layout *layout, const struct allocation *allocation,
                    int sign)
{
    struct node_group *group = &cluster->groups[allocation->eligible->group];
    const struct node_amounts amounts = allocation_amounts(layout, allocation, group->size);
    const bool fills = fills_nodes(cluster, layout, group, &amounts);
    const uint32_t end = allocation->first + allocation->count;
    cluster->gains += sign < 0;
    log_changes(cluster, allocation->first, end);
    for (uint32_t i = 0; layout->task_countables && i < cluster->resources.countable_count; i++)
        group->countables_held[i] += (int64_t)sign * allocation->count * allocation->tasks * layout->task_countables[i];
    assert(end <= cluster->node_count && cluster->group_of[allocation->first] == allocation->eligible->group);
    for (uint32_t node = allocation->first; node < end;) {
        const enum sim_node_state state = cluster->resources.nodes[node].state;
        const uint32_t run = !fills ? 0 : cluster->by_ranges ? end - node : whole_run(cluster, node, end, sign);
        if (run) {
            (sign > 0 ? bitset_remove : bitset_add)(&group->by_state[state].idle, node - group->first_node, run);
            charge_index(cluster, &group->by_state[state], &amounts, (int64_t)sign * run);
            for (uint32_t each = node; !cluster->by_ranges && each < node + run; each++)
                resources_charge(&cluster->resources, each, layout, allocation, &amounts, sign);
            node += run;
        } else if (state == SIM_NODE_DOWN) {
            resources_charge(&cluster->resources, node++, layout, allocation, &amounts, sign);
        } else {
            unlist_node(cluster, group, &group->by_state[state], node);
            resources_charge(&cluster->resources, node, layout, allocation, &amounts, sign);
            charge_index(cluster, &group->by_state[state], &amounts, sign);
            assert(is_within_size(&cluster->resources.nodes[node], group));
            list_node(cluster, group, &group->by_state[state], node++);
        }
    }
}

void cluster_charge_full_nodes(struct cluster *cluster, const struct job_layout *layout,
                               const struct allocation *allocation, int sign)
{
    const struct node_group *group = &cluster->groups[allocation->eligible->group];
    const struct node_amounts amounts = allocation_amounts(layout, allocation, group->size);
    const uint32_t count = fills_nodes(cluster, layout, group, &amounts) ? allocation->count : 0;
    for (uint32_t node = allocation->first; node < allocation->first + count; node++)
        resources_charge(&cluster->resources, node, layout, allocation, &amounts, sign);
}
