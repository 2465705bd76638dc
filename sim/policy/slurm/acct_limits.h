/* Which limits hold for a job: the order of its partition's QOS, its own QOS and its associations, as in
 * acct_policy_set_qos_order() of src/slurmctld/acct_policy.c.
 *
 * For each user, QOS and partition QOS this is worked out once, as a list. Each limit points to a counter, which all
 * the lists that it appears in share. Invariant: a list names every counter that its jobs count against, also those
 * whose limit another overrules. */
#ifndef POLICY_SLURM_ACCT_LIMITS_H
#define POLICY_SLURM_ACCT_LIMITS_H

#include "policy/slurm/accounts.h"

struct acct_limit {
    int64_t most; /* SIM_UNLIMITED where another overrules it */
    uint32_t counter;
    int kind;
    enum limit_measure measure;
    enum limit_scope scope;
    bool of_qos;
    uint32_t owner; /* a QOS or an association */
};

struct acct_counter {
    double used;          /* running minutes are counted as amounts times seconds */
    sim_node_word *nodes; /* of a limit on nodes: those that are counted; else NULL */
};

struct acct_limit_list {
    const struct acct_limit *begin[LIMIT_MEASURES + 1]; /* those on the number of running jobs come first */
    uint32_t number;                                    /* tells lists apart; from 1 */
    uint32_t user, qoses[2];                            /* in the order that they apply; the second may be SIM_NONE */
};

#define FOR_EACH_LIMIT(limit, list, measure)                                                                           \
    for (const struct acct_limit *(limit) = (list)->begin[measure]; (limit) != (list)->begin[(measure) + 1]; (limit)++)

static inline bool acct_list_has(const struct acct_limit_list *list, enum limit_measure measure)
{
    return list && list->begin[measure] != list->begin[measure + 1];
}

struct acct_limits {
    struct sim *sim;
    const struct slurm_config *config;
    const struct account_tree *accounts;
    struct names list_keys, counter_keys;
    VECTOR(const struct acct_limit_list *) lists; /* by number, less 1 */
    VECTOR(struct acct_counter) counters;
    VECTOR(struct acct_limit) draft;
    bool any, has[LIMIT_MEASURES]; /* false if limits are not enforced */
};

void acct_limits_init(struct acct_limits *limits, struct sim *sim, const struct slurm_config *config,
                      const struct account_tree *accounts);
void acct_limits_free(struct acct_limits *limits);

/* The job's QOSs in the order that they apply. */
void acct_qos_order(const struct slurm_config *config, uint32_t qos, uint32_t partition, uint32_t qoses[2]);

/* Lasts as long as the run. NULL if the scenario has no limits, or the run has failed. */
const struct acct_limit_list *acct_limits_for(struct acct_limits *limits, uint32_t user, uint32_t qos,
                                              uint32_t partition);

/* The limit for one job that applies: MaxTRESPerJob of that kind, or with TRES_KINDS, MaxWall. */
struct acct_limit acct_limit_per_job(const struct acct_limits *limits, const struct acct_limit_list *list, int kind);

/* "GrpTRES cpu=16 of account eng" */
void acct_limit_name(const struct acct_limits *limits, const struct acct_limit *limit, char *text, size_t size);

#endif
