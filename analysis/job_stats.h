/* Counts and waits of a run's jobs, in groups. Jobs submitted during the warm-up count only as `warmup`. */
#ifndef ANALYSIS_JOB_STATS_H
#define ANALYSIS_JOB_STATS_H

#include "analysis/finished_run.h"
#include "analysis/quantiles.h"

/* Times are in seconds. Waits cover the jobs that were neither rejected nor cancelled, and are NAN if there are none.
 */
struct job_stats {
    double jobs, completed, timeout, rejected, unfinished, cancelled, warmup, preemptions;
    double last_end, slowdown_mean;
    double wait_total, wait_mean, wait_weighted_mean, wait_max, wait_quantiles[QUANTILES];
    double wait_causes[SIM_CAUSES]; /* totals; 0 if causes were not recorded */
    double wait_topology;           /* the part of the total for fragmentation that is due to topology */
};

static inline double jobs_with_waits(const struct job_stats *stats)
{
    return stats->jobs - stats->rejected - stats->cancelled;
}

/* The idle causes that the run can have. */
static inline int idle_cause_count(const struct finished_run *run)
{
    return run->variant->reservation_count ? IDLE_CAUSES : IDLE_RESERVED;
}

/* One of the two arrays gives each job's group. */
struct job_grouping {
    const uint32_t *of_request, *of_job;
    uint32_t count;
};

static inline uint32_t group_of_job(const struct trace *trace, struct job_grouping grouping, size_t job)
{
    return grouping.of_job ? grouping.of_job[job] : grouping.of_request[trace->jobs.items[job].request];
}

/* From malloc: one entry for each group and then one for all jobs. NULL when out of memory. */
struct job_stats *job_stats_by(const struct finished_run *run, struct job_grouping grouping);

/* Fills `counts`, laid out likewise, with the jobs that first started at most `limit` after they were submitted. */
void count_started_within(const struct finished_run *run, struct job_grouping grouping, sim_time limit, double *counts);

/* As the reports spell them. */
extern const char *const STATE_NAMES[SIM_JOB_CANCELLED + 1];
extern const char *const OUTCOME_NAMES[OUTCOME_UNFINISHED + 1];
extern const char *const NODE_END_NAMES[NODE_END_RUN + 1];
extern const char *const CAUSE_NAMES[SIM_CAUSES];
extern const char *const IDLE_CAUSE_NAMES[IDLE_CAUSES];

#endif
