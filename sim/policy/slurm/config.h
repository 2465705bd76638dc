/* slurm.conf, the partitions and the QOSs of a scenario, as src/common/read_config.c would give them.
 *
 * Invariant: it is read once, before the first job, and never changes. Times are sim_time unless named otherwise. */
#ifndef POLICY_SLURM_CONFIG_H
#define POLICY_SLURM_CONFIG_H

#include "policy/slurm/limit_set.h"
#include "policy/slurm/parameters.h"
#include "policy/slurm/section.h"

/* In the order of the keys' choices. */
enum preempt_type { PREEMPT_TYPE_NONE, PREEMPT_TYPE_PARTITION, PREEMPT_TYPE_QOS };
enum part_enforcement { ENFORCE_NONE, ENFORCE_ANY, ENFORCE_ALL };
enum usage_reset { RESET_NONE, RESET_NOW, RESET_DAILY, RESET_WEEKLY, RESET_MONTHLY, RESET_QUARTERLY, RESET_YEARLY };

/* The terms of a priority, in the order of sprio's columns. */
enum factor {
    FACTOR_AGE,
    FACTOR_ASSOC,
    FACTOR_FAIRSHARE,
    FACTOR_JOB_SIZE,
    FACTOR_PARTITION,
    FACTOR_QOS,
    FACTOR_TRES,
    FACTORS
};

/* Of a grace or an exempt time. */
#define TIME_NOT_SET (-1)

struct block_sizes {
    uint32_t of[20];
    uint32_t count; /* 0 for the default */
};

struct slurm_partition {
    const char *name;
    uint32_t tier;
    double factor; /* its priority_job_factor, normalised */
    enum preempt_mode preempt_mode;
    enum sim_select_rule select_rule; /* of its topology plugin */
    struct block_sizes block_sizes;
    bool least_loaded;
    bool has_billing;
    struct tres_weights billing;
    struct tres size; /* of all its nodes */
    uint32_t qos;     /* or SIM_NONE */
    uint32_t max_nodes;
    sim_time max_time, default_time; /* SIM_NEVER if none */
    sim_time grace;
    bool exclusive;
    int32_t core_size;                        /* in thousandths of a CPU */
    bool *bars_team;                          /* NULL if it bars none */
    const char *allowed_qoses, *denied_qoses; /* NULL if there is no list */
};

enum qos_flag {
    QOS_DENY_ON_LIMIT = 1,
    QOS_OVER_PART_QOS = 2,
    QOS_PARTITION_MAX_NODES = 4,
    QOS_PARTITION_TIME_LIMIT = 8,
    QOS_NO_RESERVE = 16,
};

struct slurm_qos {
    const char *name;
    uint32_t priority;
    double factor; /* its priority, normalised */
    double usage_factor;
    enum preempt_mode preempt_mode;
    bool *preempts; /* by QOS; NULL if it preempts none */
    unsigned flags;
    sim_time grace, exempt_time;
    struct limit_set rules;
};

struct slurm_config {
    struct parameters parameters;
    sim_time epoch;
    bool backfill;

    enum sim_order_kind order; /* a plug-in's order takes the place of PriorityType */
    bool multifactor, favor_small, nice_from_priority;
    bool bill_largest, raw_assoc, raw_tres, raw_partition, raw_qos, accrue_always; /* PriorityFlags */
    sim_time calc_period, half_life, max_age;
    enum usage_reset usage_reset;
    double weights[FACTORS]; /* that of FACTOR_TRES is 1 */
    struct tres_weights tres_weights;

    enum preempt_type preempt_type;
    enum preempt_mode preempt_mode; /* the cluster's */
    bool suspends;                  /* some job may be suspended */
    sim_time kill_wait, over_time_limit, resv_over_run, exempt_time;
    sim_time grace;         /* the scenario's preemption_grace */
    sim_time preempt_pause; /* before a job preempts again */
    sim_time requeue_delay;
    bool has_topology; /* some nodeset has one */
    bool topology_is_optional, tree_of_22_05;

    bool enforce_limits;
    enum part_enforcement enforce_partitions;
    struct select_type select_type;

    sim_time *suspend_timeouts; /* by nodeset */
    uint32_t resume_rate, suspend_rate;

    struct tres size; /* of all nodes */
    struct slurm_partition *partitions;
    uint32_t partition_count;
    struct slurm_qos
        *qoses; /* the declared ones, then `normal` if it is not, then one for all that only the trace names */
    uint32_t qos_count, normal_qos;
};

/* Memory is the run's. Returns false once the run has been refused or has failed. */
bool slurm_config_read(struct slurm_config *config, struct sim *sim);

/* A partition's or QOS's own mode, else the cluster's. */
enum preempt_mode preempt_mode_in(struct slurm_section section);

sim_time exempt_time_in(struct slurm_section section);

static inline sim_time earlier_of(sim_time a, sim_time b)
{
    return a < b ? a : b;
}

static inline sim_time later_of(sim_time a, sim_time b)
{
    return a > b ? a : b;
}

static inline sim_time round_up(sim_time time, sim_time step)
{
    return (time + step - 1) / step * step;
}

/* The last multiple of `step` on the wall clock at or before `time`. */
static inline sim_time wall_floor(const struct slurm_config *config, sim_time time, sim_time step)
{
    return time - (time + config->epoch) % step;
}

static inline sim_time parameter_seconds(const struct slurm_config *config, enum parameter parameter)
{
    return config->parameters.of[parameter] * SIM_SECOND;
}

#endif
