/* Worked examples from SageMaker HyperPod's documentation, samples and workshops. */
#include "tests/policy/quota/outcomes.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(hyperpod, .timeout = 600);

#define NODES(count, type) "[nodeset n]\ninstance_types = " type "\nstatic_node_count = " #count "\n"

static void expect_basic_amounts(const struct sim_amounts *amounts, int64_t gpus, int64_t cpus, int64_t gib)
{
    cr_expect_eq(amounts->of[SIM_GPU], gpus * SIM_WHOLE);
    cr_expect_eq(amounts->of[SIM_CPU], cpus * SIM_WHOLE);
    cr_expect_eq(amounts->of[SIM_MEMORY], gib * 1024);
}

static const struct quota *first_quota(const struct simulated *run, uint32_t team)
{
    return run->variant->hierarchy.teams[team].holder.quotas;
}

Test(hyperpod, t1_half_of_one_resource_gives_half_an_instance)
{
    struct simulated run = simulate("[instance x]\ngpus = 32\ncpus = 40\nmemory_gib = 400\n" NODES(2, "x") //
                                    "[team a]\nquota.x = 16 gpus\n[team b]\nquota.x = 20 cpus\n"
                                    "[team c]\nquota.x = 200 gib\n",
                                    "id,submit,runtime,team,gpus\nwith,0,10,a,16\nwithout,0,10,b,1\n");
    expect_basic_amounts(&first_quota(&run, 0)->nominal, 16, 20, 200);
    expect_basic_amounts(&first_quota(&run, 1)->nominal, 0, 20, 200);
    expect_basic_amounts(&first_quota(&run, 2)->nominal, 0, 20, 200);
    cr_expect_eq(start_of(&run, "with"), 0);
    cr_expect_eq(job_named(&run, "without")->state, SIM_JOB_REJECTED);
    simulated_free(&run);
}

Test(hyperpod, t2_borrowing_three_on_a_quota_of_five_needs_a_limit_of_60)
{
#define TEAMS                                                                                                          \
    NODES(11, "ml.g5.2xlarge") "[team a]\nquota.ml.g5.2xlarge = 6 gpus\n[team b]\nquota.ml.g5.2xlarge = 5 gpus\n"
    const char *jobs = "id,submit,runtime,team,nodes\na,0,100,a,2\nb,0,100,b,4\nmore,10,20,b,4\n";
    expect_runs(TEAMS "borrow_limit = 60\n", jobs, "a 0-100, b 0-100, more 10-30");
    expect_runs(TEAMS, jobs, "a 0-100, b 0-100, more 100-120");
#undef TEAMS
}

Test(hyperpod, t3_amounts_are_team_totals_and_are_taken_as_given)
{
    struct simulated run = simulate(NODES(8, "ml.g5.24xlarge") //
                                    "[team a]\nquota.ml.g5.24xlarge = 16 gpus, 200 cpus, 2 gib\nborrow_limit = 0\n"
                                    "[team b]\nquota.ml.g5.24xlarge = 16 gpus\n",
                                    "id,submit,runtime,team,gpus,memory_gib\nfirst,0,10,a,1,2\nsecond,0,10,a,1,1\n");
    expect_basic_amounts(&first_quota(&run, 0)->nominal, 16, 200, 2);
    expect_basic_amounts(&first_quota(&run, 1)->nominal, 16, 384, 1536);
    cr_expect_eq(start_of(&run, "second"), 10);
    simulated_free(&run);
}

#define TWO_TEAMS(rules) "[team a]\n" rules "[team b]\n" rules

Test(hyperpod, t4_a_lender_reclaims_and_then_evicts_its_own_task)
{
    const char *ini = NODES(4, "ml.g5.8xlarge") TWO_TEAMS("quota.ml.g5.8xlarge = 2 instances\nfair_share_weight = 0\n");
    const char *jobs = "id,submit,runtime,team,nodes,priority\na,0,100,a,3,1\nb1,10,100,b,2,1\nb2,20,50,b,2,2\n";
    expect_runs(ini, jobs, "a 0-10 by b1, b1 10-20 by b2, b2 20-70, b1 70-170, a 170-270");
    struct simulated run = simulate(ini, jobs);
    cr_expect_eq(wait_for(&run, "b1", SIM_WAIT_QUOTA), 50);
    simulated_free(&run);
}

Test(hyperpod, t5_reclaim_needs_no_higher_priority)
{
    expect_runs(NODES(2, "ml.g5.12xlarge")
                    TWO_TEAMS("quota.ml.g5.12xlarge = 1 instance\nborrow_limit = 100\nfair_share_weight = 0\n"),
                "id,submit,runtime,team,priority,nodes,gpus,cpus,memory_gib\n"
                "a,0,100,a,70,2,4,44,164\nb1,10,100,b,70,1,4,44,164\nb2,20,50,b,80,2,4,44,164\n",
                "a 0-10 by b1, b1 10-20 by b2, b2 20-70, b1 70-170, a 170-270");
}

