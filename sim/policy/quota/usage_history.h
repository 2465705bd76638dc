/* Fair sharing that remembers: each node's usage as an average that decays with a half-life. Kueue's shares between
 * teams have no memory (pkg/cache/scheduler/fair_sharing.go), so this is off by default.
 *
 * Invariant: a node's averages are exact for the time of its last change, and `held` has not changed since. */
#ifndef POLICY_QUOTA_USAGE_HISTORY_H
#define POLICY_QUOTA_USAGE_HISTORY_H

#include "policy/quota/fair_sharing.h"

struct decayed_usage {
    sim_time at;
    double average[QUOTA_RESOURCES]; /* over all flavors, each by its weight */
    int64_t *held;                   /* by cell, since `at` */
};

struct usage_history {
    sim_time half_life; /* 0: nothing is remembered */
    sim_time applied_at;
    double *weights;            /* by flavor */
    struct decayed_usage *uses; /* by node */
};

/* Reads `usage_half_life` and each type's `usage_weight`. Memory is the run's. Returns false when out of it. */
bool history_open(struct usage_history *history, struct sim *sim, const struct quota_cache *cache);

/* A team begins (sign 1) or ceases (-1) to hold the amounts. */
void history_add(struct usage_history *history, const struct quota_cache *cache, sim_time now,
                 const struct quota_node *team, uint32_t flavor, const int64_t *amounts, int sign);

/* Brings what every share remembers up to date. */
void history_apply(struct usage_history *history, struct fair_sharing *shares, sim_time now);

#endif
