#include "tests/policy/batch/conservative_twin.h"
#include "tests/support/simulate.h"

#include <criterion/criterion.h>

TestSuite(conservative, .timeout = 600);

#define FOUR_CPUS                                                                                                      \
    "[instance cpu]\ncpus = 1\nmemory_gib = 1\n[nodeset n]\ninstance_types = cpu\nstatic_node_count = 4\n"             \
    "[scheduler]\npolicy = conservative\n"

Test(conservative, guards_jobs_behind_the_head_too)
{
    struct simulated run = simulate(FOUR_CPUS, "id,submit,runtime,tasks\n"
                                               "running,0,100,3\n"
                                               "head,1,50,2\n"
                                               "second,2,50,4\n"
                                               "long,3,500,1\n" /* EASY would start it, and delay `second` */
                                               "short,4,90,1\n");
    cr_expect_eq(start_of(&run, "short"), 4);
    cr_expect_eq(start_of(&run, "head"), 100);
    cr_expect_eq(start_of(&run, "second"), 150);
    cr_expect_eq(start_of(&run, "long"), 200);
    simulated_free(&run);
}

Test(conservative, an_early_end_moves_jobs_up_around_the_other_reservations)
{
    struct simulated run = simulate(FOUR_CPUS, "id,submit,runtime,time_limit,tasks\n"
                                               "early,0,10,100,2\n"
                                               "steady,0,30,30,2\n"
                                               "wide,1,50,50,4\n"     /* reserved for 100 */
                                               "filler,2,60,60,2\n"); /* for 30, which keeps `wide` from going then */
    cr_expect_eq(start_of(&run, "filler"), 10);
    cr_expect_eq(start_of(&run, "wide"), 70);
    simulated_free(&run);
}

Test(conservative, plans_with_the_boot_time_of_dynamic_nodes)
{
    struct simulated run = simulate(FOUR_CPUS "[nodeset d]\ninstance_types = cpu\nmax_dynamic_node_count = 2\n"
                                              "boot_time = 20\n",
                                    "id,submit,runtime,nodes\n"
                                    "running,0,100,4\n"
                                    "all,1,50,6\n"
                                    "too-long,2,90,2\n" /* would end at 112 */
                                    "fits,3,70,2\n");
    cr_expect_eq(start_of(&run, "fits"), 23);
    cr_expect_eq(start_of(&run, "all"), 100);
    cr_expect_eq(start_of(&run, "too-long"), 150);
    simulated_free(&run);
}

static struct simulated run_random(const char *policy, unsigned seed, const char *nodes_and_sizes)
{
    static const char *const orders[] = {
        "submit",
        "priority",
        "shortest",
        "smallest",
        "largest",
        "weighted\nsize_weight = -0.01\nexpansion_weight = 2\npast_use_weight = 0.02\npast_use_half_life = 30s",
        "submit\nbackfill_order = shortest",
        "priority\nmax_jobs_per_user = 3",
        "weighted\npast_use_weight = 1\nmax_cpus_per_user = 8"};
    struct text ini = {0};
    text_printf(&ini,
                "[scenario]\nseed = %u\n[scheduler]\npolicy = %s\norder = %s\nplacement = first_fit\n%s"
                "jobs = 30\narrivals = bursty(1/%us, 2)\nruntime = uniform(1, 40)\npriority = uniform(0, 3)\n"
                "user = choice(a, b, c)\n"
                "overestimate = choice(0.8: 1, 1: 3, uniform(1, 4): 6)\nresolution = %us\n",
                seed, policy, orders[seed % COUNT_OF(orders)], nodes_and_sizes, 3 + seed % 7, seed % 2 ? 1 : 5);
    struct simulated run = simulate_with(&conservative_twin, 0, text_string(&ini), NULL);
    text_free(&ini);
    return run;
}

static void expect_as_the_twin(const char *nodes_and_sizes)
{
    unsigned overtakings = 0;
    for (unsigned seed = 1; seed <= 120; seed++) {
        struct simulated fast = run_random("conservative", seed, nodes_and_sizes);
        struct simulated plain = run_random("twin", seed, nodes_and_sizes);
        cr_assert(same_schedule(&fast, &plain), "seed %u", seed);
        for (size_t job = 1; job < fast.trace->jobs.count; job++)
            overtakings += fast.records->jobs[job].start < fast.records->jobs[job - 1].start;
        simulated_free(&fast);
        simulated_free(&plain);
    }
    cr_expect_gt(overtakings, 300, "the scenarios must call for backfilling");
}

Test(conservative, equals_its_twin_on_uniform_places)
{
    expect_as_the_twin("[instance cpu]\ncpus = 4\nmemory_gib = 8\n[nodeset n]\ninstance_types = cpu\n"
                       "static_node_count = 3\n[workload w]\ntasks = uniform(1, 12)\n");
}

Test(conservative, equals_its_twin_on_unlike_nodes)
{
    expect_as_the_twin("[instance big]\ncpus = 8\nmemory_gib = 32\ngpus = 4\n"
                       "[instance small]\ncpus = 4\nmemory_gib = 16\ngpus = 2\n"
                       "[nodeset a]\ninstance_types = small\nstatic_node_count = 2\n"
                       "[nodeset b]\ninstance_types = big\nstatic_node_count = 2\n"
                       "[workload w]\nnodes = choice(1: 3, 2: 2, 4: 1)\ngpus = choice(0, 1, 2)\ncpus = uniform(1, 4)\n"
                       "memory_gib = uniform(1, 16)\nexclusive = choice(no: 5, yes: 1)\n");
}

Test(conservative, equals_its_twin_on_tasks_that_share_nodes)
{
    expect_as_the_twin("[instance cpu]\ncpus = 6\nmemory_gib = 16\n[nodeset n]\ninstance_types = cpu\n"
                       "static_node_count = 3\n[workload w]\ntasks = uniform(1, 6)\ncpus = uniform(1, 3)\n"
                       "memory_gib = uniform(1, 6)\n");
}
