/* The order in which the will-run test removes running jobs: by expected end in whole seconds, then by submission.
 * Slurm sorts a list for each test, in _will_run_test() of src/plugins/select/cons_common/job_test.c.
 *
 * Invariant: no two jobs have the same key, so one key can stand for all the jobs that end up to it. */
#ifndef POLICY_SLURM_END_KEY_H
#define POLICY_SLURM_END_KEY_H

#include "simcluster/policy.h"

/* Both keys in one number above 0. */
typedef int64_t end_key;
enum { END_KEY_JOB_BITS = 27 };
_Static_assert(SIM_MOST_JOBS < 1 << END_KEY_JOB_BITS, "an end key must hold any job");

/* As `gone`, an end key stands for the jobs up to it and all that may be preempted. These stand for other sets. */
enum { GONE_SUSPENDABLE = -3, GONE_IN_TRIAL = -2, GONE_NONE = -1, GONE_PREEMPTABLE = 0 };
#define GONE_ALL (INT64_MAX - 1)
#define NO_END_KEY INT64_MAX

static inline end_key end_key_of(sim_time end, sim_job job)
{
    const int64_t seconds = (end + SIM_SECOND - 1) / SIM_SECOND, most = (GONE_ALL >> END_KEY_JOB_BITS) - 1;
    return (seconds < 1 ? 1 : seconds < most ? seconds : most) << END_KEY_JOB_BITS | job;
}

/* After every job that ends by that second. */
static inline end_key end_key_by(sim_time end)
{
    return end_key_of(end, (1U << END_KEY_JOB_BITS) - 1);
}

static inline sim_time end_key_time(end_key when)
{
    return (when >> END_KEY_JOB_BITS) * SIM_SECOND;
}

#endif
