#include "tests/policy/slurm/cases.h"

#include <string.h>

TestSuite(slurm_power, .timeout = 600);

#define DYNAMIC "max_dynamic_node_count = 2\nboot_time = 40\nidle_timeout = 25\n"
#define JOBS "id,submit,runtime,nodes\n"

Test(slurm_power, a_job_wakes_a_node_and_launches_at_the_next_check)
{
    const char *jobs = JOBS "first,0,15,1\nsecond,10,100,1\nboots-at-a-check,50,100,2\n";
    expect_starts(SLURM_NODES(1) DYNAMIC, jobs, "first@0 second@60 boots-at-a-check@120");
    struct simulated run = simulate(SLURM_NODES(1) DYNAMIC, jobs);
    cr_expect_eq(run.records->waits[1][SIM_WAIT_PROVISIONING], 50 * SIM_SECOND);
    simulated_free(&run);
}

/* The job ends at 100 s, so scans fall on 101, 111, 121 and 131 s; then on 132, 142, 152 and 162 s. */
Test(slurm_power, a_node_that_is_powering_down_cannot_be_woken)
{
    struct simulated run = simulate(SLURM_NODES(0) DYNAMIC EAGER "\n", JOBS "first,0,40,2\nsecond,135,10,1\n");
    cr_expect_eq(run.records->lives.items[0].ended, 131 * SIM_SECOND);
    cr_expect_eq(run.records->lives.items[2].requested, 162 * SIM_SECOND);
    cr_expect_eq(start_of(&run, "second"), 210);
    cr_expect_eq(run.records->waits[1][SIM_WAIT_PROVISIONING], 75 * SIM_SECOND);
    simulated_free(&run);
}

/* A count of one decays below a half in four scans, which take 40 s. */
Test(slurm_power, the_rates_cap_nodes_in_a_minute)
{
    struct simulated run = simulate(SLURM_NODES(0) DYNAMIC "[slurm]\nResumeRate = 1\nSuspendRate = 1\n",
                                    JOBS "both,0,40,2\nlate,1000,10,1\n");
    cr_expect_eq(start_of(&run, "both"), 90);
    cr_expect_eq(run.records->lives.items[0].ended, 161 * SIM_SECOND);
    cr_expect_eq(run.records->lives.items[1].ended, 203 * SIM_SECOND);
    simulated_free(&run);
}

Test(slurm_power, a_job_whose_nodes_cannot_be_had_holds_up_no_other)
{
    expect_starts(SLURM_NODES(1) "[instance scarce]\ncpus = 8\nmemory_gib = 32\navailable = 0: 0, 1000: 2\n"
                                 "[nodeset z]\ninstance_types = scarce\n" DYNAMIC
                                 "[slurm]\nSchedulerType = sched/builtin\n",
                  JOBS "wide,0,10,3\nnarrow,10,10,1\n", "narrow@10 wide@1050");
}

Test(slurm_power, nodesets_that_share_a_supply_are_not_counted_twice)
{
    expect_nodes("[scheduler]\npolicy = slurm\n[instance scarce]\ncpus = 8\nmemory_gib = 32\navailable = 2\n"
                 "[instance plenty]\ncpus = 8\nmemory_gib = 32\n[nodeset a]\ninstance_types = scarce\n" DYNAMIC
                 "[nodeset b]\ninstance_types = scarce\n" DYNAMIC "[nodeset c]\ninstance_types = plenty\n" DYNAMIC,
                 JOBS "job,0,10,4\n", "job:0+1+4+5");
}

Test(slurm_power, priority_ticks_do_not_keep_a_hopeless_run_going)
{
    struct simulated run =
        simulate("[scheduler]\npolicy = slurm\n[instance cpu]\ncpus = 8\nmemory_gib = 32\n"
                 "available = 0: 2, 100: 0\n[nodeset n]\ninstance_types = cpu\nmarket = spot\n" DYNAMIC
                 "[slurm]\nPriorityType = priority/multifactor\nPriorityWeightAge = 1\n",
                 JOBS "job,0,1000,1\n");
    cr_expect_eq(job_named(&run, "job")->state, SIM_JOB_UNFINISHED);
    simulated_free(&run);
}

Test(slurm_power, a_boot_longer_than_resume_timeout_is_refused)
{
    const struct error error =
        simulate_refusal(NULL, SLURM_NODES(1) DYNAMIC "[slurm]\nResumeTimeout = 30\n", JOBS "job,0,1,1\n");
    cr_expect_not_null(strstr(error.message, "nodeset n boots in 40s"), "%s", error.message);
}
