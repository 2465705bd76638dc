/* Partial admission, waitForPodsReady and provisioning requests, each on a worked example. */
#include "tests/policy/quota/outcomes.h"

#include <criterion/criterion.h>

TestSuite(quota_readiness, .timeout = 600);

#define PODS "id,submit,runtime,team,priority,tasks,min_count,gpus\n"
#define TEAM(gpus) "[team a]\nquota.box = " #gpus " gpus\n"

Test(quota_readiness, a_job_takes_as_many_tasks_as_the_quota_leaves_and_runs_longer)
{
    expect_runs(BOXES(2) TEAM(8), PODS "first,0,100,a,0,3,,1\nelastic,1,100,a,0,8,2,1\nlast,2,10,a,0,1,,1\n",
                "first 0-100, elastic 1-161, last 100-110");
}

Test(quota_readiness, below_its_min_count_a_job_waits)
{
    expect_runs(BOXES(2) TEAM(8), PODS "first,0,100,a,0,7,,1\nelastic,1,100,a,0,8,2,1\n",
                "first 0-100, elastic 100-200");
}

Test(quota_readiness, a_job_that_can_evict_is_not_reduced_and_an_evicted_one_is_whole_again)
{
    expect_runs(BOXES(2) TEAM(8), PODS "first,0,50,a,0,4,,1\nelastic,1,100,a,0,8,2,1\nurgent,60,10,a,1,8,2,1\n",
                "first 0-50, elastic 1-60 by urgent, urgent 60-70, elastic 70-170");
}

Test(quota_readiness, a_job_above_the_whole_quota_runs_in_part)
{
    expect_runs(BOXES(2) TEAM(4), PODS "elastic,0,100,a,0,8,2,1\n", "elastic 0-200");
}

/* Two jobs of 3 GPUs leave one on each node, so `pair` has quota and no room until `left` ends. */
#define FRAGMENTED "id,submit,runtime,team,gpus\nleft,0,200,a,3\nright,0,900,a,3\npair,1,50,a,2\nsingle,2,10,a,1\n"

Test(quota_readiness, a_job_that_does_not_run_in_time_gives_its_quota_back_and_backs_off)
{
    expect_runs(BOXES(2) TEAM(8), FRAGMENTED, "left 0-200, right 0-900, pair 200-250, single 200-210");
    /* It is evicted at 31 and 121, and backs off for 60 and then 120 seconds. */
    expect_runs(BOXES(2) "pods_ready_timeout = 30\n" TEAM(8), FRAGMENTED,
                "left 0-200, right 0-900, single 31-41, pair 241-291");
}

Test(quota_readiness, after_the_requeue_limit_it_is_given_up)
{
    struct simulated run =
        simulate(BOXES(2) "pods_ready_timeout = 30\npods_ready_requeue_limit = 1\n" TEAM(8), FRAGMENTED);
    cr_expect_eq(job_named(&run, "pair")->state, SIM_JOB_UNFINISHED);
    expect_in_story(&run, "pair", "pods_ready_requeue_limit");
    simulated_free(&run);
}

Test(quota_readiness, blocked_admission_waits_until_the_last_admitted_job_runs)
{
    expect_runs(BOXES(2) "pods_ready_timeout = 1h\n" TEAM(12), FRAGMENTED,
                "left 0-200, right 0-900, single 2-12, pair 200-250");
    expect_runs(BOXES(2) "pods_ready_timeout = 1h\npods_ready_block_admission = yes\n" TEAM(12), FRAGMENTED,
                "left 0-200, right 0-900, pair 200-250, single 200-210");
}

#define DYNAMIC(class)                                                                                                 \
    "[instance box]\ngpus = 4\ncpus = 16\nmemory_gib = 64\n[nodeset n]\ninstance_types = box\nstatic_node_count = 1\n" \
    "max_dynamic_node_count = 1\nboot_time = 20\n[scheduler]\npolicy = quota\n" TEAM(                                  \
        16) "provisioning_request = " class "\n"
#define THREE "id,submit,runtime,team,gpus\nfirst,0,100,a,4\nsecond,1,500,a,4\nthird,2,10,a,4\n"

Test(quota_readiness, a_provisioning_request_that_fails_is_retried_after_a_backoff)
{
    expect_runs(DYNAMIC("queued"), THREE, "first 0-100, second 21-521, third 100-110");
    expect_runs(DYNAMIC("atomic_scale_up"), THREE, "first 0-100, second 21-521, third 182-192");
    struct simulated run = simulate(DYNAMIC("check_capacity"), THREE);
    cr_expect_eq(start_of(&run, "second"), 181);
    cr_expect_eq(job_named(&run, "third")->state, SIM_JOB_UNFINISHED);
    simulated_free(&run);
}
