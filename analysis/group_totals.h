/* What a run's records hold by job or by request, added up by group: stuck jobs, waiting work and lost work. They
 * describe the cluster, so unlike job_stats they take in the jobs of the warm-up. */
#ifndef ANALYSIS_GROUP_TOTALS_H
#define ANALYSIS_GROUP_TOTALS_H

#include "analysis/job_stats.h"

struct group_totals {
    double stuck;
    double waiting_jobs, waiting_hours[ACCOUNTED_RESOURCES]; /* at the period's end */
    double lost_hours[ACCOUNTED_RESOURCES];                  /* NAN unless the groups are made of whole requests */
};

/* From malloc: one entry for each group and then one for all jobs. NULL when out of memory. */
struct group_totals *group_totals_by(const struct finished_run *run, struct job_grouping grouping);

#endif
