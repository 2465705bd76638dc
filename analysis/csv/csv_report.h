/* What the writers of the CSV reports share. */
#ifndef ANALYSIS_CSV_CSV_REPORT_H
#define ANALYSIS_CSV_CSV_REPORT_H

#include "analysis/reports.h"
#include "base/csv_writer.h"

struct csv_report {
    struct report_info info;
    const char *columns;      /* after variant,replication */
    enum measure_scope scope; /* if set, the measures of that scope follow those columns */
    bool (*write)(const struct finished_run *run, struct csv_writer *csv); /* false when out of memory */
};

extern const struct csv_report SUMMARY_CSV, TEAMS_CSV, JOBS_CSV, RUNS_CSV, NODES_CSV, BORROWING_CSV, TIMELINE_CSV,
    LENDERS_CSV, EVICTIONS_CSV, WAITS_CSV, IDLE_CSV, COST_CSV, USERS_CSV, SPANS_CSV, DOMAINS_CSV, CHARGEBACK_CSV;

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
