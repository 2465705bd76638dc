/* Writing a scheduling policy.
 *
 * A policy is a constant table of hooks. It reads the state of a run and asks the engine to start, preempt or wake it.
 * The engine does placement, elastic nodes, wait causes and reports. An impossible request, such as starting a job
 * that is not waiting, ends the run with an error that names the policy; the call itself does nothing.
 *
 * Runs go side by side on several threads, so a policy keeps everything in its state. Hooks are never called from
 * inside one another: what schedule() does is reported through the other hooks after it returns, and then it is
 * called again. */
#ifndef SIMCLUSTER_POLICY_H
#define SIMCLUSTER_POLICY_H

#include "calendar.h"
#include "control.h"
#include "countables.h"
#include "families.h"
#include "occupancy.h"
#include "order.h"
#include "past.h"
#include "quotas.h"
#include "settings.h"
#include "site.h"
#include "topology.h"
#include "types.h"

/* ---- The policy's table ---- */

/* What the policy knows about a waiting job's delay. The engine works out the rest. */
struct sim_hold {
    bool over_limit;      /* a quota or another limit would be passed, or the job is not eligible yet */
    bool nothing_to_lend; /* it is within its limits, but too little quota is free or on loan */
    bool nodes_missing;   /* it would fit on nodes that are off, but these cannot be requested yet */
    bool by_topology;     /* the policy's own rule for domains refuses it; this counts only if there is room enough */
    uint32_t type;        /* the one instance type that it waits for, or SIM_NONE (as passed in) */
};

/* Things that a real controller notices only at its next check. */
enum sim_moment {
    SIM_MOMENT_KILL,    /* a job has reached its time limit */
    SIM_MOMENT_LAUNCH,  /* the last node that a job holds has booted */
    SIM_MOMENT_RELEASE, /* a dynamic node has been idle for its timeout */
    SIM_MOMENT_OVERDUE, /* with SIM_APPLIES_TIME_LIMITS: a job that ends by itself after this counts as `timeout` */
};

/* What a policy does. The engine and the reports ask for these, and never for its name. */
enum sim_capability {
    SIM_DECIDES_BY_QUOTAS = 1,     /* it applies the teams' quotas, so `check` and the findings speak of them */
    SIM_TAKES_ORDER = 2,           /* it puts its queue in a plug-in's order if the scenario names one; see order.h */
    SIM_PRIORITY_CHANGES = 4,      /* of an order: a job's priority may change while it waits */
    SIM_HOLDS_BY_TAG = 8,          /* diagnose() does not depend on a job's team */
    SIM_PLANS_AROUND_WINDOWS = 16, /* it narrows a job's nodes by windows and partitions itself; see calendar.h */
    SIM_APPLIES_ARRAY_LIMITS = 32, /* it keeps to arrays' limits itself, so all their tasks are submitted */
    SIM_IGNORES_NODES = 64,   /* it never asks about nodes or chooses them, so the engine may keep counts instead */
    SIM_READS_SWITCHES = 128, /* it applies the jobs' switches and segment_size, or warns that it does not */
    /* It applies the partitions' max_time itself, and gives limits to the jobs that have none; see control.h. */
    SIM_APPLIES_TIME_LIMITS = 65536,
};

/* A table of version 1 ends after `finish`, and still loads. */
enum { SIM_POLICY_VERSION = 2 };

/* Only version, name, create, submit and schedule are required. A plug-in exports one as `simcluster_policy`. */
struct sim_policy {
    int version; /* SIM_POLICY_VERSION */
    const char *name;
    const struct sim_key *keys; /* ended by a row with no name */
    bool single_type;           /* a job runs on one instance type only */
    /* Where sim_uniform_places() is above 0, it never asks about nodes or chooses them, which makes runs faster. */
    bool counts_places;

    /* Returns the state, or NULL after sim_fail() or a failed sim_allocate(). */
    void *(*create)(struct sim *sim);
    void (*destroy)(void *state);

