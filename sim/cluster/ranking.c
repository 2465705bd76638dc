#include "cluster/ranking.h"

#include "cluster/fragmentation.h"

#include <assert.h>
#include <string.h>

static int by_rank(const void *left, const void *right)
{
    const struct ranked_node *a = left, *b = right;
    if (a->tier != b->tier)
        return a->tier < b->tier ? -1 : 1;
    if (a->harm != b->harm)
        return a->harm < b->harm ? -1 : 1;
    return ordered_before(b->rank, a->rank) - ordered_before(a->rank, b->rank);
}

/* NULL if the node has no machine that the job accepts. */
static const struct eligible_group *eligible_on(const struct selection *selection, uint32_t node)
{
    const uint32_t group = selection->selector->cluster->group_of[node];
    return group == SIM_NONE ? NULL : selection->layout->eligible_of[group];
}

static struct allocation one_task_on(const struct selection *selection, const struct ranked_node *ranked)
{
    return (struct allocation){.first = ranked->rank.id,
                               .count = 1,
                               .tasks = 1,
                               .device = ranked->device,
                               .eligible = eligible_on(selection, ranked->rank.id)};
}

/* A view gives sums only. Where they are not those of the present, the GPUs in use count as packed tightly. */
static void copy_to_trial(const struct selection *selection, uint32_t node, const int32_t free[])
{
    const struct cluster *cluster = selection->selector->cluster;
    struct node_resources *trial = &selection->selector->trial;
    struct sim_node *own = &trial->nodes[node];
    resources_copy_node(trial, &cluster->resources, node);
    if (trial->devices && own->free[SIM_GPU] != free[SIM_GPU]) {
        memset(resources_devices(trial, node), 0, trial->devices * sizeof *trial->shared);
        resources_devices(trial, node)[0] = (uint16_t)((SIM_WHOLE - free[SIM_GPU] % SIM_WHOLE) % SIM_WHOLE);
    }
    if (memcmp(own->free, free, sizeof own->free) != 0)
        own->jobs = memcmp(cluster->groups[cluster->group_of[node]].size, free, sizeof own->free) != 0;
    memcpy(own->free, free, sizeof own->free);
}

static void rank_on_trial(const struct selection *selection, struct ranked_node *ranked)
{
    struct selector *selector = selection->selector;
    const uint32_t node = ranked->rank.id;
    ranked->rank = rank_in_order(selection->rule->order, selector->trial.nodes[node].free, node);
    if (!selection->rule->weighs_fragmentation)
        return;
    struct allocation task = one_task_on(selection, ranked);
    ranked->harm = fragmentation_rise(selector->cluster, &selector->trial, selection->layout, &task);
    ranked->device = task.device;
}

static struct ranked_node rank_node(const struct selection *selection, uint32_t node, bool reranks)
{
    const struct cluster *cluster = selection->selector->cluster;
    const struct sim_node *own = &cluster->resources.nodes[node];
    const struct sim_vacancy vacancy = selection_vacancy(selection, node);
    struct ranked_node ranked = {.tier = (uint64_t)own->state << 32 | cluster->variant->nodesets[own->nodeset].weight,
                                 .rank.id = node,
                                 .room = vacancy.tasks};
    if (selection->layout->exclusive || !eligible_on(selection, node))
        return ranked;
    if (reranks) {
        copy_to_trial(selection, node, vacancy.free);
        rank_on_trial(selection, &ranked);
    } else {
        ranked.rank = rank_in_order(selection->rule->order, vacancy.free, node);
    }
    return ranked;
}

/* Charges a task to the first node of the list, and moves that node back to where it now belongs. */
static void rerank_first(const struct selection *selection, struct ranked_node *first, const struct ranked_node *end)
{
    struct selector *selector = selection->selector;
    const struct allocation task = one_task_on(selection, first);
    assert(task.eligible);
    const struct node_amounts amounts =
        allocation_amounts(selection->layout, &task, selector->cluster->groups[task.eligible->group].size);
    resources_charge(&selector->trial, task.first, selection->layout, &task, &amounts, 1);
    struct ranked_node moved = *first;
    rank_on_trial(selection, &moved);
    for (; first + 1 < end && by_rank(first + 1, &moved) < 0; first++)
        first[0] = first[1];
    *first = moved;
}

static bool list_nodes(const struct selection *selection, struct node_subset nodes, bool reranks)
{
    struct selector *selector = selection->selector;
    struct cluster *cluster = selector->cluster;
    selector->ranked.count = 0;
    if (reranks && !selector->trial.nodes)
        cluster->out_of_memory |=
            !resources_create_like(&selector->trial, &cluster->resources, cluster->node_count, &cluster->arena);
    for (uint32_t node = nodes.first;
         !cluster->out_of_memory && (node = sim_set_next(nodes.set, node, nodes.end, true)) < nodes.end; node++) {
        const struct ranked_node ranked = rank_node(selection, node, reranks);
        cluster->out_of_memory |= ranked.room && !VECTOR_PUSH(selector->ranked, ranked);
    }
    return selector->ranked.count && !cluster->out_of_memory;
}

/* Most jobs fit on the best node, and then nothing need be sorted. */
static void put_in_order(struct ranked_node *ranked, size_t count, uint32_t tasks, bool reranks)
{
    const struct ranked_node *best = ranked;
    for (const struct ranked_node *other = ranked + 1; other < ranked + count; other++)
        best = by_rank(other, best) < 0 ? other : best;
    if (tasks <= (reranks ? 1 : best->room))
        *ranked = *best;
    else
        qsort(ranked, count, sizeof *ranked, by_rank);
}

uint32_t ranking_take(const struct selection *selection, struct node_subset nodes, uint32_t tasks)
{
    const bool reranks = rule_reranks(selection->rule, selection->layout);
    if (!list_nodes(selection, nodes, reranks))
        return tasks;
    struct ranked_node *first = selection->selector->ranked.items;
    const struct ranked_node *const end = first + selection->selector->ranked.count;
    put_in_order(first, (size_t)(end - first), tasks, reranks);
    while (tasks && first < end) {
        const uint32_t most = reranks && eligible_on(selection, first->rank.id) ? 1 : first->room;
        const uint32_t here = most < tasks ? most : tasks;
        selection_add(selection, first->rank.id, 1, here);
        tasks -= here;
        first->room -= here;
        if (!first->room)
            first++;
        else if (tasks)
            rerank_first(selection, first, end);
    }
    return tasks;
}
