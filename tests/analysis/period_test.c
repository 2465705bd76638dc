#include "tests/analysis/analysed.h"

TestSuite(period, .timeout = 600);

#define DRAINED NODES_OF_G(2) "[scheduler]\npolicy = fcfs\n[event retire]\nat = 2h\nnodeset.n.drained = 1\n"
#define BLOCKED_JOBS "id,submit,runtime,nodes,gpus\nfirst,0,1h,1,8\nwide,3h,1h,2,8\nlast,10h,2h,1,8\n"

Test(period, ends_at_the_last_submit_whatever_the_tail)
{
    struct analysed run =
        analyse(NODES_OF_G(1), "submit,runtime,gpus,team\n0,100h,2,a\n0,10h,6,b\n5h,3h,4,b\n10h,1h,8,b\n");
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_PERIOD_COST), 80);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_PERIOD_GPU_UTILIZATION), 1);
    EXPECT_CLOSE(measured(&run, "a", MEASURE_PERIOD_COST), 20);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_PERIOD_COST_PER_USEFUL_GPU_HOUR), 1);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_PERIOD_WAITING_JOBS), 1);
    EXPECT_CLOSE(measured_in(&run, GROUP_SIZE, "5-8", MEASURE_PERIOD_WAITING_GPU_HOURS), 8);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_COST), 101 * 8);
    analysed_free(&run);
}

Test(period, goes_on_while_a_blocked_queue_waits_and_its_nodes_are_paid_for)
{
    struct analysed run = analyse(DRAINED, BLOCKED_JOBS);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_STUCK), 2);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_WAIT_MAX), 7 * 3600);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_PERIOD_COST), 2 * 10 * 8);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_PERIOD_WAITING_GPU_HOURS), 16 + 16);
    analysed_free(&run);
}

Test(period, tells_a_stuck_job_at_until_from_one_that_waits_its_turn)
{
    struct analysed run = analyse(DRAINED "[scenario]\nuntil = 9h\n", BLOCKED_JOBS);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_JOBS), 2);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_STUCK), 1);
    analysed_free(&run);
    run = analyse(NODES_OF_G(1) "[scenario]\nuntil = 9h\n", "submit,runtime,gpus\n0,10h,8\n0,1h,8\n");
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_UNFINISHED), 2);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_STUCK), 0);
    analysed_free(&run);
}

Test(period, lets_idle_dynamic_nodes_go_after_the_last_job)
{
    struct analysed run = analyse(
        NODES_OF_G(1) "max_dynamic_node_count = 1\nboot_time = 0\nidle_timeout = 30m\n[scenario]\nuntil = 10h\n",
        "submit,runtime,nodes,gpus\n0,1h,2,8\n");
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_PERIOD_COST), (10 + 1.5) * 8);
    analysed_free(&run);
}

Test(period, has_no_figures_if_it_has_no_length)
{
    struct analysed run = analyse(NODES_OF_G(1), "submit,runtime,gpus\n0,1h,8\n0,1h,8\n");
    cr_expect(isnan(measured(&run, NULL, MEASURE_PERIOD_COST)));
    cr_expect(isnan(measured(&run, NULL, MEASURE_PERIOD_WAITING_JOBS)));
    analysed_free(&run);
}

Test(period, jobs_are_grouped_by_the_type_that_ran_them_and_by_their_qos)
{
    struct analysed run = analyse(
        NODES_OF_G(
            1) "[instance c]\ncpus = 64\nmemory_gib = 8\n[nodeset m]\ninstance_types = c\nstatic_node_count = 1\n",
        "submit,runtime,gpus,cpus,qos\n0,1h,8,1,debug\n0,1h,8,1,\n0,1h,0,64,\n");
    EXPECT_CLOSE(measured_in(&run, GROUP_INSTANCE_TYPE, "g", MEASURE_WAIT_MEAN), 1800);
    EXPECT_CLOSE(measured_in(&run, GROUP_INSTANCE_TYPE, "c", MEASURE_JOBS), 1);
    EXPECT_CLOSE(measured_in(&run, GROUP_QOS, "normal", MEASURE_WAIT_MAX), 3600);
    EXPECT_HOLDS(rows_of(&run, REPORT_JOBS), ",debug,0,5-8,g");
    analysed_free(&run);
}
