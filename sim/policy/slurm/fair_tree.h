/* Decayed usage by association, and the Fair Tree ranking of users: src/plugins/priority/multifactor/fair_tree.c.
 *
 * Slurm decays and charges at each tick. Here any number of ticks pass in closed form, and users are ranked only when a
 * factor is asked for.
 * Invariant: a factor is the one that Slurm would have worked out at the latest tick. */
#ifndef POLICY_SLURM_FAIR_TREE_H
#define POLICY_SLURM_FAIR_TREE_H

#include "policy/slurm/accounts.h"
#include "policy/slurm/sort_key.h"

struct fair_tree {
    const struct slurm_config *config;
    const struct account_tree *accounts;
    sim_time tick; /* the latest; ranks and priorities are as of then */
    sim_time next_reset;
    double log_decay; /* of one second */
    bool ranked;
    struct fair_tree_node *shares; /* by association */
    struct sort_key *children;
    uint32_t *path;
};

/* Memory is the run's; false if there is none. */
bool fair_tree_init(struct fair_tree *tree, struct sim *sim, const struct slurm_config *config,
                    const struct account_tree *accounts);

/* Passes every tick up to `now`, that one included. Call it before the two below. */
void fair_tree_advance(struct fair_tree *tree, sim_time now);

/* A user's job, which costs `rate` thousandths a second, begins or ceases to run. */
void fair_tree_begin(struct fair_tree *tree, uint32_t user, int64_t rate, sim_time now);
void fair_tree_end(struct fair_tree *tree, uint32_t user, int64_t rate, sim_time began, sim_time now);

/* From 0 to 1, as of the latest tick. */
double fair_tree_factor(struct fair_tree *tree, uint32_t user);

/* sshare's RawUsage: billing times seconds, as of the latest tick, and the jobs that ended since. */
double fair_tree_usage(const struct fair_tree *tree, uint32_t user);

#endif
