/* Teams' and cohorts' quotas, and what a policy that applies them reports. Part of policy.h. */
#ifndef SIMCLUSTER_QUOTAS_H
#define SIMCLUSTER_QUOTAS_H

#include "types.h"

struct sim;

/* ---- Events ---- */

/* An [event] may change quotas. So the calls on quotas take `events`, the number of events that have happened: 0 for
 * the start of the run, sim_events_applied() for now, and up to sim_event_count() to look ahead. */
uint32_t sim_event_count(const struct sim *sim);
uint32_t sim_events_applied(const struct sim *sim);

/* Events are numbered from 0, by time. */
sim_time sim_event_time(const struct sim *sim, uint32_t event);

/* ---- Quotas ---- */

/* Teams and cohorts are both holders of quota. Holders are numbered together: first the teams, then the cohorts. */
uint32_t sim_cohort_count(const struct sim *sim);

struct sim_quota_holder {
    const char *name; /* lasts as long as the run */
    double weight;    /* its fair_share_weight */
    uint32_t parent;  /* the holder number of the cohort above it, or SIM_NONE; no event changes it */
    uint32_t quota_count;
};
struct sim_quota_holder sim_quota_holder(const struct sim *sim, uint32_t events, uint32_t holder);

/* Ratios are filled in, and strategies and percentages have become limits. Where there is none it is SIM_UNLIMITED. */
struct sim_quota {
    uint32_t type;
    struct sim_amounts nominal, borrow_limit, lending_limit;
};

/* A holder's quotas come in the order of the scenario's lines. */
struct sim_quota sim_quota(const struct sim *sim, uint32_t events, uint32_t holder, uint32_t index);

/* ---- What quotas count ---- */

const char *sim_type_name(const struct sim *sim, uint32_t type);

/* A [flavor] is numbered among the types, and is one for every call that takes a type. But no node has it as its own
 * type, and it may share nodes with other types. */
bool sim_type_is_flavor(const struct sim *sim, uint32_t type);

/* Whether a job that holds nodes was placed on the type or flavor, or else has its first node there. */
bool sim_job_runs_on(struct sim *sim, sim_job job, uint32_t type);

/* The name of the MIG profile that the resource SIM_MIG + profile stands for on the type, such as "1g.10gb". */
const char *sim_mig_profile_name(const struct sim *sim, uint32_t type, uint32_t profile);

/* What a nodeset counts for in quotas if all of its nodes are there and of that type; 0 if they never are. */
struct sim_amounts sim_nodeset_capacity(const struct sim *sim, uint32_t nodeset, uint32_t type);

/* Gives one number to all requests of one team and priority that ask for the same on the same nodes. Checkpoints, QOS
 * and speeds make no difference. `classes` has room for sim_request_count() numbers. Returns how many classes there
 * are; they are numbered from 0. */
uint32_t sim_classify_requests(struct sim *sim, uint32_t *classes);

/* ---- Admission ---- */

/* The fewest tasks that the job can run with, from its min_count; 0 if it needs all of them. */
uint32_t sim_job_min_tasks(const struct sim *sim, sim_job job);

/* Makes a waiting job one of that many tasks, from its fewest up, for every call until it is submitted again. Its work
 * stays the same, so it runs longer. With 0 it is whole again. False, doing nothing, if it cannot run at that size. */
bool sim_reduce_job(struct sim *sim, sim_job job, uint32_t tasks);

/* As sim_fits(), but without nodes that are booting or would have to be requested. */
bool sim_fits_on_ready_nodes(struct sim *sim, sim_job job, uint32_t type);

/* From schedule() only: ends an admitted or starting job as `unfinished`, for that reason. It counts as stuck. */
void sim_give_up(struct sim *sim, sim_job job, const char *reason);

/* ---- Reporting ---- */

/* Adds whole sentences to what `simcluster explain` tells of the job at this moment. */
void sim_explain(struct sim *sim, sim_job job, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Counts one in `eviction_loops`: the victim is being evicted again and again, this time for the sake of `by`. */
void sim_report_eviction_loop(struct sim *sim, sim_job victim, sim_job by);

/* Ends the run after the current instant, as `until` would, and sets `eviction_storm`. Such a run is not ranked. */
void sim_report_eviction_storm(struct sim *sim);

#endif
