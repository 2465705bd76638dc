#include "cluster/countables.h"

void countables_lay_out(struct cluster *cluster, const char *list, struct job_layout *layout)
{
    const struct countables *known = &cluster->variant->countables;
    int64_t amounts[SIM_MOST_COUNTABLES], amount;
    int32_t each[SIM_MOST_COUNTABLES] = {0};
    for (uint32_t i = 0; i < known->count; i++)
        amounts[i] = known->all[i].implied;
    for (struct slice rest = slice_of(list ? list : ""), name; countable_next(&rest, &name, &amount);) {
        const uint32_t countable = countables_find(known, name);
        if (countable != SIM_NONE)
            amounts[countable] = amount;
    }
    bool any = false, any_on_nodes = false;
    for (uint32_t i = 0; i < known->count; i++) {
        any |= amounts[i] > 0;
        any_on_nodes |= i < known->on_nodes && amounts[i] > 0;
        each[i] = (int32_t)amounts[i];
        amounts[i] *= known->all[i].per_task ? layout->tasks : 1;
    }
    layout->countables = any ? arena_copy(&cluster->arena, amounts, known->count, sizeof *amounts) : NULL;
    layout->task_countables = any_on_nodes ? arena_copy(&cluster->arena, each, known->on_nodes, sizeof *each) : NULL;
    cluster->out_of_memory |= (any && !layout->countables) || (any_on_nodes && !layout->task_countables);
}

uint32_t countables_lacking(const struct cluster *cluster, const struct job_layout *layout, const int64_t held[])
{
    const struct countables *known = &cluster->variant->countables;
    for (uint32_t i = known->on_nodes; layout->countables && i < known->count; i++)
        if (layout->countables[i] && layout->countables[i] > known->all[i].total - (held ? held[i] : 0))
            return i;
    return SIM_NONE;
}

void countables_hold(const struct cluster *cluster, const struct job_layout *layout, int64_t held[], int sign)
{
    const struct countables *known = &cluster->variant->countables;
    for (uint32_t i = known->on_nodes; i < known->count; i++)
        held[i] += known->all[i].total < SIM_UNLIMITED ? sign * layout->countables[i] : 0;
}

int64_t countables_free(const struct cluster *cluster, const struct job_layout *layout, uint32_t countable)
{
    const struct countables *known = &cluster->variant->countables;
    if (countable >= known->on_nodes)
        return known->all[countable].total - cluster->countables_held[countable];
    int64_t free = 0;
    for (uint32_t i = 0; i < layout->eligible_count; i++) {
        const struct node_group *group = &cluster->groups[layout->eligible[i].group];
        const int64_t up = group->by_state[SIM_NODE_READY].node_count + group->by_state[SIM_NODE_BOOTING].node_count;
        const int64_t left =
            group->countables ? up * group->countables[countable] - group->countables_held[countable] : 0;
        free += left > 0 ? left : 0;
    }
    return free;
}

uint32_t countables_short_in_total(const struct cluster *cluster, const struct job_layout *layout)
{
    for (uint32_t i = layout->countables ? cluster->variant->countables.count : 0; i-- > 0;)
        if (layout->countables[i] > countables_free(cluster, layout, i))
            return i;
    return SIM_NONE;
}
