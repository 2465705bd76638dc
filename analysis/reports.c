#include "analysis/reports.h"

#include "analysis/csv/sheet.h"

#include <errno.h>

static const struct sheet *const SHEETS[REPORT_COUNT] = {
    [REPORT_SUMMARY] = &SUMMARY_SHEET,   [REPORT_TEAMS] = &TEAMS_SHEET,     [REPORT_JOBS] = &JOBS_SHEET,
    [REPORT_RUNS] = &RUNS_SHEET,         [REPORT_NODES] = &NODES_SHEET,     [REPORT_BORROWING] = &BORROWING_SHEET,
    [REPORT_TIMELINE] = &TIMELINE_SHEET, [REPORT_LENDERS] = &LENDERS_SHEET, [REPORT_EVICTIONS] = &EVICTIONS_SHEET,
    [REPORT_WAITS] = &WAITS_SHEET,       [REPORT_IDLE] = &IDLE_SHEET,       [REPORT_COST] = &COST_SHEET,
    [REPORT_USERS] = &USERS_SHEET,
};

const struct report_info *report_info(enum report report)
{
    return &SHEETS[report]->info;
}

bool report_write_header(enum report report, FILE *file)
{
    const struct sheet *sheet = SHEETS[report];
    fputs("variant,replication", file);
    if (sheet->columns)
        fprintf(file, ",%s", sheet->columns);
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        if (MEASURES[measure].scope & sheet->scope)
            fprintf(file, ",%s", MEASURES[measure].name);
    fputc('\n', file);
    return !ferror(file);
}

bool report_write_rows(enum report report, const struct finished_run *run, FILE *file)
{
    struct csv_writer csv = {.file = file};
    if (SHEETS[report]->write(run, &csv))
        return csv_flush(&csv);
    errno = ENOMEM;
    return false;
}
