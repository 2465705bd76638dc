/* What the policy has to do at a later time. In Kueue these are delayed work queues of its controllers
 * (pkg/cache/queue/inadmissible_workloads.go, pkg/controller/core/workload_controller.go).
 *
 * Invariant: timers fire by time, then by kind, then by subject. None is ever cancelled; its owner tells whether it
 * still holds. */
#ifndef POLICY_QUOTA_TIMERS_H
#define POLICY_QUOTA_TIMERS_H

#include "base/vector.h"
#include "simcluster/types.h"

enum quota_timer_kind {
    TIMER_REQUEUE,     /* of a cohort tree, under real timing */
    TIMER_MIN_RUNTIME, /* of a job, which can be preempted from then on */
    TIMER_PODS_READY,  /* of an admitted job */
    TIMER_BACKOFF,     /* of a job, which is then queued again */
};

struct quota_timer {
    sim_time at;
    enum quota_timer_kind kind;
    uint32_t subject;
};

/* Starts zeroed. */
struct quota_timers {
    VECTOR(struct quota_timer) heap;
};

struct quota_run;

void quota_timer_set(struct quota_run *run, sim_time at, enum quota_timer_kind kind, uint32_t subject);

/* Acts on those that are due. Returns whether a job was evicted, which the engine has yet to report. */
bool quota_timers_fire(struct quota_run *run);

/* Asks the engine to call the policy when the next one is due. */
void quota_timers_arm(struct quota_run *run);

#endif
