#include "analysis/reports.h"

#include "analysis/csv/csv_report.h"

#include <errno.h>

static const struct csv_report *const CSV_REPORTS[REPORT_COUNT] = {
    [REPORT_SUMMARY] = &SUMMARY_CSV,     [REPORT_TEAMS] = &TEAMS_CSV,
    [REPORT_JOBS] = &JOBS_CSV,           [REPORT_RUNS] = &RUNS_CSV,
    [REPORT_NODES] = &NODES_CSV,         [REPORT_BORROWING] = &BORROWING_CSV,
    [REPORT_TIMELINE] = &TIMELINE_CSV,   [REPORT_LENDERS] = &LENDERS_CSV,
    [REPORT_EVICTIONS] = &EVICTIONS_CSV, [REPORT_WAITS] = &WAITS_CSV,
    [REPORT_IDLE] = &IDLE_CSV,           [REPORT_COST] = &COST_CSV,
    [REPORT_USERS] = &USERS_CSV,         [REPORT_SPANS] = &SPANS_CSV,
    [REPORT_DOMAINS] = &DOMAINS_CSV,     [REPORT_CHARGEBACK] = &CHARGEBACK_CSV,
};

const struct report_info *report_info(enum report report)
{
    return &CSV_REPORTS[report]->info;
}

const char *report_columns(enum report report)
{
    return CSV_REPORTS[report]->columns;
}

bool report_write_header(enum report report, FILE *file)
{
    const struct csv_report *csv = CSV_REPORTS[report];
    fputs("variant,replication", file);
    if (csv->columns)
        fprintf(file, ",%s", csv->columns);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (measure_is_column(measure, csv->scope))
            fprintf(file, ",%s", MEASURES[measure].name);
    fputc('\n', file);
    return !ferror(file);
}

bool report_write_rows(enum report report, const struct finished_run *run, FILE *file)
{
    struct csv_writer csv = {.file = file};
    if (CSV_REPORTS[report]->write(run, &csv))
        return csv_flush(&csv);
    errno = ENOMEM;
    return false;
}
