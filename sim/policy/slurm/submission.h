/* What Slurm checks when a job is submitted: _valid_job_part() in src/slurmctld/job_mgr.c, and acct_policy_validate()
 * in src/slurmctld/acct_policy.c.
 *
 * Slurm refuses some jobs, and keeps others pending for good. Both are rejected here, but the second kind goes on
 * counting as submitted.
 * Invariant: a job has an entry only in the partitions where it could start on an empty cluster, unless it must run. */
#ifndef POLICY_SLURM_SUBMISSION_H
#define POLICY_SLURM_SUBMISSION_H

#include "policy/slurm/job_table.h"
#include "policy/slurm/pending_counts.h"

enum submission_fate { SUBMISSION_ACCEPTED, SUBMISSION_PENDING_FOR_GOOD, SUBMISSION_REFUSED };

struct submission {
    enum submission_fate fate;
    const struct acct_limit_list *limits; /* that count it */
    char why[400];                        /* unless it is accepted */
};

/* Whether the scenario has any limit that could reject a job or give it a time limit. */
bool submission_is_checked(const struct job_table *jobs);

/* Changes no count. */
void submission_check(struct job_table *jobs, const struct pending_counts *counts, sim_job id, struct submission *out);

/* Gives an accepted job its entries, and returns the first; NULL once the run has failed. */
struct slurm_job *submission_admit(struct job_table *jobs, sim_job id);

#endif
