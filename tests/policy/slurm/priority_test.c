#include "tests/policy/slurm/cases.h"

#include <math.h>
#include <string.h>

TestSuite(slurm_priority, .timeout = 600);

#define WHOLE_NODES "[trace]\ndefault.nodes = 1\n"
#define MULTIFACTOR "[slurm]\nSchedulerType = sched/builtin\nPriorityType = priority/multifactor\n"

Test(slurm_priority, job_size_and_its_reverse)
{
    const char *jobs = "id,submit,runtime,nodes\nrunning,0,100,4\nmiddle,1,10,3\nsmall,2,10,2\nwide,3,10,4\n";
    expect_starts(SLURM_NODES(4) MULTIFACTOR "PriorityWeightJobSize = 100\n", jobs,
                  "running@0 wide@100 middle@110 small@120");
    expect_starts(SLURM_NODES(4) MULTIFACTOR "PriorityWeightJobSize = 100\nPriorityFavorSmall = yes\n", jobs,
                  "running@0 small@100 middle@110 wide@120");
}

/* At the tick of 300 s, `old` has 299 points of age against the 100 of the QOS. */
Test(slurm_priority, age_counts_only_at_ticks)
{
#define AGE_AGAINST_QOS                                                                                                \
    SLURM_NODES(1)                                                                                                     \
    MULTIFACTOR "PriorityWeightAge = 600\nPriorityMaxAge = 10\nPriorityWeightQOS = 100\n"                              \
                "[qos high]\npriority = 7\n"
    expect_starts(WHOLE_NODES AGE_AGAINST_QOS, "id,submit,runtime,qos\nrunning,0,299,\nold,1,10,\nnew,290,10,high\n",
                  "running@0 new@299 old@309");
    expect_starts(WHOLE_NODES AGE_AGAINST_QOS, "id,submit,runtime,qos\nrunning,0,301,\nold,1,10,\nnew,290,10,high\n",
                  "running@0 old@303 new@313");
}

Test(slurm_priority, the_sum_is_truncated_once)
{
    /* 10.5 + 10.5 is 21, which beats the 20 + 0 of `first`; truncating each term would tie them. */
    expect_starts(WHOLE_NODES SLURM_NODES(1) MULTIFACTOR
                  "PriorityWeightQOS = 20\nPriorityWeightAssoc = 21\n"
                  "[qos top]\npriority = 40\n[qos half]\npriority = 21\n"
                  "[team a]\npriority = 0\n[team b]\npriority = 1\n[team c]\npriority = 2\n",
                  "id,submit,runtime,qos,team\nrunning,0,50,top,c\nfirst,1,10,top,a\nsecond,2,10,half,b\n",
                  "running@0 second@50 first@60");
}

Test(slurm_priority, resources_and_nice_values_count)
{
    const char *jobs = "id,submit,runtime,cpus,gpus,priority\nrunning,0,50,8,0,0\nplain,1,10,8,0,0\n"
                       "urgent,2,10,8,0,30\ngpu,3,10,8,2,0\n";
    expect_starts(SLURM_NODES(1) MULTIFACTOR "PriorityWeightTRES = GRES/gpu=100\n", jobs,
                  "running@0 gpu@50 plain@60 urgent@70");
    expect_starts(SLURM_NODES(1) MULTIFACTOR "PriorityWeightTRES = GRES/gpu=50\nnice_from_priority = yes\n", jobs,
                  "running@0 urgent@50 gpu@60 plain@70");
}

static const struct user_standing *standing_of(const struct simulated *run, const char *user)
{
    const struct user_standing *standing = run->records->standings.items;
    const struct user_standing *end = standing + run->records->standings.count;
    while (standing < end && strcmp(run->trace->users.texts.items[standing->user], user) != 0)
        standing++;
    cr_assert_lt(standing, end, "no user %s", user);
    return standing;
}

/* Slurm's own loop, one tick at a time, for a job that costs 1 a second. */
static double usage_tick_by_tick(int start, int end, int until, int period, double half_life)
{
    const double decay = 1 - 0.693 / half_life;
    double usage = 0;
    for (int tick = period; tick - period <= until; tick += period) {
        const int ran = (end < tick ? end : tick) - (start > tick - period ? start : tick - period);
        const double charge = ran > 0 ? ran * pow(decay, ran) : 0;
        usage += end < tick ? charge : 0;
        if (tick <= until)
            usage = usage * pow(decay, period) + (end < tick ? 0 : charge);
    }
    return usage;
}

