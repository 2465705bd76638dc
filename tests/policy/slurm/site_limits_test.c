/* Partition QOS, limits at submission, defaults, threads and whole nodes. */
#include "tests/policy/slurm/cases.h"

#include <string.h>

TestSuite(slurm_site_limits, .timeout = 600);

#define JOBS "id,submit,runtime,time_limit,team,user,qos,cpus\n"
#define THREE_JOBS JOBS "a,0,100,120,lab,u,own,4\nb,0,50,120,lab,u,own,4\nc,0,10,120,lab,u,own,4\n"
#define SHARED_PARTITION SLURM_NODES(2) EAGER "\n[partition p]\nQOS = part\n[qos part]\nMaxTRESPerUser = cpu=8\n"

static void expect_rejection(const struct simulated *run, const char *id, const char *words)
{
    const char *reason = run->records->reasons.texts.items[job_named(run, id)->reason];
    cr_expect_eq(job_named(run, id)->state, SIM_JOB_REJECTED, "%s", id);
    cr_expect_not_null(strstr(reason, words), "%s", reason);
}

Test(slurm_site_limits, the_partitions_qos_goes_first_even_if_it_is_looser)
{
    expect_starts(SHARED_PARTITION "[qos own]\nMaxTRESPerUser = cpu=4\n", THREE_JOBS, "a@0 b@0 c@50");
    expect_starts(SHARED_PARTITION "[qos own]\nMaxTRESPerUser = cpu=4\nFlags = OverPartQOS\n", THREE_JOBS,
                  "a@0 b@100 c@150");
}

Test(slurm_site_limits, a_job_that_is_pending_for_good_keeps_its_place_among_the_submitted)
{
    const char *csv = JOBS "huge,0,10,60,lab,u,own,8\na,1,100,120,lab,u,own,1\nb,2,10,60,lab,u,own,1\n";
    struct simulated run = simulate(SLURM_NODES(2) "[qos own]\nMaxTRESPerJob = cpu=4\nMaxSubmitJobsPerUser = 2\n", csv);
    expect_rejection(&run, "huge", "MaxTRESPerJob cpu=4 of QOS own");
    expect_rejection(&run, "b", "MaxSubmitJobsPerUser=2 of QOS own");
    simulated_free(&run);
    expect_starts(SLURM_NODES(2) EAGER
                  "\n[qos own]\nMaxTRESPerJob = cpu=4\nMaxSubmitJobsPerUser = 2\nFlags = DenyOnLimit\n",
                  csv, "a@1 b@2");
}

Test(slurm_site_limits, partitions_bar_jobs_unless_a_flag_lifts_the_limit)
{
    struct simulated run =
        simulate(SLURM_NODES(2) "[partition p]\nmax_time = 10m\nMaxNodes = 1\nAllowAccounts = lab\n"
                                "[qos free]\nFlags = PartitionTimeLimit, PartitionMaxNodes\n",
                 "id,submit,runtime,time_limit,team,qos,nodes\nlong,0,10,1h,lab,,1\nwide,0,10,60,lab,,2\n"
                 "stranger,0,10,60,rest,,1\nlifted,0,20m,1h,lab,free,2\n");
    expect_rejection(&run, "long", "max_time");
    expect_rejection(&run, "wide", "MaxNodes 1 of partition p");
    expect_rejection(&run, "stranger", "does not allow its account");
    cr_expect_eq(job_named(&run, "lifted")->state, SIM_JOB_COMPLETED);
    simulated_free(&run);
}

Test(slurm_site_limits, a_job_with_no_limit_is_killed_at_the_default)
{
    static const struct {
        const char *ini;
        sim_time end;
    } cases[] = {
        {SLURM_NODES(1) "[partition p]\nmax_time = 9m\nDefaultTime = 2\n[qos normal]\nMaxWall = 5\n", 120 * SIM_SECOND},
        {SLURM_NODES(1) "[partition p]\nmax_time = 9m\n[qos normal]\nMaxWall = 5\n", 300 * SIM_SECOND},
        {SLURM_NODES(1) "[partition p]\nmax_time = 9m\n", 540 * SIM_SECOND},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct simulated run = simulate(cases[i].ini, "id,submit,runtime\na,0,1h\n");
        cr_expect_eq(job_named(&run, "a")->end, cases[i].end, "case %zu", i);
        cr_expect_eq(job_named(&run, "a")->state, SIM_JOB_TIMEOUT);
        simulated_free(&run);
    }
}

