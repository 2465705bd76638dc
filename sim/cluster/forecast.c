#include "cluster/forecast.h"

#include "cluster/countables.h"
#include "cluster/fit.h"
#include "cluster/provider.h"
#include "cluster/room.h"

void forecast_free(struct forecast *forecast)
{
    VECTOR_FREE(forecast->targets);
    VECTOR_FREE(forecast->copied);
    VECTOR_FREE(forecast->tables);
}

void forecast_begin(struct forecast *forecast)
{
    struct cluster *cluster = forecast->cluster;
    forecast->targets.count = forecast->copied.count = 0;
    if (forecast->any_withheld)
        sim_set_clear(forecast->withheld, sim_set_words(cluster->node_count));
    forecast->any_withheld = false;
    forecast->free_places = cluster->free_places;
    forecast->serial++;
    for (uint32_t i = 0; i < cluster->variant->countables.count; i++)
        forecast->countables_held[i] = cluster->countables_held[i];
    if (cluster->counts_only || forecast->copied_in)
        return;
    if (resources_create_like(&forecast->snapshot, &cluster->resources, cluster->node_count, &cluster->arena))
        forecast->copied_in = arena_array(&cluster->arena, cluster->node_count, sizeof *forecast->copied_in);
    cluster->out_of_memory |= !forecast->copied_in;
}

static void count_room(struct cluster *cluster, struct forecast_target *target, uint64_t enough)
{
    target->counted = true;
    for (uint32_t task_group = 0; task_group < target->layout->task_group_count; task_group++) {
        const uint64_t room = fit_room(cluster, target->layout, task_group, REACH_BOOTING, enough);
        target->room[task_group] = (int64_t)room;
        target->counted &= room < enough;
    }
}

void forecast_add(struct forecast *forecast, const struct job_layout *layout)
{
    struct forecast_target target = {.layout = layout, .counted = true};
    if (!forecast->cluster->counts_only)
        count_room(forecast->cluster, &target, layout->tasks);
    forecast->cluster->out_of_memory |= !VECTOR_PUSH(forecast->targets, target);
}

static inline void copy_to_snapshot(struct forecast *forecast, uint32_t node)
{
    if (forecast->copied_in[node] == forecast->serial)
        return;
    resources_copy_node(&forecast->snapshot, &forecast->cluster->resources, node);
    forecast->copied_in[node] = forecast->serial;
    if (forecast->cluster->domains && !VECTOR_PUSH(forecast->copied, node))
        forecast->cluster->out_of_memory = true;
}

/* Adds the room that a node has in the snapshot to each target (sign 1), or takes it away (-1). */
static void tally(struct forecast *forecast, uint32_t node, int sign)
{
    const uint32_t group = forecast->cluster->group_of[node];
    for (size_t i = 0; i < forecast->targets.count; i++) {
        struct forecast_target *target = &forecast->targets.items[i];
        const struct eligible_group *eligible =
            layout_allows(target->layout, node) ? target->layout->eligible_of[group] : NULL;
        for (uint32_t task_group = 0; eligible && task_group < target->layout->task_group_count; task_group++)
            target->gained[task_group] +=
                sign * (int64_t)resources_room(&forecast->snapshot, node, target->layout, eligible, task_group);
        if (eligible && target->table)
            room_add(forecast->cluster->domains->tree, target->table, node,
                     sign * (int64_t)resources_room(&forecast->snapshot, node, target->layout, eligible, 0));
    }
}

/* The one target, if its room on a node follows from the node's free amounts alone; else NULL. */
static struct forecast_target *only_plain_target(const struct forecast *forecast)
{
    const struct node_resources *snapshot = &forecast->snapshot;
    struct forecast_target *target = forecast->targets.count == 1 ? forecast->targets.items : NULL;
    const bool is_plain = target && !target->table && target->layout->task_group_count == 1 && !snapshot->devices &&
                          !snapshot->mig && !snapshot->countable_count;
    return is_plain ? target : NULL;
}

