/* The order of the queue under fcfs, easy and conservative. */
#ifndef POLICY_BATCH_ORDER_H
#define POLICY_BATCH_ORDER_H

#include "base/ordered.h"
#include "simcluster/policy.h"

enum queue_order { ORDER_SUBMIT, ORDER_PRIORITY, ORDER_SHORTEST, ORDER_SMALLEST, ORDER_LARGEST };

extern const struct sim_key batch_keys[];

enum queue_order queue_order_of(const struct sim *sim);

/* Lower keys go first; ties go by order in the trace. The key's id is the job. */
struct ordered_key queue_key(enum queue_order order, const struct sim_job_info *info, sim_job job);

#endif
