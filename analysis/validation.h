/* Simulated waits against those that the trace recorded. Waits are in seconds, and run to a job's first start. */
#ifndef ANALYSIS_VALIDATION_H
#define ANALYSIS_VALIDATION_H

#include "base/text.h"
#include "engine/records.h"
#include "model/trace.h"
#include "model/variant.h"

#include <stdio.h>

enum wait_grouping {
    COMPARE_ALL,
    COMPARE_BY_TEAM,
    COMPARE_BY_PARTITION,
    COMPARE_BY_SIZE,
    COMPARE_BY_PERIOD,
    WAIT_GROUPINGS
};

/* A group with fewer jobs is reported, but has no say in the verdict. */
enum { FEWEST_JOBS_TO_JUDGE = 30, WORST_MISSES = 5 };

/* Two waits are close if they differ by at most this many seconds, or this share of the larger. */
#define CLOSE_SECONDS 60.0
#define CLOSE_SHARE 0.25

struct wait_figures {
    double mean, p50, p95, max;
};

struct wait_group {
    const char *name;
    size_t jobs;
    struct wait_figures recorded, simulated;
    double distance;    /* Kolmogorov-Smirnov, with all waits under CLOSE_SECONDS taken as equal */
    double close_share; /* of its jobs, those whose two waits are close */
};

struct grouped_waits {
    VECTOR(struct wait_group) groups; /* those with jobs: teams by most jobs, others in their own order */
    /* Pairs of groups whose recorded means are not close, and how many of them the simulation puts in that order. */
    size_t pairs, pairs_alike;
};

struct wait_miss {
    const char *id, *team;
    sim_time submit;
    double recorded, simulated;
};

/* The mean wait of the jobs submitted in two weeks, taken for each hour at which such a window fits in the history. */
struct moving_mean {
    size_t windows;         /* those with jobs; 0 if the submits span less than two weeks */
    double recorded, error; /* over all windows: the mean of the recorded means, and of the absolute differences */
};

struct validation {
    struct grouped_waits by[WAIT_GROUPINGS];
    struct wait_miss misses[WORST_MISSES]; /* the largest first; none is close */
    size_t miss_count;
    struct moving_mean moving_mean;
    /* Jobs that are not compared. */
    size_t without_record, running_at_start, in_warmup, never_started;
    const char *period_name; /* "week" */
    struct arena arena;
};

/* Fails if no job can be compared. Borrows from the variant. Free it after a failure too. */
bool validation_compute(struct validation *validation, const struct variant *variant, const struct trace *trace,
                        const struct records *records, struct error *error);
void validation_free(struct validation *validation);

/* Why a job is not compared. */
enum exclusion { EXCLUDED_NOT, EXCLUDED_RUNNING, EXCLUDED_NO_RECORD, EXCLUDED_WARMUP, EXCLUDED_NEVER_STARTED };
enum exclusion validation_exclusion(const struct variant *variant, const struct trace *trace,
                                    const struct records *records, sim_job job);

bool waits_are_close(double a, double b);

/* For reading, with the verdict. */
void validation_describe(const struct validation *validation, struct text *out);

/* A row for each group. */
void validation_write_csv(const struct validation *validation, FILE *file);

#endif
