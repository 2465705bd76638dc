/* Suspension, exempt times and grace. */
#include "tests/policy/slurm/cases.h"

TestSuite(slurm_suspension, .timeout = 600);

#define TIERS(low)                                                                                                     \
    SLURM_NODES(1)                                                                                                     \
    "[partition low]\n" low "[partition high]\npriority_tier = 2\n" EAGER "\nPreemptType = preempt/partition_prio\n"
#define SUSPENDING TIERS("") "PreemptMode = SUSPEND,GANG\n"
#define JOBS "id,submit,runtime,time_limit,partition,cpus,memory_gib\n"
#define OWNER_RETURNS JOBS "guest,0,200,240,low,8,8\nowner,10,100,120,high,8,8\n"

Test(slurm_suspension, a_suspended_job_loses_no_work_and_its_limit_stands_still)
{
    struct simulated run = simulate(SUSPENDING, OWNER_RETURNS);
    cr_expect_eq(job_named(&run, "owner")->start, 10 * SIM_SECOND);
    cr_expect_eq(job_named(&run, "guest")->end, 300 * SIM_SECOND);
    cr_expect_eq(job_named(&run, "guest")->state, SIM_JOB_COMPLETED);
    cr_expect_eq(run.records->attempts.count, 2);
    cr_expect_eq(run.records->suspended[0], 100 * SIM_SECOND);
    expect_in_story(&run, "guest", "Resumes after 1m 40s, with no work lost.");
    simulated_free(&run);
}

Test(slurm_suspension, it_keeps_its_memory)
{
    expect_starts(SUSPENDING, JOBS "guest,0,200,240,low,8,30\nowner,10,100,120,high,8,8\n", "guest@0 owner@200");
}

Test(slurm_suspension, only_the_jobs_on_the_lowest_cores_are_suspended)
{
    struct simulated run =
        simulate(SUSPENDING, JOBS "first,0,200,240,low,4,1\nsecond,0,200,240,low,2,1\nowner,10,100,120,high,4,1\n");
    cr_expect_eq(job_named(&run, "first")->end, 300 * SIM_SECOND);
    cr_expect_eq(job_named(&run, "second")->end, 200 * SIM_SECOND);
    simulated_free(&run);
}

Test(slurm_suspension, a_suspended_job_whose_node_goes_down_starts_again)
{
    struct simulated run =
        simulate(SUSPENDING "[event out]\nat = 50\nnodeset.n.down = 1\n[event back]\nat = 60\nnodeset.n.down = 0\n",
                 OWNER_RETURNS);
    cr_expect_eq(run.records->suspended[0], 40 * SIM_SECOND);
    cr_expect_eq(job_named(&run, "guest")->end, (171 + 100 + 200) * SIM_SECOND);
    simulated_free(&run);
}

Test(slurm_suspension, a_job_is_safe_until_its_exempt_time_is_up)
{
    expect_starts(TIERS("") "PreemptMode = requeue\nPreemptExemptTime = 1\n", OWNER_RETURNS,
                  "guest@0 owner@60 guest@181");
}

/* The grace ends at 45 s or at 55 s. The preemptor tries again at 50 s, and the next check is at 60 s. */
Test(slurm_suspension, a_victim_dies_at_the_first_check_or_try_after_its_grace)
{
    expect_starts(TIERS("GraceTime = 35\n") "PreemptMode = requeue\n", OWNER_RETURNS, "guest@0 owner@50 guest@171");
    expect_starts(TIERS("GraceTime = 45\n") "PreemptMode = requeue\n", OWNER_RETURNS, "guest@0 owner@60 guest@181");
}
