/* SchedulerParameters, which Slurm reads in src/slurmctld/job_scheduler.c and src/plugins/sched/backfill/backfill.c.
 *
 * Invariant: one table gives both the words of the list and the keys that set each of them alone. */
#ifndef POLICY_SLURM_PARAMETERS_H
#define POLICY_SLURM_PARAMETERS_H

#include "policy/slurm/values.h"

enum { MOST_PARAMETER_COUNT = 1000000 };

/* NUMBER(constant, name, default, least, most, help) and SWITCH(constant, name, help). Values are in Slurm's units. For
 * a count, 0 means no limit. A default of -1 stands for one that follows from another setting. */
// clang-format off
#define SCHEDULER_PARAMETERS(NUMBER, SWITCH) \
    NUMBER(SCHED_INTERVAL, "sched_interval", 60, -1, MOST_SLURM_SECONDS, \
           "Seconds between main passes over the whole queue; -1 turns the main pass off. Default: 60.") \
    NUMBER(BATCH_SCHED_DELAY, "batch_sched_delay", 3, 0, MOST_SLURM_SECONDS, \
           "Seconds that an end or a submission waits after the last main pass. Default: 3.") \
    NUMBER(DEFAULT_QUEUE_DEPTH, "default_queue_depth", 100, 0, SIM_MOST_JOBS, \
           "The pass after an end or a submission looks at one more job than this. Default: 100.") \
    NUMBER(BF_INTERVAL, "bf_interval", 30, -1, 10800, \
           "Seconds between backfill passes; -1 turns them off. Default: 30.") \
    NUMBER(BF_WINDOW, "bf_window", 1440, 1, 43200, "Minutes ahead within which backfill reserves. Default: 1440.") \
    NUMBER(BF_WINDOW_LINEAR, "bf_window_linear", 0, 0, MOST_SLURM_SECONDS, \
           "Seconds by which the will-run test's batches grow. Default: they double.") \
    NUMBER(BF_RESOLUTION, "bf_resolution", 60, 1, 3600, \
           "Seconds to which backfill rounds its reservations down. Default: 60.") \
    NUMBER(BF_MAX_JOB_TEST, "bf_max_job_test", 500, 1, MOST_PARAMETER_COUNT, \
           "The jobs that a backfill pass tries. Default: 500.") \
    NUMBER(BF_NODE_SPACE_SIZE, "bf_node_space_size", -1, 2, INT64_C(2) * MOST_PARAMETER_COUNT, \
           "The intervals that backfill's plan holds. Default: bf_max_job_test.") \
    NUMBER(BF_JOB_PART_COUNT_RESERVE, "bf_job_part_count_reserve", 0, 0, MOST_PARAMETER_COUNT, \
           "Backfill's reservations in each partition; 1 is close to EASY. Default: no limit.") \
    NUMBER(BF_MAX_JOB_USER, "bf_max_job_user", 0, 0, MOST_PARAMETER_COUNT, \
           "The jobs of one user that a backfill pass tries. Default: no limit.") \
    NUMBER(BF_MAX_JOB_PART, "bf_max_job_part", 0, 0, MOST_PARAMETER_COUNT, "The same for one partition.") \
    NUMBER(BF_MAX_JOB_ASSOC, "bf_max_job_assoc", 0, 0, MOST_PARAMETER_COUNT, "The same for one association.") \
    NUMBER(BF_MAX_JOB_USER_PART, "bf_max_job_user_part", 0, 0, MOST_PARAMETER_COUNT, \
           "The same for one user in one partition.") \
    NUMBER(BF_MAX_JOB_START, "bf_max_job_start", 0, 0, MOST_PARAMETER_COUNT, \
           "The jobs that a backfill pass starts. Default: no limit.") \
    NUMBER(BF_MAX_JOB_ARRAY_RESV, "bf_max_job_array_resv", 20, 0, 1000, \
           "The tasks of one array that get a reservation in a backfill pass. Default: 20.") \
    NUMBER(MAX_SWITCH_WAIT, "max_switch_wait", 300, 0, MOST_SLURM_SECONDS, \
           "The most seconds that a job waits for its number of switches. Default: 300.") \
    SWITCH(BF_ONE_RESV_PER_JOB, "bf_one_resv_per_job", "A job in several partitions gets only one reservation.") \
    SWITCH(ASSOC_LIMIT_STOP, "assoc_limit_stop", "A job that a limit holds also holds up its partition.") \
    SWITCH(PREEMPT_YOUNGEST_FIRST, "preempt_youngest_first", "The jobs that started last are preempted first.") \
    NUMBER(REQUEUE_DELAY, "requeue_delay", -1, 0, MOST_SLURM_SECONDS, \
           "Seconds that replace cred_expire in the hold after a requeue.")
// clang-format on

#define PARAMETER_CONSTANT(constant, ...) constant,
enum parameter { SCHEDULER_PARAMETERS(PARAMETER_CONSTANT, PARAMETER_CONSTANT) PARAMETERS };

struct parameters {
    int64_t of[PARAMETERS];
    struct slice not_modelled; /* the list from the first such parameter on; empty if it has none */
};

const char *parameter_name(enum parameter parameter);

/* Whether it is written in the list with no value. */
bool parameter_is_switch(enum parameter parameter);

/* Whether Slurm knows the parameter and would decide differently with it, while this policy does not. */
bool parameter_is_not_modelled(struct slice name);

/* Accepts NULL, which gives the defaults. On failure, `why` says what would be right. */
bool parameters_parse(const char *text, struct parameters *out, char *why, size_t why_size);

#endif
