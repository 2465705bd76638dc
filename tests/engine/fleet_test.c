#include "tests/support/simulate.h"

#include "base/text.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(fleet, .timeout = 600);

#define TYPE(name, keys) "[instance " name "]\ncpus = 8\nmemory_gib = 64\ngpus = 8\n" keys
#define NODESET(keys) TYPE("box", "") "[nodeset n]\ninstance_types = box\n" keys
#define TWO_TYPES(first_keys, keys) TYPE("a", first_keys) TYPE("b", "") "[nodeset n]\ninstance_types = a, b\n" keys
#define QUOTA "[team default]\nquota.box = 100 instances\n"

/* A line for each life: node, type, requested, ready, ended, and why. */
static void expect_lives(const struct simulated *run, const char *expected)
{
    static const char *const reasons[] = {"idle", "interrupted", "failed", "expired", "end"};
    struct text text = {0};
    for (size_t i = 0; i < run->records->lives.count; i++) {
        const struct node_life *life = &run->records->lives.items[i];
        text_printf(&text, "%u %s %d %d %d %s\n", life->node, run->variant->types[life->type].name,
                    (int)(life->requested / SIM_SECOND), (int)(life->ready / SIM_SECOND),
                    (int)(life->ended / SIM_SECOND), reasons[life->reason]);
    }
    cr_expect_str_eq(text_string(&text), expected, "got:\n%s", text_string(&text));
    text_free(&text);
}

static uint32_t nodes_at(const struct simulated *run, const char *type, sim_time second)
{
    uint32_t count = 0;
    for (size_t i = 0; i < run->records->lives.count; i++) {
        const struct node_life *life = &run->records->lives.items[i];
        count += !strcmp(run->variant->types[life->type].name, type) && life->requested <= second * SIM_SECOND &&
                 life->ended > second * SIM_SECOND;
    }
    return count;
}

Test(fleet, t12_grows_by_the_order_of_types_and_shrinks_from_the_last)
{
    struct simulated run =
        simulate("[instance ml.p5.48xlarge]\navailable = 4\n[instance ml.p4d.24xlarge]\navailable = 3\n"
                 "[nodeset n]\ninstance_types = ml.p5.48xlarge, ml.p4d.24xlarge, ml.g6.48xlarge\n"
                 "max_dynamic_node_count = 10\nstandby_node_count = 6\n",
                 "submit,runtime,nodes\n0,1000,10\n5000,1,1\n");
    cr_expect_eq(nodes_at(&run, "ml.p5.48xlarge", 500), 4);
    cr_expect_eq(nodes_at(&run, "ml.p4d.24xlarge", 500), 3);
    cr_expect_eq(nodes_at(&run, "ml.g6.48xlarge", 500), 3);
    cr_expect_eq(nodes_at(&run, "ml.p5.48xlarge", 4000), 4);
    cr_expect_eq(nodes_at(&run, "ml.p4d.24xlarge", 4000), 2);
    cr_expect_eq(nodes_at(&run, "ml.g6.48xlarge", 4000), 0);
    simulated_free(&run);
}

Test(fleet, d2_keeps_standby_nodes_that_count_toward_the_minimum)
{
    struct simulated run =
        simulate(NODESET("static_node_count = 1\nmax_dynamic_node_count = 9\nstandby_node_count = 2\n"),
                 "id,submit,runtime,nodes\nlate,9000,500,2\n");
    cr_expect_eq(nodes_at(&run, "box", 8000), 2);
    cr_expect_eq(start_of(&run, "late"), 9000);
    cr_expect_eq(nodes_at(&run, "box", 9001), 4);
    simulated_free(&run);
}

#define TWO_AND_SIX NODESET("static_node_count = 2\nmax_dynamic_node_count = 6\nboot_time = 120\n")

Test(fleet, g1_has_its_static_nodes_at_rest_and_no_more_than_both_counts)
{
    struct simulated run = simulate(TWO_AND_SIX, "id,submit,runtime,nodes\nnine,100,10,9\neight,100,10,8\n");
    cr_expect_eq(nodes_at(&run, "box", 50), 2);
    cr_expect_eq(nodes_at(&run, "box", 225), 8);
    cr_expect_eq(job_named(&run, "nine")->state, SIM_JOB_REJECTED);
    cr_expect_eq(job_named(&run, "eight")->state, SIM_JOB_COMPLETED);
    simulated_free(&run);
}

Test(fleet, g2_boots_what_a_job_lacks_and_releases_it_when_idle)
{
    static const char *const scenarios[] = {TWO_AND_SIX, TWO_AND_SIX QUOTA};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        struct simulated run = simulate(scenarios[i], "id,submit,runtime,nodes\nj,0,1000,4\nlast,2000,0,1\n");
        cr_expect_eq(start_of(&run, "j"), 120);
        cr_expect_eq(end_of(&run, "j"), 1120);
        cr_expect_eq(run.records->waits[0][SIM_WAIT_PROVISIONING], 120 * SIM_SECOND);
        expect_lives(&run, "0 box 0 0 2000 end\n1 box 0 0 2000 end\n2 box 0 120 1420 idle\n3 box 0 120 1420 idle\n");
        simulated_free(&run);
    }
}

#define HOURLY NODESET("max_dynamic_node_count = 1\nmarket = flex_start\nmax_duration = 3600s\nboot_time = 100\n")

Test(fleet, g4_reports_a_job_that_outlasts_every_node)
{
    struct simulated run = simulate(HOURLY, "id,submit,runtime,nodes\nj,0,2h,1\n");
    cr_expect_eq(job_named(&run, "j")->state, SIM_JOB_UNFINISHED);
    cr_assert_eq(run.records->attempts.count, 1);
    cr_expect_eq(run.records->attempts.items[0].outcome, OUTCOME_INTERRUPTED);
    cr_expect_eq(run.records->warnings.count, 1);
    expect_lives(&run, "0 box 0 100 3700 expired\n");
    simulated_free(&run);
}

