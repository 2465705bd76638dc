#include "policy/batch/order.h"

/* Fine enough to tell apart jobs that differ by one CPU on the largest cluster. */
static const double SIZE_STEPS = 0x1p52;

const struct sim_key batch_keys[] = {
    {.section = "scheduler",
     .name = "order",
     .type = SIM_KEY_CHOICE,
     .fallback = "submit",
     .choices = "submit, priority, shortest, smallest, largest",
     .help = "The order of the queue under fcfs, easy and conservative"},
    {0},
};

enum queue_order queue_order_of(const struct sim *sim)
{
    return (enum queue_order)(int)sim_setting_number(sim, "scheduler", NULL, "order");
}

static int64_t rank(enum queue_order order, const struct sim_job_info *info)
{
    switch (order) {
    case ORDER_PRIORITY:
        return -(int64_t)info->priority;
    case ORDER_SHORTEST:
        return info->estimate;
    case ORDER_SMALLEST:
        return (int64_t)(info->size * SIZE_STEPS);
    case ORDER_LARGEST:
        return -(int64_t)(info->size * SIZE_STEPS);
    default:
        return 0;
    }
}

struct ordered_key queue_key(enum queue_order order, const struct sim_job_info *info, sim_job job)
{
    return (struct ordered_key){.major = rank(order, info), .id = job};
}
