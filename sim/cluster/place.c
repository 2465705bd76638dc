#include "cluster/place.h"

#include "cluster/choose.h"
#include "cluster/constraints.h"
#include "cluster/countables.h"
#include "cluster/provider.h"
#include "cluster/select.h"

#include <assert.h>
#include <string.h>

void placer_create(struct placer *placer, struct cluster *cluster, const struct shapes *shapes)
{
    *placer = (struct placer){.cluster = cluster,
                              .cursors = arena_array(&cluster->arena, cluster->group_count, sizeof *placer->cursors),
                              .used_in = arena_array(&cluster->arena, cluster->node_count, sizeof *placer->used_in)};
    cluster->out_of_memory |= !placer->cursors || !placer->used_in;
    if (cluster->rule->weighs_fragmentation)
        cluster->out_of_memory |= !common_tasks_find(shapes);
}

void placer_free(struct placer *placer)
{
    VECTOR_FREE(placer->chosen);
    VECTOR_FREE(placer->set_aside);
    VECTOR_FREE(placer->fresh);
}

static void begin_choice(struct placer *placer)
{
    placer->chosen.count = placer->fresh.count = 0;
    placer->choices++;
}

static void add_fresh(struct placer *placer, uint32_t node, const struct eligible_group *eligible)
{
    placer->cluster->out_of_memory |= !VECTOR_PUSH(placer->fresh, (struct fresh_node){node, eligible->group});
}

/* How far a choice has got through the provider's offer. */
struct offer_cursor {
    const uint32_t *offer;
    uint32_t eligible, taken;
};

/* A nodeset's eligible groups follow one another, so its lowest free number lies past the last fresh node, if that is
 * its own. */
static uint32_t lowest_off(const struct placer *placer, const struct job_layout *layout, uint32_t nodeset)
{
    const struct cluster *cluster = placer->cluster;
    const struct nodeset_state *set_state = &cluster->nodesets[nodeset];
    const struct fresh_node *last = placer->fresh.count ? &placer->fresh.items[placer->fresh.count - 1] : NULL;
    const uint32_t from =
        last && cluster->groups[last->group].nodeset == nodeset ? last->node + 1 - set_state->first_node : 0;
    return set_state->first_node + next_allowed(layout, &set_state->off, set_state->first_node, from);
}

static void choose_new(struct placer *placer, const struct job_layout *layout, uint32_t task_group, uint32_t tasks,
                       struct offer_cursor *cursor)
{
    if (!cursor->offer)
        cursor->offer = provider_offer(placer->cluster, layout, OFFER_NOW);
    while (tasks && cursor->eligible < layout->eligible_count && !placer->cluster->out_of_memory) {
        if (cursor->taken == cursor->offer[cursor->eligible]) {
            cursor->eligible++;
            cursor->taken = 0;
            continue;
        }
        const struct eligible_group *eligible = &layout->eligible[cursor->eligible];
        const uint32_t node = lowest_off(placer, layout, placer->cluster->groups[eligible->group].nodeset);
        const uint32_t here = eligible->room < tasks ? eligible->room : tasks;
        add_fresh(placer, node, eligible);
        choose_allocation(placer, (struct allocation){node, 1, here, ANY_DEVICE, (uint8_t)task_group, false, eligible});
        cursor->taken++;
        tasks -= here;
    }
}

static void undo_charges(struct placer *placer, const struct job_layout *layout)
{
    struct cluster *cluster = placer->cluster;
    const uint64_t gains = cluster->gains;
    for (size_t i = placer->chosen.count; i-- > 0;)
        if (cluster->group_of[placer->chosen.items[i].first] != SIM_NONE)
            cluster_charge(cluster, layout, &placer->chosen.items[i], -1);
    cluster->gains = gains;
}

static void choose_by_index(struct placer *placer, const struct job_layout *layout, enum node_reach reach)
{
    const bool one_by_one = rule_reranks(placer->cluster->rule, layout);
    const uint32_t states = reach == REACH_READY ? 1 : UP_STATES;
    struct offer_cursor cursor = {0};
    memset(placer->cursors, 0, layout->eligible_count * sizeof *placer->cursors);
    for (uint32_t task_group = 0; task_group < layout->task_group_count; task_group++) {
        uint32_t tasks = layout->task_groups[task_group].count;
        for (uint32_t state = 0; tasks && state < states; state++)
            tasks = (one_by_one ? choose_one_by_one : choose_by_sweep)(placer, layout, task_group, state, tasks);
        if (tasks)
            choose_new(placer, layout, task_group, tasks, &cursor);
    }
    if (one_by_one)
        undo_charges(placer, layout);
}

/* ---- The policy's own choice ---- */

