#include "tests/support/drawn.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(order_plugin, .timeout = 600);

static const char *const POLICIES[] = {"fcfs", "easy", "conservative", "slurm"};

static double shortest_first(void *state, sim_job job)
{
    return -(double)sim_job_info(state, job).estimate;
}

/* The older job first until 50 s have passed, and from then on the newer. */
static double turning(void *state, sim_job job)
{
    return sim_now(state) < 50 * SIM_SECOND ? -(double)job : (double)job;
}

static double no_number(void *state, sim_job job)
{
    (void)state;
    return job ? NAN : 0;
}

static const struct sim_policy FIXED = {.version = SIM_POLICY_VERSION, .name = "own", .priority = shortest_first};
static const struct sim_policy CHANGING = {
    .version = SIM_POLICY_VERSION, .name = "own", .capabilities = SIM_PRIORITY_CHANGES, .priority = turning};

#define ONE_NODE "[instance cpu]\ncpus = 1\nmemory_gib = 1\n[nodeset n]\ninstance_types = cpu\nstatic_node_count = 1\n"

/* `block` ends long before its limit, so that conservative backfilling has a gap to give away. */
static const char *const JOBS = "id,submit,runtime,time_limit\nblock,0,120,6000\nlong,1,600,600\nshort,2,60,60\n";

static struct simulated run_with(const struct sim_policy *order, const char *policy)
{
    struct text ini = {0};
    text_printf(&ini, ONE_NODE "[scheduler]\npolicy = %s\n%s", policy, order ? "order_plugin = own\n" : "");
    const struct simulated run = simulate_with(order, ALL_DETAILS, text_string(&ini), JOBS);
    text_free(&ini);
    return run;
}

Test(order_plugin, decides_which_job_goes_first_under_each_policy)
{
    const struct sim_policy *const orders[] = {NULL, &FIXED, &CHANGING};
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++)
        for (size_t j = 0; j < COUNT_OF(orders); j++) {
            struct simulated run = run_with(orders[j], POLICIES[i]);
            cr_expect_eq(start_of(&run, "short") < start_of(&run, "long"), orders[j] != NULL, "%s, order %zu",
                         POLICIES[i], j);
            simulated_free(&run);
        }
}

Test(order_plugin, gives_the_schedule_of_the_built_in_order_that_it_copies)
{
    struct sim_policy asked_again = FIXED;
    asked_again.capabilities = SIM_PRIORITY_CHANGES;
    uint32_t compared = 0;
    for (uint32_t seed = 1; seed <= 400; seed++) {
        struct drawn drawn = drawn_create(seed, DRAWN_GPU_PARTS | DRAWN_LINKS);
        if (strstr(text_string(&drawn.ini), "order = shortest")) {
            const char *policy = seed % 2 ? "easy" : "conservative";
            struct simulated built_in = drawn_simulate(&drawn, policy, NULL, DETAIL_ATTEMPTS);
            text_printf(&drawn.ini, "order_plugin = own\n");
            struct simulated own = drawn_simulate(&drawn, policy, seed % 3 ? &FIXED : &asked_again, DETAIL_ATTEMPTS);
            cr_assert(same_schedule(&built_in, &own), DRAWN_FORMAT, DRAWN_ARGUMENTS(&drawn));
            compared++;
            simulated_free(&built_in);
            simulated_free(&own);
        }
        drawn_free(&drawn);
    }
    cr_expect_gt(compared, 30);
}

static void expect_refusal(const struct sim_policy *order, const char *ini, const char *words)
{
    const struct error error = simulate_refusal(order, ini, JOBS);
    cr_expect(strstr(error.message, words), "%s", error.message);
}

Test(order_plugin, mistakes_are_named)
{
    const struct sim_policy wrong = {.version = SIM_POLICY_VERSION, .name = "own", .priority = no_number};
    expect_refusal(&wrong, ONE_NODE "[scheduler]\norder_plugin = own\n", "gave job long a priority that is not a");
    expect_refusal(&FIXED, ONE_NODE "[scheduler]\npolicy = own\n", "own is a queue order; name it in order_plugin");
    expect_refusal(NULL, ONE_NODE "[scheduler]\norder_plugin = own\n", "load its plug-in with --plugin");
}
