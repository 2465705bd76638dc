#include "input/jobs.h"
#include "input/workload/demand_curve.h"
#include "input/workload/runtimes.h"
#include "input/workload/workload.h"
#include "model/limits.h"

#include <stdio.h>

static bool verdict(bool valid, const struct error *error, char *why, size_t why_size)
{
    if (!valid)
        snprintf(why, why_size, "%s", error->message);
    return valid;
}

static bool check_distribution(const char *value, enum draw_kind kind, char *why, size_t why_size)
{
    struct arena arena = {0};
    struct error error;
    const bool valid = distribution_parse(slice_of(value), kind, &arena, &error);
    arena_free(&arena);
    return verdict(valid, &error, why, why_size);
}

static bool check_durations(const char *value, char *why, size_t why_size)
{
    return check_distribution(value, DRAW_DURATION, why, why_size);
}

static bool check_factors(const char *value, char *why, size_t why_size)
{
    return check_distribution(value, DRAW_FACTOR, why, why_size);
}

static bool check_amounts(const char *value, char *why, size_t why_size)
{
    return check_distribution(value, DRAW_AMOUNT, why, why_size);
}

static bool check_memory(const char *value, char *why, size_t why_size)
{
    return check_distribution(value, DRAW_MEMORY, why, why_size);
}

static bool check_words(const char *value, char *why, size_t why_size)
{
    return check_distribution(value, DRAW_WORD, why, why_size);
}

static bool check_arrivals(const char *value, char *why, size_t why_size)
{
    struct arena arena = {0};
    struct arrival_process process;
    struct error error;
    const bool valid = arrival_process_parse(slice_of(value), &arena, &process, &error);
    arena_free(&arena);
    return verdict(valid, &error, why, why_size);
}

static bool check_daily(const char *value, char *why, size_t why_size)
{
    double weights[HOURS_PER_DAY];
    struct error error;
    return verdict(daily_cycle_parse(slice_of(value), weights, &error), &error, why, why_size);
}

static bool check_weekly(const char *value, char *why, size_t why_size)
{
    double weights[DAYS_PER_WEEK];
    struct error error;
    return verdict(weekly_cycle_parse(slice_of(value), weights, &error), &error, why, why_size);
}

static bool check_limit_steps(const char *value, char *why, size_t why_size)
{
    sim_time steps[MOST_LIMIT_STEPS];
    size_t count = 0;
    struct error error;
    return verdict(limit_steps_parse(slice_of(value), steps, &count, &error), &error, why, why_size);
}

static bool check_demand(const char *value, char *why, size_t why_size)
{
    struct error error;
    return verdict(demand_check(value, &error), &error, why, why_size);
}

