/* The order in which a forecast takes running jobs away: by expected end in whole seconds, then by submission. */
#ifndef POLICY_SLURM_DEPARTURE_H
#define POLICY_SLURM_DEPARTURE_H

#include "model/limits.h"
#include "simcluster/types.h"

/* Both keys in one number above 0. */
typedef int64_t departure;
enum { DEPARTURE_JOB_BITS = 27 };
_Static_assert(MOST_JOBS < 1 << DEPARTURE_JOB_BITS, "a departure must hold any job");

/* As `gone`, a departure stands for the jobs up to it and all that may be preempted. These stand for other sets. */
enum { GONE_MARKED = -2, GONE_NONE = -1, GONE_PREEMPTABLE = 0 };
#define GONE_ALL (INT64_MAX - 1)
#define NO_DEPARTURE INT64_MAX

static inline departure departure_of(sim_time end, sim_job job)
{
    const int64_t seconds = (end + SIM_SECOND - 1) / SIM_SECOND, most = (GONE_ALL >> DEPARTURE_JOB_BITS) - 1;
    return (seconds < 1 ? 1 : seconds < most ? seconds : most) << DEPARTURE_JOB_BITS | job;
}

/* After every job that ends by that second. */
static inline departure departure_by(sim_time end)
{
    return departure_of(end, (1U << DEPARTURE_JOB_BITS) - 1);
}

static inline sim_time departure_time(departure when)
{
    return (when >> DEPARTURE_JOB_BITS) * SIM_SECOND;
}

#endif
