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

enum preempt_mode {
    PREEMPT_MODE_OFF,
    PREEMPT_MODE_REQUEUE,
    PREEMPT_MODE_CANCEL,
    PREEMPT_MODE_SUSPEND,
    PREEMPT_MODE_CLUSTER
};

/* One mode, with or without GANG: `REQUEUE`, `SUSPEND,GANG`. GANG alone is OFF. */
bool preempt_mode_parse(const char *text, enum preempt_mode *out);

/* The last two say how tasks lie on a node, or on the nodes that the job already has. */
#define SELECT_WORDS_MODELLED                                                                                          \
    "CR_CPU, CR_Core, CR_CPU_Memory, CR_Core_Memory, CR_CORE_DEFAULT_DIST_BLOCK, CR_Pack_Nodes"

/* What SelectTypeParameters says of cores and memory. */
struct select_type {
    bool whole_cores; /* CR_Core, not CR_CPU */
    bool memory;
};
bool select_type_parse(const char *text, struct select_type *out);

enum oversubscribe { OVERSUBSCRIBE_NO, OVERSUBSCRIBE_EXCLUSIVE, OVERSUBSCRIBE_SHARED };

/* FORCE:1 is the same as NO. Accepts NULL. */
bool oversubscribe_parse(const char *text, enum oversubscribe *out);

/* A whole number of nodes; UNLIMITED and INFINITE are UINT32_MAX. Accepts NULL. */
bool node_count_parse(const char *text, uint32_t *out);

/* MiB, or a size with its unit. Accepts NULL, which is 0. */
bool default_memory_parse(const char *text, int64_t *out);

/* The seconds of `cred_expire` in an AuthInfo, or its default. Accepts NULL. */
bool credential_life_parse(const char *text, int64_t *out);

/* The text without the blanks and double quotes around it. Accepts NULL. */
struct slice value_unquoted(const char *text);

enum { MOST_SLURM_SECONDS = 100000000 };

#endif
