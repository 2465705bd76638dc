#include "tests/study/example.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(verdict, .init = example_begin, .fini = session_end, .timeout = 600);

#define ONE_NODE                                                                                                       \
    "[instance big]\ncpus = 8\nmemory_gib = 64\ngpus = 8\nprice = 10\n[nodeset g]\ninstance_types = "                  \
    "big\nstatic_node_count = 1\n"
#define WITH_TRACE "[trace]\nfile = jobs.csv\n" ONE_NODE
#define RANDOM_JOBS "[workload w]\njobs = 80\narrivals = poisson(2/h)\nruntime = exponential(1h)\ngpus = 8\n"
#define NODES(name, count) "[variant " name "]\nnodeset.g.static_node_count = " #count "\n"

/* On one line, so that a sentence can be found wherever it was wrapped. */
#define RUN "simcluster s.ini -o out 2>&1 | tr -s ' \\n' ' '"

static void expect_words(const char *words)
{
    cr_expect(strstr(session_output(), words), "no \"%s\" in: %s", words, session_output());
}

Test(verdict, does_not_rank_a_variant_that_leaves_jobs_stuck)
{
    session_write("jobs.csv", "submit,runtime,nodes,gpus\n0,1h,1,8\n3h,1h,2,8\n3h,1h,1,8\n");
    session_write("s.ini", WITH_TRACE "[scenario]\nbaseline = three\n[scheduler]\npolicy = fcfs\n[event retire]\nat = "
                                      "2h\nnodeset.g.drained = 1\n" NODES("two", 2) NODES("three", 3));
    expect_command(RUN, 0, "Keep three.");
    expect_words("two leaves 2 jobs stuck, so it is not ranked.");
    cr_expect_null(strstr(session_output(), "two cuts"));
}

Test(verdict, does_not_keep_a_baseline_whose_waits_are_short_because_it_rejects_jobs)
{
    session_write("jobs.csv", "submit,runtime,nodes,gpus\n0,1h,2,8\n0,1h,1,8\n");
    session_write("s.ini", WITH_TRACE NODES("two", 2));
    expect_command(RUN, 0, "Choose two.");
    expect_words("base rejects 1 more job than two, so it is not ranked.");
    expect_command("printf '[goals]\\nrejected = at most 1\\n' >> s.ini; " RUN, 0, "Keep base.");
}

Test(verdict, does_not_choose_a_variant_that_kills_jobs_at_a_limit)
{
    session_write("jobs.csv", "submit,runtime,gpus\n0,5h,8\n0,5h,8\n");
    session_write("s.ini", WITH_TRACE "[partition p]\nnodesets = g\n[variant short]\npartition.p.max_time = 1h\n");
    expect_command(RUN, 0, "short lets 2 more jobs time out than base, so it is not ranked.");
}

Test(verdict, gives_a_storm_no_figures_and_no_goal)
{
    session_write("jobs.csv", "submit,runtime,gpus,team,priority\n0,5h,8,a,0\n1h,1h,8,a,9\n");
    session_write("s.ini", WITH_TRACE "[team a]\nquota.big = 8 gpus\n[variant stormy]\nscheduler.eviction_storm_limit "
                                      "= 1\n[goals]\nwait_max = at most 1d\n");
    expect_command(RUN, 3, "stormy is stopped by an eviction storm at 1h, so it is not ranked.");
    expect_words("mean wait 30m storm at 1h ");
}

Test(verdict, pairs_the_best_with_the_next_best_though_the_baseline_is_far_noisier)
{
    session_write("s.ini", ONE_NODE RANDOM_JOBS "[scenario]\nreplications = 8\n" NODES("four", 4) NODES("three", 3));
    expect_command(RUN, 0, "Choose four.");
    expect_words(" in three (");
    expect_words("That lead is beyond noise.");
}

Test(verdict, names_the_cheapest_setting_that_meets_the_goals_for_each_load)
{
    session_write("jobs.csv", "submit,runtime,gpus\n0,1h,8\n1h,1h,8\n2h,1h,8\n3h,1h,8\n");
    session_write("s.ini", WITH_TRACE "[scenario]\ncurrency = EUR\n[goals]\nwait_max = at most 0\n[sweep]\ntrace.load "
                                      "= 1 | 2\nnodeset.g.static_node_count = 1..3\n");
    expect_command(RUN, 3, "With trace.load = 1: Keep base.");
    expect_words("With trace.load = 2: Choose nodeset.g.static_node_count = 2.");
    expect_words("30.00 EUR, against 45.00 EUR");
}

