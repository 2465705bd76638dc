#include "analysis/chart_data.h"
#include "tests/analysis/analysed.h"

Test(measures, of_a_queue_worked_out_by_hand)
{
    struct analysed run = analyse(NODES_OF_G(1), "id,submit,runtime,time_limit,gpus,team\n"
                                                 "first,0,1h,,8,a\n"
                                                 "half,0,1h,,4,b\n"
                                                 "killed,0,9h,2h,8,b\n"
                                                 "huge,0,1h,,9,b\n");
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_JOBS), 4);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_COMPLETED), 2);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_TIMEOUT), 1);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_REJECTED), 1);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_MAKESPAN), 4 * 3600);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_WAIT_MEAN), 3600);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_WAIT_P95), 1.9 * 3600);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_SLOWDOWN_MEAN), 5.0 / 3);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_GPU_HOURS), 28);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_GPU_UTILIZATION), 28.0 / 32);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_COST), 32);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_COST_IDLE), 4);
    EXPECT_CLOSE(measured(&run, "b", MEASURE_WAIT_MEAN), 1.5 * 3600);
    EXPECT_CLOSE(measured(&run, "b", MEASURE_COST), 20);
    /* a is due 4 GPU hours and gets 8; b is due 4 + 8 + 16 and gets 20. */
    const double a = 2, b = 20.0 / 28;
    EXPECT_CLOSE(measured(&run, "b", MEASURE_FAIRNESS), b);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_FAIRNESS), (a + b) * (a + b) / (2 * (a * a + b * b)));
    analysed_free(&run);
}

Test(measures, count_only_from_the_warmup_to_until)
{
    struct analysed run = analyse(NODES_OF_G(1) "[scenario]\nwarmup = 1h\nuntil = 4h\n",
                                  "submit,runtime,gpus\n0,2h,8\n1h,9h,4\n2h,1h,8\n");
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_WARMUP_JOBS), 1);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_UNFINISHED), 2);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_WAIT_MEAN), 1.5 * 3600);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_GPU_HOURS), 16);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_COST), 24);
    cr_expect(isnan(measured(&run, NULL, MEASURE_SLOWDOWN_MEAN)));
    analysed_free(&run);
}

Test(measures, a_warmup_that_takes_in_every_job_gets_a_warning)
{
    struct analysed run = analyse(NODES_OF_G(1) "[scenario]\nwarmup = 1d\n", "submit,runtime,gpus\n0,2h,8\n");
    cr_assert_eq(run.warnings.count, 1);
    EXPECT_HOLDS(run.warnings.lines[0], "during the warmup");
    analysed_free(&run);
}

Test(measures, an_unknown_price_makes_the_cost_unknown)
{
    struct analysed run = analyse(NODES_OF_G(1) "[instance own]\ncpus = 1\nmemory_gib = 1\n"
                                                "[nodeset m]\ninstance_types = own\nstatic_node_count = 1\n",
                                  "submit,runtime,gpus\n0,1h,8\n");
    cr_expect(isnan(measured(&run, NULL, MEASURE_COST)));
    cr_expect(isnan(measured(&run, NULL, MEASURE_COST_USEFUL)));
    cr_expect(isnan(measured(&run, NULL, MEASURE_COST_IDLE)));
    analysed_free(&run);
}

Test(measures, fallback_costs_time_and_money)
{
    struct analysed run =
        analyse(TYPE_G "available = 0\n[instance slow]\ncpus = 8\nmemory_gib = 64\ngpus = 8\nprice = 6\nspeed = 0.5\n"
                       "[nodeset n]\ninstance_types = g, slow\nmax_dynamic_node_count = 1\nboot_time = 30m\n",
                "submit,runtime,gpus\n0,1h,8\n");
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_FALLBACK_NODE_SHARE), 1);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_FALLBACK_GPU_SHARE), 1);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_FALLBACK_EXTRA_TIME), 3600);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_FALLBACK_EXTRA_COST), 12 - 8);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_COST_PER_USEFUL_GPU_HOUR), 15.0 / 8);
    EXPECT_ROWS(&run, REPORT_NODES, "n-0,n,slow,dynamic,0,1800,9000,end,15,1\n");
    EXPECT_ROWS(&run, REPORT_COST,
                "n,,slow,1,default,2,16,0,12,12,0,0,0\n"
                "n,,slow,1,(none),0.5,0,0,3,0,0,3,0\n");
    analysed_free(&run);
}

Test(measures, reserved_capacity_is_paid_for_when_no_node_uses_it)
{
    struct analysed run = analyse(TYPE_G "[compute block]\ninstance_types = g\nmarket = reserved\ncapacity = 3\n"
                                         "[nodeset n]\ncompute_id = block\nstatic_node_count = 1\n",
                                  "submit,runtime,gpus\n0,1h,8\n");
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_COST), 24);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_COST_IDLE), 16);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_GPU_UTILIZATION), 1);
    EXPECT_CLOSE(arrays_value(&run.summary->charts, (struct array_name){.kind = CHART_COST_RATE}, 0), 24);
    analysed_free(&run);
}

Test(measures, do_not_depend_on_the_details_recorded)
{
    const char *ini = NODES_OF_G(2) "[team a]\nquota.g = 8 gpus\n[team b]\nquota.g = 8 gpus\n";
    const char *csv = "submit,runtime,gpus,team\n0,100,8,a\n0,100,4,a\n7,31,8,b\n9,1,1,b\n";
    struct analysed full = analyse(ini, csv);
    struct simulated bare = simulate_with(NULL, 0, ini, csv);
    struct run_summary *summary = summary_create(
        &(struct finished_run){bare.variant, bare.trace, bare.records, 1, NULL}, &(struct summary_request){0}, NULL);
    cr_expect_gt(summary->overall.of[MEASURE_BORROWED_GPU_HOURS], 0);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (measure_is_column(measure, SCOPE_RUN))
            cr_expect_arr_eq(&summary->overall.of[measure], &full.summary->overall.of[measure], sizeof(double));
    cr_expect(isnan(summary->overall.of[MEASURE_RECLAIM_WAIT_MAX]));
    summary_destroy(summary);
    simulated_free(&bare);
    analysed_free(&full);
}
