/* The part of a summary that charts are drawn from. Its size is fixed, whatever the size of the run. Amounts are in the
 * run's main resource. */
#ifndef ANALYSIS_CHART_DATA_H
#define ANALYSIS_CHART_DATA_H

#include "analysis/interval_means.h"
#include "analysis/job_stats.h"

enum { CHART_POINTS = 200, CHART_TEAMS = 8, CHART_TYPES = 6, CHART_PRIORITIES = 8 };

/* Where tables by team put what does not belong to a team that is shown. */
enum { CHART_OTHERS = CHART_TEAMS, CHART_UNALLOCATED, CHART_LENDERS };

enum curve { CURVE_QUOTA, CURVE_USED, CURVE_QUEUED, CURVE_BORROWED, CURVE_LENT, CURVES };

struct charted_team {
    uint64_t team; /* in the summary */
    struct job_stats jobs;
    struct reclaim_waits reclaim;
    float curves[CURVES][CHART_POINTS];
};

struct charted_type {
    char name[64];
    float nodes[CHART_POINTS]; /* ready or booting */
};

struct charted_priority {
    char name[64];
    struct job_stats jobs;
};

struct chart_data {
    struct time_axis time; /* each point is the mean over an interval */
    uint32_t team_count, type_count;
    uint64_t priority_count;                /* 0 if all jobs have one priority, or there are too many to show */
    struct charted_team all;                /* its `team` is the one with the longest wait for its own quota */
    struct charted_team teams[CHART_TEAMS]; /* those with the most work, in the summary's order */
    struct job_stats sizes[SIZE_CLASSES];
    struct charted_priority priorities[CHART_PRIORITIES]; /* highest first */
    struct charted_type types[CHART_TYPES];               /* the last may stand for several */
    float capacity[CHART_POINTS];                         /* of ready nodes */
    float cost_rate[CHART_POINTS];                        /* an hour; NAN if unknown */
    double idle_gpu_hours[IDLE_CAUSES];
    double loan_hours[CHART_LENDERS][CHART_OTHERS + 1]; /* by lender and borrower */
};

/* *charts is zeroed, and `teams` is from job_stats_by_team. False when out of memory. */
bool chart_data_fill(const struct finished_run *run, const struct job_stats *teams, struct chart_data *charts);

/* The jobs of the priority with that name. NULL if there are none but rejected ones, or if `charts` is NULL. */
const struct job_stats *chart_data_priority(const struct chart_data *charts, const char *name);

/* For bytes from a file. */
bool chart_data_is_sound(const struct chart_data *charts, uint32_t summary_team_count);

#endif
