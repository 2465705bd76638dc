/* When a workload's jobs arrive: a process with a steady rate, bent by a daily and a weekly cycle. */
#ifndef INPUT_WORKLOAD_ARRIVALS_H
#define INPUT_WORKLOAD_ARRIVALS_H

#include "input/workload/distribution.h"
#include "simcluster/types.h"

#include <gsl/gsl_rng.h>

enum { DAYS_PER_WEEK = 7, HOURS_PER_DAY = 24, HOURS_PER_WEEK = DAYS_PER_WEEK * HOURS_PER_DAY };
#define ONE_DAY (HOURS_PER_DAY * SIM_HOUR)
#define ONE_WEEK (DAYS_PER_WEEK * ONE_DAY)

/* Times are milliseconds. */
struct arrival_process {
    const struct distribution *gaps; /* between bursts; NULL for exponential ones */
    double mean_gap;                 /* between bursts */
    double mean_burst;               /* jobs; at least 1 */
};

/* Each fails with a message that names no place. The weights have a mean of 1. */
bool arrival_process_parse(struct slice text, struct arena *arena, struct arrival_process *process,
                           struct error *error);
bool daily_cycle_parse(struct slice text, double weights[HOURS_PER_DAY], struct error *error);
bool weekly_cycle_parse(struct slice text, double weights[DAYS_PER_WEEK], struct error *error);

/* Fill in the first four members, zero the others, and call arrivals_begin. */
struct arrivals {
    struct arrival_process process;
    double rate_factor;
    double daily[HOURS_PER_DAY], weekly[DAYS_PER_WEEK];

    double steady_before[HOURS_PER_WEEK + 1]; /* how much steady time passes in a week before each hour */
    double steady_now;
    uint64_t left_in_burst;
    bool begun;
};

void arrivals_begin(struct arrivals *arrivals, sim_time start);

/* The mean number of jobs from now until `end`. */
double arrivals_expected(const struct arrivals *arrivals, sim_time end);

/* The time of the next job; never before the last. It may lie past MOST_TIME. */
double arrivals_next(struct arrivals *arrivals, gsl_rng *random);

#endif
