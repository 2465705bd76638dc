/* The state of a run, which the engine's parts share. */
#ifndef ENGINE_STATE_H
#define ENGINE_STATE_H

#include "cluster/forecast.h"
#include "engine/ledger/ledger.h"
#include "engine/timers.h"

#include <assert.h>
#include <math.h>

/* What a request of the trace means in this run. */
struct resolved_request {
    const struct job_layout *layout; /* on any type; NULL if it can never run */
    sim_time max_time;               /* of its partition */
    double size;
    double part;                /* of its tasks; below 1 only where a job is reduced */
    const uint32_t *partitions; /* those that could hold it; `partition` is the first */
    uint32_t team, partition, shape;
    uint32_t partition_count;
    uint32_t window; /* the one that it names, or SIM_NONE */
    int32_t priority;
    uint16_t refusal; /* with no layout, why */
    bool is_relaxed;  /* see past_relaxed_request() */
};

/* A job's hold on the cluster, from its admission or start until the policy has heard of its release. */
struct attempt {
    const struct job_layout *layout;
    sim_job job;
    uint32_t index; /* in sim.attempts */
    sim_time start, expected_end;
    sim_time due;         /* when its timer fires */
    sim_time overhead;    /* spent before its work goes on */
    sim_time duration;    /* until it would complete */
    double speed;         /* of its slowest node */
    double span_speed;    /* the factor in `speed` that is due to spanning domains */
    enum outcome outcome; /* what happens when it is due */
    bool delayed;         /* the policy has had its say on `due` */
    bool cancelled;
    sim_job evictor;
    uint32_t booting;   /* nodes that it waits for */
    uint32_t record;    /* in records.attempts */
    uint64_t absent_in; /* the forecast in which it is out of the snapshot */

    /* See engine/suspension.h. */
    uint32_t suspension; /* while it is suspended, 1 + its entry in records.suspensions; else 0 */
    bool holds_nothing;  /* its resources have been given back */
    sim_time ran_before; /* its latest suspension */

    uint32_t admission; /* its entry among the admitted jobs */
    bool claims;        /* it is admitted, and `held` is room set aside for it on booting nodes */

    allocation_list held;
    VECTOR(struct ledger_use) uses;
    VECTOR(struct sim_span) spans; /* made on demand */
    struct attempt *next_spare;
};

/* What a job keeps from attempts that were cut short. */
struct saved_progress {
    sim_time work; /* in milliseconds of its runtime; below 0 if it lost work from before time 0 */
    uint32_t failed_attempts;
    uint32_t doomed_attempts; /* of those, the ones that even new nodes would not have outlasted */
};

enum notice_kind { NOTICE_SUBMIT, NOTICE_RELEASE, NOTICE_LAUNCH, NOTICE_CHANGE, NOTICE_WITHDRAW, NOTICE_STALE_RELEASE };

struct notice {
    enum notice_kind kind;
    uint32_t subject; /* a job, an attempt's index for a release, or a node */
};

struct sim {
    sim_time now, wake;
    const struct variant *variant;
    const struct trace *trace;
    const struct run_request *request;
    const struct sim_policy *policy;
    void *policy_state;
    const struct sim_policy *order; /* a plug-in's queue order, or NULL */
    void *order_state;
    const struct hierarchy *hierarchy;
    struct settings settings;     /* as the latest event left them */
    struct section *own_sections; /* their sections, once an event has come */
    struct records *records;
    struct ledger *ledger;
    struct error *error; /* its kind is ERROR_NONE until the run fails */

    const struct job *jobs;
    struct job_record *job_records;    /* the records' jobs; `wait` lacks the present time while a job waits */
    struct resolved_request *requests; /* by request */
    const struct resolved_request *
        *reduced; /* by job: what it is admitted with, or NULL; NULL until a job is reduced */
    struct reductions *reductions;
    /* See shortcuts.h. */
    struct {
        uint32_t places, nodes; /* the cluster's, when so many nodes are ready; 0 if a count never decides */
        uint32_t outage_events; /* after so many events, no node changes any more */
        bool reads_no_nodes;    /* nothing asks what is on a node, between outages */
        bool needs_no_names;    /* no report or restored job names a node */
    } counting;
    uint32_t job_count, arrived, ended;
    uint32_t running;
    uint32_t *waiting_in;                  /* by partition */
    uint32_t *attempt_of;                  /* by job; 0 for none */
    struct saved_progress *saved_progress; /* by job; NULL until an attempt is cut short */
    sim_time *insists_until;               /* by job; NULL unless some job prefers a domain for a time */
    sim_time *given_limits;                /* by job: 1 + the limit that the policy gave it, or 0; NULL until one has */
    struct sim_job_defaults *job_defaults; /* by partition; NULL if the policy sets none */
    uint32_t *interruptions;               /* by job: the recorded runs that it has lost; NULL if the trace has none */
    uint32_t relaxed_jobs, waived_jobs;
    VECTOR(struct attempt *) attempts;
    struct attempt *spare_attempts;
    uint32_t *type_lists; /* by type: 1 + its entry in records.type_lists, or 0 */
    int64_t gpus_ready, gpus_used;
    sim_time last_end;
    sim_time planned_until; /* the last time at which something is planned that may let a job start */
    sim_job watched;

