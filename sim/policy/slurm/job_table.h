/* What the controller knows of each job, from its submission to its end: job_record_t in src/slurmctld/job_mgr.c.
 *
 * A job has one record for each partition that it may run in, called an entry. The passes treat each entry as a job of
 * its own.
 * Invariant: a job's entries form a ring and agree in their times. At most one of them holds nodes, and jobs_find()
 * then gives that one. */
#ifndef POLICY_SLURM_JOB_TABLE_H
#define POLICY_SLURM_JOB_TABLE_H

#include "policy/slurm/acct_limits.h"
#include "policy/slurm/sort_key.h"

/* Tasks that have room on the same nodes and may preempt the same jobs, however many of them a job has. */
struct task_class {
    int32_t each[SIM_BASIC_RESOURCES];
    uint32_t preemptor; /* see jobs_may_preempt */
    bool distinct;      /* at most one task to a node */
    bool exclusive;
    bool plain;     /* see sim_job_is_plain */
    bool gpu_parts; /* it takes MIG partitions or a part of a GPU */
};

/* What the jobs of one request share in one partition. */
struct job_details {
    bool known;
    struct tres wanted;
    uint32_t tasks, nodes; /* the fewest nodes that it needs */
    uint32_t qos;          /* SIM_NONE if it names none */
    uint32_t task_class;
    uint32_t most_switches; /* 0 for any number */
    sim_time switch_wait;
    double size_factor, tres_term;
    int32_t boost;              /* minus its nice value */
    struct job_details *others; /* in the first partition's details: those of the later ones */
};

/* Where an entry is in the queue; see job_queue.h. */
struct queue_place {
    struct sort_key key;    /* unless it is hidden behind another */
    uint32_t lane;          /* SIM_NONE if it is in none */
    uint32_t ahead, behind; /* the slots of its neighbours there, or SIM_NONE */
    uint32_t heap_index;
    enum { PLACE_FRONT, PLACE_HEAP, PLACE_HIDDEN } part;
};

struct slurm_job {
    /* What passes and searches for preemptees read of thousands of jobs comes first, to share cache lines. */
    sim_job id; /* SIM_NONE while the slot is unused */
    uint32_t task_class, tasks, partition, qos;
    uint32_t array, window; /* or SIM_NONE */
    uint32_t span_count;
    bool running_at_start; /* it was running when the trace begins, and no limit holds it */
    bool requeued, queued, placed, launched;
    bool removed_in_trial; /* counted as gone, in a search for preemptees */
    bool exempt;           /* it has not yet run for its PreemptExemptTime */
    bool preempted;        /* chosen as a preemptee */
    bool suspended;
    const struct sim_span *spans;         /* the engine's, from its start to its release */
    sim_time plan_span;                   /* what backfill plans with while it waits */
    const struct acct_limit_list *limits; /* NULL if the scenario has none */
    int64_t occupied_cpus;                /* more than it holds, if it is given only a part of its cores */
    struct tres held;

    uint32_t association;
    uint32_t priority;   /* of a hidden entry, it may be that of an earlier tick */
    uint32_t position;   /* of the partition in the job's list */
    uint32_t next_entry; /* the slot of the job's next entry; its own if it has only one */
    const struct job_details *details;
    sim_time limit;        /* its own or a default; SIM_NEVER if it has none */
    sim_time span;         /* that in whole minutes; with no limit, its runtime */
    sim_time submit;       /* a requeue renews it */
    sim_time eligible;     /* in the future while a requeue holds it */
    sim_time accrues_from; /* when it began to gain age, or SIM_NEVER */
    sim_time preempts_from;
    sim_time switches_until; /* it holds out for its number of switches until then */
    sim_time insists_until;  /* and for the domain that it prefers */
    struct queue_place place;
    uint32_t window_timer; /* see pending.c */

    uint64_t reserved_in; /* the latest backfill pass that gave it a reservation */
    sim_time start, end;  /* the end that backfill expects */
    sim_time limit_end;   /* when its time limit is reached, or SIM_NEVER */
    sim_time window_end;  /* of the occurrence that it runs in, if it names a window */
    sim_time grace_end;   /* of a preemptee with a GraceTime, else SIM_NEVER */
    sim_time suspended_at;
    sim_time nodes_up;     /* when the last node that was woken for it can be up, at ResumeRate */
    uint32_t preempt_item; /* see preempt_order.h */
    int64_t usage_rate;
    int64_t run_seconds; /* of its limit, that the balances of running minutes still hold */
    uint64_t *cores;     /* owned; see gang.h */
};

struct slurm_array {
    sim_job first; /* the first task that was submitted, plus 1 */
    uint32_t running, limit;
    /* What the current pass has made of its tasks in one partition. */
    uint64_t pass;
    uint32_t partition, reservations;
    bool skipped; /* a task could not start, so the rest are not tried */
    bool put_off; /* in backfill: a task's reservation is yet to be made */
};

/* Starts zeroed. Only jobs_add_entry() moves the jobs. */
struct job_table {
    struct sim *sim;
    const struct slurm_config *config;
    const struct account_tree *accounts;
    struct acct_limits *limits;
    struct job_details *details; /* by request */
    struct slurm_array *arrays;
    uint32_t *slot_of; /* by job: its slot plus 1, or 0 */
    VECTOR(struct slurm_job) slots;
    VECTOR(uint32_t) unused;
    struct names class_keys;
    VECTOR(struct task_class) classes;
    uint32_t preemptor_count;
    uint32_t *preemptor_of; /* by partition or QOS, as PreemptType says */
};

