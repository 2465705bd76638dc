/* The reported 95% intervals against means that are known exactly. */
#include "simcluster/simcluster.h"

#include <criterion/criterion.h>
#include <stdio.h>

TestSuite(intervals, .timeout = 600);

enum { STUDIES = 200 };

/* One server at a load of 0.4. By Pollaczek and Khinchine, constant runtimes halve the wait. */
#define TRUE_WAIT (0.4 * 40 / (1 - 0.4))
#define TRUE_DIFFERENCE (-TRUE_WAIT / 2)

static const char single_server[] = "[scenario]\nreplications = 6\nwarmup = 2000\n"
                                    "[instance cpu]\ncpus = 1\nmemory_gib = 1\n"
                                    "[nodeset n]\ninstance_types = cpu\nstatic_node_count = 1\n"
                                    "[workload w]\njobs = 500\narrivals = poisson(1/100s)\nruntime = exponential(40)\n"
                                    "[variant steady]\nworkload.w.runtime = 40\n";

static struct simcluster_results *run_study(struct simcluster *scenario, int seed)
{
    struct simcluster_error error;
    char text[16];
    snprintf(text, sizeof text, "%d", seed);
    cr_assert(simcluster_set(scenario, "scenario.seed", text, &error), "%s", error.message);
    struct simcluster_results *results = simcluster_run(scenario, &(struct simcluster_options){.threads = 1}, &error);
    cr_assert_not_null(results, "%s", error.message);
    return results;
}

static bool covers(struct simcluster_estimate estimate, double truth)
{
    return estimate.low <= truth && truth <= estimate.high;
}

static void expect_about_95_percent(const char *what, int covered)
{
    cr_log_info("%s: covered in %d of %d studies", what, covered, STUDIES);
    cr_expect(covered >= 0.90 * STUDIES && covered <= 0.99 * STUDIES, "%s: %d of %d", what, covered, STUDIES);
}

Test(intervals, cover_the_true_mean_and_the_true_difference)
{
    struct simcluster *scenario = simcluster_open_text(single_server, NULL);
    cr_assert_not_null(scenario);
    int means = 0, differences = 0;
    for (int seed = 1; seed <= STUDIES; seed++) {
        struct simcluster_results *results = run_study(scenario, seed);
        means += covers(simcluster_mean(results, "base", NULL, "wait_mean"), TRUE_WAIT);
        differences += covers(simcluster_difference(results, "steady", NULL, "wait_mean"), TRUE_DIFFERENCE);
        simcluster_results_free(results);
    }
    simcluster_close(scenario);
    expect_about_95_percent("the mean", means);
    expect_about_95_percent("the paired difference", differences);
}
