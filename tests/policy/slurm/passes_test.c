#include "tests/policy/slurm/cases.h"

TestSuite(slurm_passes, .timeout = 600);

#define JOBS "id,submit,runtime,time_limit,nodes\n"
#define BEHIND_A_WIDE_JOB JOBS "running,0,600,600,3\nwide,10,60,60,4\nlong,20,60,900,1\nshort,25,60,60,1\n"

Test(slurm_passes, builtin_lets_no_job_overtake)
{
    expect_starts(SLURM_NODES(4) "[slurm]\nSchedulerType = sched/builtin\n", BEHIND_A_WIDE_JOB,
                  "running@0 wide@600 long@660 short@660");
}

Test(slurm_passes, the_first_backfill_pass_is_one_interval_after_the_start)
{
    expect_starts(SLURM_NODES(4), BEHIND_A_WIDE_JOB, "running@0 short@30 wide@600 long@660");
}

Test(slurm_passes, on_a_quiet_cluster_backfill_follows_the_next_submission)
{
    expect_starts(SLURM_NODES(4), JOBS "running,0,900,900,3\nwide,1,60,60,4\na,207,10,60,1\nb,220,10,60,1\n",
                  "running@0 a@207 b@237 wide@900");
}

Test(slurm_passes, submissions_and_ends_wait_out_batch_sched_delay)
{
    expect_starts(SLURM_NODES(3), JOBS "a,5,4,60,1\nb,6,50,60,1\nc,6.5,50,60,2\n", "a@5 b@8 c@11");
}

Test(slurm_passes, jobs_past_default_queue_depth_wait_for_sched_interval)
{
    expect_starts(
        SLURM_NODES(3) "[slurm]\nSchedulerType = sched/builtin\nSchedulerParameters = default_queue_depth=1\n",
        JOBS "a,5,500,600,1\nb,5,500,600,1\nc,5,500,600,1\n", "a@5 b@5 c@60");
}

Test(slurm_passes, a_blocked_job_closes_only_its_partitions_nodes)
{
    expect_starts(SLURM_NODES(2) "[nodeset z]\ninstance_types = cpu\nstatic_node_count = 1\n"
                                 "[partition small]\nnodesets = n\n[partition all]\nnodesets = n, z\n"
                                 "[slurm]\nSchedulerType = sched/builtin\n",
                  "id,submit,runtime,nodes,partition\n"
                  "running,0,100,1,small\nblocked,10,50,2,small\noutside,20,500,1,all\nshut-out,30,10,1,all\n",
                  "running@0 outside@20 blocked@100 shut-out@150");
}

/* `second` needs the spare node from 200 s on; EASY guards only `head`. */
#define TWO_RESERVATIONS JOBS "running,0,120,120,3\nhead,1,60,60,2\nsecond,2,60,60,4\nlong,3,600,600,1\n"

Test(slurm_passes, every_job_that_backfill_reaches_gets_a_reservation)
{
    expect_starts(SLURM_NODES(4) EAGER "\n", TWO_RESERVATIONS, "running@0 head@120 second@180 long@240");
    expect_starts(SLURM_NODES(4) EAGER ",bf_job_part_count_reserve=1\n", TWO_RESERVATIONS,
                  "running@0 long@3 head@120 second@603");
    expect_starts(SLURM_NODES(4) EAGER ",bf_window=2\n", TWO_RESERVATIONS, "running@0 long@3 head@120 second@603");
}

Test(slurm_passes, backfill_stops_at_its_depth)
{
    /* The first reservation fills a plan of three intervals. */
    expect_starts(SLURM_NODES(4) EAGER ",bf_max_job_test=3\n", BEHIND_A_WIDE_JOB,
                  "running@0 wide@600 long@660 short@660");
    expect_starts(SLURM_NODES(4) EAGER ",bf_max_job_test=2\n", BEHIND_A_WIDE_JOB,
                  "running@0 wide@600 long@660 short@660");
    expect_starts(SLURM_NODES(4) EAGER ",bf_max_job_test=3,bf_node_space_size=9\n", BEHIND_A_WIDE_JOB,
                  "running@0 short@25 wide@600 long@660");
}

Test(slurm_passes, a_reservation_takes_whole_nodes)
{
    expect_starts(SLURM_NODES(1) EAGER "\n",
                  "id,submit,runtime,time_limit,nodes,cpus\nrunning,0,120,120,1,6\nhead,1,60,60,1,3\n"
                  "tiny,2,600,600,1,1\n",
                  "running@0 head@120 tiny@120");
}

