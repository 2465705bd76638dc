/* What the policy does where Kueue has no rule: nodes, time and the options that it lacks. */
#include "engine/ledger/accounts.h"
#include "tests/policy/quota/outcomes.h"

#include <criterion/criterion.h>

TestSuite(quota_rules, .timeout = 600);

#define HEADER "id,submit,runtime,team,priority,gpus\n"
#define FOUR_GPUS(name) "[team " name "]\nquota.box = 4 gpus\nborrow_limit = unlimited\n"
#define BORROWER(name) "[team " name "]\nquota.box = 0 gpus\nborrow_limit = unlimited\n"

Test(quota_rules, a_victim_holds_on_through_its_grace_period_and_no_other_is_evicted)
{
    expect_runs(BOXES(1) "preemption_grace = 30\n" FOUR_GPUS("a"),
                HEADER "old,0,100,a,1,2\nnew,1,100,a,1,2\nhigh,10,20,a,9,2\nlate,20,5,a,1,2\n",
                "old 0-100, new 1-40 by high, high 40-60, new 60-160, late 100-105");
}

Test(quota_rules, a_job_in_its_grace_period_is_the_first_victim_of_the_next_preemptor)
{
    const char *jobs = HEADER "low,0,100,c,1,4\nbig,1,100,c,5,4\nfirst,10,200,a,1,2\nsecond,20,200,b,1,2\n";
#define TEAMS FOUR_GPUS("a") FOUR_GPUS("b") BORROWER("c")
    const char *expected = "low 0-40 by first, big 1-101, first 40-240, second 40-240, low 101-201";
    expect_runs(BOXES(2) "preemption_grace = 30\n" TEAMS, jobs, expected);
    expect_runs(BOXES(2) "preemption_grace = 30\nfair_share = disabled\n" TEAMS, jobs, expected);
#undef TEAMS
}

Test(quota_rules, capacity_beyond_the_quotas_is_reached_only_by_idle_sharing)
{
    const char *jobs = HEADER "own,0,100,a,0,4\nextra,0,10,a,0,4\n";
    expect_runs(BOXES(2) FOUR_GPUS("a"), jobs, "own 0-100, extra 100-110");
    expect_runs(BOXES(2) "idle_resource_sharing = enabled\n" FOUR_GPUS("a"), jobs, "own 0-100, extra 0-10");
    expect_runs(BOXES(2) "idle_resource_sharing = enabled\n" FOUR_GPUS("a") "strategy = lend\n", jobs,
                "own 0-100, extra 100-110");
}

Test(quota_rules, the_idle_pool_follows_the_nodes)
{
    const char *ini = BOXES(2) "idle_resource_sharing = enabled\n" FOUR_GPUS("a") //
        "[event drain]\nat = 5\nnodeset.n.drained = 1\n[event resume]\nat = 50\nnodeset.n.drained = 0\n";
    struct simulated run = simulate(ini, HEADER "own,10,100,a,0,4\nextra,10,10,a,0,4\n");
    cr_expect_eq(start_of(&run, "extra"), 50);
    cr_expect_eq(wait_for(&run, "extra", SIM_WAIT_CAPACITY), 40);
    simulated_free(&run);
}

Test(quota_rules, separate_cohorts_share_one_idle_pool_and_nothing_else)
{
    expect_runs(BOXES(3) "idle_resource_sharing = enabled\n[cohort x]\n[cohort y]\n" //
                FOUR_GPUS("a") "cohort = x\n" FOUR_GPUS("b") "cohort = y\n",
                HEADER "own,0,100,a,0,4\npool,0,50,a,0,4\nmore,0,10,a,0,4\nb,20,10,b,0,4\n",
                "own 0-100, pool 0-50, b 20-30, more 50-60");
}

Test(quota_rules, a_type_that_cannot_be_had_is_passed_over)
{
    expect_runs("[instance rare]\ngpus = 4\ncpus = 16\nmemory_gib = 64\navailable = 0: 0, 50: 1\n"
                "[nodeset r]\ninstance_types = rare\nmax_dynamic_node_count = 1\nboot_time = 5\n" BOXES(1) //
                "[team a]\nquota.rare = 4 gpus\nquota.box = 4 gpus\n",
                HEADER "early,0,10,a,0,4\nlate,60,10,a,0,4\n", "early 0-10 on box, late 65-75 on rare");
}

