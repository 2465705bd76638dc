/* Fair share that remembers: each member's use as an average that decays with a half-life. */
#ifndef POLICY_QUOTA_HISTORY_H
#define POLICY_QUOTA_HISTORY_H

#include "policy/quota/shares.h"

struct past_use {
    sim_time at;
    double average[SIM_RESOURCES]; /* over all flavors, each by its weight */
    int64_t *held;                 /* by cell, since `at` */
};

struct history {
    sim_time half_life; /* 0: nothing is remembered */
    sim_time applied_at;
    double *weights;       /* by flavor */
    struct past_use *uses; /* by member */
};

/* Reads `usage_half_life` and each type's `usage_weight`. Memory is the run's. Returns false when out of it. */
bool history_open(struct history *history, struct sim *sim, const struct books *books);

/* A team begins (sign 1) or ceases (-1) to hold the amounts. */
void history_add(struct history *history, const struct books *books, sim_time now, const struct member *team,
                 uint32_t flavor, const int64_t *amounts, int sign);

/* Brings what every share remembers up to date. */
void history_apply(struct history *history, struct shares *shares, sim_time now);

#endif