static bool continues(const struct allocation *last, struct allocation next)
{
    return last->first + last->count == next.first && last->eligible == next.eligible && last->tasks == next.tasks &&
           last->task_group == next.task_group;
}

static void extend_or_add(struct placer *placer, struct allocation allocation)
{
    const size_t count = placer->chosen.count;
    if (count && continues(&placer->chosen.items[count - 1], allocation))
        placer->chosen.items[count - 1].count++;
    else
        choose_allocation(placer, allocation);
}

static uint32_t group_of_task(const struct job_layout *layout, uint64_t task)
{
    uint32_t task_group = 0;
    while (task_group + 1 < layout->task_group_count && task >= layout->task_groups[task_group].count)
        task -= layout->task_groups[task_group++].count;
    return task_group;
}

/* A node that is off gets its machine at once, so that the provider counts it against the next one. */
static enum place_result place_on_node(struct placer *placer, const struct job_layout *layout, uint32_t node,
                                       uint32_t tasks, uint32_t task_group)
{
    struct cluster *cluster = placer->cluster;
    if (placer->used_in[node] == placer->choices)
        return PLACE_MISCOUNTED;
    placer->used_in[node] = placer->choices;
    const struct sim_node *own = &cluster->resources.nodes[node];
    if (own->state == SIM_NODE_DOWN || !layout_allows(layout, node))
        return PLACE_NO_ROOM;
    if (own->state == SIM_NODE_OFF) {
        const struct eligible_group *supplied = provider_first_eligible(cluster, layout, own->nodeset);
        if (!supplied || supplied->room < tasks)
            return PLACE_NOT_SUPPLIED;
        add_fresh(placer, node, supplied);
        cluster_attach(cluster, node, supplied->group);
    }
    const struct eligible_group *eligible = layout->eligible_of[cluster->group_of[node]];
    if (!eligible || resources_room(&cluster->resources, node, layout, eligible, task_group) < tasks)
        return PLACE_NO_ROOM;
    extend_or_add(placer, (struct allocation){node, 1, tasks, ANY_DEVICE, (uint8_t)task_group, false, eligible});
    return PLACE_CHOSEN;
}

static enum place_result allocate_spans(struct placer *placer, const struct job_layout *layout,
                                        const struct sim_span *spans, uint32_t span_count)
{
    begin_choice(placer);
    enum place_result result = PLACE_CHOSEN;
    uint64_t placed = 0;
    for (const struct sim_span *span = spans; result == PLACE_CHOSEN && span < spans + span_count; span++) {
        if (!span->tasks || (uint64_t)span->first + span->count > placer->cluster->node_count)
            result = PLACE_MISCOUNTED;
        for (uint32_t i = 0; result == PLACE_CHOSEN && i < span->count; i++, placed += span->tasks)
            result = place_on_node(placer, layout, span->first + i, span->tasks, group_of_task(layout, placed));
    }
    place_detach_fresh(placer);
    return result == PLACE_CHOSEN && placed != layout->tasks ? PLACE_MISCOUNTED : result;
}

enum place_result place_on_spans(struct placer *placer, const struct job_layout *layout, const struct sim_span *spans,
                                 uint32_t span_count)
{
    if (!countables_suffice(placer->cluster, layout))
        return PLACE_NOT_SUPPLIED;
    const enum place_result result = allocate_spans(placer, layout, spans, span_count);
    if (result != PLACE_CHOSEN || !layout->constrained)
        return result;
    return constraints_hold(placer->cluster, layout, placer->chosen.items, placer->chosen.count) ? result
                                                                                                 : PLACE_SPANS_DOMAINS;
}

/* ---- A record's choice ---- */

static uint32_t room_beside(const struct placer *placer, const struct job_layout *layout, const struct allocation *own)
{
    const uint32_t room =
        resources_room(&placer->cluster->resources, own->first, layout, own->eligible, own->task_group);
    return room > own->tasks ? room - own->tasks : 0;
}

/* Returns how many tasks are left over. */
static uint32_t deal_out(struct placer *placer, const struct job_layout *layout, uint32_t tasks)
{
    for (uint32_t before = 0; placer->chosen.count && tasks && tasks != before;) {
        const uint32_t share = tasks / (uint32_t)placer->chosen.count, each = share ? share : 1;
        before = tasks;
        for (size_t i = 0; tasks && i < placer->chosen.count; i++) {
            const uint32_t room = room_beside(placer, layout, &placer->chosen.items[i]);
            placer->chosen.items[i].tasks += room < each ? room : each;
            tasks -= room < each ? room : each;
        }
    }
    return tasks;
}

