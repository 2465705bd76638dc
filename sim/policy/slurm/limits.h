/* Caps on what runs at once, by association and QOS. */
#ifndef POLICY_SLURM_LIMITS_H
#define POLICY_SLURM_LIMITS_H

#include "policy/slurm/accounts.h"

struct cap {
    int64_t most; /* SIM_UNLIMITED where the QOS overrules it; the job still counts against it */
    uint32_t counter;
    int kind;
    enum limit_scope scope;
    bool of_qos;
    uint32_t owner; /* a QOS or an association */
};

/* The caps that hold for one user in one account and QOS. */
struct cap_list {
    uint32_t first, count;
    uint32_t number; /* tells lists apart */
};

struct limits {
    const struct slurm_config *config;
    const struct account_tree *accounts;
    struct names holders, counters;
    VECTOR(struct cap_list) lists; /* by holder */
    VECTOR(struct cap) caps;
    VECTOR(int64_t) used; /* by counter */
    bool any;
};

void limits_init(struct limits *limits, const struct slurm_config *config, const struct account_tree *accounts);
void limits_free(struct limits *limits);

/* False when out of memory. */
bool limits_for(struct limits *limits, uint32_t user, uint32_t qos, struct cap_list *out);

/* The first cap that a job would pass, those on the number of jobs first; or NULL. */
const struct cap *limits_passed(const struct limits *limits, struct cap_list list, const struct tres *wanted);

/* `sign` is 1 when a job is given `held`, and -1 when it gives it back. */
void limits_count(struct limits *limits, struct cap_list list, const struct tres *held, int sign);

/* Whether a job would pass a limit even with nothing else running; if so, `why` names it. */
bool limits_forbid(const struct limits *limits, uint32_t user, uint32_t qos, struct cap_list list,
                   const struct tres *wanted, sim_time time_limit, char *why, size_t why_size);

/* "GrpTRES cpu=16 of account eng" */
void cap_name(const struct limits *limits, const struct cap *cap, char *text, size_t size);

#endif
