#include "cluster/fit.h"

#include "cluster/countables.h"
#include "cluster/provider.h"
#include "cluster/select.h"

static uint32_t states_within(enum node_reach reach)
{
    return reach == REACH_READY ? 1 : UP_STATES;
}

uint64_t fit_room(struct cluster *cluster, const struct job_layout *layout, uint32_t task_group, enum node_reach reach,
                  uint64_t enough)
{
    const struct eligible_group *const end = layout->eligible + layout->eligible_count;
    const uint32_t states = states_within(reach);
    uint64_t room = 0;
    for (const struct eligible_group *eligible = layout->eligible; eligible < end; eligible++)
        for (uint32_t state = 0; state < states; state++)
            room += (uint64_t)count_allowed(layout, &cluster->groups[eligible->group].by_state[state].idle,
                                            cluster->groups[eligible->group].first_node) *
                    eligible->room;
    for (const struct eligible_group *eligible = layout->eligible; eligible < end && room < enough; eligible++) {
        for (uint32_t state = 0; state < states; state++) {
            const struct free_index *free_index = &cluster->groups[eligible->group].by_state[state];
            uint32_t item = ORDERED_EMPTY;
            while (room < enough &&
                   (item = cluster_next_partial(cluster, layout, eligible, task_group, free_index, item)))
                room += resources_room(&cluster->resources, ordered_key_of(&cluster->index, item).id, layout, eligible,
                                       task_group);
        }
    }
    return room;
}

bool fit_with(struct cluster *cluster, const struct job_layout *layout, enum node_reach reach, uint64_t extra)
{
    uint64_t tasks = 0;
    for (uint32_t task_group = 0; task_group < layout->task_group_count; task_group++) {
        tasks += layout->task_groups[task_group].count;
        if (tasks > extra && fit_room(cluster, layout, task_group, reach, tasks - extra) < tasks - extra)
            return false;
    }
    return true;
}

static bool fits_domains(struct cluster *cluster, const struct job_layout *layout, enum node_reach reach)
{
    const struct room_view view = select_present(cluster, layout, reach);
    return select_fits_in(cluster->selector, layout, &view);
}

bool fit_on_nodes(struct cluster *cluster, const struct job_layout *layout, enum node_reach reach)
{
    const uint64_t extra = reach == REACH_NEW && cluster->elastic ? provider_room(cluster, layout, OFFER_NOW) : 0;
    if (countables_suffice(cluster, layout) &&
        (layout->constrained ? fits_domains(cluster, layout, reach) : fit_with(cluster, layout, reach, extra)))
        return true;
    layout->refused_at[reach] = cluster->gains;
    return false;
}

bool fit_in_total(struct cluster *cluster, const struct job_layout *layout)
{
    const uint32_t *missing = provider_offer(cluster, layout, OFFER_MISSING);
    int64_t free[SIM_BASIC_RESOURCES] = {0}, partitions = 0;
    for (uint32_t i = 0; i < layout->eligible_count; i++) {
        const struct node_group *group = &cluster->groups[layout->eligible[i].group];
        const int64_t *ready = group->by_state[SIM_NODE_READY].free, *booting = group->by_state[SIM_NODE_BOOTING].free;
        const uint32_t mig = layout->eligible[i].mig_resource;
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            free[r] += ready[r] + booting[r] + (int64_t)missing[i] * group->size[r];
        if (mig)
            partitions += ready[mig] + booting[mig] + (int64_t)missing[i] * group->size[mig];
    }
    const struct eligible_group *first = layout->eligible;
    const int64_t nodes = (layout->tasks + first->room - 1) / first->room;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        if (free[r] < (layout->exclusive ? nodes * cluster->groups[first->group].size[r] : layout->demand.of[r]))
            return false;
    return partitions >= (int64_t)layout->mig_count * layout->tasks &&
           countables_short_in_total(cluster, layout) == SIM_NONE;
}
