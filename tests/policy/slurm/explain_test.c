/* What the policy tells of waits, and of settings that have no effect. */
#include "tests/policy/slurm/cases.h"

#include "base/text.h"

#include <string.h>

TestSuite(slurm_explain, .timeout = 600);

#define HEADER "id,submit,runtime,time_limit,team,qos,nodes,cpus\n"
/* Of two nodes, one is taken for an hour and `wide` waits for both. */
#define BEHIND_WIDE HEADER "first,0,3600,3600,a,,1,8\nwide,0,600,600,a,,2,8\n"

/* The story of the job `w` has these words. */
static void expect_told(const char *ini, const char *csv, const char *words)
{
    struct simulated run = simulate(ini, csv);
    expect_in_story(&run, "w", words);
    simulated_free(&run);
}

Test(slurm_explain, names_the_job_whose_reservation_is_in_the_way)
{
    expect_told(SLURM_NODES(2) EAGER "\n", BEHIND_WIDE "w,600,60,7200,a,,1,8\n",
                "It is number 2 in the queue. The main pass stops at job wide. Within its limit of 2h, nodes that it "
                "needs are reserved for job wide. Backfill plans to start it in 1h.");
}

Test(slurm_explain, names_the_setting_that_denies_a_reservation)
{
    const char *csv = BEHIND_WIDE "w,600,60,60,a,,2,8\n";
    expect_told(SLURM_NODES(2) EAGER ",bf_window=30\n", csv, "backfill sees no start within bf_window.");
    expect_told(SLURM_NODES(2) EAGER ",bf_job_part_count_reserve=1\n", csv, "have used up bf_job_part_count_reserve.");
    expect_told(SLURM_NODES(2) EAGER ",bf_max_job_test=1,bf_node_space_size=9\n", csv, "Backfill stops short of it");
}

Test(slurm_explain, tells_of_a_job_that_only_waits_for_a_pass)
{
    expect_told(SLURM_NODES(2), BEHIND_WIDE "w,10,60,60,a,,1,8\n",
                "It delays no reservation, and waits for the next pass.");
}

/* The size factor is the mean of 1/2 of the nodes and 1/4 of the CPUs; b has used nothing, and ties with root. */
Test(slurm_explain, gives_the_priority_by_factor)
{
    expect_told(SLURM_NODES(2) EAGER "\nPriorityType = priority/multifactor\nPriorityWeightAge = 1000\n"
                                     "PriorityWeightFairshare = 10000\nPriorityWeightJobSize = 800\n"
                                     "PriorityWeightQOS = 100\n[qos normal]\npriority = 1\n[qos high]\npriority = 4\n",
                HEADER "first,0,3600,3600,a,,2,8\nw,600,60,60,b,,1,4\n",
                "Its priority is 10325: age 0, fair share 10000, job size 300, QOS 25.");
}

Test(slurm_explain, names_the_limit_and_its_owner)
{
    expect_told(SLURM_NODES(2) "[team a]\nGrpTRES = cpu=10\n", HEADER "first,0,100,120,a,,1,8\nw,10,60,60,a,,1,4\n",
                "The limit GrpTRES cpu=10 of account a holds it: 8 in use, and it would add 4.");
}

Test(slurm_explain, tells_of_the_hold_after_a_requeue)
{
    expect_told(SLURM_NODES(1) "[slurm]\nPreemptType = preempt/qos\nPreemptMode = requeue\n"
                               "[qos high]\npreempt = normal\n",
                HEADER "w,0,100,120,a,,1,8\nurgent,10,5,60,a,high,1,8\n",
                "After a requeue it is not eligible for 2m 1s.");
}

Test(slurm_explain, blames_suspend_timeout_and_not_backfill_for_a_node_that_is_powering_down)
{
    expect_told(SLURM_NODES(0) "max_dynamic_node_count = 1\nboot_time = 10\nidle_timeout = 0\n"
                               "[slurm]\nSuspendTimeout = 300\n",
                HEADER "first,0,60,120,a,,1,8\nw,200,60,60,a,,1,8\n",
                "SuspendTimeout keeps 1 of its partition's nodes from being woken.\n");
}

Test(slurm_explain, warns_of_every_parameter_that_is_not_modelled)
{
    struct simulated run = simulate(SLURM_NODES(1) "[slurm]\nSchedulerParameters = \"bf_continue,defer,bf_window=60,"
                                                   "bf_min_age_reserve=5,bf_busy_nodes\"\n",
                                    HEADER "w,0,60,60,a,,1,8\n");
    const char *const names[] = {": defer is not", ": bf_min_age_reserve is not", ": bf_busy_nodes is not"};
    cr_assert_eq(run.records->warnings.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_expect(strstr(run.records->warnings.lines[i], names[i]), "%s", run.records->warnings.lines[i]);
    simulated_free(&run);
}
