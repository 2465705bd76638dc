#include "input/workload/arrivals.h"

#include "base/units.h"
#include "input/workload/call.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define LARGEST_BURST 1e6
#define LARGEST_WEIGHT 1e12

/* ---- Parsing ---- */

/* `6/h` or `1/10m`. */
static bool parse_mean_gap(struct slice rate, double *mean_gap, struct error *error)
{
    struct slice period = rate, count_text = {0};
    double count = 0;
    int64_t length = 0;
    char one_unit[32];
    slice_next(&period, '/', &count_text);
    period = slice_trim(period);
    if (period.length && period.length < sizeof one_unit - 1 && !is_digit(period.text[0])) {
        snprintf(one_unit, sizeof one_unit, "1%.*s", SLICE_ARGUMENTS(period));
        period = slice_of(one_unit);
    }
    if (!number_parse(count_text, &count) || count < 1e-9 || !duration_parse(period, &length) || !length)
        return error_input(error, "\"%.*s\" is not a rate above 0 (try 6/h, 200/d or 1/10m)", SLICE_ARGUMENTS(rate));
    *mean_gap = (double)length / count;
    return true;
}

static bool parse_bursty(const struct slice arguments[2], struct arrival_process *process, struct error *error)
{
    if (!parse_mean_gap(arguments[0], &process->mean_gap, error))
        return false;
    if (!number_parse(arguments[1], &process->mean_burst) || process->mean_burst < 1 ||
        process->mean_burst > LARGEST_BURST)
        return error_input(error, "in bursty(rate, jobs), a burst has from 1 to %.0f jobs on average, not \"%.*s\"",
                           LARGEST_BURST, SLICE_ARGUMENTS(arguments[1]));
    process->mean_gap *= process->mean_burst;
    return true;
}

static bool parse_every(struct slice gaps, struct arena *arena, struct arrival_process *process, struct error *error)
{
    process->gaps = distribution_parse(gaps, DRAW_DURATION, arena, error);
    if (!process->gaps)
        return false;
    process->mean_gap = distribution_mean(process->gaps);
    return process->mean_gap > 0 || error_input(error, "in every(gap), the gap must be above 0");
}

bool arrival_process_parse(struct slice text, struct arena *arena, struct arrival_process *process, struct error *error)
{
    *process = (struct arrival_process){.mean_burst = 1};
    struct call call = {0};
    if (is_call(text) && !call_parse(text, &call, error))
        return false;
    struct slice arguments[2];
    const size_t count = call_arguments(call, arguments, 2);
    if (count == 1 && slice_is_word(call.name, "poisson"))
        return parse_mean_gap(arguments[0], &process->mean_gap, error);
    if (count == 2 && slice_is_word(call.name, "bursty"))
        return parse_bursty(arguments, process, error);
    if (count == 1 && slice_is_word(call.name, "every"))
        return parse_every(arguments[0], arena, process, error);
    return error_input(error,
                       "use poisson(6/h), bursty(6/h, 10) or every(10m); the keys `daily` and `weekly` add cycles");
}

/* Returns how many weights the list has, or 0 if it has too many, a faulty one or none above 0. */
static size_t parse_weights(struct slice list, double *weights, size_t most)
{
    size_t count = 0;
    double total = 0;
    for (struct slice item; slice_next(&list, ',', &item); total += weights[count++])
        if (count == most || !number_parse(item, &weights[count]) || weights[count] < 0 ||
            weights[count] > LARGEST_WEIGHT)
            return 0;
    for (size_t i = 0; total > 0 && i < count; i++)
        weights[i] = weights[i] / total * (double)count;
    return total > 0 ? count : 0;
}

static bool parse_peak(struct slice text, double weights[HOURS_PER_DAY])
{
    struct call call;
    struct error ignored;
    struct slice arguments[2];
    int64_t peak = 0;
    double swing = 0;
    if (!call_parse(text, &call, &ignored) || !slice_is_word(call.name, "peak") ||
        call_arguments(call, arguments, 2) != 2)
        return false;
    /* As durations, 14 and 14:00 are seconds and minutes, which nobody means here. */
    const bool has_unit = memchr(arguments[0].text, 'h', arguments[0].length);
    if (!has_unit || !duration_parse(arguments[0], &peak) || peak > ONE_DAY || !number_parse(arguments[1], &swing) ||
        swing < 0 || swing > 1)
        return false;
    for (int hour = 0; hour < HOURS_PER_DAY; hour++)
        weights[hour] = 1 + swing * cos(2 * M_PI * (hour + 0.5 - (double)peak / SIM_HOUR) / HOURS_PER_DAY);
    return true;
}

