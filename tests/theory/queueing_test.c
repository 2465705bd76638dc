/* Mean waits against closed forms. Each tolerance is about four standard errors of its run. */
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(queueing, .timeout = 600);

#define SERVERS(count)                                                                                                 \
    "[instance cpu]\ncpus = 1\nmemory_gib = 1\n[nodeset n]\ninstance_types = cpu\nstatic_node_count = " #count "\n"

/* In seconds, of the jobs with that priority. */
static double mean_wait(const struct simulated *run, int32_t priority)
{
    double sum = 0, count = 0;
    for (size_t job = 0; job < run->trace->jobs.count; job++)
        if (run->records->requests[run->trace->jobs.items[job].request].priority == priority) {
            sum += (double)run->records->jobs[job].wait / SIM_SECOND;
            count++;
        }
    return sum / count;
}

static void expect_mean_wait(const char *ini, double expected, double tolerance)
{
    struct simulated run = simulate_with(NULL, 0, ini, NULL);
    cr_expect_float_eq(mean_wait(&run, 0), expected, expected * tolerance, "%g for %g", mean_wait(&run, 0), expected);
    simulated_free(&run);
}

static double erlang_c_wait(int servers, double rate, double mean_service)
{
    const double offered = rate * mean_service;
    double blocking = 1;
    for (int server = 1; server <= servers; server++)
        blocking = offered * blocking / (server + offered * blocking);
    const double waiting = servers * blocking / (servers - offered * (1 - blocking));
    return waiting * mean_service / (servers - offered);
}

#define POISSON_JOBS "[workload w]\njobs = 200000\narrivals = poisson(1/100s)\n"

Test(queueing, m_m_c_waits_as_erlang_c_says)
{
    expect_mean_wait(SERVERS(4) "[scheduler]\npolicy = fcfs\n" POISSON_JOBS "runtime = exponential(260)\n",
                     erlang_c_wait(4, 0.01, 260), 0.08);
}

static double pollaczek_khinchine_wait(double rate, double mean, double second_moment)
{
    return rate * second_moment / (2 * (1 - rate * mean));
}

Test(queueing, m_g_1_waits_as_pollaczek_and_khinchine_say)
{
    const double median = 40, variance = 0.7 * 0.7;
    expect_mean_wait(SERVERS(1) POISSON_JOBS "runtime = lognormal(40, 0.7)\n",
                     pollaczek_khinchine_wait(0.01, median * exp(variance / 2), median * median * exp(2 * variance)),
                     0.05);
}

Test(queueing, m_d_1_waits_as_pollaczek_and_khinchine_say)
{
    expect_mean_wait(SERVERS(1) "[scheduler]\npolicy = conservative\n" POISSON_JOBS "runtime = 60\n",
                     pollaczek_khinchine_wait(0.01, 60, 60 * 60), 0.04);
}

Test(queueing, two_priority_classes_wait_as_cobham_says)
{
    struct simulated run = simulate_with(NULL, 0,
                                         SERVERS(1) "[scheduler]\npolicy = fcfs\norder = priority\n"
                                                    "[workload high]\npriority = 2\nduration = 1e7\n"
                                                    "arrivals = poisson(1/100s)\nruntime = exponential(30)\n"
                                                    "[workload low]\npriority = 1\nduration = 1e7\n"
                                                    "arrivals = poisson(1/100s)\nruntime = uniform(0, 60)\n",
                                         NULL);
    const double residual = 0.01 * (2 * 30 * 30 + 60.0 * 60 / 3) / 2, high_load = 0.3, whole_load = 0.6;
    const double high = residual / (1 - high_load), low = high / (1 - whole_load);
    cr_expect_float_eq(mean_wait(&run, 2), high, high * 0.04, "%g for %g", mean_wait(&run, 2), high);
    cr_expect_float_eq(mean_wait(&run, 1), low, low * 0.06, "%g for %g", mean_wait(&run, 1), low);
    simulated_free(&run);
}