    struct timers timers;
    VECTOR(struct notice) notices;
    bool deferring;      /* notices are queued, because a hook is running or nodes are half changed */
    bool deciding;       /* inside schedule() */
    bool needs_schedule; /* the policy has heard of something since it last decided */
    bool forecasting;    /* `forecast` is true to the cluster */
    bool tracks_nodes;   /* nodes come and go, so the fleet must know each one's jobs */
    bool runs_recorded_jobs;
    bool supply_varies;
    bool telling_dependents;

    struct cluster cluster;
    struct shapes shapes;
    struct shapes *shapes_to_extend; /* the same: even a reader of the run may have a layout made */
    struct placer placer;
    struct forecast forecast;
    sim_job forecast_job;
    uint32_t forecast_type;
    struct fleet *fleet;
    struct windows *windows;           /* NULL if there are none */
    struct allowed *allowed;           /* NULL if a job's shape says where it may run */
    struct blocking *blocking;         /* NULL if no job can be blocked or withdrawn */
    bool *stale;                       /* by job: it was withdrawn, and the policy does not know; NULL until one is */
    struct occupancy *occupancy;       /* NULL unless the policy asks for it */
    struct admitted *admitted;         /* NULL until a job is admitted */
    struct dependencies *dependencies; /* NULL if there are none */
    struct causes *causes;             /* NULL unless asked for */

    struct short_text job_name;
    struct arena arena;
};

static inline bool has_failed(const struct sim *sim)
{
    return sim->error->kind != ERROR_NONE || sim->cluster.out_of_memory;
}

static inline const struct resolved_request *whole_request_of(const struct sim *sim, sim_job job)
{
    return &sim->requests[sim->jobs[job].request];
}

static inline const struct resolved_request *request_of(const struct sim *sim, sim_job job)
{
    return sim->reduced && sim->reduced[job] ? sim->reduced[job] : whole_request_of(sim, job);
}

static inline enum sim_job_state state_of(const struct sim *sim, sim_job job)
{
    return (enum sim_job_state)sim->job_records[job].state;
}

static inline struct attempt *attempt_of(const struct sim *sim, sim_job job)
{
    return sim->attempts.items[sim->attempt_of[job]];
}

static inline sim_time limit_of(const struct sim *sim, sim_job job)
{
    if (sim->given_limits && sim->given_limits[job])
        return sim->given_limits[job] - 1;
    const sim_time own = sim->jobs[job].time_limit;
    return own != SIM_NEVER ? own : request_of(sim, job)->max_time;
}

static inline void give_limit(struct sim *sim, sim_job job, sim_time limit)
{
    if (!sim->given_limits)
        sim->given_limits = sim_allocate(sim, sim->job_count, sizeof *sim->given_limits);
    if (sim->given_limits)
        sim->given_limits[job] = (limit < SIM_NEVER ? limit : SIM_NEVER) + 1;
}

/* The partition's max_time, unless the policy applies that itself. */
static inline sim_time max_time_of(const struct sim *sim, uint32_t partition)
{
    return sim->policy->capabilities & SIM_APPLIES_TIME_LIMITS ? SIM_NEVER
                                                               : sim->variant->partitions[partition].max_time;
}

/* How long the rest of the job's work takes at that speed. */
static inline sim_time working_time(const struct sim *sim, sim_job job, double speed)
{
    const sim_time work = sim->jobs[job].runtime - (sim->saved_progress ? sim->saved_progress[job].work : 0);
    speed *= request_of(sim, job)->part;
    /* The margin keeps a quotient such as 700 / 0.7 from rounding up. */
    return speed == 1 ? work : (sim_time)ceil((double)work / speed * (1 - 0x1p-50));
}

/* See engine/withdrawal.h. */
static inline bool is_stale(const struct sim *sim, sim_job job)
{
    return sim->stale && job < sim->job_count && sim->stale[job] && state_of(sim, job) != SIM_JOB_WAITING;
}

static inline void plan_until(struct sim *sim, sim_time time)
{
    sim->planned_until = time > sim->planned_until ? time : sim->planned_until;
}

/* Fails the run if an allocation did not succeed. */
static inline bool got_memory(struct sim *sim, bool succeeded)
{
    if (!succeeded)
        sim->cluster.out_of_memory = true;
    return succeeded;
}

static inline void set_timer(struct sim *sim, sim_time at, enum timer_kind kind, uint32_t subject)
{
    got_memory(sim, timers_add(&sim->timers, at, kind, subject));
}

#endif
