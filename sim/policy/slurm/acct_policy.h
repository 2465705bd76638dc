/* The limits on what runs at once, by association and QOS: src/slurmctld/acct_policy.c.
 *
 * Which limits hold for a user in an account and QOS is worked out once, as a list. Each limit points to a counter,
 * which all the lists that it appears in share. Invariant: a counter is the sum of what the jobs that count against it
 * hold. */
#ifndef POLICY_SLURM_ACCT_POLICY_H
#define POLICY_SLURM_ACCT_POLICY_H

#include "policy/slurm/accounts.h"

struct acct_limit {
    int64_t most; /* SIM_UNLIMITED where the QOS overrules it; the job still counts against it */
    uint32_t counter;
    int kind;
    enum limit_scope scope;
    bool of_qos;
    uint32_t owner; /* a QOS or an association */
};

/* The caps that hold for one user in one account and QOS. */
struct acct_limit_list {
    uint32_t first, count;
    uint32_t number; /* tells lists apart */
};

struct acct_policy {
    const struct slurm_config *config;
    const struct account_tree *accounts;
    struct names holders, counters;
    VECTOR(struct acct_limit_list) lists; /* by holder */
    VECTOR(struct acct_limit) caps;
    VECTOR(int64_t) used; /* by counter */
    bool any;
};

void acct_policy_init(struct acct_policy *limits, const struct slurm_config *config,
                      const struct account_tree *accounts);
void acct_policy_free(struct acct_policy *limits);

/* False when out of memory. */
bool acct_policy_for(struct acct_policy *limits, uint32_t user, uint32_t qos, struct acct_limit_list *out);

/* The first cap that a job would pass, those on the number of jobs first; or NULL. */
const struct acct_limit *acct_policy_passed(const struct acct_policy *limits, struct acct_limit_list list,
                                            const struct tres *wanted);

/* `sign` is 1 when a job is given `held`, and -1 when it gives it back. */
void acct_policy_count(struct acct_policy *limits, struct acct_limit_list list, const struct tres *held, int sign);

/* Whether a job would pass a limit even with nothing else running; if so, `why` names it. */
bool acct_policy_forbid(const struct acct_policy *limits, uint32_t user, uint32_t qos, struct acct_limit_list list,
                        const struct tres *wanted, sim_time time_limit, char *why, size_t why_size);

/* "GrpTRES cpu=16 of account eng" */
void acct_limit_name(const struct acct_policy *limits, const struct acct_limit *cap, char *text, size_t size);

#endif
