/* The formula of each measure. Each function fills in some of `of`, which is the array of a struct measures. */
#ifndef ANALYSIS_MEASURING_H
#define ANALYSIS_MEASURING_H

#include "analysis/bill.h"
#include "analysis/group_totals.h"
#include "analysis/run_summary.h"

/* For the whole run and for any group. The second follows the first, and `limit` is its place in the start limits. */
void measure_jobs(const struct job_stats *stats, double *of);
void measure_started_share(double started, uint32_t limit, double *of);
void measure_totals(const struct finished_run *run, const struct group_totals *totals, double *of);

/* Work is lost on the type where an attempt ran, though its job may end on another. */
void measure_losses_on_type(const struct finished_run *run, const char *type, double *of);

/* Use, sharing and cost. The teams are measured before the run. */
void measure_team(const struct finished_run *run, const struct bill *bill, uint32_t team, double *of);
void measure_run(const struct finished_run *run, const struct bill *bill, const struct group_list *teams, double *of);

#endif
