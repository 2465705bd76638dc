/* Giving only a queue order to a policy that does the rest, such as backfilling. Part of policy.h.
 *
 * An order is a struct sim_policy with `priority` and without `schedule`. It may also have keys and the hooks create,
 * destroy, submit and release; without create, its state is the `struct sim *`. A scenario names it in
 * `[scheduler] order_plugin`. The calls below are for the policies that take such an order (SIM_TAKES_ORDER). */
#ifndef SIMCLUSTER_ORDER_H
#define SIMCLUSTER_ORDER_H

#include "types.h"

struct sim;

enum sim_order_kind {
    SIM_ORDER_NONE,     /* the scenario names no order, so the policy uses its own */
    SIM_ORDER_FIXED,    /* ask once each time that a job is submitted */
    SIM_ORDER_CHANGING, /* ask again whenever the queue is to be put in order */
};
enum sim_order_kind sim_order_kind(const struct sim *sim);

/* The priority that the order gives a waiting job now. Higher goes first. */
double sim_order_priority(struct sim *sim, sim_job job);

#endif
