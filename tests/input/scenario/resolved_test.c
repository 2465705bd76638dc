#include "tests/support/simulate.h"

#include <criterion/criterion.h>

TestSuite(resolved_scenario, .timeout = 600);

static const char BUSY[] =
    "[scenario]\nseed = 7\n"
    "[workload steady]\njobs = 60\narrivals = poisson(30/h)\nruntime = lognormal(30m, 1)\ngpus = choice(1: 2, 4: 1)\n"
    "team = choice(a: 1, b: 1)\npriority = choice(high: 1, low: 3)\noverestimate = 2\ncheckpoint = 5m\n"
    "[workload burst]\njobs = 10\nsubmit = uniform(0, 1h)\nruntime = 20m\ngpus = 2\nteam = b\n"
    "[instance g5.12xlarge]\navailable = shortages(1h, 20m, 1)\n"
    "[nodeset gpu]\ninstance_types = g5.12xlarge, g6.12xlarge\nstatic_node_count = 2\nmax_dynamic_node_count = 1\n"
    "mtbf = 10h\n"
    "[team a]\nquota.g5.12xlarge = 1 instance\nquota.g6.12xlarge = 4 gpus\nshares = 3\n"
    "[team b]\nquota.g5.12xlarge = 4 gpus\n"
    "[event more]\nat = 1h\nteam.b.quota.g5.12xlarge = 8 gpus\n"
    "[slurm]\nPriorityType = priority/multifactor\nPriorityWeightFairshare = 1000\n"
    "[scheduler]\npriority_classes = high: 2, low: 1\n";

Test(resolved_scenario, gives_the_same_schedule_under_every_policy)
{
    static const char *const POLICIES[] = {"", "policy = fcfs", "policy = easy", "policy = conservative",
                                           "policy = slurm"};
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        struct text written = {0}, resolved = {0};
        struct error error;
        text_printf(&written, "%s%s\n", BUSY, POLICIES[i]);
        struct simulated first = simulate(text_string(&written), NULL);
        cr_assert(scenario_write_resolved(first.scenario, &resolved, &error), "%s", error.message);
        struct simulated second = simulate(text_string(&resolved), NULL);
        cr_expect_geq(first.records->attempts.count, 70);
        cr_expect(same_schedule(&first, &second), "with \"%s\"", POLICIES[i]);
        simulated_free(&first);
        simulated_free(&second);
        text_free(&written);
        text_free(&resolved);
    }
}
