#include "input/workload/arrivals.h"
#include "tests/input/workload/derived.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(generate, .timeout = 600);

#define STEADY "[workload a]\nteam = a\njobs = 200\narrivals = poisson(6/h)\nruntime = exponential(1h)\n"

static const struct request *request_of(const struct trace *trace, size_t job)
{
    return trace_request(trace, trace->jobs.items[job].request);
}

/* How many jobs of `part` are in `whole` with the same id, submit and runtime. */
static size_t jobs_in_common(const struct trace *part, const struct trace *whole)
{
    size_t common = 0;
    struct short_text a, b;
    for (sim_job i = 0; i < part->jobs.count; i++)
        for (sim_job j = 0; j < whole->jobs.count; j++)
            common += part->jobs.items[i].submit == whole->jobs.items[j].submit &&
                      part->jobs.items[i].runtime == whole->jobs.items[j].runtime &&
                      strcmp(trace_job_id(part, i, &a), trace_job_id(whole, j, &b)) == 0;
    return common;
}

Test(generate, only_the_seed_and_the_replication_change_a_workloads_jobs)
{
    const struct {
        const char *ini;
        uint32_t replication;
        size_t common;
    } cases[] = {
        {STEADY, 1, 200},
        {STEADY "gpus = choice(1, 2)\n", 1, 200},
        {"[workload 0]\njobs = 50\narrivals = poisson(1/h)\nruntime = exponential(1m)\n" STEADY, 1, 200},
        {STEADY, 2, 0},
        {STEADY "[scenario]\nseed = 2\n", 1, 0},
    };
    struct trace *first = derived(STEADY, NULL, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trace *other = derived(cases[i].ini, NULL, cases[i].replication);
        cr_expect_eq(jobs_in_common(first, other), cases[i].common, "case %zu", i);
        trace_destroy(other);
    }
    trace_destroy(first);
}

Test(generate, cycles_move_arrivals_and_keep_the_rate)
{
    struct trace *trace = derived("[workload a]\nduration = 10w\narrivals = poisson(10/h)\nruntime = 1\n"
                                  "daily = 1, 3\nweekly = 1, 1, 1, 1, 1, 0, 0\n",
                                  NULL, 1);
    double afternoon = 0, weekend = 0;
    for (size_t i = 0; i < trace->jobs.count; i++) {
        afternoon += trace->jobs.items[i].submit % ONE_DAY >= ONE_DAY / 2;
        weekend += trace->jobs.items[i].submit % ONE_WEEK >= 5 * ONE_DAY;
    }
    cr_expect_float_eq((double)trace->jobs.count, 16800, 4 * sqrt(16800));
    cr_expect_float_eq(afternoon / (double)trace->jobs.count, 0.75, 0.015);
    cr_expect_eq(weekend, 0);
    trace_destroy(trace);
}

Test(generate, bursts_have_their_mean_size_and_keep_the_rate)
{
    struct trace *trace = derived("[workload a]\nduration = 2000h\narrivals = bursty(10/h, 5)\nruntime = 1\n", NULL, 1);
    double bursts = 1;
    for (size_t i = 1; i < trace->jobs.count; i++)
        bursts += trace->jobs.items[i].submit != trace->jobs.items[i - 1].submit;
    cr_expect_float_eq(bursts, 4000, 4 * sqrt(4000));
    cr_expect_float_eq((double)trace->jobs.count / bursts, 5, 0.3);
    trace_destroy(trace);
}

Test(generate, load_raises_the_rate_within_the_same_period)
{
    struct trace *trace = derived(
        "[trace]\nload = 2\n[workload a]\nstart = 1h\nduration = 1h\narrivals = every(10m)\nruntime = 1\n", NULL, 1);
    cr_assert_eq(trace->jobs.count, 12);
    cr_expect_eq(trace->jobs.items[0].submit, SIM_HOUR);
    cr_expect_eq(trace->jobs.items[11].submit, SIM_HOUR + SIM_SECOND * 55 * 60);
    trace_destroy(trace);
}