/* `a` frees enough at 120 s, but B + W is 180 s, so `b` is in its batch and `head` is planned for then. */
Test(slurm_passes, the_forecast_is_the_end_of_a_batch)
{
    expect_starts(SLURM_NODES(3) EAGER "\n",
                  JOBS "a,0,120,120,1\nb,0,180,180,1\nhead,10,60,60,2\nfiller,20,120,120,1\n",
                  "a@0 b@0 filler@20 head@140");
    expect_starts(SLURM_NODES(3) EAGER "\n",
                  JOBS "b,0,240,240,1\na,0,120,120,1\nhead,10,60,60,2\nfiller,20,120,120,1\n",
                  "b@0 a@0 head@120 filler@180");
}

Test(slurm_passes, reservations_are_rounded_down_on_the_wall_clock)
{
    const char *jobs = JOBS "running,0,300,300,1\nhead,1,60,60,2\nfiller,90,180,180,1\n";
    expect_starts(SLURM_NODES(2) "[slurm]\nepoch = 0\n", jobs, "running@0 filler@90 head@300");
    expect_starts(SLURM_NODES(2) "[slurm]\nepoch = 40\n", jobs, "running@0 head@300 filler@360");
}

Test(slurm_passes, limits_are_whole_minutes_checked_every_30_seconds)
{
    const char *jobs = JOBS "lucky,10,75,60,1\nkilled,10,500,50,1\n";
    struct simulated run = simulate(SLURM_NODES(2), jobs);
    cr_expect_eq(job_named(&run, "lucky")->state, SIM_JOB_TIMEOUT);
    cr_expect_eq(end_of(&run, "lucky"), 85);
    cr_expect_eq(job_named(&run, "killed")->state, SIM_JOB_TIMEOUT);
    cr_expect_eq(end_of(&run, "killed"), 90);
    simulated_free(&run);
    run = simulate(SLURM_NODES(2) "[slurm]\nOverTimeLimit = 2\n", jobs);
    cr_expect_eq(end_of(&run, "killed"), 210);
    simulated_free(&run);
}

Test(slurm_passes, a_job_that_waits_for_its_parent_blocks_nothing)
{
    expect_starts(SLURM_NODES(2) "[slurm]\nSchedulerType = sched/builtin\n",
                  "id,submit,runtime,nodes,after\nparent,0,100,1,\nchild,5,10,2,parent\nother,10,20,1,\n",
                  "parent@0 other@10 child@100");
}

#define SHARING "id,submit,runtime,nodes,cpus,gpus\n"

Test(slurm_passes, one_node_is_the_tightest_unless_the_job_asks_for_gpus)
{
    expect_nodes(SLURM_NODES(2), SHARING "a,0,99,1,4,0\nb,0,99,1,6,0\ncpu,0,99,1,1,0\ngpu,0,99,1,1,1\n",
                 "a:0 b:1 cpu:1 gpu:0");
}

Test(slurm_passes, the_smallest_block_that_is_enough_wins_and_else_the_largest)
{
#define GAPS JOBS "a,0,10,60,3\nb,0,99,600,1\nc,0,10,60,2\nd,0,99,600,1\n"
    expect_nodes(SLURM_NODES(8), GAPS "two,20,9,60,2\n", "a:0+1+2 b:3 c:4+5 d:6 two:4+5");
    expect_nodes(SLURM_NODES(8), GAPS "four,20,9,60,4\n", "a:0+1+2 b:3 c:4+5 d:6 four:0+1+2+7");
}

Test(slurm_passes, lighter_nodes_go_first_and_lln_spreads)
{
    expect_nodes(SLURM_NODES(1) "weight = 9\n[nodeset z]\ninstance_types = cpu\nstatic_node_count = 1\nweight = 2\n",
                 SHARING "a,0,99,1,8,0\nb,0,99,1,8,0\n", "a:1 b:0");
    expect_nodes(SLURM_NODES(2) "[partition p]\nnodesets = n\nLLN = yes\n",
                 SHARING "a,0,99,1,2,0\nb,0,99,1,1,0\nc,0,99,1,1,0\n", "a:0 b:1 c:1");
}

/* `long` would reach into the reservation of `wide`, and `short` is the last job in the queue. */
Test(slurm_passes, the_last_task_of_an_array_is_backfilled_behind_one_that_got_a_reservation)
{
    expect_starts(SLURM_NODES(2) EAGER "\n",
                  "id,submit,runtime,time_limit,nodes,exclusive,array\n"
                  "first,0,600,600,1,yes,\nwide,1,60,60,2,yes,\nlong,2,900,900,1,yes,a\nshort,2,60,60,1,yes,a\n",
                  "first@0 short@2 wide@600 long@660");
}
