/* What the twin's files share. A member is a team or a cohort, teams first; a cell is one resource of one type. */
#ifndef TESTS_POLICY_QUOTA_TWIN_STATE_H
#define TESTS_POLICY_QUOTA_TWIN_STATE_H

#include "engine/state.h"

enum { TWIN_MEMBERS = 32, TWIN_TYPES = 3, TWIN_JOBS = 200, KINDS = SIM_BASIC_RESOURCES, CELLS = TWIN_TYPES * KINDS };

enum { TWIN_NODES = 48 }; /* under topology-aware scheduling */

typedef int64_t twin_request[CELLS];

enum twin_rule { PREEMPT_NEVER, PREEMPT_LOWER_PRIORITY, PREEMPT_LOWER_OR_NEWER_EQUAL, PREEMPT_ANY };

struct twin_rules {
    enum twin_rule preempt_own, reclaim, borrow_within_cohort;
    bool strict_fifo, borrow_tries_next_type, preempt_tries_next_type;
};

struct twin_member {
    struct twin_rules rules; /* of a team */
    sim_time wake_at;        /* of a root, under real timing; 0 if its timer is not set */
    uint32_t parent, height;
    double weight;
    int64_t nominal[CELLS], borrow_limit[CELLS], total[CELLS], kept[CELLS];
    int64_t used[CELLS]; /* of a team */
    sim_job sticky;
    uint64_t changed_in;
    double average[KINDS]; /* of its past use, */
    sim_time averaged_at;  /* until then */
};

struct twin_job {
    uint32_t team;
    int32_t priority;
    bool waits, parked, holds;
    uint32_t cursor;
    uint64_t cursor_set_in;
    uint32_t type;
    twin_request held;
    sim_time admitted_at;
    sim_job evicted_for;
    unsigned evictions;           /* since the last arrival or end */
    unsigned evictions_to_shield; /* the same; under real timing, also since the clock moved */
    bool admitted_starving;
    bool shielded, admitted_in_cycle, removed, starved;
    bool class_parked; /* on the first job of each class */
    sim_job class;
    sim_time ripe_at;
    sim_time timestamp, deadline, requeue_at; /* the last two are 0 unless they lie ahead */
    unsigned timeouts, failed_requests;
};

struct twin {
    struct sim *sim;
    const struct trace *trace;
    const struct hierarchy *hierarchy;
    uint32_t team_count, member_count, job_count;
    bool fair_share, by_placement, by_topology, least_lost_work, real_timing;
    bool victims_must_make_room; /* in the search that finishes a plan by topology */
    sim_time min_runtime, starvation_limit, half_life;
    double usage_weights[TWIN_TYPES];
    bool obtainable[TWIN_TYPES];
    int64_t pool[CELLS];
    sim_time pods_ready_timeout;
    bool blocks_admission;
    bool unsettled, cluster_changed, looped;
    uint64_t cycle, meter, storm_limit;
    sim_time decided_at;
    struct twin_member members[TWIN_MEMBERS];
    struct twin_job jobs[TWIN_JOBS];
    const struct twin_plan *bookings[TWIN_MEMBERS]; /* of nodes, in this cycle */
    uint32_t booking_count;
};

struct twin_list {
    sim_job jobs[TWIN_JOBS];
    uint32_t count;
};

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t positive(int64_t a)
{
    return a > 0 ? a : 0;
}

/* ---- arithmetic.c ---- */

struct twin_share {
    bool weightless;
    double value;
};

/* `capacity` is what the nodes hold, by cell. */
void twin_load(struct twin *twin, const struct hierarchy *hierarchy, const int64_t *capacity);
uint32_t twin_root(const struct twin *twin, uint32_t member);
bool twin_is_below(const struct twin *twin, uint32_t member, uint32_t ancestor); /* or is it */
int64_t twin_used(const struct twin *twin, uint32_t member, int cell);
int64_t twin_spare(const struct twin *twin, uint32_t member, int cell);
int64_t twin_free(const struct twin *twin, uint32_t index, int cell);
int64_t twin_most(const struct twin *twin, uint32_t index, int cell);
uint32_t twin_level(const struct twin *twin, uint32_t team, int cell, int64_t amount, bool *covered);
bool twin_fits(const struct twin *twin, uint32_t team, const twin_request request);
bool twin_is_over(const struct twin *twin, uint32_t member, unsigned cells); /* a bit for each */
unsigned twin_cells_of(const twin_request request);
void twin_add(struct twin *twin, uint32_t team, const twin_request request, int sign);
void twin_remove(struct twin *twin, sim_job index, bool removed);
struct twin_share twin_share(const struct twin *twin, uint32_t index);
int twin_compare_shares(struct twin_share a, struct twin_share b);
void twin_update_averages(struct twin *twin, uint32_t team); /* before what it holds changes */

/* False if the job cannot run on the type. */
bool twin_request_on(const struct twin *twin, sim_job job, uint32_t type, twin_request request);

/* ---- victims.c ---- */

struct twin_list twin_victims(struct twin *twin, sim_job job, uint32_t type, const twin_request request,
                              unsigned short_cells);

/* Whether the job could be placed if the victims were gone. */
bool twin_has_room(const struct twin *twin, sim_job job, uint32_t type, const struct twin_list *victims);

/* ---- plan.c ---- */

enum twin_mode { TWIN_NONE, TWIN_FIT, TWIN_PREEMPT };

struct twin_placement {
    uint32_t tasks[TWIN_NODES];
};

struct twin_plan {
    sim_job job;
    enum twin_mode mode;
    uint32_t type, level, cursor;
    twin_request request;
    struct twin_list victims;
    struct twin_placement placement;
    bool awaiting, handled;
};

/* `only` is a type or SIM_NONE. */
struct twin_plan twin_plan(struct twin *twin, sim_job job, uint32_t cursor, uint32_t only);

/* ---- placement.c ---- */

/* These see the cycle's bookings, and not the jobs that are removed. */
bool twin_place_admitted(const struct twin *twin, sim_job job, uint32_t type, bool when_empty,
                         struct twin_placement *out);
bool twin_placement_stands(const struct twin *twin, const struct twin_plan *plan);

void twin_admit_on_placement(const struct twin *twin, const struct twin_plan *plan);

/* ---- readiness.c ---- */

bool twin_request_fails(struct twin *twin, const struct twin_plan *plan);
bool twin_note_admission(struct twin *twin, sim_job job, bool request_failed); /* true if it is taken back */
bool twin_evict_late_jobs(struct twin *twin);
bool twin_admission_is_blocked(const struct twin *twin);

/* ---- cycle.c ---- */

void twin_wake(struct twin *twin, uint32_t team); /* its tree; all trees with SIM_NONE */
void twin_run_cycles(struct twin *twin);

#endif
