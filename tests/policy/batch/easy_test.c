#include "tests/policy/batch/easy_twins.h"
#include "tests/support/drawn.h"

#include <criterion/criterion.h>

TestSuite(easy, .timeout = 600);

#define CPUS(count, keys)                                                                                              \
    "[instance cpu]\ncpus = 1\nmemory_gib = 1\n[nodeset n]\ninstance_types = cpu\nstatic_node_count = " #count         \
    "\n[scheduler]\n" keys

static const char *const FOUR_JOBS_BEHIND_A_HEAD = "id,submit,runtime,tasks\n"
                                                   "running,0,100,5\n"
                                                   "head,1,50,7\n"
                                                   "too-long,2,99,2\n"
                                                   "just-in-time,2,98,2\n"
                                                   "spare,3,500,1\n";

Test(easy, backfills_up_to_the_shadow_time_and_on_spare_processors)
{
    struct simulated run = simulate(CPUS(8, "policy = easy\n"), FOUR_JOBS_BEHIND_A_HEAD);
    cr_expect_eq(start_of(&run, "just-in-time"), 2);
    cr_expect_eq(start_of(&run, "spare"), 3);
    cr_expect_eq(start_of(&run, "head"), 100);
    cr_expect_eq(start_of(&run, "too-long"), 150);
    simulated_free(&run);
}

Test(easy, fcfs_lets_nothing_pass)
{
    struct simulated run = simulate(CPUS(8, "policy = fcfs\n"), FOUR_JOBS_BEHIND_A_HEAD);
    cr_expect_eq(start_of(&run, "head"), 100);
    cr_expect_eq(start_of(&run, "spare"), 150);
    simulated_free(&run);
}

Test(easy, orders_the_queue_as_asked)
{
    static const struct {
        const char *ini, *first;
    } cases[] = {{CPUS(4, "order = submit\n"), "early"},
                 {CPUS(4, "order = priority\n"), "urgent"},
                 {CPUS(4, "order = shortest\n"), "brief"},
                 {CPUS(4, "order = smallest\n"), "narrow"},
                 {CPUS(4, "order = largest\n"), "wide"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct simulated run = simulate(cases[i].ini, "id,submit,runtime,tasks,priority\nblock,0,10,4,0\n"
                                                      "early,1,50,3,0\nurgent,2,50,3,9\nbrief,3,5,3,0\n"
                                                      "narrow,4,50,2,0\nwide,5,50,4,0\n");
        cr_expect_eq(start_of(&run, cases[i].first), 10, "%s", cases[i].first);
        simulated_free(&run);
    }
}

static void equals_twin(const char *policy, const struct sim_policy *twin, unsigned features, unsigned details)
{
    for (uint32_t seed = 1; seed <= 500; seed++) {
        struct drawn drawn = drawn_create(seed, features);
        struct simulated fast = drawn_simulate(&drawn, policy, NULL, details);
        struct simulated plain = drawn_simulate(&drawn, twin->name, twin, DETAIL_ATTEMPTS);
        cr_assert(same_schedule(&fast, &plain), DRAWN_FORMAT, DRAWN_ARGUMENTS(&drawn));
        simulated_free(&fast);
        simulated_free(&plain);
        drawn_free(&drawn);
    }
}

Test(easy, placement_equals_a_scan_of_the_nodes)
{
    equals_twin("fcfs", &plain_fcfs, 0, DETAIL_ATTEMPTS);
}

Test(easy, equals_its_plain_twin)
{
    equals_twin("easy", &plain_easy, DRAWN_LINKS, DETAIL_ATTEMPTS);
}

Test(easy, counts_places_again_between_and_after_outages)
{
    for (uint32_t seed = 1; seed <= 200; seed++) {
        struct drawn drawn = drawn_create(seed, DRAWN_UNIFORM);
        const char *key = seed % 2 ? "drained" : "down";
        for (unsigned event = 0; event < 4 - (seed % 5 == 0); event++)
            text_printf(&drawn.ini, "[event e%u]\nat = %u\nnodeset.*.%s = %u\n", event, (10 + seed % 60) * (event + 1),
                        key, event % 2 == 0);
        text_printf(&drawn.ini, "[scheduler]\n");
        struct simulated fast = drawn_simulate(&drawn, "easy", NULL, seed % 3 ? ALL_DETAILS : 0);
        struct simulated plain = drawn_simulate(&drawn, unskipping_easy.name, &unskipping_easy, DETAIL_ATTEMPTS);
        cr_assert(same_schedule(&fast, &plain), DRAWN_FORMAT, DRAWN_ARGUMENTS(&drawn));
        simulated_free(&fast);
        simulated_free(&plain);
        drawn_free(&drawn);
    }
}

Test(easy, counting_places_equals_placing_on_nodes)
{
    equals_twin("easy", &plain_easy, DRAWN_UNIFORM, 0);
    equals_twin("easy", &plain_easy, DRAWN_UNIFORM | DRAWN_LINKS, DETAIL_ATTEMPTS);
}

Test(easy, skips_no_job_that_could_start)
{
    equals_twin("easy", &unskipping_easy, DRAWN_GPU_PARTS, DETAIL_ATTEMPTS);
    equals_twin("easy", &unskipping_easy, DRAWN_GPU_PARTS | DRAWN_LINKS | DRAWN_ELASTIC, DETAIL_ATTEMPTS);
}

Test(easy, equals_its_twins_under_changing_orders_and_user_limits)
{
    equals_twin("fcfs", &plain_fcfs, DRAWN_QUEUE_RULES, DETAIL_ATTEMPTS);
    equals_twin("easy", &plain_easy, DRAWN_QUEUE_RULES | DRAWN_UNIFORM, 0);
    equals_twin("easy", &unskipping_easy, DRAWN_QUEUE_RULES | DRAWN_GPU_PARTS | DRAWN_LINKS | DRAWN_ELASTIC,
                ALL_DETAILS);
}
