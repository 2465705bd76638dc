/* Jobs that were running or waiting at time 0, and jobs that are known to have run. */
#include "base/text.h"
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <string.h>

static struct simulated run;

static void forget_run(void)
{
    simulated_free(&run);
    run = (struct simulated){0};
}

TestSuite(restore, .fini = forget_run, .timeout = 600);

static const char *const POLICIES[] = {"fcfs", "easy", "conservative", "quota", "slurm"};

#define TWO_NODES "[instance t]\ncpus = 4\n[nodeset n]\ninstance_types = t\nstatic_node_count = 2\n"
#define QUOTA "[team default]\nquota.t = 2 instances\n"
#define AT_100 "[trace]\nhistory_start = 100\n"
#define QUEUE "id,submit,runtime,time_limit,tasks,recorded_start,recorded_hosts\n"

static void run_under(const char *policy, const char *ini, const char *csv)
{
    struct text whole = {0};
    text_printf(&whole, "%s[scheduler]\npolicy = %s\n", ini, policy);
    forget_run();
    run = simulate(text_string(&whole), csv);
    text_free(&whole);
}

static uint32_t first_node_of(const char *id)
{
    for (const struct attempt_record *attempt = run.records->attempts.items;; attempt++)
        if (&run.records->jobs[attempt->job] == job_named(&run, id))
            return run.records->ranges.items[attempt->first_range].first;
}

static bool warned_of(const char *words)
{
    for (size_t i = 0; i < run.records->warnings.count; i++)
        if (strstr(run.records->warnings.lines[i], words))
            return true;
    return false;
}

/* Packed anew, both jobs would share one node and leave the other to the third. */
Test(restore, running_jobs_keep_their_nodes_and_their_elapsed_time)
{
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        run_under(
            POLICIES[i], TWO_NODES QUOTA AT_100,
            "id,submit,runtime,cpus,recorded_start,recorded_hosts\na,0,300,2,10,n-1\nb,0,200,2,20,n-0\nc,50,10,4,,\n");
        cr_expect(first_node_of("a") == 1 && first_node_of("b") == 0, "%s", POLICIES[i]);
        cr_expect(end_of(&run, "a") == 210 && end_of(&run, "b") == 120, "%s", POLICIES[i]);
        cr_expect(start_of(&run, "c") >= 120 && start_of(&run, "c") <= 123, "%s", POLICIES[i]);
    }
    expect_in_story(&run, "a", "already running, for 1m 30s");
}

Test(restore, they_run_on_drained_nodes_and_over_limits)
{
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        run_under(POLICIES[i],
                  TWO_NODES "hosts = alpha,beta\n[team default]\nquota.t = 1 cpus\nGrpJobs = 1\n[event now]\nat = "
                            "0\ndrain = beta\n" AT_100,
                  QUEUE "a,0,300,,4,10,beta\nb,0,300,,4,10,alpha\n");
        cr_expect(start_of(&run, "a") == 0 && start_of(&run, "b") == 0 && first_node_of("a") == 1, "%s", POLICIES[i]);
    }
}

Test(restore, totals_may_lie_unevenly_on_a_full_cluster)
{
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        run_under(POLICIES[i], TWO_NODES QUOTA AT_100,
                  "id,submit,runtime,nodes,total_cpus,recorded_start,recorded_hosts\nwide,0,300,2,6,10,n-[0-1]\nsmall,"
                  "0,300,1,2,20,n-1\n");
        cr_expect(start_of(&run, "wide") == 0 && start_of(&run, "small") == 0 && !warned_of("running at time 0"), "%s",
                  POLICIES[i]);
    }
}

Test(restore, nodes_that_were_powered_on_need_no_boot)
{
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        run_under(POLICIES[i],
                  "[instance t]\ncpus = 4\n[nodeset n]\ninstance_types = t\nmax_dynamic_node_count = 2\nboot_time = "
                  "5m\n" QUOTA AT_100,
                  QUEUE "a,0,300,,4,10,n-1\n");
        cr_expect(start_of(&run, "a") == 0 && end_of(&run, "a") == 210 && first_node_of("a") == 1, "%s", POLICIES[i]);
    }
}

Test(restore, a_job_whose_nodes_are_gone_moves_or_waits)
{
    run_under("easy", TWO_NODES AT_100,
              "id,submit,runtime,cpus,recorded_start,recorded_hosts\ngone,0,300,3,10,n-7\nstays,0,200,4,20,n-0\nlast,0,"
              "300,4,30,n-8\n");
    cr_expect(start_of(&run, "gone") == 0 && first_node_of("gone") == 1 && start_of(&run, "last") == 120);
    cr_expect(warned_of("1 of the jobs that were running at time 0 do not fit on their recorded nodes"));
    cr_expect(warned_of("1 of the jobs that were running at time 0 find no room"));
}

Test(restore, a_job_that_loses_its_node_starts_again_with_its_whole_runtime_and_limit)
{
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        run_under(POLICIES[i], TWO_NODES QUOTA "[event fault]\nat = 10\ndown = n-0\n" AT_100,
                  QUEUE "a,0,300,360,4,10,n-0\n");
        const struct attempt_record *again = &run.records->attempts.items[1];
        cr_assert_eq(run.records->attempts.count, 2, "%s", POLICIES[i]);
        cr_expect(again->end - again->start == 300 * SIM_SECOND && again->outcome == OUTCOME_COMPLETED, "%s",
                  POLICIES[i]);
    }
}

