#include "cluster/choose.h"

/* The end of the eligible groups, from `from` on, that have one weight. */
static uint32_t end_of_weight(const struct cluster *cluster, const struct job_layout *layout, uint32_t from)
{
    const uint32_t weight = cluster->groups[layout->eligible[from].group].weight;
    while (from < layout->eligible_count && cluster->groups[layout->eligible[from].group].weight == weight)
        from++;
    return from;
}

/* The next partly used node with room; not one that the job is on already, if its tasks must be apart. */
static uint32_t next_partial(const struct placer *placer, const struct job_layout *layout,
                             const struct eligible_group *eligible, uint32_t task_group, uint32_t state, uint32_t item)
{
    struct cluster *cluster = placer->cluster;
    do
        item = cluster_next_partial(cluster, layout, eligible, task_group,
                                    &cluster->groups[eligible->group].by_state[state], item);
    while (item && layout->distinct && placer->used_in[ordered_key_of(&cluster->index, item).id] == placer->choices);
    return item;
}

/* A job that takes nodes whole leaves nothing free of any. */
static struct ordered_key idle_rank(const struct cluster *cluster, const struct job_layout *layout,
                                    const struct node_group *group, uint32_t offset)
{
    const uint32_t node = group->first_node + offset;
    if (layout->exclusive)
        return (struct ordered_key){.id = node};
    return rank_in_order(cluster->rule->order, group->size, node);
}

/* ---- By sweep ---- */

struct sweep_candidate {
    struct ordered_key rank;
    uint32_t eligible; /* SIM_NONE if there is none */
    bool idle;
};

static void consider(struct sweep_candidate *best, struct sweep_candidate other)
{
    if (best->eligible == SIM_NONE || ordered_before(other.rank, best->rank))
        *best = other;
}

static struct sweep_candidate first_in_order(struct placer *placer, const struct job_layout *layout, uint32_t state,
                                             uint32_t from, uint32_t to)
{
    const struct cluster *cluster = placer->cluster;
    struct sweep_candidate best = {.eligible = SIM_NONE};
    for (uint32_t eligible = from; eligible < to; eligible++) {
        const struct node_group *group = &cluster->groups[layout->eligible[eligible].group];
        struct sweep_cursor *cursor = &placer->cursors[eligible];
        if (cursor->partial)
            consider(&best,
                     (struct sweep_candidate){ordered_key_of(&cluster->index, cursor->partial), eligible, false});
        if (!group->by_state[state].idle.count || cursor->idle[state] == BITSET_END)
            continue;
        cursor->idle[state] =
            next_allowed(layout, &group->by_state[state].idle, group->first_node, cursor->idle[state]);
        if (cursor->idle[state] != BITSET_END)
            consider(&best,
                     (struct sweep_candidate){idle_rank(cluster, layout, group, cursor->idle[state]), eligible, true});
    }
    return best;
}

uint32_t choose_by_sweep(struct placer *placer, const struct job_layout *layout, uint32_t task_group, uint32_t state,
                         uint32_t tasks)
{
    const struct cluster *cluster = placer->cluster;
    for (uint32_t from = 0, to; tasks && from < layout->eligible_count; from = to) {
        to = end_of_weight(cluster, layout, from);
        for (uint32_t eligible = from; eligible < to; eligible++)
            placer->cursors[eligible].partial =
                next_partial(placer, layout, &layout->eligible[eligible], task_group, state, 0);
        while (tasks) {
            const struct sweep_candidate best = first_in_order(placer, layout, state, from, to);
            if (best.eligible == SIM_NONE)
                break;
            const struct eligible_group *eligible = &layout->eligible[best.eligible];
            struct sweep_cursor *cursor = &placer->cursors[best.eligible];
            const uint32_t node = best.rank.id,
                           room = resources_room(&cluster->resources, node, layout, eligible, task_group);
            struct allocation allocation = {
                node, 1, room < tasks ? room : tasks, ANY_DEVICE, (uint8_t)task_group, false, eligible};
            if (best.idle && tasks > room)
                allocation.count = bitset_run(&cluster->groups[eligible->group].by_state[state].idle,
                                              cursor->idle[state], tasks / room);
            if (layout->allowed)
                allocation.count = sim_set_next(layout->allowed, node, node + allocation.count, false) - node;
            tasks -= allocation.count * allocation.tasks;
            choose_allocation(placer, allocation);
            if (best.idle) {
                cursor->idle[state] += allocation.count;
                continue;
            }
            placer->used_in[node] = placer->choices;
            cursor->partial =
                tasks ? next_partial(placer, layout, eligible, task_group, state, cursor->partial) : ORDERED_EMPTY;
        }
    }
    return tasks;
}

