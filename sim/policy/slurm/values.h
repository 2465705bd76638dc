/* Values as slurm.conf and sacctmgr write them; Slurm reads them in src/common/read_config.c and parse_time.c.
 *
 * Invariant: each parser takes the whole text, and returns false if it is no such value. */
#ifndef POLICY_SLURM_VALUES_H
#define POLICY_SLURM_VALUES_H

#include "base/words.h"
#include "simcluster/policy.h"

#define SIM_MINUTE (60 * SIM_SECOND)

/* Trackable resources: the simulator's three, in its units, then nodes and billing, both in thousandths. Jobs are
 * counted with them, since limits treat them alike, but a list cannot name them. */
enum { TRES_NODE = SIM_BASIC_RESOURCES, TRES_BILLING, TRES_JOBS, TRES_KINDS };

struct tres {
    int64_t of[TRES_KINDS];
};

/* For one whole GPU, CPU, MiB, node. */
struct tres_weights {
    double of[TRES_KINDS];
};

/* "gres/gpu", "cpu", ... */
const char *tres_name(int kind);

/* An amount in the units that Slurm shows. */
double tres_shown(int kind, int64_t amount);

/* A bare number is minutes; UNLIMITED and INFINITE are SIM_NEVER; else as any duration. */
bool slurm_time_parse(const char *text, sim_time *out);

/* `cpu=16, gres/gpu=4, mem=64G`. What is left out, or is -1, is SIM_UNLIMITED. */
bool tres_parse(const char *text, struct tres *out);

/* `CPU=1.0, Mem=0.25G, GRES/gpu=8`. What is left out is 0. */
bool tres_weights_parse(const char *text, struct tres_weights *out);

/* A number, or `parent`, which gives SHARES_OF_PARENT. */
#define SHARES_OF_PARENT (-1.0)
bool shares_parse(const char *text, double *out);

/* What SchedulerParameters sets, in Slurm's units. For a count, 0 means no limit. */
enum parameter {
    SCHED_INTERVAL,
    BATCH_SCHED_DELAY,
    DEFAULT_QUEUE_DEPTH,
    BF_INTERVAL,
    BF_WINDOW,
    BF_WINDOW_LINEAR,
    BF_RESOLUTION,
    BF_MAX_JOB_TEST,
    BF_JOB_PART_COUNT_RESERVE,
    BF_MAX_JOB_USER,
    BF_MAX_JOB_PART,
    BF_MAX_JOB_ASSOC,
    BF_MAX_JOB_START,
    ASSOC_LIMIT_STOP,
    PREEMPT_YOUNGEST_FIRST,
    REQUEUE_DELAY, /* -1 if not given */
    PARAMETERS
};

struct parameters {
    int64_t of[PARAMETERS];
    struct slice not_modelled; /* the list from the first such parameter on; empty if it has none */
};

/* Whether Slurm knows the parameter and would decide differently with it, while this policy does not. */
bool parameter_is_not_modelled(struct slice name);

/* Accepts NULL, which gives the defaults. On failure, `why` says what would be right. */
bool parameters_parse(const char *text, struct parameters *out, char *why, size_t why_size);

/* The seconds of `cred_expire` in an AuthInfo, or its default. Accepts NULL. */
bool credential_life_parse(const char *text, int64_t *out);

#endif
