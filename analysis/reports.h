/* The CSV files that get rows from each run. comparison.csv and report.html are in comparison.h. */
#ifndef ANALYSIS_REPORTS_H
#define ANALYSIS_REPORTS_H

#include "analysis/run_summary.h"

#include <stdio.h>

enum report {
    REPORT_SUMMARY,
    REPORT_TEAMS,
    REPORT_JOBS,
    REPORT_RUNS,
    REPORT_NODES,
    REPORT_BORROWING,
    REPORT_TIMELINE,
    REPORT_LENDERS,
    REPORT_EVICTIONS,
    REPORT_WAITS,
    REPORT_IDLE,
    REPORT_COST,
    REPORT_USERS,
    REPORT_SPANS,
    REPORT_DOMAINS,
    REPORT_CHARGEBACK,
    REPORT_COUNT
};

struct report_info {
    const char *name; /* for --reports; the file is NAME.csv */
    unsigned details; /* enum detail: what a run must record to give its rows */
    bool per_job;     /* large or costly: covers the first replication of each named variant, unless more is asked */
};

const struct report_info *report_info(enum report report);

/* Its columns, but for `variant`, `replication` and the measures. May be NULL. */
const char *report_columns(enum report report);

/* Both write whole rows, and are safe from several threads on different files. They return false, with errno set, if
 * the file had a write error or memory ran out. */
bool report_write_header(enum report report, FILE *file);
bool report_write_rows(enum report report, const struct finished_run *run, FILE *file);

#endif
