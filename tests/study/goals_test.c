#include "tests/study/example.h"

#include <criterion/criterion.h>

/* On one node, a waits 0 s and b waits 600 s; on four, neither waits and half of the GPUs' time is used. */
static void begin(void)
{
    example_begin();
    session_write("jobs.csv", "team,submit,runtime,gpus\na,0,600,8\nb,0,600,8\n");
    session_write("goals.ini", "[trace]\nfile = jobs.csv\n"
                               "[nodeset gpu]\ninstance_types = p4d.24xlarge\nstatic_node_count = 1\n"
                               "[variant wide]\nnodeset.gpu.static_node_count = 4\n"
                               "[goals]\n");
}

TestSuite(goals, .init = begin, .fini = session_end, .timeout = 600);

#define WITH_GOAL(line) "(cat goals.ini; echo '" line "') > s.ini; simcluster s.ini -o out"

Test(goals, a_value_on_the_bound_meets_it)
{
    expect_command(WITH_GOAL("team.*.wait_max = at most 10m"), 0, "10m met");
    expect_command(WITH_GOAL("gpu_utilization = >= 50%"), 0, "50.0% met");
    expect_command(WITH_GOAL("team.a.wait_max = at most 0"), 0, "0s met  0s met");
}

Test(goals, a_miss_names_the_worst_team_exits_with_3_and_still_writes_the_reports)
{
    expect_command(WITH_GOAL("team.*.wait_max = at most 5m") " --quiet", 3, "team.*.wait_max at most 5m: 10m for b");
    expect_command("cat out/goals.csv", 0,
                   "base,team.*.wait_max,at most,300,b,600,,,no\nwide,team.*.wait_max,at most,300,a,0,,,yes\n");
    expect_command("simcluster s.ini --variant wide -o out", 0, "wide meets all goals");
}

Test(goals, mistakes_name_the_line)
{
    expect_command(WITH_GOAL("wait_p59 = at most 1h"), 2, "s.ini:9: wait_p59: there is no measure");
    expect_command(WITH_GOAL("team.z.wait_p95 = at most 1h"), 2, "s.ini:9: team.z.wait_p95: there is no team");
    expect_command(WITH_GOAL("wait_p95 = 1h"), 2, "s.ini:9: wait_p95: \"1h\" is not a goal");
    expect_command(WITH_GOAL("gpu_utilization = at least 70"), 2, "a share such as 0.7 or 70%");
}