/* Those that return bool or a pointer give false or NULL once the run has failed. */
bool jobs_init(struct job_table *jobs, struct sim *sim, const struct slurm_config *config,
               const struct account_tree *accounts, struct acct_limits *limits);
void jobs_free(struct job_table *jobs);

/* Fills in all that is known of an entry before it is queued, without giving it a slot. */
bool jobs_read(struct job_table *jobs, sim_job id, uint32_t position, struct slurm_job *out);

/* Sets its limit and spans, which jobs_read() has done once. */
void jobs_read_times(const struct job_table *jobs, const struct sim_job_info *info, struct slurm_job *job);

/* Gives the entry a slot, beside any that its job has. */
bool jobs_add_entry(struct job_table *jobs, const struct slurm_job *entry);

/* Frees the slots of all the job's entries. */
void jobs_forget(struct job_table *jobs, struct slurm_job *job);

/* Sets job->held, once the job has its spans. */
void jobs_measure_held(const struct job_table *jobs, struct slurm_job *job);

/* NULL if it has no slot. */
static inline struct slurm_job *jobs_find(const struct job_table *jobs, sim_job id)
{
    return jobs->slot_of[id] ? &jobs->slots.items[jobs->slot_of[id] - 1] : NULL;
}

static inline uint32_t jobs_slot(const struct job_table *jobs, const struct slurm_job *job)
{
    return (uint32_t)(job - jobs->slots.items);
}

/* NULL once the ring is back at `first`. */
static inline struct slurm_job *jobs_next_entry(const struct job_table *jobs, const struct slurm_job *entry,
                                                const struct slurm_job *first)
{
    struct slurm_job *next = &jobs->slots.items[entry->next_entry];
    return next == first ? NULL : next;
}

#define FOR_EACH_ENTRY(entry, jobs, job)                                                                               \
    for (struct slurm_job * (entry) = &(jobs)->slots.items[jobs_slot(jobs, job)]; entry;                               \
         (entry) = jobs_next_entry(jobs, entry, job))

#define FOR_EACH_NODE_OF(node, job)                                                                                    \
    for (const struct sim_span *span = (job)->spans; span < (job)->spans + (job)->span_count; span++)                  \
        for (uint32_t node = span->first; (node) < span->first + span->count; (node)++)

/* How many of the job's nodes are in the set. */
static inline uint32_t jobs_nodes_among(const struct slurm_job *job, const sim_node_word *set)
{
    uint32_t count = 0;
    FOR_EACH_NODE_OF(node, job)
    {
        count += sim_set_has(set, node);
    }
    return count;
}

static inline const struct task_class *jobs_class(const struct job_table *jobs, const struct slurm_job *job)
{
    return &jobs->classes.items[job->task_class];
}

/* Whether it is a task of an array that runs as many as its limit allows. */
static inline bool jobs_throttled(const struct job_table *jobs, const struct slurm_job *job)
{
    const struct slurm_array *array = job->array == SIM_NONE ? NULL : &jobs->arrays[job->array];
    return array && array->limit && array->running >= array->limit && !job->running_at_start;
}

/* The array whose pending tasks the entry is tried with, set up for that pass and its partition; or NULL. A task that
 * has run before is a job of its own. */
static inline struct slurm_array *jobs_array_in_pass(const struct job_table *jobs, const struct slurm_job *job,
                                                     uint64_t pass)
{
    if (job->array == SIM_NONE || job->requeued || job->running_at_start)
        return NULL;
    struct slurm_array *array = &jobs->arrays[job->array];
    if (array->pass != pass || array->partition != job->partition)
        *array =
            (struct slurm_array){array->first, array->running, array->limit, .pass = pass, .partition = job->partition};
    return array;
}

/* The job's partition or QOS, as PreemptType says. */
static inline uint32_t jobs_rank(const struct job_table *jobs, const struct slurm_job *job)
{
    return jobs->config->preempt_type == PREEMPT_TYPE_QOS ? job->qos : job->partition;
}

/* The tier of such a partition, or the priority of such a QOS. */
static inline uint32_t rank_priority(const struct slurm_config *config, uint32_t rank)
{
    return config->preempt_type == PREEMPT_TYPE_QOS ? config->qoses[rank].priority : config->partitions[rank].tier;
}

/* What becomes of the job if it is preempted. */
enum preempt_mode jobs_preempt_mode(const struct job_table *jobs, const struct slurm_job *job);

/* Its GraceTime, or TIME_NOT_SET; and its PreemptExemptTime, or 0. */
sim_time jobs_grace_time(const struct job_table *jobs, const struct slurm_job *job);
sim_time jobs_exempt_time(const struct job_table *jobs, const struct slurm_job *job);

/* A preemptor is a partition or a QOS, plus 1; PREEMPTS_NOBODY stands for all that have no possible victim. */
enum { PREEMPTS_NOBODY = 0 };

/* Whether it may now requeue or cancel the victim; and whether it may suspend it. */
bool jobs_may_preempt(const struct job_table *jobs, uint32_t preemptor, const struct slurm_job *victim);
bool jobs_may_suspend(const struct job_table *jobs, uint32_t preemptor, const struct slurm_job *victim);

#endif