bool place_on_recorded(struct placer *placer, const struct job_layout *layout, const struct sim_span *spans,
                       uint32_t span_count)
{
    const struct cluster *cluster = placer->cluster;
    uint64_t placed = 0;
    begin_choice(placer);
    for (const struct sim_span *span = spans; span < spans + span_count; span++) {
        const uint32_t group = cluster->group_of[span->first], tasks = span->tasks ? span->tasks : 1;
        struct allocation own = {span->first,
                                 1,
                                 0,
                                 ANY_DEVICE,
                                 (uint8_t)group_of_task(layout, placed),
                                 false,
                                 group == SIM_NONE ? NULL : layout->eligible_of[group]};
        if (!own.eligible || placer->used_in[own.first] == placer->choices || room_beside(placer, layout, &own) < tasks)
            return false;
        placer->used_in[own.first] = placer->choices;
        placed += own.tasks = tasks;
        choose_allocation(placer, own);
    }
    return !cluster->out_of_memory && placed <= layout->tasks &&
           !deal_out(placer, layout, layout->tasks - (uint32_t)placed);
}

/* ---- The placement's choice ---- */

/* Tables count every task as large as the largest. A job that only prefers may still fit by its smaller ones. */
static bool choose_by_domains(struct placer *placer, const struct job_layout *layout, enum node_reach reach)
{
    struct selector *selector = placer->cluster->selector;
    const struct room_view view = select_present(placer->cluster, layout, reach);
    return select_nodes_in(selector, layout, &view, &selector->own) &&
           allocate_spans(placer, layout, selector->own.spans.items, (uint32_t)selector->own.spans.count) ==
               PLACE_CHOSEN;
}

bool place_choose(struct placer *placer, const struct job_layout *layout, enum node_reach reach)
{
    if (layout->by_domains && choose_by_domains(placer, layout, reach))
        return true;
    begin_choice(placer);
    if (!layout->constrained && !placer->cluster->anonymous)
        choose_by_index(placer, layout, reach);
    return !layout->constrained;
}

/* ---- Taking the choice ---- */

void place_attach_fresh(struct placer *placer)
{
    for (size_t i = 0; i < placer->fresh.count; i++) {
        cluster_attach(placer->cluster, placer->fresh.items[i].node, placer->fresh.items[i].group);
        cluster_set_state(placer->cluster, placer->fresh.items[i].node, SIM_NODE_BOOTING);
    }
}

void place_detach_fresh(struct placer *placer)
{
    for (size_t i = 0; i < placer->fresh.count; i++) {
        cluster_detach(placer->cluster, placer->fresh.items[i].node);
        cluster_set_state(placer->cluster, placer->fresh.items[i].node, SIM_NODE_OFF);
    }
}

static void take_allocation(struct cluster *cluster, const struct job_layout *layout,
                            const struct allocation *allocation, allocation_list *held)
{
    if (VECTOR_PUSH(*held, *allocation))
        cluster_charge(cluster, layout, allocation, 1);
    else
        cluster->out_of_memory = true;
}

/* Tasks that share GPUs are held one by one, each on its GPU. */
static void take_devices(struct cluster *cluster, const struct job_layout *layout, const struct allocation *chosen,
                         allocation_list *held)
{
    struct allocation allocation = {
        .count = 1, .tasks = 1, .task_group = chosen->task_group, .eligible = chosen->eligible};
    for (allocation.first = chosen->first; allocation.first < chosen->first + chosen->count; allocation.first++) {
        for (uint32_t task = 0; task < chosen->tasks && !cluster->out_of_memory; task++) {
            choose_device(cluster, layout, &allocation);
            allocation.repeat = task > 0;
            take_allocation(cluster, layout, &allocation, held);
        }
    }
}

void place_take(struct placer *placer, const struct job_layout *layout, allocation_list *held)
{
    struct cluster *cluster = placer->cluster;
    held->count = 0;
    assert(!cluster->places || layout->tasks <= cluster->free_places);
    cluster->free_places -= layout->tasks;
    if (layout->countables)
        countables_hold(cluster, layout, cluster->countables_held, 1);
    for (size_t i = 0; i < placer->chosen.count; i++) {
        const struct allocation *allocation = &placer->chosen.items[i];
        (layout->fractional && allocation->device == ANY_DEVICE ? take_devices : take_allocation)(cluster, layout,
                                                                                                  allocation, held);
    }
}

void place_give_back(struct cluster *cluster, const struct job_layout *layout, const allocation_list *held)
{
    cluster->free_places += layout->tasks;
    assert(!cluster->places || cluster->free_places <= cluster->places);
    if (layout->countables)
        countables_hold(cluster, layout, cluster->countables_held, -1);
    for (size_t i = held->count; i-- > 0;)
        cluster_charge(cluster, layout, &held->items[i], -1);
}
