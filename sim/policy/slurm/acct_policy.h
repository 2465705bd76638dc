/* Counting jobs against their limits, and asking whether one may start: acct_policy_job_begin(), _job_fini() and
 * _job_runnable_post_select() in src/slurmctld/acct_policy.c.
 *
 * Invariant: a counter is the sum of what the jobs that count against it hold. A node counts once, however many of
 * those jobs are on it. Each function takes a NULL list, which has no limits. */
#ifndef POLICY_SLURM_ACCT_POLICY_H
#define POLICY_SLURM_ACCT_POLICY_H

#include "policy/slurm/job_table.h"

/* The first limit that the job would pass if it started now, or NULL. Limits on the number of jobs come first. Those on
 * nodes come last, and here take all of the job's nodes for new ones. A job that passes a limit all alone is held only
 * while others count against it: it is one that must run, or it would have been rejected. */
const struct acct_limit *acct_policy_passed(const struct acct_limits *limits, const struct slurm_job *job);

/* A job that such a limit holds may still start on nodes that are counted already. */
static inline bool acct_limit_is_on_nodes(const struct acct_limit *limit)
{
    return limit->kind == TRES_NODE && limit->measure == LIMIT_RUNNING;
}

/* Whether the job would stay within its limits on nodes if it got these. */
bool acct_policy_allows_nodes(const struct acct_limits *limits, const struct slurm_job *job,
                              const sim_node_word *chosen, size_t words);

/* Takes out of the set the nodes that would be new to a limit on nodes that has no room for the whole job. */
void acct_policy_keep_counted_nodes(const struct acct_limits *limits, const struct slurm_job *job, sim_node_word *nodes,
                                    size_t words);

/* The job has been given job->held on job->spans. */
void acct_policy_begin(struct acct_limits *limits, struct slurm_job *job);

/* It has given them back. `jobs` holds the others that are on its nodes. */
void acct_policy_end(const struct job_table *jobs, const struct sim_occupancy *occupancy, struct slurm_job *job);

/* At a priority tick: takes what the job has run off the balances of running minutes. */
void acct_policy_tick(struct acct_limits *limits, struct slurm_job *job, sim_time tick);

/* What is in use of a limit, and what the job would add, in the units of its `most`. */
double acct_policy_used(const struct acct_limits *limits, const struct acct_limit *limit);
double acct_policy_added(const struct acct_limit *limit, const struct slurm_job *job);

#endif
