/* Means over intervals of many overlapping stretches of time, such as the lives of nodes. */
#ifndef ANALYSIS_INTERVAL_MEANS_H
#define ANALYSIS_INTERVAL_MEANS_H

#include "analysis/finished_run.h"

/* Interval i begins at start + i * step, and the last is cut at `end`. */
struct time_axis {
    sim_time start, step, end;
    uint32_t count; /* at most MOST_INTERVALS */
};

/* The intervals of the run's timeline; none if it was not recorded. */
struct time_axis timeline_axis(const struct finished_run *run);

static inline sim_time axis_time(const struct time_axis *axis, uint32_t interval)
{
    return interval < axis->count ? axis->start + interval * axis->step : axis->end;
}

/* The part of an interval that lies in a stretch, from 0 to 1. */
double axis_overlap(const struct time_axis *axis, uint32_t interval, sim_time from, sim_time to);

/* Starts zeroed. Whole intervals go in as steps, so that a stretch costs the same however long it is. */
struct interval_sums {
    double parts[MOST_INTERVALS], steps[MOST_INTERVALS];
};

void interval_sums_add(struct interval_sums *sums, const struct time_axis *axis, sim_time from, sim_time to,
                       double amount);
void interval_means(const struct interval_sums *sums, const struct time_axis *axis, double means[MOST_INTERVALS]);

#endif
