/* Labels, taints and flavors. */
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

TestSuite(flavors, .timeout = 600);

#define ZONES                                                                                                          \
    "[instance small]\ngpus = 2\ncpus = 8\n[instance large]\ngpus = 4\ncpus = 16\n"                                    \
    "[nodeset a]\ninstance_types = small\nstatic_node_count = 1\nfeatures = zone=a\n"                                  \
    "[nodeset b]\ninstance_types = large\nstatic_node_count = 1\nfeatures = zone=b\n"

#define expect_starts(ini, csv, ...) expect_these_starts(ini, csv, __VA_ARGS__, COUNT_OF((__VA_ARGS__)))

static void expect_these_starts(const char *ini, const char *csv, const int64_t *starts, size_t count)
{
    struct simulated run = simulate(ini, csv);
    cr_expect_eq(run.trace->jobs.count, count);
    for (size_t job = 0; job < count; job++)
        cr_expect_eq(start_of(&run, (char[]){(char)('1' + job), '\0'}), starts[job], "job %zu under\n%s", job + 1, ini);
    simulated_free(&run);
}

Test(flavors, span_types_under_one_quota)
{
    expect_starts(ZONES "[flavor any]\n[team t]\nquota.any = 5 gpus\n",
                  "id,submit,runtime,team,tasks,gpus\n1,0,10,t,5,1\n2,0,10,t,1,1\n", (int64_t[]){0, 10});
}

Test(flavors, share_nodes_and_report_loans_by_flavor)
{
    struct simulated run =
        simulate(ZONES "[flavor x]\nfeatures = zone=b\n[flavor y]\ninstance_types = large\n"
                       "[team t]\nquota.x = 1 gpus\nquota.y = 1 gpus\nborrow_limit = 100\n[team u]\nquota.y = 1 gpus\n",
                 "id,submit,runtime,team,gpus\n1,0,3600,t,1\n2,0,3600,t,2\n3,0,10,t,1\n");
    cr_expect_eq(start_of(&run, "2"), 0);
    cr_expect_eq(start_of(&run, "3"), 3600);
    expect_in_story(&run, "2", "Admitted on y");
    simulated_free(&run);
}

Test(flavors, a_selector_holds_a_job_to_the_flavors_that_have_the_label)
{
    expect_starts(
        ZONES
        "[flavor x]\nfeatures = zone=a\n[flavor y]\nfeatures = zone=b\n[team t]\nquota.x = 2 gpus\nquota.y = 2 gpus\n",
        "id,submit,runtime,team,gpus,features\n1,0,10,t,2,zone=b\n2,0,10,t,2,zone=b\n3,0,10,t,2,node.kubernetes.io/"
        "instance-type=small\n",
        (int64_t[]){0, 10, 0});
}

Test(flavors, taints_keep_jobs_off_under_every_policy)
{
    static const char *const POLICIES[] = {"fcfs", "easy", "conservative", "slurm", "quota"};
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        char ini[600];
        snprintf(ini, sizeof ini,
                 ZONES "taints = team=x, nvidia.com/gpu\n[team t]\nquota.large = 4 gpus\n[scheduler]\npolicy = %s\n",
                 POLICIES[i]);
        struct simulated run =
            simulate(ini, "id,submit,runtime,team,gpus,cpus,tolerations\n1,0,9,t,4,1,team=x\n2,0,9,t,4,1,team=y\n"
                          "3,0,9,t,0,9,team\n4,0,9,t,0,9,*\n5,0,9,t,4,1,team:NoExecute\n");
        for (size_t job = 0; job < run.trace->jobs.count; job++)
            cr_expect_eq(run.records->jobs[job].state, job == 0 || job == 3 ? SIM_JOB_COMPLETED : SIM_JOB_REJECTED,
                         "job %zu under %s", job + 1, POLICIES[i]);
        simulated_free(&run);
    }
}

Test(flavors, add_tolerations_and_demand_them)
{
    expect_starts(ZONES "taints = dear\n[flavor x]\nfeatures = zone=a\ntaints = spot\n[flavor y]\nfeatures = "
                        "zone=b\ntolerations = dear\n"
                        "[team t]\nquota.x = 2 gpus\nquota.y = 2 gpus\n",
                  "id,submit,runtime,team,gpus,tolerations\n1,0,10,t,2,\n2,0,10,t,2,\n3,1,10,t,2,spot\n",
                  (int64_t[]){0, 10, 1});
}

Test(flavors, a_trace_may_call_a_team_by_a_local_queue)
{
    const char *ini =
        ZONES "[team t]\nquota.large = 1 gpus\nlocal_queues = one/main, one/batch\n[team u]\nlocal_queues = two/main\n";
    expect_starts(ini, "id,submit,runtime,team,gpus\n1,0,10,batch,1\n2,0,10,one/main,1\n", (int64_t[]){0, 10});
    cr_expect_not_null(strstr(simulate_refusal(NULL, ini, "submit,runtime,team\n0,1,main\n").message, "several teams"));
}

Test(flavors, excluded_resources_need_no_quota)
{
    expect_starts(ZONES "[scheduler]\nexcluded_resources = cpus\n[team t]\nquota.large = 2 gpus, 0 cpus\n",
                  "id,submit,runtime,team,gpus,cpus\n1,0,10,t,2,8\n2,0,10,t,1,4\n3,0,10,t,0,4\n",
                  (int64_t[]){0, 10, 0});
}

Test(flavors, mistakes_are_refused)
{
    static const char *const CASES[][2] = {{"[flavor small]\n", "another name"},
                                           {"[flavor x]\nfeatures = zone=(\n", "not a constraint"},
                                           {"taints = a:Never\n", "must list taints"},
                                           {"[flavor x]\ninstance_types = smal\n", "not in the catalogue"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char ini[600];
        snprintf(ini, sizeof ini, ZONES "%s", CASES[i][0]);
        cr_expect_not_null(strstr(simulate_refusal(NULL, ini, "submit,runtime\n0,1\n").message, CASES[i][1]), "%s",
                           CASES[i][0]);
    }
}