/* `a` puts 80 minutes into the balance, and `b` needs 40. The tick at 3 minutes leaves 56. */
Test(slurm_site_limits, running_minutes_fall_at_ticks_and_ends_only)
{
    const char *csv = JOBS "a,0,500,10m,lab,u,,8\nb,0,10,10m,lab,u,,4\n";
    expect_starts(SLURM_NODES(2) "[team lab]\nGrpTRESRunMins = cpu=100\n" EAGER "\n", csv, "a@0 b@500");
    expect_starts(SLURM_NODES(2) "[team lab]\nGrpTRESRunMins = cpu=100\n" EAGER
                                 "\nPriorityType = priority/multifactor\nPriorityCalcPeriod = 1\n",
                  csv, "a@0 b@180");
}

Test(slurm_site_limits, a_limit_on_nodes_counts_each_node_once)
{
    expect_starts(SLURM_NODES(3) "[team lab]\nGrpTRES = node=1\n" EAGER "\n", THREE_JOBS, "a@0 b@0 c@50");
}

#define THREADS                                                                                                        \
    "[scheduler]\npolicy = slurm\n[instance cpu]\ncpus = 8\nmemory_gib = 32\nthreads_per_core = 2\n"                   \
    "[nodeset n]\ninstance_types = cpu\nstatic_node_count = 1\n"

Test(slurm_site_limits, no_two_jobs_share_a_core)
{
    const char *csv = JOBS "a,0,100,120,lab,u,,3\nb,0,50,120,lab,u,,3\nc,0,10,120,lab,u,,1\n";
    expect_starts(THREADS EAGER "\n", csv, "a@0 b@0 c@50");
    expect_starts(THREADS "[team lab]\nGrpTRES = cpu=6\n" EAGER "\n", csv, "a@0 c@0 b@100");
    expect_starts(THREADS "[team lab]\nGrpTRES = cpu=6\n" EAGER "\nSelectTypeParameters = CR_CPU\n", csv,
                  "a@0 b@0 c@50");
}

Test(slurm_site_limits, default_memory_keeps_jobs_apart_unless_memory_is_not_scheduled)
{
    const char *csv = JOBS "a,0,100,120,lab,u,,2\nb,0,50,120,lab,u,,2\n";
    expect_starts(SLURM_NODES(1) EAGER "\nDefMemPerCPU = 10G\n", csv, "a@0 b@100");
    expect_starts(SLURM_NODES(1) EAGER "\nDefMemPerCPU = 10G\n[partition p]\nDefMemPerCPU = 8G\n", csv, "a@0 b@0");
    expect_starts(SLURM_NODES(1) EAGER "\nDefMemPerCPU = 10G\nSelectTypeParameters = CR_Core\n", csv, "a@0 b@0");
}

Test(slurm_site_limits, an_exclusive_partition_gives_whole_nodes)
{
    expect_starts(SLURM_NODES(2) "[partition p]\nOverSubscribe = EXCLUSIVE\n" EAGER "\n", THREE_JOBS, "a@0 b@0 c@50");
}

Test(slurm_site_limits, a_parameters_own_key_goes_before_the_list)
{
    const char *csv = "id,submit,runtime,time_limit,nodes\nfirst,0,3600,3600,1\nwide,0,600,600,2\nlong,5,60,7200,1\n";
    expect_starts(SLURM_NODES(2) EAGER ",bf_window=90\n", csv, "first@0 wide@3600 long@4200");
    expect_starts(SLURM_NODES(2) EAGER ",bf_window=90\nbf_window = 30\n", csv, "first@0 long@5 wide@3600");
}