/* ---- One by one ---- */

int64_t choose_device(struct cluster *cluster, const struct job_layout *layout, struct allocation *task)
{
    if (cluster->rule->weighs_fragmentation)
        return fragmentation_rise(cluster, &cluster->resources, layout, task);
    const int32_t need = layout->task_groups[task->task_group].need[SIM_GPU];
    task->device = layout->fractional ? resources_device_for(&cluster->resources, task->first, need,
                                                             cluster->rule->order == ORDER_EMPTIEST_FIRST)
                                      : ANY_DEVICE;
    return 0;
}

struct weighed {
    int64_t harm; /* the rise in fragmentation */
    struct ordered_key rank;
    struct allocation allocation; /* with no eligible group if there is none */
};

static void keep_better(struct weighed *best, const struct weighed *other)
{
    if (!best->allocation.eligible || other->harm < best->harm ||
        (other->harm == best->harm && ordered_before(other->rank, best->rank)))
        *best = *other;
}

static void weigh(struct placer *placer, const struct job_layout *layout, struct weighed option, struct weighed *best)
{
    option.allocation.repeat = placer->used_in[option.allocation.first] == placer->choices;
    option.harm = choose_device(placer->cluster, layout, &option.allocation);
    keep_better(best, &option);
}

static void weigh_group(struct placer *placer, const struct job_layout *layout, const struct eligible_group *eligible,
                        uint32_t task_group, uint32_t state, struct weighed *best)
{
    const struct cluster *cluster = placer->cluster;
    const struct node_group *group = &cluster->groups[eligible->group];
    struct weighed option = {
        .allocation = {.count = 1, .tasks = 1, .task_group = (uint8_t)task_group, .eligible = eligible}};
    for (uint32_t item = ORDERED_EMPTY; (item = next_partial(placer, layout, eligible, task_group, state, item));) {
        option.rank = ordered_key_of(&cluster->index, item);
        option.allocation.first = option.rank.id;
        weigh(placer, layout, option, best);
        if (!cluster->rule->weighs_fragmentation)
            break;
    }
    const uint32_t idle = next_allowed(layout, &group->by_state[state].idle, group->first_node, 0);
    if (idle != BITSET_END) {
        option.rank = idle_rank(cluster, layout, group, idle);
        option.allocation.first = option.rank.id;
        weigh(placer, layout, option, best);
    }
}

uint32_t choose_one_by_one(struct placer *placer, const struct job_layout *layout, uint32_t task_group, uint32_t state,
                           uint32_t tasks)
{
    struct cluster *cluster = placer->cluster;
    for (uint32_t from = 0, to; tasks && from < layout->eligible_count; from = to) {
        to = end_of_weight(cluster, layout, from);
        for (; tasks; tasks--) {
            struct weighed best = {0};
            for (uint32_t eligible = from; eligible < to; eligible++)
                weigh_group(placer, layout, &layout->eligible[eligible], task_group, state, &best);
            if (!best.allocation.eligible)
                break;
            choose_allocation(placer, best.allocation);
            if (cluster->out_of_memory)
                return 0;
            placer->used_in[best.allocation.first] = placer->choices;
            cluster_charge(cluster, layout, &best.allocation, 1);
        }
    }
    return tasks;
}
