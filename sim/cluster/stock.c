#include "cluster/stock.h"

#include <string.h>

bool stock_create_like(struct stock *copy, const struct stock *stock, uint32_t node_count, struct arena *arena)
{
    *copy = (struct stock){.nodes = arena_array(arena, node_count, sizeof *copy->nodes),
                           .mig = stock->mig ? arena_array(arena, node_count, sizeof *copy->mig) : NULL,
                           .shared = arena_array(arena, (size_t)node_count * stock->devices, sizeof *copy->shared),
                           .devices = stock->devices};
    return copy->nodes && copy->shared && (copy->mig || !stock->mig);
}

void stock_copy_node(struct stock *to, const struct stock *from, uint32_t node)
{
    to->nodes[node] = from->nodes[node];
    if (from->mig)
        memcpy(to->mig[node], from->mig[node], sizeof *from->mig);
    if (from->devices)
        memcpy(stock_devices(to, node), stock_devices(from, node), from->devices * sizeof *from->shared);
}

int32_t stock_whole_gpus(const struct stock *stock, uint32_t node)
{
    int32_t free = stock->nodes[node].free[SIM_GPU];
    for (uint32_t i = 0; i < stock->devices; i++) {
        const uint16_t used = stock_devices(stock, node)[i];
        free -= used ? SIM_WHOLE - used : 0;
    }
    return free / SIM_WHOLE;
}

static int32_t gpu_room(const struct stock *stock, uint32_t node, int32_t need)
{
    const int32_t whole = stock_whole_gpus(stock, node);
    if (need >= SIM_WHOLE)
        return whole * SIM_WHOLE / need;
    int32_t room = whole * (SIM_WHOLE / need);
    for (uint32_t i = 0; i < stock->devices; i++) {
        const uint16_t used = stock_devices(stock, node)[i];
        room += used ? (SIM_WHOLE - used) / need : 0;
    }
    return room;
}

static uint32_t at_most(uint32_t room, int32_t limit)
{
    return (uint32_t)limit < room ? (uint32_t)limit : room;
}

uint32_t stock_room(const struct stock *stock, uint32_t node, const struct layout *layout, const struct site *site,
                    uint32_t part)
{
    const struct sim_node *own = &stock->nodes[node];
    if (!own->jobs)
        return site->room;
    const int32_t *need = layout->parts[part].need;
    if (layout->exclusive || own->free[SIM_GPU] < need[SIM_GPU] || own->free[SIM_CPU] < need[SIM_CPU] ||
        own->free[SIM_MEMORY] < need[SIM_MEMORY])
        return 0;
    uint32_t room = site->room;
    for (int r = 0; room > 1 && r < SIM_BASIC_RESOURCES; r++)
        if (need[r])
            room = at_most(room, own->free[r] / need[r]);
    if (stock->devices && need[SIM_GPU])
        room = at_most(room, gpu_room(stock, node, need[SIM_GPU]));
    if (site->mig_resource)
        room = at_most(room, stock->mig[node][site->mig_resource - SIM_MIG] / (int32_t)layout->mig_count);
    return room;
}

struct portion piece_portion(const struct layout *layout, const struct piece *piece, const int32_t size[])
{
    struct portion portion = {0};
    if (layout->exclusive) {
        memcpy(portion.of, size, sizeof portion.of);
        return portion;
    }
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        portion.of[r] = layout->parts[piece->part].need[r] * (int32_t)piece->tasks;
    if (piece->site->mig_resource)
        portion.of[piece->site->mig_resource] = (int32_t)(layout->mig_count * piece->tasks);
    return portion;
}
