/* The limits that count pending jobs: those on submitted jobs, and those on jobs that gain age. They are
 * acct_policy_add_job_submit() and acct_policy_handle_accrue_time() in src/slurmctld/acct_policy.c.
 *
 * These also count jobs that the controller has no record of: one that waits for a dependency, and one that Slurm
 * would keep pending for good. So they are kept by the job's number.
 * Invariant: a job is in each count at most once, and leaves all of them in pending_counts_remove(). */
#ifndef POLICY_SLURM_PENDING_COUNTS_H
#define POLICY_SLURM_PENDING_COUNTS_H

#include "policy/slurm/acct_limits.h"

struct pending_counts {
    struct acct_limits *limits;
    struct counted_job *jobs; /* by job; NULL if the scenario has no such limits */
    VECTOR(sim_job) ageless;  /* that may want a place among the jobs that gain age, in order of submission */
    bool may_place;           /* one of those may get it now */
};

/* False once the run has failed. */
bool pending_counts_init(struct pending_counts *counts, struct acct_limits *limits);
void pending_counts_free(struct pending_counts *counts);

/* The limit on submitted jobs that one more job would pass, or NULL. */
const struct acct_limit *pending_counts_full(const struct pending_counts *counts, const struct acct_limit_list *list);

/* Returns whether any such limit counts the job. */
bool pending_counts_add(struct pending_counts *counts, sim_job job, const struct acct_limit_list *list);

/* Returns whether it was counted. */
bool pending_counts_remove(struct pending_counts *counts, sim_job job);

/* The job has become eligible. Returns false if it has to wait for a place before it gains age. */
bool pending_counts_accrues_at_once(struct pending_counts *counts, sim_job job);

/* The job has started, or is no longer eligible. */
void pending_counts_stop_accruing(struct pending_counts *counts, sim_job job);

/* At the start of a pass: gives the free places out, and calls `placed` for each job that gets one. */
void pending_counts_give_places(struct pending_counts *counts, void (*placed)(void *context, sim_job job),
                                void *context);

/* The limit that keeps the job from gaining age, or NULL. */
const struct acct_limit *pending_counts_age_limit(const struct pending_counts *counts, sim_job job);

#endif
