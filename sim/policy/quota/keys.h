/* The policy's scenario keys, and their values in a run. They stand for fields of Kueue's ClusterQueue and of its
 * Configuration (apis/kueue/v1beta2/clusterqueue_types.go, apis/config/v1beta2/configuration_types.go).
 *
 * A team's rules may change with an [event]; the options hold for the whole run. */
#ifndef POLICY_QUOTA_KEYS_H
#define POLICY_QUOTA_KEYS_H

#include "simcluster/policy.h"

struct backoff {
    sim_time base, most;
    uint32_t limit; /* of requeues; UINT32_MAX if none */
};

/* In the order of the key's choices. */
enum provisioning_class {
    PROVISIONING_NONE,
    PROVISIONING_CHECK_CAPACITY,
    PROVISIONING_ATOMIC_SCALE_UP,
    PROVISIONING_QUEUED
};

struct quota_options {
    bool fair_share;
    bool by_placement;    /* admits only what can be placed now */
    bool by_topology;     /* Kueue's topology-aware scheduling, in place of that */
    bool least_lost_work; /* orders preemption candidates */
    bool real_timing;
    bool blocks_admission, requeues_by_eviction;
    sim_time pods_ready_timeout; /* 0 if none */
    struct backoff pods_ready_backoff, provisioning_backoff;
    sim_time min_runtime;
    sim_time starvation_limit; /* SIM_NEVER if none */
    uint64_t storm_limit;      /* 0 if none */
};

enum preemption_policy { PREEMPT_NEVER, PREEMPT_LOWER_PRIORITY, PREEMPT_LOWER_OR_NEWER_EQUAL, PREEMPT_ANY };

struct queue_rules {
    enum preemption_policy within_queue, reclaim, borrow_within_cohort;
    bool strict_fifo;
    bool borrow_tries_next_flavor, preempt_tries_next_flavor;
};

extern const struct sim_key quota_keys[];
extern const struct sim_section quota_sections[];

/* Fails the run if the options contradict one another. */
struct quota_options quota_options_read(struct sim *sim);

struct queue_rules queue_rules_read(const struct sim *sim, uint32_t team);

enum provisioning_class provisioning_class_read(const struct sim *sim, uint32_t team, uint32_t type);

#endif
