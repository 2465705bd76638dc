#include "cluster/fit.h"

#include "cluster/provider.h"

static uint32_t shelves_within(enum reach reach)
{
    return reach == REACH_READY ? 1 : SHELVES;
}

uint64_t fit_room(const struct cluster *cluster, const struct layout *layout, uint32_t part, enum reach reach,
                  uint64_t enough)
{
    const struct site *const end = layout->sites + layout->site_count;
    const uint32_t shelves = shelves_within(reach);
    uint64_t room = 0;
    for (const struct site *site = layout->sites; site < end; site++)
        for (uint32_t state = 0; state < shelves; state++)
            room += (uint64_t)cluster->groups[site->group].shelves[state].idle.count * site->room;
    for (const struct site *site = layout->sites; site < end && room < enough; site++) {
        for (uint32_t state = 0; state < shelves; state++) {
            const struct shelf *shelf = &cluster->groups[site->group].shelves[state];
            uint32_t item = ORDERED_EMPTY;
            while (room < enough && (item = cluster_next_partial(cluster, layout, site, part, shelf, item)))
                room += stock_room(&cluster->stock, ordered_key_of(&cluster->index, item).id, layout, site, part);
        }
    }
    return room;
}

bool fit_with(const struct cluster *cluster, const struct layout *layout, enum reach reach, uint64_t extra)
{
    uint64_t tasks = 0;
    for (uint32_t part = 0; part < layout->part_count; part++) {
        tasks += layout->parts[part].count;
        if (tasks > extra && fit_room(cluster, layout, part, reach, tasks - extra) < tasks - extra)
            return false;
    }
    return true;
}

bool fit_on_nodes(struct cluster *cluster, const struct layout *layout, enum reach reach)
{
    const uint64_t extra = reach == REACH_NEW && cluster->elastic ? provider_room(cluster, layout, OFFER_NOW) : 0;
    if (fit_with(cluster, layout, reach, extra))
        return true;
    layout->refused_at[reach] = cluster->gains;
    return false;
}

bool fit_in_total(struct cluster *cluster, const struct layout *layout)
{
    const uint32_t *missing = provider_offer(cluster, layout, OFFER_MISSING);
    int64_t free[SIM_BASIC_RESOURCES] = {0}, partitions = 0;
    for (uint32_t i = 0; i < layout->site_count; i++) {
        const struct group *group = &cluster->groups[layout->sites[i].group];
        const int64_t *ready = group->shelves[SIM_NODE_READY].free, *booting = group->shelves[SIM_NODE_BOOTING].free;
        const uint32_t mig = layout->sites[i].mig_resource;
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            free[r] += ready[r] + booting[r] + (int64_t)missing[i] * group->size[r];
        if (mig)
            partitions += ready[mig] + booting[mig] + (int64_t)missing[i] * group->size[mig];
    }
    const struct site *first = layout->sites;
    const int64_t nodes = (layout->tasks + first->room - 1) / first->room;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        if (free[r] < (layout->exclusive ? nodes * cluster->groups[first->group].size[r] : layout->demand.of[r]))
            return false;
    return partitions >= (int64_t)layout->mig_count * layout->tasks;
}