/* The larger job's size is worth 50 points more, and each second of age is worth one. */
Test(restore, waiting_jobs_keep_their_age_under_slurm)
{
    const char *ini = TWO_NODES AT_100 "[slurm]\nPriorityType = priority/multifactor\nPriorityWeightAge = "
                                       "600\nPriorityMaxAge = 10\nPriorityWeightJobSize = 800\n";
    run_under("slurm", ini, QUEUE "old,10,60,60,7,,\nlarge,90,60,60,8,,\n");
    cr_expect_lt(start_of(&run, "old"), start_of(&run, "large"));
    run_under("slurm", ini, QUEUE "old,70,60,60,7,,\nlarge,90,60,60,8,,\n");
    cr_expect_gt(start_of(&run, "old"), start_of(&run, "large"));
}

Test(restore, fair_share_begins_from_the_given_usage)
{
    run_under("slurm",
              TWO_NODES "[slurm]\nPriorityType = priority/multifactor\nPriorityWeightFairshare = 1000\n[team "
                        "default]\nuser.ann.RawUsage = 5000\nuser.bob.RawUsage = 100\n",
              "id,submit,runtime,tasks,user\nfirst,0,10,8,ann\nsecond,0,10,8,bob\n");
    cr_expect_lt(start_of(&run, "second"), start_of(&run, "first"));
}

#define ODD_JOBS                                                                                                       \
    "id,submit,runtime,time_limit,nodes,total_cpus,partition,features\n"                                               \
    "long,0,7200,9000,1,1,p,\nunlimited,0,7200,,1,1,p,\nuneven,0,10,,2,12,p,\nelsewhere,0,10,,1,1,gone,\npicky,0,10,," \
    "1,1,p,blue\n"
#define ODD_SITE                                                                                                       \
    TWO_NODES "features = red\n[instance big]\ncpus = 8\n[nodeset b]\ninstance_types = big\nstatic_node_count = "      \
              "1\n[partition p]\nnodesets = n, b\nmax_time = 1h\n"

Test(restore, a_job_that_really_ran_is_never_rejected)
{
    static const char *const WITHOUT_QUOTAS[] = {"easy", "conservative", "slurm"};
    for (size_t i = 0; i < COUNT_OF(WITHOUT_QUOTAS); i++) {
        run_under(WITHOUT_QUOTAS[i], ODD_SITE, ODD_JOBS);
        for (sim_job job = 0; job < run.trace->jobs.count; job++)
            cr_expect_neq(run.records->jobs[job].state, SIM_JOB_COMPLETED, "%s, job %u", WITHOUT_QUOTAS[i], job);
        run_under(WITHOUT_QUOTAS[i], ODD_SITE "[trace]\nrecorded_jobs = run\n", ODD_JOBS);
        for (sim_job job = 0; job < run.trace->jobs.count; job++)
            cr_expect_eq(run.records->jobs[job].state, SIM_JOB_COMPLETED, "%s, job %u", WITHOUT_QUOTAS[i], job);
        cr_expect(warned_of("no nodes suit 3 of the recorded jobs") && warned_of("of the recorded jobs pass a limit"));
    }
}

#define HISTORY "JobID|User|Submit|Eligible|Start|End|State|NNodes|NCPUS\n"
#define DAY "2026-01-01T"

Test(restore, a_run_that_was_requeued_by_hand_holds_its_nodes_and_then_its_hold)
{
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        run_under(POLICIES[i], TWO_NODES QUOTA "[trace]\nreplay = history\n",
                  HISTORY "1|u|" DAY "00:00:00|" DAY "00:00:00|" DAY "00:00:00|" DAY "00:10:00|REQUEUED|2|8\n"
                          "1|u|" DAY "00:10:00|" DAY "01:00:00|" DAY "01:00:00|" DAY "01:05:00|COMPLETED|2|8\n");
        const struct attempt_record *attempts = run.records->attempts.items;
        cr_assert(run.trace->jobs.count == 1 && run.records->attempts.count == 2, "%s", POLICIES[i]);
        cr_expect(attempts[0].end - attempts[0].start == 600 * SIM_SECOND &&
                  attempts[0].outcome == OUTCOME_INTERRUPTED);
        cr_expect(attempts[1].start >= SIM_HOUR && attempts[1].start <= SIM_HOUR + 63 * SIM_SECOND, "%s", POLICIES[i]);
        cr_expect_eq(attempts[1].end - attempts[1].start, 300 * SIM_SECOND);
    }
}

Test(restore, a_held_job_is_rejected_unless_it_is_given_a_time)
{
    const char *queue = "JOBID|STATE|REASON|SUBMIT_TIME|START_TIME|TIME|TIME_LIMIT|NODES|CPUS\n"
                        "1|PENDING|JobHeldUser|" DAY "00:00:00|N/A|0:00|10:00|1|1\n";
    run_under("slurm", TWO_NODES, queue);
    cr_expect_eq(job_named(&run, "1")->state, SIM_JOB_REJECTED);
    run_under("easy", TWO_NODES "[trace]\njob.1.eligible = " DAY "00:02:00\n", queue);
    cr_expect_eq(start_of(&run, "1"), 120);
}
