/* The inside of a comparison: comparison.c folds runs into it, and estimates.c reads it. */
#ifndef ANALYSIS_COMPARISON_STATE_H
#define ANALYSIS_COMPARISON_STATE_H

#include "analysis/comparison.h"

#include <math.h>

/* Welford's running sums. GSL's own are allocated one by one, and a sweep has millions. */
struct moments {
    double mean, squares;
    uint32_t count;
};

/* The tables below are by level: a kind of group, or the whole run. A level has only the measures of its scope. */
enum { RUN_LEVEL = GROUP_KINDS, LEVEL_COUNT };

struct level_columns {
    int16_t of[MEASURE_SLOTS]; /* a measure's column, or -1 */
    uint32_t count;
};

struct measure_moments {
    struct moments values, differences;
};

/* What variants are ranked by. Each run's are kept, so that any two variants can be paired. */
static const enum measure RANKED[] = {MEASURE_WAIT_MEAN, MEASURE_COST,    MEASURE_PERIOD_COST,
                                      MEASURE_REJECTED,  MEASURE_TIMEOUT, MEASURE_UNFINISHED};

struct variant_moments {
    struct measure_moments *cells[LEVEL_COUNT]; /* by group and column */
    uint32_t group_counts[LEVEL_COUNT];
    double (*ranked)[COUNT_OF(RANKED)]; /* by replication */
    uint32_t run_count;
    enum run_failure failure;
    struct run_summary *first;
};

/* One run's measures. */
struct sample {
    double *cells[LEVEL_COUNT];
    uint32_t group_counts[LEVEL_COUNT], variant;
};

/* A replication of which some variant is still to come. */
struct pending_replication {
    uint32_t replication, missing;
    struct sample baseline;      /* has no cells until it comes */
    VECTOR(struct sample) early; /* those that came before it */
};

struct comparison {
    struct comparison_plan plan;
    struct variant_moments *variants;
    struct level_columns columns[LEVEL_COUNT];
    struct names groups[GROUP_KINDS];
    VECTOR(struct pending_replication) pending;
    struct start_limits start_limits;
    uint32_t kinds_left_out;
    bool uses_gpus, has_period;
};

static inline void moments_add(struct moments *moments, double value)
{
    if (isnan(value))
        return;
    const double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

#endif
