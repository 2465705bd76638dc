/* What a run leaves behind. Analysis reads these, and never the engine's state. */
#ifndef ENGINE_RECORDS_H
#define ENGINE_RECORDS_H

#include "base/names.h"
#include "simcluster/policy.h"

/* Records that cost time or memory, and so are kept only on request. None of them changes a decision. */
enum detail {
    DETAIL_ATTEMPTS = 1,  /* attempts, with their nodes */
    DETAIL_CAUSES = 2,    /* waits and idle GPUs by cause */
    DETAIL_TIMELINE = 4,  /* the ledger's series over time */
    DETAIL_BORROWING = 8, /* the ledger's who lent to whom, and who evicted whom */
};

struct job_record {
    sim_time start; /* the first; -1 if it never started */
    sim_time end;   /* -1 unless it completed or timed out */
    sim_time wait;
    uint32_t preemptions;
    uint16_t reason; /* in records.reasons; 0 is "" */
    uint8_t state;   /* enum sim_job_state, from SIM_JOB_COMPLETED on */
    uint8_t type;    /* 1 + the type of its last attempt's first node, or UINT8_MAX if that is more; 0 for none */
};

/* A job that was waiting at the period's end. */
struct waiting_work {
    sim_time time_left;
    sim_job job;
};

/* What a request of the trace means in this variant. */
struct request_record {
    uint32_t team, partition;
    int32_t priority;
    uint32_t nodes;                      /* the fewest that it needs */
    int64_t demand[SIM_BASIC_RESOURCES]; /* of the whole job; MIG partitions count as parts of a GPU */
    uint64_t refused_types;              /* bit t is set if it cannot run on type t; covers the first 64 types */
};

enum outcome {
    OUTCOME_COMPLETED,
    OUTCOME_TIMEOUT,
    OUTCOME_PREEMPTED,
    OUTCOME_INTERRUPTED,
    OUTCOME_FAILED,
    OUTCOME_UNFINISHED
};

struct node_range {
    uint32_t first, count;
};

struct attempt_record {
    sim_time start, end;
    sim_job job;
    sim_job preempted_by;              /* or SIM_NONE */
    uint32_t types;                    /* in records.type_lists: "a" or "a|b" */
    uint32_t first_range, range_count; /* in records.ranges; ascending, and each within one nodeset */
    enum outcome outcome;
};

/* How far an attempt was spread. */
struct span_record {
    double speed;   /* the factor by which that slowed it */
    uint32_t level; /* of the smallest domain that held it; SIM_NONE if none did */
};

/* What an attempt held in one of the domains that hold nodes directly. */
struct domain_use {
    uint32_t attempt, domain;
    int64_t amounts[SIM_CPU + 1]; /* MIG partitions count as parts of a GPU */
};

/* A stretch within an attempt during which it held nothing and did no work. */
struct suspension_record {
    sim_time from, to;
    sim_job job, by;
};

enum node_end { NODE_END_IDLE, NODE_END_INTERRUPTED, NODE_END_FAILED, NODE_END_EXPIRED, NODE_END_RUN };

/* Times are cut at records.end. */
struct node_life {
    sim_time requested, ended;
    sim_time ready; /* -1 if it never was */
    double price;   /* an hour; NAN if unknown */
    uint32_t node, nodeset, type;
    enum node_end reason;
    bool dynamic;
    bool fallback; /* not of its nodeset's first type */
};

enum idle_cause { IDLE_NO_DEMAND, IDLE_LOCKED_IN_QUOTA, IDLE_FRAGMENTED, IDLE_HELD, IDLE_RESERVED, IDLE_CAUSES };

/* One stretch of the watched job's wait, or, with SIM_CAUSES as its cause, one thing that happened to it. */
struct story_entry {
    sim_time from, to;
    enum sim_cause cause;
    enum sim_block block; /* what blocked the job, if anything did */
    uint32_t window;      /* the reservation that held it back, or SIM_NONE */
    const char *text;     /* sentences */
    bool by_topology;     /* the part of fragmentation that is due to domains */
};

/* A user's standing in an account when the run ended, from a policy that ranks users. */
struct user_standing {
    uint32_t team, user;
    double shares, usage, fair_share;
};

struct eviction_loop {
    sim_time at;
    sim_job victim, by;
};

/* What a [reservation] cost, from warmup on. Both need DETAIL_CAUSES. */
struct window_record {
    double wait_hours;     /* of jobs that it held back */
    double idle_gpu_hours; /* inside it, or wanted by those jobs */
};

struct records {
    sim_time end;       /* the last job's end, or the time at which `until` or a storm cut the run short */
    uint32_t job_count; /* the trace's first that many jobs; later ones were submitted after the run was cut short */
    struct job_record *jobs;
    struct request_record *requests;
    struct names reasons;
    const uint32_t *first_node;     /* by nodeset: node n is named NODESET-(n - first_node) */
    VECTOR(struct node_life) lives; /* in order of request */
    uint64_t eviction_loops;
    struct eviction_loop first_loop; /* if there was one */
    bool eviction_storm;             /* the run was stopped by one, at `end` */
    VECTOR(struct user_standing) standings;
    struct accounts *accounts; /* from the ledger */
    struct warnings warnings;

    sim_time period_end; /* see period.h; it may be later than `end` */
    VECTOR(struct waiting_work) waiting;
    VECTOR(sim_job) stuck;            /* jobs that would never have finished, however long the run */
    struct node_life *lives_past_end; /* as `lives`, but up to the period's end; NULL unless that is later */
    size_t count_past_end;

    VECTOR(struct attempt_record) attempts; /* by start, then in the order started */
    VECTOR(struct node_range) ranges;
    struct names type_lists;

    VECTOR(struct suspension_record) suspensions; /* by `from` */
    sim_time *suspended;                          /* by job: their sum; NULL if there are none */

    sim_time (*waits)[SIM_CAUSES];      /* by job, summing to its wait; NULL without DETAIL_CAUSES */
    double idle_gpu_hours[IDLE_CAUSES]; /* from warmup on */
    sim_time
        *window_waits; /* by job: the part of its wait for capacity that is due to windows; NULL if there are none */
    struct window_record *windows; /* by reservation */

    /* Where the cluster has a topology, and with DETAIL_ATTEMPTS: */
    VECTOR(struct span_record) spans;      /* by attempt */
    VECTOR(struct domain_use) domain_uses; /* in order of attempts */
    /* With DETAIL_CAUSES, the parts of fragmentation that are due to topology. */
    sim_time *topology_waits; /* by job; NULL if there is no topology and no job asks for one */
    double topology_idle_gpu_hours;

    VECTOR(struct story_entry) story;
    struct arena arena;
};

/* Accepts NULL. */
void records_destroy(struct records *records);

#endif
