/* Real timing: inadmissible jobs are retried a second late, and a preemptor chooses its victims afresh. */
#include "tests/policy/quota/outcomes.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(quota_timing, .timeout = 600);

#define HEADER "id,submit,runtime,team,priority,gpus\n"
#define REAL "timing = real\npreemption_grace = 10\n"
#define TEAM "[team a]\nquota.box = 4 gpus\n"

Test(quota_timing, an_inadmissible_job_is_retried_a_second_after_the_release)
{
    const char *jobs = HEADER "first,0,100,a,0,4\nsecond,5,100,a,0,4\n";
    expect_runs(BOXES(1) TEAM, jobs, "first 0-100, second 100-200");
    expect_runs(BOXES(1) REAL TEAM, jobs, "first 0-100, second 101-201");
}

Test(quota_timing, a_job_that_arrives_within_that_second_goes_first)
{
    expect_runs(BOXES(1) REAL TEAM, HEADER "first,0,100,a,0,4\nsecond,5,100,a,0,4\nlucky,100,50,a,0,2\n",
                "first 0-100, lucky 100-150, second 151-251");
}

Test(quota_timing, it_needs_a_grace_period)
{
    const struct error error = simulate_refusal(NULL, BOXES(1) "timing = real\n" TEAM, HEADER "j,0,1,a,0,1\n");
    cr_expect(strstr(error.message, ":10: timing = real needs the time that an evicted job takes to stop"), "%s",
              error.message);
}

/* The victim wins the cycle after each eviction, so it loses one grace period after another. */
Test(quota_timing, a_loop_goes_on_and_is_counted)
{
    const char *jobs = "id,submit,runtime,team,priority,tasks,gpus\nsmall,0,100,a,1,2,1\nvictim,1,500,b,2,8,1\n"
                       "large,2,50,a,2,6,1\n";
#define TEAMS                                                                                                          \
    "[team a]\nquota.box = 4 gpus\nborrow_limit = unlimited\n[team b]\nquota.box = 4 gpus\n"                           \
    "borrow_limit = unlimited\n[team idle]\nquota.box = 4 gpus\n"
    struct simulated real = simulate(BOXES(3) REAL TEAMS, jobs);
    struct simulated instant = simulate(BOXES(3) "preemption_grace = 10\n" TEAMS, jobs);
#undef TEAMS
    cr_expect_eq(job_named(&real, "victim")->preemptions, 10);
    cr_expect_eq(real.records->eviction_loops, 1);
    cr_expect_eq(job_named(&instant, "victim")->preemptions, 4);
    simulated_free(&real);
    simulated_free(&instant);
}