    /* At arrival: why the job can never run under this policy, or NULL. The text is copied. */
    const char *(*reject)(void *state, sim_job job);
    /* The job waits: it has arrived and its dependencies are met, or it was preempted or lost its nodes. */
    void (*submit)(void *state, sim_job job);
    /* A job that was started or admitted holds nothing any more. If it is to run again, submit() follows. */
    void (*release)(void *state, sim_job job);
    /* A job that held booting nodes, or was admitted, has begun to run. */
    void (*launch)(void *state, sim_job job);
    /* A node has changed its state. With SIM_NONE: what can be had from the provider, or an [event], changed. */
    void (*change)(void *state, uint32_t node);
    /* Decides, after all of an instant's ends, node changes and arrivals. */
    void (*schedule)(void *state);

    /* When the controller acts on something that is due at `due`; not earlier than that. The subject is a job, or for
     * SIM_MOMENT_RELEASE a node, where SIM_NEVER leaves it to sim_power_down(). A job that ends by then completes. */
    sim_time (*delay)(void *state, enum sim_moment moment, uint32_t subject, sim_time due);
    /* For wait causes; asked of one job for all that share its team, shape and tag. Must change no decision. */
    void (*diagnose)(void *state, sim_job job, struct sim_hold *hold);
    /* For `simcluster explain`: plain sentences with numbers on what holds the job back now, or nothing. */
    void (*describe)(void *state, sim_job job, char *text, size_t size);
    /* The run is over. */
    void (*finish)(void *state);

    /* From version 2. */
    uint64_t capabilities;              /* a sum of enum sim_capability */
    const struct sim_section *sections; /* ended by a row with no kind */
    /* A job has arrived. This comes before reject() and submit(), and also for a job that is refused or blocked. */
    void (*arrive)(void *state, sim_job job);
    /* Only in a queue order (order.h): a waiting job's priority. Higher goes first; ties go by order in the trace. */
    double (*priority)(void *state, sim_job job);
    /* A waiting job leaves the queue: it was cancelled, or its window has closed. If it is to wait again, submit()
     * follows. Without this hook the job stays in the policy's queue, where it always fits; when the policy starts it,
     * nothing runs and release() follows. */
    void (*withdraw)(void *state, sim_job job);
    const char *columns; /* further columns of the trace that it reads with sim_job_column(): "deadline, project" */
    /* Before create(), and before any job is laid out on the nodes; see control.h. It may read settings and the site.
     */
    void (*prepare)(struct sim *sim);

    /* In place of submit(): the job was running at time 0, and is back on its recorded nodes. Without this hook such
     * jobs are submitted before all others, and the policy starts them. */
    void (*restore)(void *state, sim_job job);

    /* diagnose() for a job that is like this one, but asks for these CPUs and this memory in all; see families.h. The
     * hold must never loosen as they grow. Returns false if it cannot tell. With this hook, wait causes are found for
     * ranges of shapes, and not for each shape. */
    bool (*diagnose_resized)(void *state, sim_job job, int64_t cpus, int64_t memory, struct sim_hold *hold);

    /* Leave it zero. A new member takes its room from here, so the table keeps its size. */
    const void *reserved[10];
};

/* ---- The run ---- */

sim_time sim_now(const struct sim *sim);

/* Has schedule() called at `at`, which is in the future, replacing any earlier request; SIM_NEVER cancels. A policy
 * that can make no progress must stop asking, or the run cannot end. */
void sim_wake_at(struct sim *sim, sim_time at);

/* Zeroed memory that lasts as long as the run. If there is none, returns NULL and the run fails. */
void *sim_allocate(struct sim *sim, size_t count, size_t size);

