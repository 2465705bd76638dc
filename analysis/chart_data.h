/* The arrays that the charts of one run are drawn from. Their size does not depend on the number of jobs. Amounts are
 * in the run's main resource. An array that is absent is all zeros, or is one that the release which stored the run
 * lacked.
 *
 * kind              owner          part           values
 * CHART_TIME        "" or "teams"                 start, step, end and count of a time_axis
 * CHART_CLUSTER_USE                a curve        over time; the curve "quota" is what the ready nodes hold
 * CHART_TEAM_USE    a team         a curve        over the teams' time, which is coarser if there are many
 * CHART_NODES       a type                        over time: nodes that are ready or booting
 * CHART_COST_RATE                                 over time: the cost of an hour; NAN if unknown
 * CHART_QUANTILES   a group kind   a group        of the wait, by enum quantile
 * CHART_CAUSE       a team, or ""  a cause        the mean wait for that cause
 * CHART_IDLE                       an idle cause  GPU hours
 * CHART_LOAN        the lender     the borrower   hours */
#ifndef ANALYSIS_CHART_DATA_H
#define ANALYSIS_CHART_DATA_H

#include "analysis/groups.h"
#include "analysis/interval_means.h"
#include "analysis/named_arrays.h"

#define CHART_TIME "time"
#define CHART_CLUSTER_USE "cluster_use"
#define CHART_TEAM_USE "team_use"
#define CHART_NODES "nodes"
#define CHART_COST_RATE "cost_rate"
#define CHART_QUANTILES "wait_quantiles"
#define CHART_CAUSE "wait_cause"
#define CHART_IDLE "idle"
#define CHART_LOAN "loan"

#define TEAMS_TIME "teams"
#define OTHER_TEAMS "(others)"
#define UNALLOCATED "(unallocated)"

/* Beyond these, the teams with the most work and the types with the most node hours are kept. */
enum { CHART_POINTS = 200, MOST_CHARTED_TEAMS = 1000, MOST_LOAN_TEAMS = 12, MOST_CHARTED_TYPES = 6 };

enum curve { CURVE_QUOTA, CURVE_USED, CURVE_QUEUED, CURVE_BORROWED, CURVE_LENT, CURVES };
extern const char *const CURVE_NAMES[CURVES];

/* Each adds arrays; a lack of memory shows in charts->failed. */
void chart_waits(struct named_arrays *charts, enum group_kind kind, const char *group, const struct job_stats *stats);
void chart_causes(struct named_arrays *charts, const char *team, const struct job_stats *stats);
void chart_run(struct named_arrays *charts, const struct finished_run *run, const struct job_stats *all_jobs);
void chart_add_axis(struct named_arrays *charts, const char *owner, struct time_axis axis);

/* The run's timeline, with neighbouring intervals joined until there are few enough. */
struct time_axis coarser_axis(const struct finished_run *run, uint32_t most_points);

/* `owner` is NULL, TEAMS_TIME or DOMAINS_TIME. It has no intervals if it is absent or makes no sense. */
struct time_axis chart_axis(const struct named_arrays *charts, const char *owner);

#endif
