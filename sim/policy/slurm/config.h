/* slurm.conf, the partitions and the QOSs of a scenario, as src/common/read_config.c would give them.
 *
 * Invariant: it is read once, before the first job, and never changes. Times are sim_time unless named otherwise. */
#ifndef POLICY_SLURM_CONFIG_H
#define POLICY_SLURM_CONFIG_H

#include "policy/slurm/limit_set.h"
#include "policy/slurm/section.h"

/* In the order of the keys' choices. */
enum preempt_type { PREEMPT_TYPE_NONE, PREEMPT_TYPE_PARTITION, PREEMPT_TYPE_QOS };
enum preempt_mode { PREEMPT_MODE_OFF, PREEMPT_MODE_REQUEUE, PREEMPT_MODE_CANCEL, PREEMPT_MODE_CLUSTER };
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

struct slurm_partition {
    uint32_t tier;
    double factor; /* its priority_job_factor, normalised */
    enum preempt_mode preempt_mode;
    bool least_loaded;
    bool has_billing;
    struct tres_weights billing;
    struct tres size; /* of all its nodes */
};

struct slurm_qos {
    const char *name;
    uint32_t priority;
    double factor; /* its priority, normalised */
    double usage_factor;
    enum preempt_mode preempt_mode;
    bool *preempts; /* by QOS; NULL if it preempts none */
    struct limit_set rules;
};

struct slurm_config {
    struct parameters parameters;
    sim_time epoch;
    bool backfill;

    enum sim_order_kind order; /* a plug-in's order takes the place of PriorityType */
    bool multifactor, favor_small, nice_from_priority;
    bool bill_largest, raw_assoc, raw_tres, raw_partition, raw_qos; /* PriorityFlags */
    sim_time calc_period, half_life, max_age;
    enum usage_reset usage_reset;
    double weights[FACTORS]; /* that of FACTOR_TRES is 1 */
    struct tres_weights tres_weights;

    enum preempt_type preempt_type;
    sim_time kill_wait, over_time_limit, grace;
    sim_time preempt_pause; /* before a job preempts again */
    sim_time requeue_delay;
    bool enforce_limits;

    sim_time suspend_timeout;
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