// clang-format off
const struct sim_key workload_keys[] = {
    {"trace", "load", SIM_KEY_NUMBER, .fallback = "1", .low = 1e-6, .high = 1e6,
     .help = "Brings arrivals that many times closer, in the trace and in each [workload]."},
    {"trace", "from", SIM_KEY_TEXT,
     .help = "Leaves out the file's jobs submitted before this time or date, which becomes time 0."},
    {"trace", "to", SIM_KEY_TEXT, .help = "Leaves out the file's jobs submitted from this time or date on."},
    {"trace", "resample", SIM_KEY_CHOICE, .fallback = "none", .choices = "none, shake, weeks",
     .help = "Makes replications differ: by small shifts of arrivals, or by drawing each user's weeks again."},
    {"trace", "shake", SIM_KEY_DURATION, .fallback = "5m", .help = "The largest shift of `resample = shake`."},
    {"trace", "runtime_ratios", SIM_KEY_TEXT, .check = check_runtime_ratios,
     .help = "For a live queue: equally likely shares of its limit that a job runs for. Default: the whole limit."},
    {"trace", "runtime_samples", SIM_KEY_TEXT, .check = check_runtime_samples,
     .help = "For a live queue: equally likely runtimes of a job that has no limit."},
    {"trace", "extend_to", SIM_KEY_TEXT, .help = "Repeats the file's weeks until this time or date."},
    {"trace", "demand", SIM_KEY_TEXT, .check = check_demand,
     .help = "Multiplies the work of every team. It is written as in [team]. Default: 1."},
    {"team", "demand", SIM_KEY_TEXT, .check = check_demand,
     .help = "Multiplies its work: `1.5`, steps such as `0: 1, 6w: 0`, or `ramp(0: 1, 13w: 1.5)`. Default: 1."},
    {"team", "jobs_like", SIM_KEY_TEXT, .help = "Gives it jobs like those of this other team."},

    {"rule", "team", SIM_KEY_TEXT, .help = "The rule is only for the jobs of these teams. Default: all."},
    {"rule", "total_gpus", SIM_KEY_TEXT, .help = "Only for jobs with this many GPUs in all: `8`, `1..4` or `16..`."},
    {"rule", "total_cpus", SIM_KEY_TEXT, .help = "Only for jobs with this many CPUs in all, as a range."},
    {"rule", "nodes", SIM_KEY_TEXT, .help = "Only for jobs that ask for this many distinct nodes, as a range."},
    {"rule", "default.*", SIM_KEY_TEXT,
     .help = "A value or a distribution for jobs that lack this column: priority, checkpoint, instance_types, "
             "gpu_model, speed, partition or qos."},
    {"rule", "set.*", SIM_KEY_TEXT, .help = "The same, but it also replaces what a job has."},

    {"workload", "arrivals", SIM_KEY_TEXT, .check = check_arrivals,
     .help = "`poisson(6/h)`, `bursty(6/h, mean jobs in a burst)` or `every(gap)`."},
    {"workload", "daily", SIM_KEY_TEXT, .fallback = "1", .check = check_daily,
     .help = "The rate over a day: `peak(14h, 0.8)`, or weights for its equal parts."},
    {"workload", "weekly", SIM_KEY_TEXT, .fallback = "1, 1, 1, 1, 1, 1, 1", .check = check_weekly,
     .help = "The rate over a week: a weight for each day, from time 0."},
    {"workload", "start", SIM_KEY_DURATION, .fallback = "0", .help = "When its arrivals begin."},
    {"workload", "duration", SIM_KEY_DURATION, .help = "How long they go on. This or `jobs` is required."},
    {"workload", "jobs", SIM_KEY_INTEGER, .high = MOST_JOBS, .help = "The most jobs."},
    {"workload", "submit", SIM_KEY_TEXT, .check = check_durations,
     .help = "In place of `arrivals`: each job's time after `start`."},
    {"workload", "runtime", SIM_KEY_TEXT, .check = check_durations,
     .help = "A value or a distribution, as are the other trace columns: `lognormal(40m, 1.2)`. Required."},
    {"workload", "time_limit", SIM_KEY_TEXT, .check = check_durations, .help = "A limit that ignores the runtime."},
    {"workload", "overestimate", SIM_KEY_TEXT, .check = check_factors,
     .help = "The limit as a multiple of the runtime: `uniform(1.2, 5)`."},
    {"workload", "limit_correlation", SIM_KEY_NUMBER, .fallback = "0", .low = -1, .high = 1,
     .help = "Ties `overestimate` or `time_limit` to the runtime. Below 0, short jobs draw the large values."},
    {"workload", "limit_steps", SIM_KEY_TEXT, .check = check_limit_steps,
     .help = "Limits are rounded up to one of these, or down to the last: `15m, 1h, 4h, 1d`."},
    {"workload", "resolution", SIM_KEY_DURATION, .fallback = "1ms", .low = 1, .high = (double)MOST_TIME,
     .help = "Times are rounded to a multiple of this."},
    {"workload", "size_correlation", SIM_KEY_NUMBER, .fallback = "0", .low = -1, .high = 1,
     .help = "Above 0, larger jobs run longer. Neither distribution changes."},
    {"workload", "sizes", SIM_KEY_CHOICE, .fallback = "independent", .choices = "independent, together",
     .help = "With together, a job with more of one of nodes, GPUs, CPUs and memory has more of the others too."},
    {"workload", "team", SIM_KEY_TEXT, .check = check_words, .help = "Its team: `vision`, or `choice(a: 3, b: 1)`."},
    {"workload", "account", SIM_KEY_TEXT, .check = check_words, .help = "Another name for `team`."},
    {"workload", "user", SIM_KEY_TEXT, .check = check_words, .help = "Its user."},
    {"workload", "priority", SIM_KEY_TEXT, .check = check_words, .help = "A priority class or a number."},
    {"workload", "nodes", SIM_KEY_TEXT, .check = check_amounts, .help = "Distinct nodes."},
    {"workload", "tasks", SIM_KEY_TEXT, .check = check_amounts, .help = "Parts that may share nodes."},
    {"workload", "min_count", SIM_KEY_TEXT, .check = check_words,
     .help = "The fewest nodes or tasks that it can run with, under quota."},
    {"workload", "gpus", SIM_KEY_TEXT, .check = check_amounts, .help = "GPUs for each node or task."},
    {"workload", "cpus", SIM_KEY_TEXT, .check = check_amounts, .help = "CPUs for each node or task."},
    {"workload", "memory_gib", SIM_KEY_TEXT, .check = check_memory, .help = "Memory for each node or task."},
    {"workload", "mig", SIM_KEY_TEXT, .check = check_words, .help = "MIG partitions for each node or task."},
    {"workload", "total_gpus", SIM_KEY_TEXT, .check = check_amounts, .help = "GPUs for the whole job."},
    {"workload", "total_cpus", SIM_KEY_TEXT, .check = check_amounts, .help = "CPUs for the whole job."},
    {"workload", "total_memory_gib", SIM_KEY_TEXT, .check = check_memory, .help = "Memory for the whole job."},
    {"workload", "instance_types", SIM_KEY_TEXT, .check = check_words, .help = "The types that it accepts."},
    {"workload", "gpu_model", SIM_KEY_TEXT, .check = check_words, .help = "The GPU models that it accepts."},
    {"workload", "speed", SIM_KEY_TEXT, .check = check_words, .help = "Its own speed on each GPU model."},
    {"workload", "storage", SIM_KEY_TEXT, .check = check_words, .help = "The storage that it needs."},
    {"workload", "partition", SIM_KEY_TEXT, .check = check_words, .help = "Its partition."},
    {"workload", "qos", SIM_KEY_TEXT, .check = check_words, .help = "Its QOS."},
    {"workload", "features", SIM_KEY_TEXT, .check = check_words, .help = "The features that its nodes must have."},
    {"workload", "tolerations", SIM_KEY_TEXT, .check = check_words, .help = "The taints that it tolerates."},
    {"workload", "extra_resources", SIM_KEY_TEXT, .check = check_words,
     .help = "The countable resources that it needs: `efa: 4|matlab: 1`."},
    {"workload", "reservation", SIM_KEY_TEXT, .check = check_words, .help = "The [reservation] that it runs in."},
    {"workload", "topology", SIM_KEY_TEXT, .check = check_words,
     .help = "`required rack`, `preferred rack`, or `preferred rack for 30m`."},
    {"workload", "slice", SIM_KEY_TEXT, .check = check_words,
     .help = "Groups of tasks that each stay within one domain: `16 rack`."},
    {"workload", "span_speed", SIM_KEY_TEXT, .check = check_words,
     .help = "Its speed when it spans a level: `rack: 0.9, block: 0.7`."},
    {"workload", "switches", SIM_KEY_TEXT, .check = check_words, .help = "Slurm's --switches: `1@10m`."},
    {"workload", "segment_size", SIM_KEY_TEXT, .check = check_words, .help = "Slurm's --segment."},
    {"workload", "exclusive", SIM_KEY_TEXT, .check = check_words, .help = "Whether it shares no node."},
    {"workload", "checkpoint", SIM_KEY_TEXT, .check = check_durations, .help = "The time between its checkpoints."},
    {0},
};
// clang-format on