Test(quota_rules, an_event_that_raises_a_quota_admits_a_job_that_was_too_large)
{
    struct simulated run =
        simulate(BOXES(2) "[team a]\nquota.box = 2 gpus\n[event more]\nat = 50\n"
                          "team.a.quota.box = 4 gpus\n[event less]\nat = 55\nteam.a.quota.box = 1 gpu\n",
                 HEADER "before,0,100,a,0,4\nafter,60,10,a,0,4\n");
    cr_expect_eq(wait_for(&run, "before", SIM_WAIT_QUOTA), 50);
    cr_expect_eq(end_of(&run, "before"), 150, "a lower quota evicts no one");
    cr_expect_eq(job_named(&run, "after")->state, SIM_JOB_REJECTED);
    simulated_free(&run);
}

Test(quota_rules, admission_by_placement_evicts_only_where_that_makes_room)
{
#define TEAM "placement = first_fit\n[team a]\nquota.box = 8 gpus\n"
    const char *jobs =
        HEADER "low1,0,100,a,1,2\nhigh,1,100,a,9,2\nlow2,2,100,a,2,2\nlow3,3,100,a,2,2\nbig,10,10,a,9,4\n";
    expect_runs(BOXES(2) "admission = placement\n" TEAM, jobs,
                "low1 0-10 by low2, high 1-101, low2 2-10 by big, low3 3-10 by big, low2 10-110, big 10-20, "
                "low1 20-120, low3 20-120");
    expect_runs(BOXES(2) TEAM, jobs,
                "low1 0-10 by big, high 1-101, low2 2-102, low3 3-10 by big, low3 101-201, big 101-111, low1 102-202");
#undef TEAM
}

Test(quota_rules, a_job_is_not_evicted_before_its_minimum_runtime)
{
    expect_runs(BOXES(1) "preemption_min_runtime = 30\n" FOUR_GPUS("a") BORROWER("b"),
                HEADER "borrower,0,100,b,0,4\nlender,10,10,a,0,4\n",
                "borrower 0-30 by lender, lender 30-40, borrower 40-140");
}

Test(quota_rules, least_lost_work_evicts_the_job_that_has_just_saved)
{
    const char *jobs = "id,submit,runtime,team,priority,gpus,checkpoint\n"
                       "saves,0,100,a,1,2,20\nnewer,10,100,a,1,2,\nhigh,41,10,a,9,2,\n";
    expect_runs(BOXES(1) FOUR_GPUS("a"), jobs, "saves 0-100, newer 10-41 by high, high 41-51, newer 51-151");
    expect_runs(BOXES(1) "victim_order = least_lost_work\n" FOUR_GPUS("a"), jobs,
                "saves 0-41 by high, newer 10-110, high 41-51, saves 51-111");
}

Test(quota_rules, past_use_counts_until_it_has_faded)
{
#define TEAMS FOUR_GPUS("lender") BORROWER("a") BORROWER("b")
    const char *jobs = HEADER "a1,0,1000,a,0,4\nb1,1000,10,b,0,4\nown,1010,10,lender,0,4\n"
                              "a2,1011,10,a,0,4\nb2,1012,10,b,0,4\n";
#define START "a1 0-1000, b1 1000-1010, own 1010-1020, "
    expect_runs(BOXES(1) TEAMS, jobs, START "a2 1020-1030, b2 1030-1040");
    expect_runs(BOXES(1) "usage_half_life = 1h\n" TEAMS, jobs, START "b2 1020-1030, a2 1030-1040");
    expect_runs(BOXES(1) "usage_half_life = 2\n" TEAMS, jobs, START "a2 1020-1030, b2 1030-1040");
#undef START
#undef TEAMS
}

