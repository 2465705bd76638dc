#include "cluster/resources.h"

#include <string.h>

bool resources_create_like(struct node_resources *copy, const struct node_resources *resources, uint32_t node_count,
                           struct arena *arena)
{
    *copy = (struct node_resources){
        .nodes = arena_array(arena, node_count, sizeof *copy->nodes),
        .mig = resources->mig ? arena_array(arena, node_count, sizeof *copy->mig) : NULL,
        .shared = arena_array(arena, (size_t)node_count * resources->devices, sizeof *copy->shared),
        .devices = resources->devices,
        .countables = arena_array(arena, (size_t)node_count * resources->countable_count, sizeof *copy->countables),
        .countable_count = resources->countable_count};
    return copy->countables && copy->nodes && copy->shared && (copy->mig || !resources->mig);
}

void resources_copy_node(struct node_resources *to, const struct node_resources *from, uint32_t node)
{
    to->nodes[node] = from->nodes[node];
    if (from->mig)
        memcpy(to->mig[node], from->mig[node], sizeof *from->mig);
    if (from->countable_count)
        memcpy(resources_countables(to, node), resources_countables(from, node),
               from->countable_count * sizeof *from->countables);
    if (from->devices)
        memcpy(resources_devices(to, node), resources_devices(from, node), from->devices * sizeof *from->shared);
}

int32_t resources_whole_gpus(const struct node_resources *resources, uint32_t node)
{
    int32_t free = resources->nodes[node].free[SIM_GPU];
    for (uint32_t i = 0; i < resources->devices; i++) {
        const uint16_t used = resources_devices(resources, node)[i];
        free -= used ? SIM_WHOLE - used : 0;
    }
    return free / SIM_WHOLE;
}

uint16_t resources_device_for(const struct node_resources *resources, uint32_t node, int32_t need, bool emptiest)
{
    const uint16_t *used = resources_devices(resources, node);
    const bool has_whole = resources_whole_gpus(resources, node) > 0;
    uint16_t best = ANY_DEVICE;
    for (uint16_t i = 0; i < resources->devices; i++) {
        const bool has_room = used[i] ? SIM_WHOLE - used[i] >= need : has_whole;
        if (has_room && (best == ANY_DEVICE || (emptiest ? used[i] < used[best] : used[i] > used[best])))
            best = i;
    }
    return best;
}

static int32_t gpu_room(const struct node_resources *resources, uint32_t node, int32_t need)
{
    const int32_t whole = resources_whole_gpus(resources, node);
    if (need >= SIM_WHOLE)
        return whole * SIM_WHOLE / need;
    int32_t room = whole * (SIM_WHOLE / need);
    for (uint32_t i = 0; i < resources->devices; i++) {
        const uint16_t used = resources_devices(resources, node)[i];
        room += used ? (SIM_WHOLE - used) / need : 0;
    }
    return room;
}

static uint32_t at_most(uint32_t room, int32_t limit)
{
    return limit < 0 ? 0 : (uint32_t)limit < room ? (uint32_t)limit : room;
}

/* In a forecast with bookings, less than nothing may be free. */
static bool lacks(const struct sim_node *node, const int32_t need[], int resource)
{
    return node->free[resource] < need[resource] && need[resource];
}

uint32_t resources_room(const struct node_resources *resources, uint32_t node, const struct job_layout *layout,
                        const struct eligible_group *eligible, uint32_t task_group)
{
    const struct sim_node *own = &resources->nodes[node];
    if (!own->jobs)
        return eligible->room;
    const int32_t *need = layout->task_groups[task_group].need;
    if (layout->exclusive || lacks(own, need, SIM_GPU) || lacks(own, need, SIM_CPU) || lacks(own, need, SIM_MEMORY))
        return 0;
    uint32_t room = eligible->room;
    for (int r = 0; room > 1 && r < SIM_BASIC_RESOURCES; r++)
        if (need[r])
            room = at_most(room, own->free[r] / need[r]);
    if (resources->devices && need[SIM_GPU])
        room = at_most(room, gpu_room(resources, node, need[SIM_GPU]));
    if (eligible->mig_resource)
        room = at_most(room, resources->mig[node][eligible->mig_resource - SIM_MIG] / (int32_t)layout->mig_count);
    for (uint32_t i = 0; layout->task_countables && i < resources->countable_count; i++)
        if (layout->task_countables[i])
            room = at_most(room, (eligible->countables[i] - resources_countables(resources, node)[i]) /
                                     layout->task_countables[i]);
    return room_in_whole_steps(layout, eligible, own->free[SIM_CPU], room);
}

struct node_amounts allocation_amounts(const struct job_layout *layout, const struct allocation *allocation,
                                       const int32_t size[])
{
    struct node_amounts amounts = {0};
    if (layout->exclusive) {
        memcpy(amounts.of, size, sizeof amounts.of);
        return amounts;
    }
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        amounts.of[r] = layout->task_groups[allocation->task_group].need[r] * (int32_t)allocation->tasks;
    amounts.of[SIM_CPU] = allocation_cpus(layout, allocation);
    if (allocation->eligible->rules.shares_memory)
        amounts.of[SIM_MEMORY] = 0;
    if (allocation->eligible->mig_resource)
        amounts.of[allocation->eligible->mig_resource] = (int32_t)(layout->mig_count * allocation->tasks);
    return amounts;
}
