/* The tree of associations: the root account, an account for each team, and a user in each account that they use.
 * Slurm keeps it in src/common/assoc_mgr.c.
 *
 * Invariant: the tree is complete before the first job arrives, and never changes. */
#ifndef POLICY_SLURM_ACCOUNTS_H
#define POLICY_SLURM_ACCOUNTS_H

#include "base/names.h"
#include "policy/slurm/config.h"

enum { ROOT_ACCOUNT = 0 };

/* What is inherited has been filled in. */
struct association {
    const char *name; /* "" for the jobs that name no user */
    bool is_user;
    uint32_t parent;               /* SIM_NONE for the root */
    uint32_t team, user;           /* a user's; SIM_NONE if the scenario has no such team, or the trace no such user */
    uint32_t default_qos;          /* SIM_NONE until inherited */
    double shares;                 /* or SHARES_OF_PARENT */
    double priority;               /* normalised; NAN until inherited */
    double usage;                  /* a user's, at time 0 */
    const struct limit_set *rules; /* its own or the nearest above; group limits count in own_rules only */
    struct limit_set *own_rules;   /* NULL if it has no limit of its own */
};

/* Starts zeroed. */
struct account_tree {
    VECTOR(struct association) all; /* in order of creation */
    uint32_t *top_down;             /* all of them, each after its parent */
    uint32_t user_count;
    uint32_t *of_job;
    uint32_t *of_team;
    struct limit_set no_rules;
};

/* Returns false once the run has been refused or has failed. Free the tree then too. */
bool account_tree_build(struct account_tree *tree, struct sim *sim, const struct slurm_config *config);
void account_tree_free(struct account_tree *tree);

#endif
