#include "tests/policy/slurm/cases.h"

#include <string.h>

TestSuite(slurm_limits, .timeout = 600);

#define JOBS "id,submit,runtime,time_limit,team,user,qos,cpus\n"
#define OVER_THE_CAP JOBS "a,0,100,120,lab,u,,6\nheld,5,10,60,lab,v,,4\nother,10,10,60,rest,w,,4\n"

Test(slurm_limits, a_held_job_closes_nothing_and_waits_for_quota)
{
    const char *ini = SLURM_NODES(4) "[team top]\nGrpTRES = cpu=8\n[team lab]\nparent = top\n";
    expect_starts(ini, OVER_THE_CAP, "a@0 other@10 held@100");
    struct simulated run = simulate(ini, OVER_THE_CAP);
    cr_expect_eq(run.records->waits[1][SIM_WAIT_QUOTA], 95 * SIM_SECOND);
    simulated_free(&run);
}

Test(slurm_limits, assoc_limit_stop_makes_it_close_its_partition)
{
    expect_starts(SLURM_NODES(4) "[team lab]\nGrpTRES = cpu=8\n[slurm]\nSchedulerType = sched/builtin\n"
                                 "SchedulerParameters = assoc_limit_stop\n",
                  OVER_THE_CAP, "a@0 held@100 other@100");
}

Test(slurm_limits, none_applies_unless_enforced)
{
    expect_starts(SLURM_NODES(4) "[team lab]\nGrpTRES = cpu=8\n[slurm]\nAccountingStorageEnforce = associations\n",
                  OVER_THE_CAP, "a@0 held@5 other@10");
}

Test(slurm_limits, max_jobs_is_for_each_user_and_a_qos_overrules_it)
{
    expect_starts(SLURM_NODES(4) "[team lab]\nMaxJobs = 1\n[qos wide]\nMaxJobsPerUser = 2\n",
                  JOBS "u1,0,100,120,lab,u,,1\nu2,0,10,60,lab,u,,1\nv1,0,50,60,lab,v,wide,1\n"
                       "v2,0,60,60,lab,v,wide,1\nv3,0,10,60,lab,v,wide,1\n",
                  "u1@0 v1@0 v2@0 v3@50 u2@100");
}

Test(slurm_limits, users_of_one_team_have_their_own_causes)
{
    struct simulated run = simulate(SLURM_NODES(1) "[team lab]\nuser.u.MaxJobs = 1\n",
                                    JOBS "u1,0,100,120,lab,u,,8\nu2,0,10,60,lab,u,,8\nv1,0,10,60,lab,v,,8\n");
    cr_expect_eq(run.records->waits[1][SIM_WAIT_QUOTA], 100 * SIM_SECOND);
    cr_expect_eq(run.records->waits[2][SIM_WAIT_CAPACITY], 110 * SIM_SECOND);
    simulated_free(&run);
}

static void expect_rejection(const struct simulated *run, const char *id, const char *words)
{
    const char *reason = run->records->reasons.texts.items[job_named(run, id)->reason];
    cr_expect_eq(job_named(run, id)->state, SIM_JOB_REJECTED);
    cr_expect_not_null(strstr(reason, words), "%s", reason);
}

Test(slurm_limits, a_job_that_alone_passes_a_limit_is_rejected)
{
    struct simulated run = simulate(SLURM_NODES(4) "[team lab]\nGrpTRES = cpu=4\n[qos short]\nMaxWall = 10\n",
                                    JOBS "large,0,10,60,lab,u,,6\nlong,0,10,1h,lab,u,short,1\n");
    expect_rejection(&run, "large", "GrpTRES cpu=4 of account lab");
    expect_rejection(&run, "long", "MaxWall 10m of QOS short");
    simulated_free(&run);
}

Test(slurm_limits, wrong_settings_are_refused_with_their_line)
{
    static const char *const cases[][2] = {
        {SLURM_NODES(1) "[slurm]\nSchedulerParameters = bf_windw=5\n", "did you mean bf_window?"},
        {SLURM_NODES(1) "[slurm]\nSchedulerParameters = bf_interval=0\n", "from 1 to 10800"},
        {SLURM_NODES(1) "[slurm]\nSchedulerParameters = bf_interval=-1,sched_interval=-1\n", "no job would ever start"},
        {SLURM_NODES(1) "[team a]\nGrpTRES = cpus=4\n", "cpu=16"},
        {SLURM_NODES(1) "[team a]\nparent = a\n", "cycle"},
        {SLURM_NODES(1) "[team a]\nparent = nobody\n", "no team \"nobody\""},
        {SLURM_NODES(1) "[qos a]\npreempt = a\n", "cycle"},
        {SLURM_NODES(1) "[qos a]\npreempt = nromal\n", "did you mean normal?"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct error error = simulate_refusal(NULL, cases[i][0], "submit,runtime\n0,1\n");
        cr_expect(strstr(error.message, "scenario.ini:11: ") && strstr(error.message, cases[i][1]), "%s",
                  error.message);
    }
}