bool daily_cycle_parse(struct slice text, double weights[HOURS_PER_DAY], struct error *error)
{
    if (is_call(text))
        return parse_peak(text, weights) ||
               error_input(error, "write it as peak(14h, 0.8): the busiest time of day, and a swing from 0 to 1");
    double parts[HOURS_PER_DAY];
    const size_t count = parse_weights(text, parts, HOURS_PER_DAY);
    if (!count || HOURS_PER_DAY % count)
        return error_input(error, "use peak(14h, 0.8), or 2, 3, 4, 6, 8, 12 or 24 weights for equal parts of the day, "
                                  "not negative and not all 0");
    for (size_t hour = 0; hour < HOURS_PER_DAY; hour++)
        weights[hour] = parts[hour * count / HOURS_PER_DAY];
    return true;
}

bool weekly_cycle_parse(struct slice text, double weights[DAYS_PER_WEEK], struct error *error)
{
    return parse_weights(text, weights, DAYS_PER_WEEK) == DAYS_PER_WEEK ||
           error_input(error, "use 7 weights, one for each day, not negative and not all 0: 5, 5, 5, 5, 5, 1, 1");
}

/* ---- Drawing ---- */

static double steady_time_of(const struct arrivals *arrivals, sim_time time)
{
    const sim_time weeks = time / ONE_WEEK, hours = time % ONE_WEEK / SIM_HOUR;
    const double *hour = &arrivals->steady_before[hours];
    return (double)weeks * arrivals->steady_before[HOURS_PER_WEEK] + hour[0] +
           (hour[1] - hour[0]) * (double)(time % SIM_HOUR) / SIM_HOUR;
}

static double clock_time_of(const struct arrivals *arrivals, double steady)
{
    const double *before = arrivals->steady_before;
    const double rest = fmod(steady, before[HOURS_PER_WEEK]), weeks = round((steady - rest) / before[HOURS_PER_WEEK]);
    size_t hour = 0;
    for (size_t count = HOURS_PER_WEEK; count > 1; count -= count / 2)
        hour += before[hour + count / 2] <= rest ? count / 2 : 0;
    return weeks * ONE_WEEK + SIM_HOUR * ((double)hour + (rest - before[hour]) / (before[hour + 1] - before[hour]));
}

void arrivals_begin(struct arrivals *arrivals, sim_time start)
{
    for (size_t hour = 0; hour < HOURS_PER_WEEK; hour++)
        arrivals->steady_before[hour + 1] = arrivals->steady_before[hour] + SIM_HOUR *
                                                                                arrivals->daily[hour % HOURS_PER_DAY] *
                                                                                arrivals->weekly[hour / HOURS_PER_DAY];
    arrivals->steady_now = steady_time_of(arrivals, start);
}

double arrivals_expected(const struct arrivals *arrivals, sim_time end)
{
    return (steady_time_of(arrivals, end) - arrivals->steady_now) * arrivals->rate_factor *
           arrivals->process.mean_burst / arrivals->process.mean_gap;
}

static double next_gap(const struct arrivals *arrivals, gsl_rng *random)
{
    const struct arrival_process *process = &arrivals->process;
    if (!process->gaps)
        return gsl_ran_exponential(random, process->mean_gap);
    return arrivals->begun ? distribution_at(process->gaps, gsl_rng_uniform_pos(random)).number : 0;
}

double arrivals_next(struct arrivals *arrivals, gsl_rng *random)
{
    if (!arrivals->left_in_burst) {
        const double mean_burst = arrivals->process.mean_burst;
        arrivals->steady_now += next_gap(arrivals, random) / arrivals->rate_factor;
        arrivals->left_in_burst = mean_burst > 1 ? gsl_ran_geometric(random, 1 / mean_burst) : 1;
        arrivals->begun = true;
    }
    arrivals->left_in_burst--;
    return clock_time_of(arrivals, arrivals->steady_now);
}