Test(hyperpod, t6_quota_counts_cpus_that_the_nodes_do_not_offer)
{
    struct simulated run = simulate("[instance ml.m5.xlarge]\nallocatable_cpus = 1.93\n" NODES(4, "ml.m5.xlarge") //
                                    "[team a]\nquota.ml.m5.xlarge = 4 instances\n",
                                    "id,submit,runtime,team,tasks,cpus\nfour,0,100,a,4,1\nfifth,10,10,a,1,1\n");
    expect_basic_amounts(&first_quota(&run, 0)->nominal, 0, 16, 64);
    expect_basic_amounts(&first_quota(&run, 0)->borrow_limit, 0, 8, 32);
    cr_expect_eq(start_of(&run, "fifth"), 100);
    cr_expect_eq(wait_for(&run, "fifth", SIM_WAIT_FRAGMENTATION), 90);
    simulated_free(&run);
}

Test(hyperpod, t7_victims_go_by_priority_and_then_the_last_admitted)
{
    expect_runs(NODES(2, "ml.g5.2xlarge")
                    TWO_TEAMS("quota.ml.g5.2xlarge = 1 instance\nborrow_limit = 100\nfair_share_weight = 100\n"),
                "id,submit,runtime,team,priority,gpus\n"
                "a1,0,100,a,70,1\na2,10,100,a,70,1\na3,20,100,a,90,1\nb1,30,100,b,70,1\n",
                "a1 0-30 by b1, a2 10-20 by a3, a3 20-120, b1 30-130, a1 120-220, a2 130-230");
}

Test(hyperpod, t8_the_heavier_team_gets_idle_compute_sooner)
{
#define TEAMS                                                                                                          \
    "[team lender]\nquota.box = 4 gpus\n[team light]\nquota.box = 0 gpus\nborrow_limit = unlimited\n"                  \
    "fair_share_weight = 5\n[team heavy]\nquota.box = 0 gpus\nborrow_limit = unlimited\nfair_share_weight = 10\n"
    const char *jobs = "id,submit,runtime,team,gpus\nown,0,10,lender,4\nlight,1,10,light,4\nheavy,2,10,heavy,4\n";
    expect_runs(BOXES(1) TEAMS, jobs, "own 0-10, heavy 10-20, light 20-30");
    expect_runs(BOXES(1) "fair_share = disabled\n" TEAMS, jobs, "own 0-10, light 10-20, heavy 20-30");
#undef TEAMS
}

Test(hyperpod, t9_partitions_are_borrowed_up_to_the_limit)
{
    struct simulated run =
        simulate(NODES(1, "ml.p4d.24xlarge") "mig = 1g.5gb: 7\n" //
                                             "[team a]\nquota.ml.p4d.24xlarge = 4 mig-1g.5gb\nborrow_limit = 100\n"
                                             "[team b]\nquota.ml.p4d.24xlarge = 52 mig-1g.5gb\n",
                 "id,submit,runtime,team,tasks,mig\neight,0,10,a,8,1g.5gb\nninth,0,10,a,1,1g.5gb\n");
    expect_basic_amounts(&first_quota(&run, 0)->nominal, 0, 6, 82);
    cr_expect_eq(start_of(&run, "eight"), 0);
    cr_expect_eq(wait_for(&run, "ninth", SIM_WAIT_QUOTA), 10);
    simulated_free(&run);
}

Test(hyperpod, t10_a_fully_partitioned_node_lends_all_its_partitions)
{
    static const struct {
        const char *profile;
        unsigned on_node;
    } layouts[] = {{"1g.5gb", 56}, {"2g.10gb", 24}, {"3g.20gb", 16}, {"4g.20gb", 8}, {"7g.40gb", 8}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const char *profile = layouts[i].profile;
        struct text ini = {0}, jobs = {0};
        text_printf(
            &ini,
            NODES(1, "ml.p4d.24xlarge") "mig = %s: %u\n[scheduler]\nidle_resource_sharing = enabled\n"
                                        "[team a]\nquota.ml.p4d.24xlarge = 1 mig-%s\nborrow_limit = unlimited\n",
            profile, layouts[i].on_node / 8, profile);
        text_printf(&jobs, "id,submit,runtime,team,tasks,mig\nall,0,10,a,%u,%s\nnext,0,10,a,1,%s\n", layouts[i].on_node,
                    profile, profile);
        expect_runs(text_string(&ini), text_string(&jobs), "all 0-10, next 10-20");
        text_free(&ini);
        text_free(&jobs);
    }
}