Test(slurm_priority, usage_in_closed_form_equals_slurms_ticks)
{
    struct simulated run = simulate(SLURM_NODES(4) MULTIFACTOR "PriorityDecayHalfLife = 120\n",
                                    "submit,runtime,user,cpus\n70,20000,long,3\n410,100,brief,1\n600,900,aligned,2\n"
                                    "900,29150,last,1\n");
    const struct {
        const char *user;
        int cpus, start, end;
    } jobs[] = {{"long", 3, 70, 20070}, {"brief", 1, 410, 510}, {"aligned", 2, 600, 1500}, {"last", 1, 900, 30050}};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        const double expected = jobs[i].cpus * usage_tick_by_tick(jobs[i].start, jobs[i].end, 30050, 300, 7200);
        cr_expect_float_eq(standing_of(&run, jobs[i].user)->usage, expected, expected * 1e-9, "%s", jobs[i].user);
    }
    simulated_free(&run);
}

Test(slurm_priority, billing_weights_and_the_usage_factor_set_the_charge)
{
#define BILLED                                                                                                         \
    SLURM_NODES(1)                                                                                                     \
    "[partition p]\nnodesets = n\nTRESBillingWeights = CPU=1, Mem=0.25G, GRES/gpu=8\n"                                 \
    "[qos cheap]\nUsageFactor = 0.5\n" MULTIFACTOR "PriorityDecayHalfLife = 0\n"
    const char *jobs = "submit,runtime,user,qos,cpus,memory_gib,gpus\n0,1000,u,cheap,2,16,1\n";
    struct simulated sum = simulate(BILLED, jobs), largest = simulate(BILLED "PriorityFlags = MAX_TRES\n", jobs);
    cr_expect_float_eq(standing_of(&sum, "u")->usage, (2 + 4 + 8) * 500, 1e-6);
    cr_expect_float_eq(standing_of(&largest, "u")->usage, 8 * 500, 1e-6);
    simulated_free(&sum);
    simulated_free(&largest);
}

Test(slurm_priority, usage_is_cleared_at_the_reset)
{
    struct simulated run =
        simulate(SLURM_NODES(1) MULTIFACTOR "PriorityDecayHalfLife = 0\nPriorityUsageResetPeriod = daily\n",
                 "submit,runtime,user,cpus\n0,1h,yesterday,1\n25h,1h,today,1\n");
    cr_expect_eq(standing_of(&run, "yesterday")->usage, 0);
    cr_expect_float_eq(standing_of(&run, "today")->usage, 3600, 1e-6);
    simulated_free(&run);
}

/* Five users with root, who has no usage and so is first. */
Test(slurm_priority, fair_tree_ranks_by_account_before_user)
{
    struct simulated run = simulate(SLURM_NODES(4) MULTIFACTOR "[team big]\nshares = 90\n[team small]\nshares = 10\n",
                                    "submit,runtime,team,user,cpus\n0,600,big,heavy,8\n0,600,big,light,4\n"
                                    "0,600,small,twin1,1\n0,600,small,twin2,1\n");
    cr_expect_float_eq(standing_of(&run, "light")->fair_share, 0.8, 1e-12);
    cr_expect_float_eq(standing_of(&run, "heavy")->fair_share, 0.6, 1e-12);
    cr_expect_float_eq(standing_of(&run, "twin1")->fair_share, 0.4, 1e-12);
    cr_expect_float_eq(standing_of(&run, "twin2")->fair_share, 0.4, 1e-12);
    simulated_free(&run);
}

Test(slurm_priority, tied_accounts_do_not_pool_their_users)
{
    struct simulated run = simulate(SLURM_NODES(4) MULTIFACTOR "[team early]\n[team late]\n",
                                    "submit,runtime,team,user,cpus\n0,600,early,e1,1\n0,600,early,e5,5\n"
                                    "0,600,late,l2,2\n0,600,late,l4,4\n");
    cr_expect_float_eq(standing_of(&run, "l2")->fair_share, 0.8, 1e-12);
    cr_expect_float_eq(standing_of(&run, "l4")->fair_share, 0.6, 1e-12);
    cr_expect_float_eq(standing_of(&run, "e1")->fair_share, 0.6, 1e-12);
    cr_expect_float_eq(standing_of(&run, "e5")->fair_share, 0.2, 1e-12);
    simulated_free(&run);
}

Test(slurm_priority, the_user_who_has_used_less_goes_first_after_a_tick)
{
    expect_starts(WHOLE_NODES SLURM_NODES(1) MULTIFACTOR "PriorityWeightFairshare = 1000\n",
                  "id,submit,runtime,user\na1,0,200,a\na2,1,200,a\na3,2,200,a\nb1,3,200,b\n",
                  "a1@0 a2@200 b1@400 a3@600");
}