Test(verdict, names_the_group_that_an_average_hides_but_not_three_jobs_that_lose_seconds)
{
    session_write("jobs.csv",
                  "submit,runtime,gpus,team,qos,priority\n0,10h,8,a,long,0\n0,10,8,a,debug,1\n0,1h,8,a,debug,1\n");
    session_write("s.ini", WITH_TRACE "[scheduler]\norder = submit\n[variant urgent]\nscheduler.order = priority\n");
    expect_command(RUN, 0, "The mean wait rises most for QOS long (from 0s to 1h).");
    expect_words("urgent: scheduler.order = priority");
    session_write("jobs.csv", "submit,runtime,gpus,team,priority\n0,1h,8,a,0\n0,1h,8,a,0\n0,1h,8,a,0\n0,10,8,b,1\n");
    expect_command(RUN, 0, "No team or other group of jobs loses by it.");
}

Test(verdict, a_goal_can_name_any_group)
{
    session_write("jobs.csv", "submit,runtime,gpus,qos\n0,1h,8,long\n0,1h,1,debug\n");
    session_write("s.ini",
                  WITH_TRACE "[goals]\nqos.debug.wait_p95 = at most 10m\nsize.4+.wait_mean = at most 0\n"
                             "instance_type.big.started_within_10m = at least 50%\nwait_weighted_mean = at most 400\n");
    expect_command("simcluster s.ini -q -o out; cut -d, -f2,6,9 out/goals.csv", 0,
                   "qos.debug.wait_p95,3600,no\nsize.4+.wait_mean,0,yes\ninstance_type.big.started_within_10m,0.5,"
                   "yes\nwait_weighted_mean,400,yes\n");
}

Test(verdict, fallback_has_a_finding_of_its_own)
{
    session_write("jobs.csv", "submit,runtime,gpus\n0,1h,8\n0,1h,8\n");
    session_write("s.ini", "[trace]\nfile = jobs.csv\n[instance big]\ncpus = 8\ngpus = 8\nprice = 10\navailable = "
                           "1\n[instance slow]\ncpus = 8\ngpus = 8\nprice = 6\nspeed = 0.5\n"
                           "[nodeset g]\ninstance_types = big, slow\nstatic_node_count = 2\n");
    expect_command(
        RUN, 0,
        "66.7% of the GPU hours ran on fallback types. That work took 1h longer in all, and cost 2.00 USD more");
}

Test(verdict, is_the_same_in_markdown_and_json)
{
    session_write("jobs.csv", "submit,runtime,gpus,team\n0,1h,8,a|b\n0,1h,8,*c*\n");
    session_write("s.ini", WITH_TRACE NODES("two", 2));
    expect_command("simcluster s.ini -o out --format markdown", 0, "**Choose two.**");
    expect_words("| a\\|b | 0s | 0s |\n| \\*c\\* | 1h | 0s (-100%) |\n");
    expect_command("simcluster s.ini -o out --format json | python3 -c 'import json, sys; it = json.load(sys.stdin); "
                   "two = it[\"variants\"][1]; "
                   "print(it[\"verdict\"][\"chosen\"], two[\"changes\"][0][\"after\"], "
                   "two[\"measures\"][\"wait_mean\"][\"difference\"][\"mean\"])'",
                   0, "two 2 -1800.0\n");
    expect_command("simcluster s.ini --format yaml", 2, "write text, markdown or json");
}

Test(verdict, unpriced_types_get_one_warning_and_only_if_cost_was_asked_about)
{
    session_write(
        "s.ini",
        "[trace]\nfile = jobs.csv\n[instance x]\ncpus = 8\ngpus = 8\n[instance y]\ncpus = 8\ngpus = 8\n"
        "[nodeset g]\ninstance_types = x\nstatic_node_count = 1\n[variant other]\nnodeset.g.instance_types = y\n");
    cr_assert_eq(session_run("simcluster s.ini -q -o out"), 0);
    cr_expect_str_empty(session_output());
    cr_assert_eq(session_run("simcluster s.ini -q -o out --reports cost"), 0);
    cr_expect_str_eq(session_output(),
                     "warning: the cost is unknown where a run uses x, y; set price in [instance NAME]\n");
    expect_command("printf '[goals]\\nperiod_cost = at most 5\\n' >> s.ini; simcluster s.ini -q -o out", 3,
                   "a run uses x, y");
    expect_command("simcluster study.ini -q -o out --set scenario.currency=EUR", 0,
                   "in US dollars and are not converted");
}
