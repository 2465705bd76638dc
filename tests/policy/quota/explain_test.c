/* What the policy tells of waits, rejections and loops. */
#include "tests/policy/quota/outcomes.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(quota_explain, .timeout = 600);

#define HEADER "id,submit,runtime,team,priority,gpus\n"

/* The job `w` spends that many seconds on the cause, and its story has these words. */
static void expect_wait(const char *ini, const char *csv, enum sim_cause cause, int64_t seconds, const char *words)
{
    struct simulated run = simulate(ini, csv);
    cr_expect_eq(wait_for(&run, "w", cause), seconds, "%s: %d s", words, (int)wait_for(&run, "w", cause));
    expect_in_story(&run, "w", words);
    simulated_free(&run);
}

Test(quota_explain, names_the_teams_own_limit)
{
    expect_wait(BOXES(2) "[team a]\nquota.box = 2 gpus\n[team b]\nquota.box = 6 gpus\n",
                HEADER "first,0,100,a,0,2\nw,10,10,a,0,2\n", SIM_WAIT_QUOTA, 90,
                "On box it needs 2 GPUs, and team a already holds 2 GPUs against a quota of 2 GPUs and a borrow limit "
                "of 1 GPU.");
}

Test(quota_explain, names_the_limit_of_a_cohort)
{
    expect_wait(BOXES(2) "[cohort top]\nquota.box = 6 gpus\n[cohort lab]\nparent = top\nabsolute_borrow_limit.box = 0\n"
                         "[team a]\ncohort = lab\nquota.box = 2 gpus\nborrow_limit = unlimited\n",
                HEADER "first,0,100,a,0,2\nw,10,10,a,0,1\n", SIM_WAIT_QUOTA, 90,
                "cohort lab already holds 2 GPUs against a quota of 2 GPUs with no borrowing.");
}

Test(quota_explain, names_the_borrowers_that_hold_a_lenders_quota)
{
    expect_wait(BOXES(1) "[team a]\nquota.box = 3 gpus\nreclaim = never\n"
                         "[team b]\nquota.box = 1 gpu\nborrow_limit = unlimited\n",
                HEADER "first,0,100,b,0,3\nw,10,10,a,0,2\n", SIM_WAIT_CAPACITY, 90,
                "within its reach is 1 GPU; its team holds 0 GPUs against a quota of 3 GPUs; team b borrows 2 GPUs.");
}

Test(quota_explain, names_the_head_of_a_strict_queue)
{
    expect_wait(BOXES(1) "[team a]\nquota.box = 4 gpus\nqueueing = strict_fifo\n",
                HEADER "first,0,100,a,0,2\nbig,1,10,a,0,3\nw,10,10,a,0,1\n", SIM_WAIT_ORDER, 90,
                "On box there is quota for it. It stands behind job big in its team's queue.");
}

Test(quota_explain, tells_of_a_grace_period)
{
    expect_wait(BOXES(1) "preemption_grace = 30\n[team a]\nquota.box = 4 gpus\nborrow_limit = 0\n",
                HEADER "low,0,100,a,0,4\nw,10,10,a,9,4\n", SIM_WAIT_QUOTA, 30,
                "It waits out the grace period of 1 job that it evicted.");
}

Test(quota_explain, a_job_beyond_all_borrowing_is_rejected_with_the_most_there_is)
{
    struct simulated run = simulate(BOXES(2) "[team a]\nquota.box = 2 gpus\n[team b]\nquota.box = 6 gpus\n",
                                    HEADER "large,0,10,a,0,4\nstranger,0,10,c,0,1\n");
    const char *const *reasons = (const char *const *)run.records->reasons.texts.items;
    cr_expect_str_eq(reasons[job_named(&run, "large")->reason],
                     "team a can get at most 3 GPUs of box from its quota and by borrowing");
    cr_expect_str_eq(reasons[job_named(&run, "stranger")->reason], "team c has no quota");
    simulated_free(&run);
}
