/* What a node would offer a job once some of its occupants are gone. */
#include "engine/misuse.h"
#include "engine/occupancy.h"

#include <string.h>

/* NULL if the question cannot be answered. */
static const struct job_layout *layout_for(const struct sim *sim, const char *call, sim_job job, uint32_t node)
{
    if (!is_job(sim, call, job) || !is_node(sim, call, node) ||
        (!sim->occupancy && !misuse(sim, call, "call sim_track_occupancy() first")))
        return NULL;
    return request_of(sim, job)->layout;
}

static bool has_one_task_a_node(const struct job_layout *layout)
{
    return layout->distinct || layout->tasks == 1;
}

static bool is_gone(const struct sim_removal *removal, const struct sim_occupant *occupant)
{
    return occupant->end <= removal->ended_by || (removal->also && removal->also(removal->context, occupant->job));
}

/* Which GPU or MIG partition a job is on matters here, so it takes a full forecast. */
static uint32_t room_by_forecast(struct sim *sim, sim_job job, uint32_t node, const struct sim_removal *removal)
{
    const struct sim_occupant *all = sim->occupancy->occupants.items;
    sim_forecast_begin(sim, job, SIM_NONE);
    for (uint32_t i = sim->occupancy->first[node]; i; i = all[i].next)
        if (!all[i].suspended && is_gone(removal, &all[i]))
            sim_forecast_without(sim, all[i].job);
    return sim_forecast_room(sim, node);
}

static bool covers(const int32_t free[], const int32_t need[])
{
    return free[SIM_GPU] >= need[SIM_GPU] && free[SIM_CPU] >= need[SIM_CPU] && free[SIM_MEMORY] >= need[SIM_MEMORY];
}

static uint32_t room_in(const int32_t free[], const struct job_layout *layout, uint32_t when_empty)
{
    const int32_t *need = layout->task_groups[0].need;
    if (has_one_task_a_node(layout))
        return when_empty > 0 && covers(free, need);
    uint32_t room = when_empty;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        if ((int64_t)need[r] * room > free[r])
            room = (uint32_t)(free[r] / need[r]);
    return room;
}

/* A node with no machine counts as its nodeset's first type. */
static const int32_t *size_of(const struct sim *sim, const struct sim_node *node)
{
    const uint32_t type = node->type != SIM_NONE ? node->type : sim->variant->nodesets[node->nodeset].types[0].type;
    return sim->variant->types[type].allocatable;
}

struct sim_vacancy sim_node_vacancy(struct sim *sim, sim_job job, uint32_t node, const struct sim_removal *removal)
{
    struct sim_vacancy vacancy = {0};
    const struct job_layout *layout = layout_for(sim, __func__, job, node);
    if (!layout)
        return vacancy;
    const struct sim_node *own = &sim->cluster.resources.nodes[node];
    const struct sim_occupant *all = sim->occupancy->occupants.items;
    memcpy(vacancy.free, own->type == SIM_NONE ? size_of(sim, own) : own->free, sizeof vacancy.free);
    bool any_gone = false, any_left = false, plain = layout_is_plain(layout);
    for (uint32_t i = removal ? sim->occupancy->first[node] : 0; i; i = all[i].next) {
        if (all[i].suspended)
            continue;
        const bool gone = is_gone(removal, &all[i]);
        plain &= all[i].plain;
        any_gone |= gone;
        any_left |= !gone;
        for (int r = 0; gone && r < SIM_BASIC_RESOURCES; r++)
            vacancy.free[r] += all[i].holds[r];
    }
    if (!any_gone)
        vacancy.tasks = sim_node_room(sim, job, node);
    else if (!any_left)
        vacancy.tasks = sim_node_room_when_empty(sim, job, node);
    else if (!plain)
        vacancy.tasks = room_by_forecast(sim, job, node, removal);
    else if (!layout->exclusive)
        vacancy.tasks = room_in(vacancy.free, layout, sim_node_room_when_empty(sim, job, node));
    if (has_one_task_a_node(layout) && vacancy.tasks > 1)
        vacancy.tasks = 1;
    return vacancy;
}

static int64_t usable_from_by_trial(struct sim *sim, sim_job job, uint32_t node, struct sim_removal removal)
{
    const struct sim_occupant *all = sim->occupancy->occupants.items;
    for (uint32_t i = sim->occupancy->first[node]; i && sim_node_vacancy(sim, job, node, &removal).tasks == 0;
         i = all[i].next)
        removal.ended_by = all[i].end > removal.ended_by ? all[i].end : removal.ended_by;
    return removal.ended_by;
}

int64_t sim_node_usable_from(struct sim *sim, sim_job job, uint32_t node, const struct sim_removal *removal)
{
    const struct job_layout *layout = layout_for(sim, __func__, job, node);
    const struct sim_removal from = removal ? *removal : (struct sim_removal){0};
    if (!layout)
        return INT64_MAX;
    if (sim_node_room(sim, job, node) > 0)
        return from.ended_by;
    const uint32_t first = sim->occupancy->first[node];
    if (!first || sim_node_room_when_empty(sim, job, node) == 0)
        return INT64_MAX;
    const struct sim_occupant *all = sim->occupancy->occupants.items;
    bool plain = layout_is_plain(layout) && !from.also;
    for (uint32_t i = first; i; i = all[i].next)
        plain &= all[i].plain && !all[i].suspended;
    if (!plain)
        return usable_from_by_trial(sim, job, node, from);
    int32_t free[SIM_BASIC_RESOURCES];
    memcpy(free, sim->cluster.resources.nodes[node].free, sizeof free);
    for (const struct sim_occupant *occupant = &all[first];; occupant = &all[occupant->next]) {
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            free[r] += occupant->holds[r];
        if (!occupant->next || (!layout->exclusive && covers(free, layout->task_groups[0].need)))
            return occupant->end > from.ended_by ? occupant->end : from.ended_by;
    }
}

bool sim_job_is_plain(const struct sim *sim, sim_job job)
{
    const struct job_layout *layout = is_job(sim, __func__, job) ? request_of(sim, job)->layout : NULL;
    return layout && layout_is_plain(layout);
}

/* The key is that of the job's shape without the number of tasks, so a new constraint needs no mention here. */
uint32_t sim_job_task_shape(struct sim *sim, sim_job job)
{
    const struct job_layout *layout = layout_for(sim, __func__, job, 0);
    if (!layout)
        return SIM_NONE;
    struct request key = *shapes_key(&sim->shapes, request_of(sim, job)->shape);
    if (layout_is_plain(layout)) {
        key.count = 0;
        key.flags &= ~(uint32_t)(REQUEST_DISTINCT_NODES | REQUEST_EXCLUSIVE);
        key.flags |=
            (has_one_task_a_node(layout) ? REQUEST_DISTINCT_NODES : 0U) | (layout->exclusive ? REQUEST_EXCLUSIVE : 0U);
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++) {
            key.each[r] = layout->task_groups[0].need[r];
            key.total[r] = 0;
        }
    }
    const uint32_t shape = names_intern(&sim->occupancy->task_shapes, &key, sizeof key);
    return got_memory(sim, shape != NO_NAME) ? shape : SIM_NONE;
}