Test(generate, correlation_ties_runtime_to_size_and_keeps_both_distributions)
{
    struct trace *trace = derived("[workload a]\njobs = 10000\narrivals = every(1)\nruntime = uniform(0, 100)\n"
                                  "gpus = choice(8, 1)\nsize_correlation = 0.8\n",
                                  NULL, 1);
    double large = 0, long_running = 0, both = 0;
    for (size_t i = 0; i < trace->jobs.count; i++) {
        const bool is_large = request_of(trace, i)->each[SIM_GPU] > SIM_WHOLE;
        const bool is_long = trace->jobs.items[i].runtime > 50 * SIM_SECOND;
        large += is_large;
        long_running += is_long;
        both += is_large && is_long;
    }
    cr_expect_float_eq(large / 10000, 0.5, 0.02);
    cr_expect_float_eq(long_running / 10000, 0.5, 0.02);
    cr_expect_float_eq(both / 10000, 0.25 + asin(0.8) / (2 * M_PI), 0.02); /* Sheppard's formula */
    trace_destroy(trace);
}

Test(generate, limits_are_overestimates_rounded_up_to_a_step)
{
    struct trace *trace = derived(STEADY "overestimate = 2\nlimit_steps = 1h, 4h\n", NULL, 1);
    for (size_t i = 0; i < trace->jobs.count; i++)
        cr_expect_eq(trace->jobs.items[i].time_limit,
                     2 * trace->jobs.items[i].runtime <= SIM_HOUR ? SIM_HOUR : 4 * SIM_HOUR);
    trace_destroy(trace);
}

Test(generate, columns_mean_what_they_do_in_a_file)
{
    struct trace *trace = derived("[workload a]\njobs = 1\nsubmit = 5\nruntime = 10\nteam = t\nnodes = 2\ngpus = 0.5\n"
                                  "memory_gib = 1.5\ncheckpoint = 90\npriority = high\ninstance_types = x|y\n",
                                  "submit,runtime,team,nodes,gpus,memory_gib,checkpoint,priority,instance_types\n"
                                  "0,10,t,2,0.5,1.5,90,high,x|y\n",
                                  1);
    cr_assert_eq(trace->jobs.count, 2);
    cr_expect_eq(trace->jobs.items[0].request, trace->jobs.items[1].request);
    cr_expect_eq(trace->jobs.items[1].submit, 5 * SIM_SECOND);
    trace_destroy(trace);
}

Test(generate, mistakes_name_their_line)
{
    expect_not_derived("[workload a]\nruntime = 1\narrivals = poisson(6/h)\n", NULL,
                       "model.ini:1: workload a needs an end");
    expect_not_derived("[workload a]\narrivals = poisson(6)\n", NULL, "is not a rate");
    expect_not_derived(STEADY "daily = peak(14, 0.5)\n", NULL, "model.ini:6: ");
    expect_not_derived(STEADY "weekly = 1, 2\n", NULL, "7 weights");
    expect_not_derived(STEADY "nodes = 1.5\n", NULL, "model.ini:6: ");
    expect_not_derived(STEADY "nodes = 1\ntasks = 2\n", NULL, "model.ini:7: workload a has both");
    expect_not_derived(STEADY "size_correlation = 0.5\n", NULL, "needs a size that varies");
    expect_not_derived("[workload a]\nruntime = 1\nduration = 52w\narrivals = poisson(1000/s)\n", NULL, "the limit is");
    expect_not_derived("[workload a]\nruntime = 1\nduration = 52w\narrivals = poisson(2/s)\n"
                       "[workload b]\nruntime = 1\njobs = 6e7\nsubmit = 0\n",
                       NULL, "model.ini:5: with workload b");
    expect_not_derived("[workload a]\nruntime = 1\nduration = 1d\narrivals = poisson(500/s)\n"
                       "weekly = 1, 0, 0, 0, 0, 0, 0\n",
                       NULL, "about 3e+08 jobs");
    expect_not_derived(STEADY "limit_correlation = 0.5\n", NULL, "needs a limit that varies");
    expect_not_derived("[workload a]\nruntime = 1\njobs = 1\nsubmit = 0\ndaily = 1, 2\n", NULL, "has both");
}

Test(generate, defaults_that_are_written_out_conflict_with_nothing)
{
    struct trace *trace = derived("[workload a]\nruntime = 1\njobs = 3\nsubmit = 0\ndaily = 1\n"
                                  "weekly = 1, 1, 1, 1, 1, 1, 1\n",
                                  NULL, 1);
    cr_expect_eq(trace->jobs.count, 3);
    trace_destroy(trace);
}
