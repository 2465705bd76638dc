#include "cluster/fragmentation.h"

enum { COVERED_PERCENT = 95 };

static int by_weight(const void *left, const void *right)
{
    const struct common_task *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->layout->id > b->layout->id) - (a->layout->id < b->layout->id);
}

bool common_tasks_find(const struct shapes *shapes)
{
    struct common_tasks *tasks = shapes->cluster->common_tasks = arena_array(&shapes->cluster->arena, 1, sizeof *tasks);
    struct common_task *all = tasks ? calloc(shapes->all.count + 1, sizeof *all) : NULL;
    if (!all)
        return false;
    size_t count = 0;
    uint64_t jobs = 0, covered = 0;
    for (size_t i = 0; i < shapes->all.count; i++) {
        const struct shape *shape = &shapes->all.items[i];
        if (shape->any) {
            all[count++] = (struct common_task){shape->any, shape->job_count};
            jobs += shape->job_count;
        }
    }
    qsort(all, count, sizeof *all, by_weight);
    for (tasks->count = 0; tasks->count < MOST_COMMON_TASKS && covered * 100 < jobs * COVERED_PERCENT; tasks->count++) {
        tasks->all[tasks->count] = all[tasks->count];
        covered += all[tasks->count].weight;
    }
    free(all);
    return weighing_cache_create(&tasks->cache, shapes->cluster);
}

/* One node's free capacity. */
struct free_capacity {
    const struct sim_node *node;
    const uint16_t *shared;
    uint32_t shared_count;
    int32_t whole_gpus;
};

static int32_t at_most_fitting(int32_t tasks, int32_t free, int32_t need)
{
    return (int64_t)tasks * need > free ? free / need : tasks;
}

static int64_t lost_to(const struct free_capacity *capacity, const struct job_layout *layout)
{
    const int32_t *free = capacity->node->free, *need = layout->task_groups[0].need;
    if (layout->exclusive)
        return capacity->node->jobs ? free[SIM_GPU] : 0;
    if (!need[SIM_GPU] || need[SIM_GPU] > free[SIM_GPU] || need[SIM_CPU] > free[SIM_CPU] ||
        need[SIM_MEMORY] > free[SIM_MEMORY])
        return free[SIM_GPU];

    int32_t slivers = free[SIM_GPU] - capacity->whole_gpus * SIM_WHOLE;
    int32_t places = layout->fractional ? capacity->whole_gpus * (SIM_WHOLE / need[SIM_GPU])
                                        : capacity->whole_gpus * SIM_WHOLE / need[SIM_GPU];
    for (uint32_t i = 0; layout->fractional && i < capacity->shared_count; i++) {
        const int32_t left = SIM_WHOLE - capacity->shared[i];
        if (left < SIM_WHOLE && left >= need[SIM_GPU]) {
            slivers -= left;
            places += left / need[SIM_GPU];
        }
    }
    if (!places)
        return free[SIM_GPU];
    const int32_t served =
        at_most_fitting(at_most_fitting(places, free[SIM_CPU], need[SIM_CPU]), free[SIM_MEMORY], need[SIM_MEMORY]);
    /* Half, since a lighter task may yet use them. */
    return slivers + (served < places ? (int64_t)(free[SIM_GPU] - slivers) * (places - served) / places / 2 : 0);
}

static int64_t fragmentation_of(const struct common_tasks *tasks, const struct node_resources *resources, uint32_t node,
                                uint32_t group)
{
    const int32_t free = resources->nodes[node].free[SIM_GPU];
    if (!free)
        return 0;
    const struct free_capacity capacity = {&resources->nodes[node], resources_devices(resources, node),
                                           resources->devices, resources_whole_gpus(resources, node)};
    int64_t sum = 0;
    for (const struct common_task *task = tasks->all; task < tasks->all + tasks->count; task++)
        sum += task->weight * (task->layout->eligible_of[group] ? lost_to(&capacity, task->layout) : free);
    return sum;
}

/* Whether a task could go on that GPU of the node, and no earlier GPU is just like it. */
static bool is_new_option(const struct node_resources *resources, uint32_t node, uint16_t device, int32_t need)
{
    const uint16_t *used = resources_devices(resources, node);
    for (uint16_t earlier = 0; earlier < device; earlier++)
        if (used[earlier] == used[device])
            return false;
    return used[device] ? SIM_WHOLE - used[device] >= need : resources_whole_gpus(resources, node) > 0;
}

/* The least that the node's fragmentation can be with the task on it. */
static int64_t fragmentation_with(const struct cluster *cluster, struct node_resources *resources,
                                  const struct job_layout *layout, struct allocation *task)
{
    const uint32_t node = task->first, group = task->eligible->group;
    const int32_t need = layout->task_groups[task->task_group].need[SIM_GPU];
    const struct node_amounts amounts = allocation_amounts(layout, task, cluster->groups[group].size);
    const uint16_t devices = layout->fractional ? (uint16_t)resources->devices : 1;
    int64_t least = SIM_UNLIMITED;
    struct allocation trial = *task;
    task->device = 0;
    for (trial.device = 0; trial.device < devices; trial.device++) {
        if (layout->fractional && !is_new_option(resources, node, trial.device, need))
            continue;
        resources_charge(resources, node, layout, &trial, &amounts, 1);
        const int64_t after = fragmentation_of(cluster->common_tasks, resources, node, group);
        resources_charge(resources, node, layout, &trial, &amounts, -1);
        if (after < least) {
            least = after;
            task->device = trial.device;
        }
    }
    return least;
}

int64_t fragmentation_rise_anew(const struct cluster *cluster, struct node_resources *resources,
                                const struct job_layout *layout, struct allocation *task)
{
    return fragmentation_with(cluster, resources, layout, task) -
           fragmentation_of(cluster->common_tasks, resources, task->first, task->eligible->group);
}

int64_t fragmentation_rise(const struct cluster *cluster, struct node_resources *resources,
                           const struct job_layout *layout, struct allocation *task)
{
    struct weighing_cache *cache = &cluster->common_tasks->cache;
    const uint32_t node = task->first, group = task->eligible->group;
    const uint32_t task_number = layout->id * MOST_TASK_GROUPS + task->task_group + 1;
    weighing_cache_set_node(cache, resources, node, group);
    const struct weighing *known = weighing_cache_find(cache, task_number);
    if (known) {
        task->device = known->device;
        return known->value;
    }
    known = weighing_cache_find(cache, 0);
    const int64_t before = known ? known->value : fragmentation_of(cluster->common_tasks, resources, node, group);
    const int64_t rise = fragmentation_with(cluster, resources, layout, task) - before;
    weighing_cache_keep(cache, 0, before, 0);
    weighing_cache_keep(cache, task_number, rise, task->device);
    return rise;
}
