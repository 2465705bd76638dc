/* A window of one run in the Trace Event format, which ui.perfetto.dev opens: each node with its life and its jobs, and
 * each team's running and waiting demand. */
#ifndef ANALYSIS_PERFETTO_PERFETTO_H
#define ANALYSIS_PERFETTO_PERFETTO_H

#include "analysis/finished_run.h"

#include <stdio.h>

/* A job on several nodes is a slice on each. Viewers cannot hold many more. */
enum { MOST_SLICES = 1000000 };

/* From `from` up to, but not including, `to`. What reaches beyond it is cut. */
struct window {
    sim_time from, to;
};

/* The run must have DETAIL_ATTEMPTS. A window that is past the run's end, or holds too much, is refused before anything
 * is written. The caller checks the file for write errors. */
bool perfetto_write(const struct finished_run *run, struct window window, FILE *file, struct error *error);

#endif
