/* What the controller knows of each job, from its submission to its end: job_record_t in src/slurmctld/job_mgr.c.
 *
 * Invariant: jobs of one request share their details, and jobs of one task class share their avail bitmaps. */
#ifndef POLICY_SLURM_JOB_TABLE_H
#define POLICY_SLURM_JOB_TABLE_H

#include "policy/slurm/acct_policy.h"

/* Tasks that have room on the same nodes and may preempt the same jobs, however many of them a job has. */
struct task_class {

    uint32_t preemptor; /* see jobs_may_preempt */
    bool distinct;      /* at most one task to a node */
    bool plain;         /* see sim_job_is_plain */
};

/* What the jobs of one request share. */
struct job_details {
    bool known;
    struct tres wanted;
    uint32_t tasks;
    uint32_t qos; /* SIM_NONE if it names none */
    uint32_t task_class;
    double size_factor, tres_term;
    int32_t boost; /* minus its nice value */
};

struct slurm_job {
    sim_job id; /* SIM_NONE while the slot is unused */
    uint32_t task_class, tasks, partition, qos;
    uint32_t association;
    uint32_t priority;
    const struct job_details *details;
    struct acct_limit_list caps;
    sim_time span;     /* what backfill plans with */
    sim_time submit;   /* a requeue renews it */
    sim_time eligible; /* in the future while a requeue holds it */
    sim_time preempts_from;
    bool limited;          /* it has a time limit */
    bool running_at_start; /* it was running when the trace begins, and no limit holds it */

    bool requeued, queued, placed, launched;
    bool removed_in_trial; /* counted as gone, in a search for preemptees */
    bool preempted;        /* chosen as a victim */
    sim_time start, end;   /* the end that backfill expects */
    sim_time nodes_up;     /* when the last node that was woken for it can be up, at ResumeRate */
    struct tres held;
    int64_t usage_rate;
    const struct sim_span *spans; /* the engine's, from its start to its release */
    uint32_t span_count;
};

/* Starts zeroed. Only jobs_admit() moves the jobs. */
struct job_table {
    struct sim *sim;
    const struct slurm_config *config;
    const struct account_tree *accounts;
    struct acct_policy *limits;
    struct job_details *details; /* by request */
    uint32_t *slot_of;           /* by job: its slot plus 1, or 0 */
    VECTOR(struct slurm_job) slots;
    VECTOR(uint32_t) unused;
    struct names class_keys;
    VECTOR(struct task_class) classes;
    uint32_t preemptor_count;
    uint32_t *preemptor_of; /* by partition or QOS, as PreemptType says */
};

/* Those that return bool or a pointer give false or NULL once the run has failed. */
bool jobs_init(struct job_table *jobs, struct sim *sim, const struct slurm_config *config,
               const struct account_tree *accounts, struct acct_policy *limits);
void jobs_free(struct job_table *jobs);

/* Fills in all that is known of a job before it is queued, without giving it a slot. */
bool jobs_read(struct job_table *jobs, sim_job id, struct slurm_job *out);
struct slurm_job *jobs_admit(struct job_table *jobs, sim_job id);
void jobs_forget(struct job_table *jobs, struct slurm_job *job);

/* NULL if it has no slot. */
static inline struct slurm_job *jobs_find(const struct job_table *jobs, sim_job id)
{
    return jobs->slot_of[id] ? &jobs->slots.items[jobs->slot_of[id] - 1] : NULL;
}

static inline uint32_t jobs_slot(const struct job_table *jobs, const struct slurm_job *job)
{
    return (uint32_t)(job - jobs->slots.items);
}

static inline const struct task_class *jobs_class(const struct job_table *jobs, const struct slurm_job *job)
{
    return &jobs->classes.items[job->task_class];
}

/* What becomes of the job if it is preempted. */
enum preempt_mode jobs_preempt_mode(const struct job_table *jobs, const struct slurm_job *job);

/* A preemptor is a partition or a QOS, plus 1; PREEMPTS_NOBODY stands for all that have no possible victim. */
enum { PREEMPTS_NOBODY = 0 };
bool jobs_may_preempt(const struct job_table *jobs, uint32_t preemptor, const struct slurm_job *victim);

#endif
