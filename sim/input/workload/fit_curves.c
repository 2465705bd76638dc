#include "input/workload/fit_curves.h"

#include "base/units.h"
#include "input/workload/arrivals.h"
#include "input/workload/workload.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* ---- Arrivals ---- */

enum { FEWEST_JOBS_FOR_A_CYCLE = 200 };

/* The rate in each of `count` slots of a cycle, relative to the mean; all 1 unless the cycle is seen twice. */
static bool measure_cycle(struct samples submits, sim_time start, sim_time span, sim_time slot, size_t count,
                          double *weights)
{
    const sim_time cycle = slot * (sim_time)count, whole_cycles = span / cycle;
    const bool seen = whole_cycles >= 2 && submits.count >= FEWEST_JOBS_FOR_A_CYCLE;
    for (size_t i = 0; i < count; i++)
        weights[i] = !seen;
    size_t used = 0;
    for (; seen && used < submits.count && (sim_time)submits.values[used] < start + whole_cycles * cycle; used++)
        weights[(sim_time)submits.values[used] % cycle / slot]++;
    for (size_t i = 0; i < count; i++)
        weights[i] = used ? weights[i] * (double)count / (double)used : 1;
    return used > 0;
}

static void write_weights(const char *key, const double *weights, size_t count, struct text *out)
{
    text_printf(out, "%s = ", key);
    for (size_t i = 0; i < count; i++)
        text_printf(out, "%.2f%s", weights[i], i + 1 < count ? ", " : "\n");
}

/* Bursts of geometric size with mean b make the variance of an hour's count 2b - 1 times its mean. */
static double mean_burst(struct samples submits, sim_time start, sim_time span, const double *daily,
                         const double *weekly)
{
    const double per_hour = (double)submits.count * SIM_HOUR / (double)span;
    double squares = 0, total = 0;
    size_t next = 0;
    for (sim_time hour = start / SIM_HOUR; (hour + 1) * SIM_HOUR <= start + span; hour++) {
        const size_t first = next;
        while (next < submits.count && submits.values[next] < (double)((hour + 1) * SIM_HOUR))
            next++;
        const double expected = per_hour * daily[hour % HOURS_PER_DAY] * weekly[hour / HOURS_PER_DAY % DAYS_PER_WEEK];
        if (hour * SIM_HOUR >= start) {
            squares += pow((double)(next - first) - expected, 2);
            total += expected;
        }
    }
    return total > 0 ? (squares / total + 1) / 2 : 1;
}

void fit_arrivals(struct samples submits, sim_time start, sim_time span, struct text *out)
{
    double daily[HOURS_PER_DAY], weekly[DAYS_PER_WEEK];
    const bool has_days = measure_cycle(submits, start, span, SIM_HOUR, HOURS_PER_DAY, daily);
    const bool has_weeks = measure_cycle(submits, start, span, ONE_DAY, DAYS_PER_WEEK, weekly);
    const double per_hour = (double)submits.count * SIM_HOUR / (double)span;
    const double burst = mean_burst(submits, start, span, daily, weekly), least_burst = 1.2;
    if (burst < least_burst)
        text_printf(out, "arrivals = poisson(%.4g/h)\n", per_hour);
    else
        text_printf(out, "arrivals = bursty(%.4g/h, %.1f)\n", per_hour, burst);
    if (has_days)
        write_weights("daily", daily, HOURS_PER_DAY, out);
    if (has_weeks)
        write_weights("weekly", weekly, DAYS_PER_WEEK, out);
}

/* ---- Distributions ---- */

static void write_value(double value, enum draw_kind kind, struct text *out)
{
    if (kind == DRAW_DURATION) {
        const double step = value < 60.0 * SIM_SECOND ? 1 : SIM_SECOND;
        text_printf(out, "%s", duration_format(llround(round(value / step) * step)).text);
    } else {
        text_printf(out, "%.*g", kind == DRAW_FACTOR ? 3 : 9, value);
    }
}

static size_t run_end(struct samples sorted, size_t first)
{
    size_t end = first;
    while (end < sorted.count && sorted.values[end] == sorted.values[first])
        end++;
    return end;
}

static void write_choice(struct samples sorted, enum draw_kind kind, struct text *out)
{
    for (size_t first = 0; first < sorted.count; first = run_end(sorted, first)) {
        text_printf(out, "%s", first ? ", " : "choice(");
        write_value(sorted.values[first], kind, out);
        text_printf(out, ": %zu", run_end(sorted, first) - first);
    }
    text_printf(out, ")");
}