__attribute__((noinline)) static void charge_nodes(struct forecast *forecast, const struct job_layout *layout,
                                                   const struct allocation *allocation, int sign)
{
    const struct cluster *cluster = forecast->cluster;
    const struct node_amounts amounts =
        allocation_amounts(layout, allocation, cluster->groups[allocation->eligible->group].size);
    struct forecast_target *target = allocation->count > 1 ? only_plain_target(forecast) : NULL;
    /* The nodes of a wide job are mostly alike, so the last one's gain holds for the next. */
    struct sim_node last = {.jobs = SIM_NONE};
    int64_t last_gain = 0;
    for (uint32_t node = allocation->first; node < allocation->first + allocation->count; node++) {
        if (cluster->resources.nodes[node].state == SIM_NODE_DOWN)
            continue;
        copy_to_snapshot(forecast, node);
        const struct sim_node *own = &forecast->snapshot.nodes[node];
        const bool counts = target && layout_allows(target->layout, node);
        if (target && (!counts || (own->jobs == last.jobs && !memcmp(own->free, last.free, sizeof last.free)))) {
            resources_charge(&forecast->snapshot, node, layout, allocation, &amounts, sign);
            target->gained[0] += counts ? last_gain : 0;
            continue;
        }
        last = *own;
        const int64_t before = target ? target->gained[0] : 0;
        tally(forecast, node, -1);
        resources_charge(&forecast->snapshot, node, layout, allocation, &amounts, sign);
        tally(forecast, node, 1);
        last_gain = target ? target->gained[0] - before : 0;
    }
}

inline void forecast_charge(struct forecast *forecast, const struct job_layout *layout, const allocation_list *held,
                            int sign)
{
    const struct cluster *cluster = forecast->cluster;
    forecast->free_places -= sign * (int64_t)layout->tasks;
    if (cluster->counts_only)
        return;
    if (layout->countables)
        countables_hold(cluster, layout, forecast->countables_held, sign);
    for (size_t i = 0; forecast->copied_in && i < held->count; i++)
        charge_nodes(forecast, layout, &held->items[i], sign);
}

static void book_node(struct forecast *forecast, const struct job_layout *layout, struct allocation allocation)
{
    const struct cluster *cluster = forecast->cluster;
    const uint32_t node = allocation.first, parts = layout->fractional ? allocation.tasks : 1;
    allocation.tasks /= parts;
    const struct node_amounts amounts =
        allocation_amounts(layout, &allocation, cluster->groups[allocation.eligible->group].size);
    copy_to_snapshot(forecast, node);
    tally(forecast, node, -1);
    for (uint32_t i = 0; i < parts; i++) {
        const uint16_t device =
            layout->fractional ? resources_device_for(&forecast->snapshot, node, amounts.of[SIM_GPU], false) : 0;
        allocation.device = device == ANY_DEVICE ? 0 : device;
        resources_charge(&forecast->snapshot, node, layout, &allocation, &amounts, 1);
    }
    tally(forecast, node, 1);
}

void forecast_book(struct forecast *forecast, const struct job_layout *layout, const struct sim_span *spans,
                   uint32_t span_count)
{
    struct cluster *cluster = forecast->cluster;
    if (!forecast->withheld)
        forecast->withheld =
            arena_array(&cluster->arena, sim_set_words(cluster->node_count), sizeof *forecast->withheld);
    cluster->out_of_memory |= !forecast->withheld;
    if (layout->countables)
        countables_hold(cluster, layout, forecast->countables_held, 1);
    forecast_prepare(forecast);
    for (const struct sim_span *span = spans; !cluster->out_of_memory && span < spans + span_count; span++)
        for (uint32_t node = span->first; node < span->first + span->count; node++) {
            const enum sim_node_state state = cluster->resources.nodes[node].state;
            const struct eligible_group *eligible =
                state <= SIM_NODE_BOOTING ? layout->eligible_of[cluster->group_of[node]] : NULL;
            if (eligible)
                book_node(forecast, layout,
                          (struct allocation){.first = node, .count = 1, .tasks = span->tasks, .eligible = eligible});
            if (state == SIM_NODE_OFF)
                sim_set_put(forecast->withheld, node, forecast->any_withheld = true);
        }
}

/* Makes the target's table from that of the present; tally() keeps it from then on. False when out of memory. */
static bool tabulate(struct forecast *forecast, struct forecast_target *target)
{
    struct cluster *cluster = forecast->cluster;
    const struct job_layout *layout = target->layout;
    const size_t index = (size_t)(target - forecast->targets.items);
    while (forecast->tables.count <= index && !cluster->out_of_memory)
        cluster->out_of_memory |= !VECTOR_PUSH(forecast->tables, room_table_create(cluster));
    if (target->table || cluster->out_of_memory)
        return !cluster->out_of_memory;
    int64_t *table = target->table = forecast->tables.items[index];
    room_table_copy(cluster->domains->tree, table, room_at_present(cluster, layout, REACH_BOOTING));
    for (const uint32_t *node = forecast->copied.items; node < forecast->copied.items + forecast->copied.count;
         node++) {
        const bool counts = forecast->copied_in[*node] == forecast->serial && layout_allows(layout, *node);
        const struct eligible_group *eligible = counts ? layout->eligible_of[cluster->group_of[*node]] : NULL;
        if (eligible)
            room_add(cluster->domains->tree, table, *node,
                     resources_room(&forecast->snapshot, *node, layout, eligible, 0) - table[*node]);
    }
    return true;
}

