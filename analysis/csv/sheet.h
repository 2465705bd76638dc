/* What the writers of the CSV reports share. */
#ifndef ANALYSIS_CSV_SHEET_H
#define ANALYSIS_CSV_SHEET_H

#include "analysis/reports.h"
#include "base/csv_writer.h"

struct sheet {
    struct report_info info;
    const char *columns;      /* after variant,replication */
    enum measure_scope scope; /* if set, the measures of that scope follow those columns */
    bool (*write)(const struct finished_run *run, struct csv_writer *csv); /* false when out of memory */
};

extern const struct sheet SUMMARY_SHEET, TEAMS_SHEET, JOBS_SHEET, RUNS_SHEET, NODES_SHEET, BORROWING_SHEET,
    TIMELINE_SHEET, LENDERS_SHEET, EVICTIONS_SHEET, WAITS_SHEET, IDLE_SHEET, COST_SHEET, USERS_SHEET;

static inline void begin_row(const struct finished_run *run, struct csv_writer *csv)
{
    csv_put_text(csv, run->variant->name);
    csv_put_integer(csv, run->replication);
}

/* A time below 0 never came. */
static inline void put_time(struct csv_writer *csv, sim_time time)
{
    if (time < 0)
        csv_put_empty(csv);
    else
        csv_put_thousandths(csv, time);
}

#define WAIT_COLUMNS "wait_mean,wait_p50,wait_p95,wait_p99,wait_max"

static inline void put_waits(struct csv_writer *csv, const struct job_stats *stats)
{
    csv_put_number(csv, stats->wait_mean);
    csv_put_number(csv, stats->wait_quantiles[P50]);
    csv_put_number(csv, stats->wait_quantiles[P95]);
    csv_put_number(csv, stats->wait_quantiles[P99]);
    csv_put_number(csv, stats->wait_max);
}

/* In the order of enum sim_cause. */
#define CAUSE_COLUMNS "wait_dependency,wait_quota,wait_provisioning,wait_capacity,wait_fragmentation,wait_order"

#endif
