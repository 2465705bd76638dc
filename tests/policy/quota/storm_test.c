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

static bool warns(const struct simulated *run, const char *words)
{
    for (size_t i = 0; i < run->records->warnings.count; i++)
        if (strstr(run->records->warnings.lines[i], words))
            return true;
    return false;
}

static uint32_t count_in_state(const struct simulated *run, enum sim_job_state state)
{
    uint32_t count = 0;
    for (size_t job = 0; job < run->trace->jobs.count; job++)
        count += run->records->jobs[job].state == state;
    return count;
}

Test(quota_storm, it_stops_the_run_and_changes_no_decision)
{
    struct simulated stopped = run_overloaded(50), whole = run_overloaded(0);
    cr_expect(stopped.records->eviction_storm);
    cr_expect(warns(&stopped, "an eviction storm stopped the run"));
    cr_expect_gt(count_in_state(&stopped, SIM_JOB_UNFINISHED), 0);
    cr_assert_gt(stopped.records->attempts.count, 50);
    for (size_t i = 0; i < stopped.records->attempts.count; i++) {
        const struct attempt_record *a = &stopped.records->attempts.items[i], *b = &whole.records->attempts.items[i];
        cr_assert(a->job == b->job && a->start == b->start);
        cr_assert_eq(a->end, a->outcome == OUTCOME_UNFINISHED ? stopped.records->end : b->end);
    }
    cr_expect_gt(whole.records->attempts.items[stopped.records->attempts.count].start, stopped.records->end);

    cr_expect_not(whole.records->eviction_storm);
    cr_expect_eq(count_in_state(&whole, SIM_JOB_COMPLETED), whole.trace->jobs.count);
    cr_expect(warns(&whole, "more than 10% of the work was lost"));
    simulated_free(&stopped);
    simulated_free(&whole);
}
