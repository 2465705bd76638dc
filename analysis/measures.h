/* The named figures of a run: the columns of summary.csv and teams.csv, and what goals and comparisons refer to.
 * Stored runs hold them by name, so a new one needs no migration. It goes last, since new columns go at the end. */
#ifndef ANALYSIS_MEASURES_H
#define ANALYSIS_MEASURES_H

#include "simcluster/types.h"

enum measure {
    MEASURE_QUOTA_GPUS,
    MEASURE_QUOTA_CPUS,
    MEASURE_QUOTA_MEMORY_GIB,
    MEASURE_JOBS,
    MEASURE_COMPLETED,
    MEASURE_TIMEOUT,
    MEASURE_REJECTED,
    MEASURE_UNFINISHED,
    MEASURE_SKIPPED,
    MEASURE_MAKESPAN,
    MEASURE_WAIT_MEAN,
    MEASURE_WAIT_P50,
    MEASURE_WAIT_P95,
    MEASURE_WAIT_P99,
    MEASURE_WAIT_MAX,
    MEASURE_SLOWDOWN_MEAN,
    MEASURE_CPU_UTILIZATION,
    MEASURE_GPU_UTILIZATION,
    MEASURE_MEMORY_UTILIZATION,
    MEASURE_CPU_HOURS,
    MEASURE_GPU_HOURS,
    MEASURE_BORROWED_GPU_HOURS,
    MEASURE_PREEMPTIONS,
    MEASURE_EVICTION_LOOPS,
    MEASURE_EVICTION_STORM,
    MEASURE_LOST_GPU_HOURS,
    MEASURE_FAIRNESS,
    MEASURE_COST,
    MEASURE_LENT_GPU_HOURS,
    MEASURE_BORROWED_CPU_HOURS,
    MEASURE_LENT_CPU_HOURS,
    MEASURE_LOST_CPU_HOURS,
    MEASURE_INTERRUPTIONS,
    MEASURE_WARMUP_JOBS,
    MEASURE_NODE_HOURS,
    MEASURE_COST_USEFUL,
    MEASURE_COST_LOST,
    MEASURE_COST_BOOTING,
    MEASURE_COST_IDLE,
    MEASURE_COST_PER_USEFUL_GPU_HOUR,
    MEASURE_COST_PER_USEFUL_CPU_HOUR,
    MEASURE_FALLBACK_NODE_SHARE,
    MEASURE_FALLBACK_GPU_SHARE,
    MEASURE_FALLBACK_CPU_SHARE,
    MEASURE_FALLBACK_EXTRA_TIME,
    MEASURE_FALLBACK_EXTRA_COST,
    MEASURE_RECLAIM_WAIT_MAX,
    MEASURE_WAIT_WEIGHTED_MEAN,
    MEASURE_BACKLOG_HALVED,
    MEASURE_BACKLOG_CLEARED,
    MEASURE_BACKLOG_LEFT,
    MEASURE_CANCELLED,
    MEASURE_TOPOLOGY_WAIT_MEAN,
    MEASURE_TOPOLOGY_IDLE_GPU_HOURS,
    MEASURE_SPANNING_SHARE,
    MEASURE_SPAN_LOST_GPU_HOURS,
    MEASURE_STUCK,
    MEASURE_EVICTION_STORM_TIME,
    MEASURE_PERIOD_END,
    MEASURE_PERIOD_COST,
    MEASURE_PERIOD_GPU_UTILIZATION,
    MEASURE_PERIOD_CPU_UTILIZATION,
    MEASURE_PERIOD_COST_PER_USEFUL_GPU_HOUR,
    MEASURE_PERIOD_COST_PER_USEFUL_CPU_HOUR,
    MEASURE_PERIOD_WAITING_JOBS,
    MEASURE_PERIOD_WAITING_GPU_HOURS,
    MEASURE_PERIOD_WAITING_CPU_HOURS,
    MEASURE_BILL,
    MEASURE_COUNT
};

/* After the named measures come the shares of jobs that started within each of the times that goals name. */
enum {
    MOST_START_LIMITS = 4,
    MEASURE_STARTED_WITHIN = MEASURE_COUNT,
    MEASURE_SLOTS = MEASURE_COUNT + MOST_START_LIMITS
};

enum measure_unit { UNIT_COUNT, UNIT_SECONDS, UNIT_SHARE, UNIT_HOURS, UNIT_MONEY, UNIT_RATIO };
enum measure_better { BETTER_NEITHER, BETTER_LOWER, BETTER_HIGHER };
/* SCOPE_GROUP is any group of jobs but a team. */
enum measure_scope { SCOPE_RUN = 1, SCOPE_TEAM = 2, SCOPE_BOTH = 3, SCOPE_GROUP = 4, SCOPE_ALL = 7 };

struct measure_info {
    const char *name;  /* "wait_p95" */
    const char *label; /* "p95 wait" */
    enum measure_unit unit;
    enum measure_better better;
    enum measure_scope scope;
};

extern const struct measure_info MEASURES[MEASURE_SLOTS];

/* What a run must record for the measure to be known: enum detail. Most need nothing. */
unsigned measure_details(enum measure measure);

/* Whether it is a column of summary.csv (SCOPE_RUN) or teams.csv. Those never depend on which reports are written. */
static inline bool measure_is_column(enum measure measure, enum measure_scope scope)
{
    return measure < MEASURE_COUNT && MEASURES[measure].scope & scope && !measure_details(measure);
}

/* NAN where a measure is unknown (cost without a price) or has no meaning (the mean wait of no jobs). */
struct measures {
    double of[MEASURE_SLOTS];
};

struct measures unknown_measures(void);

/* With SIM_CPU, the CPU twin of a measure of GPUs; otherwise the measure itself. */
enum measure measure_in(enum measure measure, uint32_t resource);

/* Compares as same_word does. MEASURE_COUNT if there is none. */
enum measure measure_named(const char *name);

struct measure_text {
    char text[48];
};

/* For reading: "3h 20m", "71.4%", "12,400"; "unknown" for NAN. */
struct measure_text measure_describe(enum measure measure, double value);
struct measure_text unit_describe(enum measure_unit unit, double value);

#endif
