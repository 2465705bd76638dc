/* Loops on a cluster so large and full that each brings on the next. */
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(quota_storm, .timeout = 600);

enum { TEAMS = 8 };

static struct simulated run_overloaded(unsigned storm_limit)
{
    struct text ini = {0};
    text_printf(&ini,
                "[instance box]\ngpus = 8\ncpus = 8\nmemory_gib = 8\nprice = 1\n[nodeset n]\ninstance_types = box\n"
                "static_node_count = 16\n[scheduler]\neviction_storm_limit = %u\n",
                storm_limit);
    for (unsigned team = 0; team < TEAMS; team++)
        text_printf(&ini,
                    "[team t%u]\nquota.box = 16 gpus\nborrow_limit = 200\nfair_share_weight = %u\n"
                    "[workload w%u]\nteam = t%u\nduration = 3h\narrivals = poisson(%u/h)\nruntime = exponential(30m)\n"
                    "total_gpus = choice(1: 6, 2: 2, 8: 2, 16: 1)\npriority = choice(1: 1, 2: 1, 3: 1)\n",
                    team, 1 + team % 3, team, team, team % 4 ? 30 : 2);
    struct simulated run = simulate(text_string(&ini), NULL);
    text_free(&ini);
    return run;
}

static uint32_t most_evictions_of_a_job_since(const struct simulated *run, sim_time since)
{
    uint32_t most = 0;
    for (size_t job = 0; job < run->trace->jobs.count; job++) {
        cr_assert_eq(run->records->jobs[job].state, SIM_JOB_COMPLETED);
        if (run->trace->jobs.items[job].submit >= since && run->records->jobs[job].preemptions > most)
            most = run->records->jobs[job].preemptions;
    }
    return most;
}

static bool warns_of_a_storm(const struct simulated *run)
{
    for (size_t i = 0; i < run->records->warnings.count; i++)
        if (strstr(run->records->warnings.lines[i], "eviction storm at "))
            return true;
    return false;
}

Test(quota_storm, after_one_no_job_is_evicted_twice)
{
    struct simulated run = run_overloaded(50);
    cr_expect(warns_of_a_storm(&run));
    cr_expect(run.records->eviction_storm);
    cr_expect_eq(most_evictions_of_a_job_since(&run, 7200 * SIM_SECOND), 1);
    simulated_free(&run);
}

Test(quota_storm, without_a_limit_it_goes_on)
{
    struct simulated run = run_overloaded(0);
    cr_expect_not(warns_of_a_storm(&run));
    cr_expect_not(run.records->eviction_storm);
    cr_expect_gt(most_evictions_of_a_job_since(&run, 7200 * SIM_SECOND), 3);
    simulated_free(&run);
}
