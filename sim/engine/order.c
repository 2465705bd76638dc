#include "engine/order.h"

#include "engine/misuse.h"

#include <math.h>

void order_create(struct sim *sim)
{
    const struct sim_policy *order = sim->variant->order;
    if (!order || has_failed(sim))
        return;
    sim->order_state = order->create ? order->create(sim) : sim;
    if (sim->order_state)
        sim->order = order;
    else
        sim_fail(sim, "create() of the order '%s' returned no state", order->name);
}

void order_destroy(struct sim *sim)
{
    if (sim->order && sim->order->destroy)
        sim->order->destroy(sim->order_state);
}

enum sim_order_kind sim_order_kind(const struct sim *sim)
{
    if (!sim->order)
        return SIM_ORDER_NONE;
    return sim->order->capabilities & SIM_PRIORITY_CHANGES ? SIM_ORDER_CHANGING : SIM_ORDER_FIXED;
}

double sim_order_priority(struct sim *sim, sim_job job)
{
    if (!is_job(sim, __func__, job))
        return 0;
    if (!sim->order) {
        misuse(sim, __func__, "the scenario names no order");
        return 0;
    }
    const double priority = sim->order->priority(sim->order_state, job);
    if (!isnan(priority))
        return priority;
    sim_fail(sim, "the order '%s' gave job %s a priority that is not a number", sim->order->name,
             sim_job_name(sim, job));
    return 0;
}