static struct sim_vacancy snapshot_vacancy(void *context, uint32_t node)
{
    const struct forecast *forecast = context;
    const bool copied = forecast->copied_in[node] == forecast->serial;
    struct sim_vacancy vacancy = {0};
    memcpy(vacancy.free, (copied ? &forecast->snapshot : &forecast->cluster->resources)->nodes[node].free,
           sizeof vacancy.free);
    return vacancy;
}

static struct room_view view_of(struct forecast *forecast, const struct forecast_target *target)
{
    return (struct room_view){.ready = target->table,
                              .up = target->table,
                              .new_nodes = forecast->cluster->elastic,
                              .withheld = forecast->any_withheld ? forecast->withheld : NULL,
                              .vacancy = snapshot_vacancy,
                              .context = forecast};
}

static bool fits_domains(struct forecast *forecast, struct forecast_target *target)
{
    if (!tabulate(forecast, target))
        return false;
    const struct room_view view = view_of(forecast, target);
    return select_fits_in(forecast->cluster->selector, target->layout, &view);
}

bool forecast_select(struct forecast *forecast, struct node_choice *choice)
{
    for (struct forecast_target *target = forecast->targets.items;
         target < forecast->targets.items + forecast->targets.count; target++) {
        const bool is_present = !forecast->copied.count && !forecast->any_withheld;
        if (!target->layout->by_domains || (!is_present && !tabulate(forecast, target)))
            continue;
        const struct room_view view =
            is_present ? select_present(forecast->cluster, target->layout, REACH_NEW) : view_of(forecast, target);
        if (select_nodes_in(forecast->cluster->selector, target->layout, &view, choice))
            return true;
    }
    return false;
}

__attribute__((noinline)) static bool has_room(struct forecast *forecast, struct forecast_target *target)
{
    struct cluster *cluster = forecast->cluster;
    const struct job_layout *layout = target->layout;
    if (layout->countables && countables_lacking(cluster, layout, forecast->countables_held) != SIM_NONE)
        return false;
    int64_t lacking = cluster->elastic ? -(int64_t)provider_room(cluster, layout, OFFER_NOW) : 0;
    for (uint32_t task_group = 0; task_group < layout->task_group_count; task_group++) {
        lacking += layout->task_groups[task_group].count;
        if (target->room[task_group] + target->gained[task_group] < lacking)
            return false;
    }
    return !(layout->constrained || (forecast->any_withheld && layout->by_domains)) || fits_domains(forecast, target);
}

inline bool forecast_fits(struct forecast *forecast)
{
    for (size_t i = 0; i < forecast->targets.count; i++) {
        struct forecast_target *target = &forecast->targets.items[i];
        if (forecast->cluster->counts_only ? target->layout->tasks <= forecast->free_places
                                           : has_room(forecast, target))
            return true;
    }
    return false;
}

uint32_t forecast_room(const struct forecast *forecast, uint32_t node)
{
    const struct cluster *cluster = forecast->cluster;
    const bool copied = forecast->copied_in && forecast->copied_in[node] == forecast->serial;
    for (size_t i = 0; i < forecast->targets.count; i++) {
        const struct job_layout *layout = forecast->targets.items[i].layout;
        const struct eligible_group *eligible = layout->eligible_of[cluster->group_of[node]];
        if (eligible && layout_allows(layout, node))
            return resources_room(copied ? &forecast->snapshot : &cluster->resources, node, layout, eligible, 0);
    }
    return 0;
}

void forecast_prepare(struct forecast *forecast)
{
    for (size_t i = 0; i < forecast->targets.count; i++)
        if (!forecast->targets.items[i].counted)
            count_room(forecast->cluster, &forecast->targets.items[i], UINT64_MAX);
}

void forecast_cover(struct forecast *forecast, const struct placer *placer)
{
    if (!forecast->copied_in || forecast->cluster->counts_only)
        return;
    for (size_t i = 0; i < placer->chosen.count; i++)
        for (uint32_t offset = 0; offset < placer->chosen.items[i].count; offset++)
            copy_to_snapshot(forecast, placer->chosen.items[i].first + offset);
    for (size_t i = 0; i < placer->fresh.count; i++)
        tally(forecast, placer->fresh.items[i].node, 1);
}

void forecast_uncover(struct forecast *forecast, const struct placer *placer)
{
    for (size_t i = 0; forecast->copied_in && i < placer->fresh.count; i++) {
        tally(forecast, placer->fresh.items[i].node, -1);
        forecast->copied_in[placer->fresh.items[i].node] = 0;
    }
}
