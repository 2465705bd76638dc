#include "cluster/cut.h"

#include "model/limits.h"

static int64_t divide_up(int64_t amount, int64_t by)
{
    return (amount + by - 1) / by;
}

/* Only part of one GPU can be shared; more is whole GPUs. */
static int64_t usable_gpus(int64_t gpus)
{
    return gpus > SIM_WHOLE ? divide_up(gpus, SIM_WHOLE) * SIM_WHOLE : gpus;
}

static int64_t total_of(const struct request *request, int resource)
{
    return resource == SIM_GPU ? usable_gpus(request->total[SIM_GPU]) : request->total[resource];
}

/* A total of whole GPUs or CPUs is dealt out in whole ones. */
static int64_t unit_of(int resource, int64_t total)
{
    return resource != SIM_MEMORY && total % SIM_WHOLE == 0 ? SIM_WHOLE : 1;
}

uint32_t cut_fewest_nodes(const struct request *request, const int32_t size[])
{
    int64_t nodes = 1;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++) {
        const int64_t total = total_of(request, r), unit = unit_of(r, total);
        if (!total)
            continue;
        if (size[r] < unit)
            return 0;
        const int64_t filled = divide_up(total / unit, size[r] / unit);
        nodes = filled > nodes ? filled : nodes;
    }
    return nodes <= MOST_NODES ? (uint32_t)nodes : 0;
}

/* Every task gets `least`, and the first `favoured` get `extra` on top. */
struct task_share {
    int64_t least, extra;
    uint32_t favoured;
};

static struct task_share share_out(const struct request *request, int resource, uint32_t count)
{
    const int64_t total = total_of(request, resource), unit = unit_of(resource, total);
    if (!total)
        return (struct task_share){.least = resource == SIM_GPU ? usable_gpus(request->each[SIM_GPU])
                                                                : request->each[resource]};
    if (resource == SIM_MEMORY || (resource == SIM_GPU && unit == 1))
        return (struct task_share){.least = divide_up(total, count)};
    return (struct task_share){total / unit / count * unit, unit, (uint32_t)(total / unit % count)};
}

static bool is_nothing(const int64_t amounts[])
{
    return !amounts[SIM_GPU] && !amounts[SIM_CPU] && !amounts[SIM_MEMORY];
}

bool cut_into_tasks(const struct request *request, uint32_t count, struct job_layout *layout)
{
    struct task_share shares[SIM_BASIC_RESOURCES];
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++) {
        shares[r] = share_out(request, r, count);
        if (shares[r].least + shares[r].extra > INT32_MAX)
            return false;
    }
    layout->tasks = count;
    layout->mig_count = request->mig_profile == NO_NAME ? 0 : request->mig_count ? request->mig_count : 1;
    layout->distinct = (request->flags & REQUEST_DISTINCT_NODES) || !is_nothing(request->total);
    layout->exclusive = request->flags & REQUEST_EXCLUSIVE;
    if (is_nothing(request->each) && is_nothing(request->total) && !layout->mig_count) {
        layout->exclusive |= layout->distinct;
        shares[SIM_CPU].least = layout->distinct ? 0 : SIM_WHOLE;
    }
    layout->fractional = !layout->exclusive && shares[SIM_GPU].least % SIM_WHOLE != 0;
    layout->task_group_count = 0;
    for (uint32_t dealt = 0; dealt < count;) {
        struct task_group *task_group = &layout->task_groups[layout->task_group_count++];
        uint32_t end = count;
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++) {
            const bool favoured = dealt < shares[r].favoured;
            task_group->need[r] = (int32_t)(shares[r].least + (favoured ? shares[r].extra : 0));
            if (favoured && shares[r].favoured < end)
                end = shares[r].favoured;
        }
        task_group->count = end - dealt;
        dealt = end;
    }
    return true;
}
