#include "cluster/forecast.h"

#include "cluster/fit.h"
#include "cluster/provider.h"

void forecast_free(struct forecast *forecast)
{
    VECTOR_FREE(forecast->targets);
}

void forecast_begin(struct forecast *forecast)
{
    struct cluster *cluster = forecast->cluster;
    forecast->targets.count = 0;
    forecast->free_places = cluster->free_places;
    forecast->serial++;
    if (cluster->counts_only || forecast->copied_in)
        return;
    if (resources_create_like(&forecast->snapshot, &cluster->resources, cluster->node_count, &cluster->arena))
        forecast->copied_in = arena_array(&cluster->arena, cluster->node_count, sizeof *forecast->copied_in);
    cluster->out_of_memory |= !forecast->copied_in;
}

static void count_room(const struct cluster *cluster, struct forecast_target *target, uint64_t enough)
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

static void copy_to_snapshot(struct forecast *forecast, uint32_t node)
{
    if (forecast->copied_in[node] != forecast->serial)
        resources_copy_node(&forecast->snapshot, &forecast->cluster->resources, node);
    forecast->copied_in[node] = forecast->serial;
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
    }
}

void forecast_charge(struct forecast *forecast, const struct job_layout *layout, const allocation_list *held, int sign)
{
    const struct cluster *cluster = forecast->cluster;
    forecast->free_places -= sign * (int64_t)layout->tasks;
    for (size_t i = 0; forecast->copied_in && i < held->count; i++) {
        const struct allocation *allocation = &held->items[i];
        const struct node_amounts amounts =
            allocation_amounts(layout, allocation, cluster->groups[allocation->eligible->group].size);
        for (uint32_t node = allocation->first; node < allocation->first + allocation->count; node++) {
            if (cluster->resources.nodes[node].state == SIM_NODE_DOWN)
                continue;
            copy_to_snapshot(forecast, node);
            tally(forecast, node, -1);
            resources_charge(&forecast->snapshot, node, layout, allocation, &amounts, sign);
            tally(forecast, node, 1);
        }
    }
}

static bool has_room(struct cluster *cluster, const struct forecast_target *target)
{
    const struct job_layout *layout = target->layout;
    int64_t lacking = cluster->elastic ? -(int64_t)provider_room(cluster, layout, OFFER_NOW) : 0;
    for (uint32_t task_group = 0; task_group < layout->task_group_count; task_group++) {
        lacking += layout->task_groups[task_group].count;
        if (target->room[task_group] + target->gained[task_group] < lacking)
            return false;
    }
    return true;
}

bool forecast_fits(struct forecast *forecast)
{
    for (size_t i = 0; i < forecast->targets.count; i++) {
        const struct forecast_target *target = &forecast->targets.items[i];
        if (forecast->cluster->counts_only ? target->layout->tasks <= forecast->free_places
                                           : has_room(forecast->cluster, target))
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
    if (!forecast->copied_in)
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
