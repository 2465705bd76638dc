#include "policy/batch/order.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Fine enough to tell apart jobs that differ by one CPU on the largest cluster. */
static const double SIZE_STEPS = 0x1p52;

/* Without a floor, jobs of a few seconds would gain points by the second. */
static const sim_time SHORTEST_EXPANSION_BASE = 600 * SIM_SECOND;

static double setting(const struct sim *sim, const char *key)
{
    return sim_setting_number(sim, "scheduler", NULL, key);
}

static unsigned inputs_of(const struct queue_order *order, enum order_rule rule)
{
    static const unsigned fixed[] = {[ORDER_PRIORITY] = INPUT_PRIORITY,
                                     [ORDER_SHORTEST] = INPUT_ESTIMATE,
                                     [ORDER_SMALLEST] = INPUT_SIZE,
                                     [ORDER_LARGEST] = INPUT_SIZE,
                                     [ORDER_PLUGIN] = INPUT_JOB};
    if (rule != ORDER_WEIGHTED)
        return fixed[rule];
    return (order->size_weight != 0 ? INPUT_SIZE : 0U) | (order->expansion_weight > 0 ? INPUT_ESTIMATE : 0U) |
           (order->past_use_weight > 0 ? INPUT_USER : 0U);
}

static void read_weights(struct queue_order *order)
{
    order->age_weight = setting(order->sim, "age_weight");
    order->size_weight = setting(order->sim, "size_weight");
    order->expansion_weight = setting(order->sim, "expansion_weight");
    order->past_use_weight = setting(order->sim, "past_use_weight");
}

bool queue_order_create(struct queue_order *order, struct sim *sim, bool backfills)
{
    const enum sim_order_kind plugin = sim_order_kind(sim);
    const double backfill = backfills ? setting(sim, "backfill_order") : NAN;
    *order = (struct queue_order){.sim = sim};
    order->queue = plugin != SIM_ORDER_NONE ? ORDER_PLUGIN : (enum order_rule)(int)setting(sim, "order");
    order->backfill = isnan(backfill) ? order->queue : (enum order_rule)(int)backfill;
    if (order->queue == ORDER_WEIGHTED || order->backfill == ORDER_WEIGHTED)
        read_weights(order);
    order->inputs = inputs_of(order, order->queue) | inputs_of(order, order->backfill);
    order->changes = plugin == SIM_ORDER_CHANGING || order->expansion_weight > 0 || order->past_use_weight > 0;
    return order->past_use_weight == 0 ||
           past_use_create(&order->use, sim, (sim_time)setting(sim, "past_use_half_life"));
}

static double expansion_points(const struct queue_order *order, const struct sim_job_info *info)
{
    if (order->expansion_weight == 0)
        return 0;
    const sim_time base = info->estimate > SHORTEST_EXPANSION_BASE ? info->estimate : SHORTEST_EXPANSION_BASE;
    return order->expansion_weight * (double)(sim_now(order->sim) - info->submit) / (double)base;
}

static double past_use_points(const struct queue_order *order, const struct sim_job_info *info)
{
    return order->past_use_weight > 0 ? order->past_use_weight * past_use_share(&order->use, info->user) : 0;
}

/* The points times SIM_HOUR, less the age that all jobs gain alike, so that age and size alone give a fixed key. */
static double weighted_priority(const struct queue_order *order, const struct sim_job_info *info)
{
    const double others =
        order->size_weight * info->size + expansion_points(order, info) - past_use_points(order, info);
    return others * (double)SIM_HOUR - order->age_weight * (double)info->submit;
}

/* The bits of a double rise with its magnitude, so this falls as the priority rises. */
static int64_t rank_of_priority(double priority)
{
    const double magnitude = fabs(priority);
    int64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return priority > 0 ? -bits : bits;
}

static int64_t rank(const struct queue_order *order, enum order_rule rule, const struct sim_job_info *info, sim_job job)
{
    switch (rule) {
    case ORDER_PRIORITY:
        return -(int64_t)info->priority;
    case ORDER_SHORTEST:
        return info->estimate;
    case ORDER_SMALLEST:
        return (int64_t)(info->size * SIZE_STEPS);
    case ORDER_LARGEST:
        return -(int64_t)(info->size * SIZE_STEPS);
    case ORDER_WEIGHTED:
        return rank_of_priority(weighted_priority(order, info));
    case ORDER_PLUGIN:
        return rank_of_priority(sim_order_priority(order->sim, job));
    default:
        return 0;
    }
}

struct ordered_key queue_order_key(const struct queue_order *order, enum order_rule rule,
                                   const struct sim_job_info *info, sim_job job)
{
    return (struct ordered_key){.major = rank(order, rule, info, job), .id = job};
}

void queue_order_describe(const struct queue_order *order, sim_job job, char *text, size_t size)
{
    if (order->queue != ORDER_WEIGHTED)
        return;
    const struct sim_job_info info = queue_order_info(order->sim, job);
    const double age = order->age_weight * (double)(sim_now(order->sim) - info.submit) / (double)SIM_HOUR;
    const double of_size = order->size_weight * info.size, expansion = expansion_points(order, &info);
    const double usage = past_use_points(order, &info);
    const size_t used = strlen(text);
    snprintf(
        text + used, size - used,
        " It has %.1f points: %.1f for age, %.1f for size and %.1f for expansion, less %.1f for its user's past use.",
        age + of_size + expansion - usage, age, of_size, expansion, usage);
}