/* Ends the run with an error as soon as the current hook returns. The first error counts. */
void sim_fail(struct sim *sim, const char *format, ...) __attribute__((format(printf, 2, 3)));
void sim_out_of_memory(struct sim *sim); /* the same, when an allocation of the policy's own has failed */
bool sim_has_failed(const struct sim *sim);
void sim_warn(struct sim *sim, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* ---- Jobs ---- */

enum sim_job_state {
    SIM_JOB_FUTURE,
    SIM_JOB_BLOCKED, /* by a dependency, or by something of calendar.h */
    SIM_JOB_WAITING,
    SIM_JOB_ADMITTED, /* waits for room */
    SIM_JOB_STARTING, /* holds nodes that are booting */
    SIM_JOB_RUNNING,
    SIM_JOB_STOPPING, /* was preempted, and runs on through its grace period */
    SIM_JOB_COMPLETED,
    SIM_JOB_TIMEOUT,
    SIM_JOB_REJECTED,
    SIM_JOB_UNFINISHED,
    SIM_JOB_CANCELLED, /* by its user, while it was pending */
};

struct sim_job_info {
    sim_time submit;
    sim_time limit;    /* its time limit, else its partition's, else SIM_NEVER */
    sim_time estimate; /* what to plan with: the limit, else the runtime */
    int32_t priority;
    uint32_t team;
    uint32_t user;      /* SIM_NONE if the trace names none */
    uint32_t partition; /* there is always one */
    uint32_t shape;     /* jobs of one shape fit in the same places, windows apart; below sim_shape_count() */
    uint32_t request;   /* jobs of one request differ only in id, user and times; below sim_request_count() */
    double size;        /* its largest share of any of the cluster's resources */
};

uint32_t sim_job_count(const struct sim *sim);
uint32_t sim_shape_count(const struct sim *sim);
uint32_t sim_request_count(const struct sim *sim);
uint32_t sim_team_count(const struct sim *sim);
uint32_t sim_type_count(const struct sim *sim);
const char *sim_team_name(const struct sim *sim, uint32_t team);
uint32_t sim_user_count(const struct sim *sim);
const char *sim_user_name(const struct sim *sim, uint32_t user);

struct sim_job_info sim_job_info(const struct sim *sim, sim_job job);
enum sim_job_state sim_job_state(const struct sim *sim, sim_job job);

/* The job's id in the trace; valid until the next call. */
const char *sim_job_name(struct sim *sim, sim_job job);

/* The number of one of the policy's `columns`, or SIM_NONE if the trace lacks it. */
uint32_t sim_column(const struct sim *sim, const char *name);

/* The job's cell in that column as it was written; "" if it is empty or the column is SIM_NONE. Lasts as long as the
 * run. */
const char *sim_job_column(const struct sim *sim, sim_job job, uint32_t column);

/* What the whole job asks for on one instance type, or NULL if it does not accept that type or the cluster could
 * never hold it there. With SIM_NONE, on its most suitable type. Lasts as long as the run. */
const struct sim_amounts *sim_job_demand(const struct sim *sim, sim_job job, uint32_t type);

/* Some nodes in a row, each with that many of a job's tasks. */
struct sim_span {
    uint32_t first, count, tasks;
};

/* The current attempt of a job that holds nodes. */
struct sim_attempt {
    sim_time start;        /* in the future while it is starting */
    sim_time expected_end; /* start + limit; with no limit, the true end */
    sim_time unsaved;      /* how much of its running time would be lost if it were stopped now */
    int64_t holds[SIM_BASIC_RESOURCES];
};
struct sim_attempt sim_job_attempt(const struct sim *sim, sim_job job);

/* Its nodes; valid until the job stops. */
const struct sim_span *sim_job_nodes(struct sim *sim, sim_job job, uint32_t *span_count);

/* ---- Decisions, from schedule() only ---- */

/* Starts a waiting job where the scenario's `placement` puts it, requesting and holding dynamic nodes if it needs
 * them. Returns false if there is no room. */
bool sim_start(struct sim *sim, sim_job job);

/* The same on nodes that the policy chose, which must have room; those that are off are requested. The tasks add up
 * to sim_job_tasks(). Returns false, doing nothing, only if the provider cannot supply the nodes that are off, or a
 * window keeps the job off one of the nodes. */
bool sim_start_on(struct sim *sim, sim_job job, const struct sim_span *spans, uint32_t span_count);

/* Admits a waiting job on one type. It runs once there is room, in order of admission, and blocks no other. */
void sim_admit(struct sim *sim, sim_job job, uint32_t type);

/* Places admitted jobs at once; the engine also does so after schedule(). */
void sim_place_admitted(struct sim *sim);

/* Stops a job that is admitted, starting or running, for the sake of `by`; it is queued again. Its nodes are free at
 * once unless it runs and the scenario has a preemption_grace. */
void sim_preempt(struct sim *sim, sim_job victim, sim_job by);

/* The same, but the victim ends as `unfinished`. */
void sim_cancel(struct sim *sim, sim_job victim, sim_job by);

/* Releases a dynamic node that has been idle for its timeout. Returns false if it has not, or is kept as a standby. */
bool sim_power_down(struct sim *sim, uint32_t node);

/* Sets apart waiting jobs whose delay differs from others of their team and shape, say by user. Tags begin as 0 at
 * each submit(), from which this may be called too. */
void sim_tag(struct sim *sim, sim_job job, uint32_t tag);

/* ---- Looking ahead ---- */

/* Whether the job could be placed now, on `type` or on any (SIM_NONE), counting nodes that can be requested. */
bool sim_fits(struct sim *sim, sim_job job, uint32_t type);

/* One forecast at a time asks whether a job would fit if some others were gone. Begin one, then take jobs that hold
 * nodes away, or put them back, in the forecast only; each call says whether the job would then fit. Any decision other
 * than sim_start_guarded() ends the forecast. */
bool sim_forecast_begin(struct sim *sim, sim_job job, uint32_t type);
bool sim_forecast_without(struct sim *sim, sim_job running);
bool sim_forecast_with(struct sim *sim, sim_job running);

/* As sim_start(), in a forecast, but only if the job is expected to end by `shadow` (with boot time, at its nodes'
 * speed) or the forecast's job would still fit beside it. With SIM_NEVER it is sim_start(). */
bool sim_start_guarded(struct sim *sim, sim_job job, sim_time shadow);

/* ---- Nodes ---- */

/* Nodes are numbered by nodeset, in order of name, then static before dynamic. Every node that could exist has one. */
enum sim_node_state {
    SIM_NODE_READY,
    SIM_NODE_BOOTING,
    SIM_NODE_OFF,  /* a dynamic node that may be requested */
    SIM_NODE_DOWN, /* takes no job: failed, drained, given notice, or a static node that cannot be had */
};

struct sim_node {
    int32_t free[SIM_BASIC_RESOURCES];
    uint32_t jobs;
    uint32_t type; /* SIM_NONE while there is no machine */
    uint32_t nodeset;
    enum sim_node_state state;
};

uint32_t sim_node_count(const struct sim *sim);

/* All nodes; the array lasts as long as the run and is always current. */
const struct sim_node *sim_nodes(struct sim *sim);

/* How a job is cut up. */
struct sim_tasks {
    uint32_t count;
    bool distinct;                     /* one task to a node */
    bool exclusive;                    /* needs nodes with no other job, and holds all of them */
    int32_t each[SIM_BASIC_RESOURCES]; /* of the largest task, where a total does not divide evenly */
};
struct sim_tasks sim_job_tasks(const struct sim *sim, sim_job job);

/* How many of the job's tasks the node has room for now, minding partition, storage, type, GPU parts and state. A
 * node that is off counts as the type that it would be now. */
uint32_t sim_node_room(struct sim *sim, sim_job job, uint32_t node);

/* The same in the current forecast, for its job. */
uint32_t sim_forecast_room(struct sim *sim, uint32_t node);

/* The same if the node held no job and were up. */
uint32_t sim_node_room_when_empty(struct sim *sim, sim_job job, uint32_t node);

/* How many of the nodeset's nodes that are off could be requested for the job now. */
uint32_t sim_nodes_obtainable(struct sim *sim, sim_job job, uint32_t nodeset);

/* Where all nodes are alike and always there, and any task can take the place of any other, a job fits whenever
 * enough places are free. Then this is the number of places, else 0. */
uint32_t sim_uniform_places(const struct sim *sim);

/* Whether the cluster has a node of the type, or could get one now; and what its ready nodes hold by the catalogue. */
bool sim_type_obtainable(const struct sim *sim, uint32_t type);
struct sim_amounts sim_type_ready(const struct sim *sim, uint32_t type);

#endif
