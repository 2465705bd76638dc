/* The limits that are written for an account, a user or a QOS, as src/common/assoc_mgr.c holds them.
 *
 * Invariant: a limit that is not set is SIM_UNLIMITED or SIM_NEVER, so it can be compared like any other. */
#ifndef POLICY_SLURM_LIMIT_SET_H
#define POLICY_SLURM_LIMIT_SET_H

#include "policy/slurm/values.h"

enum limit_scope { LIMIT_GROUP, LIMIT_USER, LIMIT_ACCOUNT, LIMIT_JOB, LIMIT_SCOPES };

/* What a limit adds up. The last two count only jobs. */
enum limit_measure { LIMIT_RUNNING, LIMIT_RUN_MINUTES, LIMIT_SUBMITTED, LIMIT_ACCRUING, LIMIT_MEASURES };

/* An association's MaxJobs, MaxSubmitJobs and MaxJobsAccrue have the scope of a user. */
struct limit_set {
    struct tres most[LIMIT_MEASURES][LIMIT_SCOPES];
    sim_time max_wall;
};

struct limit_set limit_set_none(void);

/* Takes in a setting if it is a limit. */
void limit_set_read(struct limit_set *rules, const struct sim_setting *setting, bool of_qos);

/* Fills in what a child leaves out. Group limits are not inherited: they hold for the parent as a whole. */
void limit_set_inherit(struct limit_set *child, const struct limit_set *parent);

/* Whether it has any limit of the measure. */
bool limit_set_has(const struct limit_set *rules, enum limit_measure measure);

/* The key that sets a limit. */
const char *limit_set_key(enum limit_measure measure, enum limit_scope scope, int kind, bool of_qos);

/* The last part of a setting's key: "shares" for user.NAME.shares. */
const char *setting_leaf(const struct sim_setting *setting);

#endif