Test(fleet, g4_with_checkpoints_the_job_finishes)
{
    struct simulated run = simulate(HOURLY, "id,submit,runtime,nodes,checkpoint\nj,0,2h,1,25m\n");
    cr_expect_eq(end_of(&run, "j"), 2 * 3700 + 100 + 1200);
    simulated_free(&run);
}

Test(fleet, gives_up_a_job_that_failures_never_let_finish)
{
    struct simulated run = simulate(NODESET("static_node_count = 1\nmtbf = 10m\n"), "id,submit,runtime\nj,0,30d\n");
    cr_expect_eq(job_named(&run, "j")->state, SIM_JOB_UNFINISHED);
    cr_expect_eq(run.records->attempts.count, 1000);
    simulated_free(&run);
}

Test(fleet, a_run_ends_when_only_faults_are_left)
{
    struct simulated run =
        simulate(NODESET("static_node_count = 2\nmtbf = 1h\n") "[event e]\nat = 5\nnodeset.n.drained = 2\n",
                 "id,submit,runtime\nfirst,0,20\nstuck,10,1\n");
    cr_expect_eq(job_named(&run, "stuck")->state, SIM_JOB_UNFINISHED);
    cr_expect_eq(job_named(&run, "stuck")->wait, 10 * SIM_SECOND);
    cr_expect_eq(run.records->end, 20 * SIM_SECOND);
    simulated_free(&run);
}

Test(fleet, a_launch_rate_spreads_requests_over_minutes)
{
    struct simulated run = simulate(NODESET("max_dynamic_node_count = 5\nlaunch_rate = 2\nboot_time = 10\n"),
                                    "submit,runtime,nodes\n0,70,5\n");
    expect_lives(&run, "0 box 0 10 200 end\n1 box 0 10 200 end\n2 box 60 70 200 end\n3 box 60 70 200 end\n"
                       "4 box 120 130 200 end\n");
    simulated_free(&run);
}

#define PATIENT(seconds)                                                                                               \
    TWO_TYPES("available = 0: 0, 300: 1\n", "max_dynamic_node_count = 1\nboot_time = 10\nfallback_wait = " seconds "\n")

Test(fleet, waits_for_the_preferred_type_only_as_long_as_told)
{
    struct simulated run = simulate(PATIENT("200"), "submit,runtime\n50,40\n");
    expect_lives(&run, "0 b 250 260 300 end\n");
    cr_expect_eq(run.records->waits[0][SIM_WAIT_PROVISIONING], 210 * SIM_SECOND);
    simulated_free(&run);
    run = simulate(PATIENT("400"), "submit,runtime\n50,40\n");
    expect_lives(&run, "0 a 300 310 350 end\n");
    simulated_free(&run);
}

Test(fleet, moves_back_once_the_node_is_idle)
{
    struct simulated run =
        simulate(TWO_TYPES("available = 0: 0, 300: 1\n", "static_node_count = 1\nboot_time = 10\nmove_back = yes\n"),
                 "submit,runtime,nodes\n0,400,1\n1,90,1\n");
    expect_lives(&run, "0 b 0 0 400 idle\n0 a 400 410 500 end\n");
    simulated_free(&run);
}

Test(fleet, the_newest_spot_node_gets_notice_and_takes_no_new_job)
{
    struct simulated run =
        simulate(TYPE("box", "available = 0: 2, 100: 1\n") "[nodeset n]\ninstance_types = box\nmax_dynamic_node_count "
                                                           "= 2\nboot_time = 0\n"
                                                           "market = spot\nspot_notice = 60\n",
                 "id,submit,runtime,gpus\nold,0,200,8\nsaved,10,120,4\nlater,110,10,4\n");
    cr_expect_eq(end_of(&run, "saved"), 130);
    cr_expect_eq(start_of(&run, "later"), 200);
    expect_lives(&run, "0 box 0 0 210 end\n1 box 10 10 160 interrupted\n");
    simulated_free(&run);
}

Test(fleet, a_waiting_job_gets_a_node_before_a_timeout_of_0_does)
{
    struct simulated run = simulate(NODESET("max_dynamic_node_count = 1\nboot_time = 10\nidle_timeout = 0\n"),
                                    "submit,runtime,nodes\n0,50,1\n1,50,1\n500,10,1\n");
    expect_lives(&run, "0 box 0 10 110 idle\n0 box 500 510 520 end\n");
    simulated_free(&run);
}

#define ONE_AND_ONE NODESET("static_node_count = 1\nmax_dynamic_node_count = 1\nboot_time = 100\n")

Test(fleet, only_an_admitted_job_takes_whichever_node_comes_first)
{
    static const char *const jobs = "id,submit,runtime,nodes\nfirst,0,30,1\nsecond,1,10,1\n";
    struct simulated run = simulate(ONE_AND_ONE QUOTA, jobs);
    cr_expect_eq(start_of(&run, "second"), 30);
    simulated_free(&run);
    run = simulate(ONE_AND_ONE, jobs);
    cr_expect_eq(start_of(&run, "second"), 101);
    simulated_free(&run);
}

Test(fleet, an_admitted_job_keeps_the_idle_node_that_it_counts_on)
{
    struct simulated run = simulate(NODESET("max_dynamic_node_count = 2\nboot_time = 100\nidle_timeout = 20\n") QUOTA,
                                    "id,submit,runtime,nodes\nfirst,0,10,1\npair,115,10,2\n");
    expect_lives(&run, "0 box 0 100 225 end\n1 box 115 215 225 end\n");
    simulated_free(&run);
}
