#include "tests/support/simulate.h"

#include <criterion/criterion.h>

TestSuite(queue_rules, .timeout = 600);

static const char *const POLICIES[] = {"fcfs", "easy", "conservative"};

/* Four nodes of one CPU. */
static struct simulated run_with(const char *policy, const char *keys, const char *csv)
{
    struct text ini = {0};
    text_printf(&ini,
                "[instance cpu]\ncpus = 1\nmemory_gib = 1\n[nodeset n]\ninstance_types = cpu\nstatic_node_count = 4\n"
                "[scheduler]\npolicy = %s\n%s",
                policy, keys);
    const struct simulated run = simulate(text_string(&ini), csv);
    text_free(&ini);
    return run;
}

static void expect_start(const char *policy, const char *keys, const char *csv, const char *id, int64_t start)
{
    struct simulated run = run_with(policy, keys, csv);
    cr_expect_eq(start_of(&run, id), start, "%s starts at %lld under %s with %s", id, (long long)start_of(&run, id),
                 policy, keys);
    simulated_free(&run);
}

/* At 10h, `early` has 9 points for age and `late` has 7. */
Test(queue_rules, each_weight_tips_the_order_at_the_stated_points)
{
    static const char *const csv = "id,submit,runtime,tasks,user\nblock,0,10h,4,ann\n"
                                   "early,1h,9h,3,ann\nlate,3h,1h,4,bob\n";
    static const struct {
        const char *too_little, *enough;
    } cases[] = {
        {"order = weighted\nsize_weight = 7.9\n", "order = weighted\nsize_weight = 8.1\n"},             /* 3/4, 1 */
        {"order = weighted\nexpansion_weight = 0.33\n", "order = weighted\nexpansion_weight = 0.34\n"}, /* 1, 7 */
        {"order = weighted\npast_use_weight = 1.9\n", "order = weighted\npast_use_weight = 2.1\n"},     /* 1, 0 */
        {"order = weighted\npast_use_weight = 1\nage_weight = 0.6\n",
         "order = weighted\npast_use_weight = 1\nage_weight = 0.4\n"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        expect_start(POLICIES[i % 2], cases[i / 2].too_little, csv, "early", 36000);
        expect_start(POLICIES[i % 2], cases[i / 2].enough, csv, "late", 36000);
    }
}

/* Ann runs for one half-life and Bob for the next, so their shares are 1/3 and 2/3. His job is 0.1 hours older. The
 * run begins late enough for the origin of the scale to have moved. */
Test(queue_rules, past_use_fades_by_its_half_life)
{
    static const char *const csv = "id,submit,runtime,tasks,user\nfirst,0,1,1,cyd\na,63h,1h,4,ann\nb,64h,1h,4,bob\n"
                                   "his,64h6m,1h,4,bob\nhers,64h12m,1h,4,ann\n";
    expect_start("easy", "order = weighted\npast_use_half_life = 1h\npast_use_weight = 0.29\n", csv, "his", 234000);
    expect_start("easy", "order = weighted\npast_use_half_life = 1h\npast_use_weight = 0.31\n", csv, "hers", 234000);
}

Test(queue_rules, backfilling_has_an_order_of_its_own)
{
    static const char *const csv = "id,submit,runtime,tasks\nlong,0,100,3\nbrief,0,10,1\nhead,1,50,4\n"
                                   "slow,2,80,1\nquick,3,20,1\n";
    expect_start("easy", "", csv, "slow", 10);
    expect_start("easy", "backfill_order = shortest\n", csv, "quick", 10);
    expect_start("easy", "backfill_order = shortest\n", csv, "head", 100);
}

Test(queue_rules, without_a_reservation_the_head_can_be_delayed)
{
    static const char *const csv = "id,submit,runtime,tasks\nrunning,0,100,3\nhead,1,50,4\nlong,2,500,1\n";
    expect_start("easy", "", csv, "head", 100);
    expect_start("easy", "head_reservation = no\n", csv, "head", 502);
}

Test(queue_rules, a_job_over_its_users_limit_blocks_no_one_and_waits_for_quota)
{
    static const char *const csv = "id,submit,runtime,tasks,user\none,0,100,1,ann\ntwo,1,100,1,ann\n"
                                   "other,2,10,3,bob\nnobody,20,10,1,\nnobody-else,20,10,1,\n";
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        struct simulated run = run_with(POLICIES[i], "max_jobs_per_user = 1\n", csv);
        cr_expect_eq(start_of(&run, "two"), 100, "%s", POLICIES[i]);
        cr_expect_eq(start_of(&run, "other"), 2, "%s", POLICIES[i]);
        cr_expect_eq(start_of(&run, "nobody-else"), 20, "%s", POLICIES[i]);
        cr_expect_eq(run.records->waits[1][SIM_WAIT_QUOTA], 99 * SIM_SECOND, "%s", POLICIES[i]);
        expect_in_story(&run, "two", "User ann has reached max_jobs_per_user, which is 1.");
        simulated_free(&run);
    }
}

Test(queue_rules, a_users_only_job_may_pass_the_limit_on_cpus)
{
    static const char *const csv = "id,submit,runtime,tasks,user\nwide,0,100,3,ann\nnarrow,1,100,1,ann\n";
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        struct simulated run = run_with(POLICIES[i], "max_cpus_per_user = 2\n", csv);
        cr_expect_eq(start_of(&run, "wide"), 0, "%s", POLICIES[i]);
        cr_expect_eq(start_of(&run, "narrow"), 100, "%s", POLICIES[i]);
        expect_in_story(&run, "narrow", "has 3 CPUs, and 1 more would pass max_cpus_per_user, which is 2.");
        simulated_free(&run);
    }
}