Test(quota_rules, past_use_is_weighted_by_instance_type)
{
#define DEAR(weight)                                                                                                   \
    "[instance dear]\ngpus = 4\ncpus = 16\nmemory_gib = 64\nusage_weight = " #weight "\n[nodeset d]\n"                 \
    "instance_types = dear\nstatic_node_count = 1\n" BOXES(1) "usage_half_life = 1h\n" FOUR_GPUS("lender")             \
        BORROWER("a") "quota.dear = 4 gpus\n" BORROWER("b")
    const char *jobs = "id,submit,runtime,team,gpus,instance_types\na1,0,50,a,4,dear\nb1,0,100,b,4,box\n"
                       "own,100,10,lender,4,box\na2,101,10,a,4,box\nb2,102,10,b,4,box\n";
#define START "a1 0-50 on dear, b1 0-100 on box, own 100-110 on box, "
    expect_runs(DEAR(1), jobs, START "a2 110-120 on box, b2 120-130 on box");
    expect_runs(DEAR(4), jobs, START "b2 110-120 on box, a2 120-130 on box");
#undef START
#undef DEAR
}

Test(quota_rules, small_jobs_stop_passing_a_starving_job_of_their_team)
{
    const char *jobs = HEADER "s1,0,20,a,0,2\nbig,1,10,a,0,4\ns2,10,20,a,0,2\ns3,20,20,a,0,2\ns4,30,20,a,0,2\n";
    expect_runs(BOXES(1) FOUR_GPUS("a"), jobs, "s1 0-20, s2 10-30, s3 20-40, s4 30-50, big 50-60");
    expect_runs(BOXES(1) "starvation_limit = 15\n" FOUR_GPUS("a"), jobs,
                "s1 0-20, s2 10-30, big 30-40, s3 40-60, s4 40-60");
}

Test(quota_rules, other_borrowers_give_way_to_a_starving_job)
{
#define TEAMS FOUR_GPUS("lender") BORROWER("a") BORROWER("b")
    const char *jobs = HEADER "s1,0,20,b,0,2\nbig,1,10,a,0,4\ns2,10,20,b,0,2\ns3,20,20,b,0,2\ns4,30,20,b,0,2\n";
    expect_runs(BOXES(1) TEAMS, jobs, "s1 0-20, s2 10-30, s3 20-40, s4 30-50, big 50-60");
    expect_runs(BOXES(1) "starvation_limit = 15\n" TEAMS, jobs, "s1 0-20, s2 10-30, big 30-40, s3 40-60, s4 40-60");
#undef TEAMS
}

Test(quota_rules, an_event_can_change_a_teams_rules)
{
    const char *jobs = HEADER "borrowed,0,100,b,0,4\nowner,10,20,a,0,4\n";
#define TEAMS FOUR_GPUS("a") "reclaim = never\n" BORROWER("b")
    expect_runs(BOXES(1) TEAMS, jobs, "borrowed 0-100, owner 100-120");
    expect_runs(BOXES(1) TEAMS "[event e]\nat = 30\nteam.a.reclaim = any\n", jobs,
                "borrowed 0-30 by owner, owner 30-50, borrowed 50-150");
#undef TEAMS
}

Test(quota_rules, one_schedule_gives_one_figure_for_borrowing_under_any_policy)
{
    const char *jobs = HEADER "own,0,1h,a,0,4\nextra,0,1h,a,0,4\n";
#define TEAMS FOUR_GPUS("a") FOUR_GPUS("b")
    struct simulated runs[] = {
        simulate(BOXES(2) TEAMS, jobs),
        simulate("[instance box]\ngpus = 4\ncpus = 16\nmemory_gib = 64\n[nodeset n]\ninstance_types = box\n"
                 "static_node_count = 2\n[scheduler]\npolicy = easy\n" TEAMS,
                 jobs)};
#undef TEAMS
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        cr_expect_float_eq(runs[i].records->accounts->teams[0].borrowed_hours[SIM_GPU], 4, 1e-9);
        cr_expect_float_eq(runs[i].records->accounts->teams[1].lent_hours[SIM_GPU], 4, 1e-9);
        simulated_free(&runs[i]);
    }
}
