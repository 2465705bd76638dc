/* The part of a digest that charts are drawn from. Its size is fixed, whatever the size of the run. Amounts are in the
 * run's main resource. */
#ifndef ANALYSIS_PICTURE_H
#define ANALYSIS_PICTURE_H

#include "analysis/coverage.h"
#include "analysis/job_stats.h"

enum { PICTURE_POINTS = 200, PICTURE_TEAMS = 8, PICTURE_TYPES = 6, PICTURE_PRIORITIES = 8 };

/* Where tables by team put what does not belong to a team that is shown. */
enum { PICTURE_OTHERS = PICTURE_TEAMS, PICTURE_UNALLOCATED, PICTURE_LENDERS };

enum curve { CURVE_QUOTA, CURVE_USED, CURVE_QUEUED, CURVE_BORROWED, CURVE_LENT, CURVES };

struct pictured_team {
    uint64_t team; /* in the digest */
    struct job_stats jobs;
    struct reclaim_waits reclaim;
    float curves[CURVES][PICTURE_POINTS];
};

struct pictured_type {
    char name[64];
    float nodes[PICTURE_POINTS]; /* ready or booting */
};

struct pictured_priority {
    char name[64];
    struct job_stats jobs;
};

struct picture {
    struct time_axis time; /* each point is the mean over an interval */
    uint32_t team_count, type_count;
    uint64_t priority_count;                   /* 0 if all jobs have one priority, or there are too many to show */
    struct pictured_team all;                  /* its `team` is the one with the longest wait for its own quota */
    struct pictured_team teams[PICTURE_TEAMS]; /* those with the most work, in the digest's order */
    struct job_stats sizes[SIZE_CLASSES];
    struct pictured_priority priorities[PICTURE_PRIORITIES]; /* highest first */
    struct pictured_type types[PICTURE_TYPES];               /* the last may stand for several */
    float capacity[PICTURE_POINTS];                          /* of ready nodes */
    float cost_rate[PICTURE_POINTS];                         /* an hour; NAN if unknown */
    double idle_gpu_hours[IDLE_CAUSES];
    double loan_hours[PICTURE_LENDERS][PICTURE_OTHERS + 1]; /* by lender and borrower */
};

/* *picture is zeroed, and `teams` is from job_stats_by_team. False when out of memory. */
bool picture_take(const struct finished_run *run, const struct job_stats *teams, struct picture *picture);

/* The jobs of the priority with that name. NULL if there are none but rejected ones, or if `picture` is NULL. */
const struct job_stats *picture_priority(const struct picture *picture, const char *name);

/* For bytes from a file. */
bool picture_is_sound(const struct picture *picture, uint32_t digest_team_count);

#endif
