/* What analysis reads: borrowed views of one run. */
#ifndef ANALYSIS_FINISHED_RUN_H
#define ANALYSIS_FINISHED_RUN_H

#include "engine/ledger/accounts.h"
#include "engine/run.h"

struct finished_run {
    const struct variant *variant;
    const struct trace *trace;
    const struct records *records;
    uint32_t replication;              /* from 1 */
    const struct run_summary *summary; /* for the reports; summary_create does not read it */
};

static inline const char *run_team_name(const struct finished_run *run, uint32_t team)
{
    return run->variant->hierarchy.teams[team].holder.name;
}

/* The hours of a stretch that lie after the warm-up. */
static inline double measured_hours(const struct finished_run *run, sim_time from, sim_time to)
{
    const sim_time start = from > run->variant->warmup ? from : run->variant->warmup;
    return to > start ? (double)(to - start) / SIM_HOUR : 0;
}

#endif
