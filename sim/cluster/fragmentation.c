#include "cluster/fragmentation.h"

enum { COVERED_PERCENT = 95 };

static int by_weight(const void *left, const void *right)
{
    const struct common_task *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->layout->id > b->layout->id) - (a->layout->id < b->layout->id);
}

bool common_tasks_find(struct common_tasks *tasks, const struct shapes *shapes)
{
    struct common_task *all = calloc(shapes->all.count + 1, sizeof *all);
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
    return true;
}

/* What is free on shared GPUs that have less than `need` left. */
static int32_t slivers(const struct stock *stock, uint32_t node, int32_t need)
{
    int32_t sum = 0;
    for (uint32_t i = 0; i < stock->devices; i++) {
        const int32_t used = stock_devices(stock, node)[i];
        sum += used && SIM_WHOLE - used < need ? SIM_WHOLE - used : 0;
    }
    return sum;
}

int64_t fragmentation_of(const struct common_tasks *tasks, const struct stock *stock, uint32_t node, uint32_t group)
{
    const int32_t free = stock->nodes[node].free[SIM_GPU];
    int64_t sum = 0;
    for (uint32_t i = 0; free && i < tasks->count; i++) {
        const struct layout *layout = tasks->all[i].layout;
        const struct site *site = layout->site_of[group];
        const int32_t need = layout->parts[0].need[SIM_GPU];
        const bool usable = site && (need || layout->exclusive) && stock_room(stock, node, layout, site, 0);
        sum += (int64_t)tasks->all[i].weight * (usable ? slivers(stock, node, need) : free);
    }
    return sum;
}