/* The shares are dense at the top, where most of the work is. */
static void write_quantiles(struct samples sorted, enum draw_kind kind, struct text *out)
{
    static const double shares[] = {0,    0.05,  0.1,   0.2,   0.3,    0.4,    0.5,    0.6,  0.7,
                                    0.75, 0.8,   0.85,  0.88,  0.91,   0.93,   0.95,   0.97, 0.98,
                                    0.99, 0.995, 0.998, 0.999, 0.9995, 0.9998, 0.9999, 1};
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        if (shares[i] < 1 && (1 - shares[i]) * (double)sorted.count < 1)
            continue;
        text_printf(out, "%s", i ? ", " : "empirical(");
        write_value(gsl_stats_quantile_from_sorted_data(sorted.values, 1, sorted.count, shares[i]), kind, out);
        text_printf(out, ": %g", shares[i]);
    }
    text_printf(out, ")");
}

void fit_distribution(const char *key, struct samples samples, enum draw_kind kind, struct text *out)
{
    const size_t most_choices = kind >= DRAW_AMOUNT ? 128 : 12;
    gsl_sort(samples.values, 1, samples.count);
    size_t distinct = 0;
    for (size_t first = 0; first < samples.count; first = run_end(samples, first))
        distinct++;
    text_printf(out, "%s = ", key);
    if (distinct == 1)
        write_value(samples.values[0], kind, out);
    else if (distinct <= most_choices)
        write_choice(samples, kind, out);
    else
        write_quantiles(samples, kind, out);
    text_printf(out, "\n");
}

/* Limits are rounded up to a step, and the longest are far apart. So a step covers about one of `parts` of the jobs or
 * of the limits' sum, whichever comes first. Returns how many there are, or 0 if too many. */
static size_t choose_steps(struct samples sorted, size_t parts, sim_time steps[MOST_LIMIT_STEPS])
{
    const double sum = gsl_stats_mean(sorted.values, 1, sorted.count) * (double)sorted.count;
    size_t count = 0;
    for (size_t first = 0, covered = 0, end; first < sorted.count; first = end) {
        end = run_end(sorted, first);
        if (end < sorted.count && (end - covered) * parts < sorted.count &&
            (double)((end + 1 - covered) * parts) * sorted.values[end] <= sum)
            continue;
        if (count == MOST_LIMIT_STEPS)
            return 0;
        steps[count++] = (sim_time)sorted.values[first];
        covered = end;
    }
    return count;
}

void fit_limit_steps(struct samples limits, struct text *out)
{
    sim_time steps[MOST_LIMIT_STEPS];
    size_t count = 0;
    gsl_sort(limits.values, 1, limits.count);
    for (size_t parts = MOST_LIMIT_STEPS; !count; parts--)
        count = choose_steps(limits, parts, steps);
    for (size_t i = 0; i < count; i++)
        text_printf(out, "%s%s", i ? ", " : "limit_steps = ", duration_format(steps[i]).text);
    text_printf(out, "\n");
}

/* ---- Correlation ---- */

enum { BINS = 200 };

struct copula_grid {
    double scores[BINS], a[BINS], b[BINS];
};

static double mean_of_bin(struct samples sorted, size_t bin)
{
    const size_t first = bin * sorted.count / BINS, end = (bin + 1) * sorted.count / BINS;
    return gsl_stats_mean(sorted.values + first, 1, end > first ? end - first : 1);
}

static double mean_product_at(const struct copula_grid *grid, double correlation)
{
    double sum = 0;
    for (size_t row = 0; row < BINS; row++) {
        double b = 0, weights = 0;
        for (size_t bin = 0; bin < BINS; bin++) {
            const double score = grid->scores[bin], offset = score - correlation * grid->scores[row];
            const double weight = exp((score * score - offset * offset / (1 - correlation * correlation)) / 2);
            b += weight * grid->b[bin];
            weights += weight;
        }
        sum += grid->a[row] * b / weights;
    }
    return sum / BINS;
}

void fit_correlation(const char *key, struct samples a, struct samples b, double mean_product, struct text *out)
{
    gsl_sort(a.values, 1, a.count);
    gsl_sort(b.values, 1, b.count);
    if (a.values[0] == a.values[a.count - 1] || b.values[0] == b.values[b.count - 1])
        return;
    struct copula_grid grid;
    for (size_t bin = 0; bin < BINS; bin++) {
        grid.scores[bin] = gsl_cdf_ugaussian_Pinv(((double)bin + 0.5) / BINS);
        grid.a[bin] = mean_of_bin(a, bin);
        grid.b[bin] = mean_of_bin(b, bin);
    }
    int low = -95, high = 95; /* hundredths */
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (mean_product_at(&grid, (middle + 0.5) / 100) < mean_product)
            low = middle + 1;
        else
            high = middle;
    }
    if (low)
        text_printf(out, "%s = %g\n", key, low / 100.0);
}
