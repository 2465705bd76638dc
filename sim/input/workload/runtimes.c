#include "input/workload/runtimes.h"

#include "model/limits.h"
#include "model/trace_past.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdio.h>

/* Equally likely values, rising. */
typedef VECTOR(double) sample_list;

static bool read_sample(struct slice text, bool is_ratio, double *out)
{
    sim_time duration = 0;
    if (is_ratio)
        return number_parse(text, out) && *out >= 0 && *out <= 1;
    const bool valid = duration_parse(text, &duration) && duration <= MOST_TIME;
    *out = (double)duration;
    return valid;
}

static bool check_samples(const char *value, bool is_ratio)
{
    double sample;
    for (struct slice rest = slice_of(value), item; slice_next(&rest, ',', &item);)
        if (!read_sample(item, is_ratio, &sample))
            return false;
    return true;
}

bool check_runtime_ratios(const char *value, char *why, size_t why_size)
{
    snprintf(why, why_size, "write shares of the limit from 0 to 1, as in 0.1, 0.4, 1");
    return check_samples(value, true);
}

bool check_runtime_samples(const char *value, char *why, size_t why_size)
{
    snprintf(why, why_size, "write durations, as in 10m, 2h, 1d");
    return check_samples(value, false);
}

bool runtimes_are_drawn(const struct section *options)
{
    return section_text(options, "runtime_ratios") || section_text(options, "runtime_samples");
}

static bool read_samples(const char *value, bool is_ratio, sample_list *out)
{
    double sample;
    for (struct slice rest = slice_of(value ? value : ""), item; slice_next(&rest, ',', &item);)
        if (read_sample(item, is_ratio, &sample) && !VECTOR_PUSH(*out, sample))
            return false;
    if (out->count)
        gsl_sort(out->items, 1, out->count);
    return true;
}

/* If no sample is longer than the job has run, it keeps the runtime that it has: the rest of its limit. */
static void draw_runtime(struct job *job, sim_time elapsed, const sample_list *samples, double chance)
{
    const double scale = job->time_limit == SIM_NEVER ? 1 : (double)(job->time_limit + elapsed);
    size_t first = 0;
    while (elapsed && first < samples->count && samples->items[first] * scale <= (double)elapsed)
        first++;
    if (first < samples->count)
        job->runtime =
            llround(samples->items[first + (size_t)(chance * (double)(samples->count - first))] * scale) - elapsed;
}

bool runtimes_draw(struct trace *trace, const struct section *options, struct random_source random, struct error *error)
{
    sample_list ratios = {0}, durations = {0};
    size_t drawn = 0;
    random.purpose = "runtimes";
    random.name = "";
    gsl_rng *generator = random_open(random);
    const bool ready = generator && read_samples(section_text(options, "runtime_ratios"), true, &ratios) &&
                       read_samples(section_text(options, "runtime_samples"), false, &durations);
    for (sim_job index = 0; ready && index < trace->terms.count; index++) {
        const struct job_past past = trace_past(trace, index);
        struct job *job = &trace->jobs.items[index];
        if (!(past.flags & PAST_RUNTIME_UNKNOWN))
            continue;
        const double chance = gsl_rng_uniform(generator);
        if (job->time_limit)
            draw_runtime(job, past.elapsed, job->time_limit == SIM_NEVER ? &durations : &ratios, chance);
        drawn++;
    }
    if (ready && !drawn)
        warn_at(&trace->warnings, options->where,
                "runtime_ratios and runtime_samples have no effect, since the trace is no live queue");
    gsl_rng_free(generator);
    VECTOR_FREE(ratios);
    VECTOR_FREE(durations);
    return ready || error_no_memory(error);
}
