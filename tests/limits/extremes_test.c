/* Runs at the limits, where UBSan would report a sum that overflows. */
#include "tests/docs/session.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

TestSuite(extremes, .init = session_begin, .fini = session_end, .timeout = 600);

static const char *const POLICIES[] = {"fcfs", "easy", "conservative", "quota", "slurm"};

/* Of the first run in summary.csv. */
static double measure(const char *name)
{
    struct text command = {0};
    text_printf(&command,
                "awk -F, 'NR == 1 {for (i = 1; i <= NF; i++) if ($i == \"%s\") c = i} NR == 2 {print $c}' "
                "out/summary.csv",
                name);
    cr_assert_eq(session_run(text_string(&command)), 0);
    text_free(&command);
    return strtod(session_output(), NULL);
}

static void expect_measure(const char *policy, const char *name, double expected)
{
    const double found = measure(name);
    cr_expect(fabs(found / expected - 1) < 1e-5, "%s: %s is %g, not %g", policy, name, found, expected);
}

static void run_under(const char *policy)
{
    struct text command = {0};
    text_printf(&command, "simcluster s.ini -o out --set scheduler.policy=%s", policy);
    cr_assert_eq(session_run(text_string(&command)), 0, "%s: %s", policy, session_output());
    text_free(&command);
}

Test(extremes, the_largest_cluster_is_full_for_nearly_all_of_simulated_time)
{
    session_write("s.ini", "[trace]\nfile = t.csv\n"
                           "[instance big]\ncpus = 1000000\nmemory_gib = 976562\ngpus = 1024\nprice = 1000\n"
                           "[nodeset n]\ninstance_types = big\nstatic_node_count = 1000000\n"
                           "[scheduler]\nidle_resource_sharing = enabled\n"
                           "[team a]\nquota.big = 9000 instances\nborrow_limit = unlimited\n"
                           "[team b]\nquota.big = 9000 instances\nborrow_limit = unlimited\nreclaim = never\n");
    session_write("t.csv", "submit,runtime,time_limit,team,nodes,cpus,memory_gib,gpus\n"
                           "0,499y,499y,a,1000000,1000000,976562,1024\n"
                           "9,499y,499y,b,1000000,1000000,976562,1024\n");
    const double node_hours = 1e6 * 998 * 365 * 24;
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        run_under(POLICIES[i]);
        expect_measure(POLICIES[i], "completed", 2);
        expect_measure(POLICIES[i], "cpu_hours", node_hours * 1e6);
        expect_measure(POLICIES[i], "gpu_hours", node_hours * 1024);
        expect_measure(POLICIES[i], "memory_utilization", 1);
        expect_measure(POLICIES[i], "cost", node_hours * 1000);
    }
}

Test(extremes, waits_and_demand_add_up_to_more_than_64_bits_hold)
{
    enum { JOBS = 300000 };
    struct text csv = {0};
    text_printf(&csv, "submit,runtime,team,nodes,cpus\n0,999y,a,100,1000000\n");
    for (int i = 0; i < JOBS; i++)
        text_printf(&csv, "1,1,a,100,1000000\n");
    session_write("t.csv", text_string(&csv));
    text_free(&csv);
    session_write("s.ini", "[scenario]\nuntil = 998y\n[trace]\nfile = t.csv\n[instance big]\ncpus = 1000000\n"
                           "[nodeset n]\ninstance_types = big\nstatic_node_count = 100\n");
    run_under("fcfs");
    expect_measure("fcfs", "wait_mean", 998.0 * 365 * 86400);
}
