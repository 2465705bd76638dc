/* What happened to jobs before time 0, and jobs that are known to have run. Part of policy.h. */
#ifndef SIMCLUSTER_PAST_H
#define SIMCLUSTER_PAST_H

#include "types.h"

#include <stdbool.h>

struct sim;

/* How long the job had run by time 0. While it is in that first attempt, its limit and estimate leave this time out. */
sim_time sim_job_elapsed_at_start(const struct sim *sim, sim_job job);

/* For a job that was already waiting at time 0, and so has 0 as its submit time: how long it had waited, and how much
 * of that counts as its age. 0 for any other job. */
sim_time sim_job_waited_at_start(const struct sim *sim, sim_job job);
sim_time sim_job_age_at_start(const struct sim *sim, sim_job job);

/* Whether the job really ran, so that no limit should refuse it or hold it for good. A policy that waives a limit for
 * it says so with the second call, and the run then warns of how many such jobs there were. */
bool sim_job_must_run(const struct sim *sim, sim_job job);
void sim_note_waived(struct sim *sim, sim_job job);

#endif
