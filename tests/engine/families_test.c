/* Deep queues in which nearly every job has its own CPUs and memory, and these often decide what fits. */
#include "policy/registry.h"
#include "tests/policy/batch/easy_twins.h"
#include "tests/support/drawn.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

TestSuite(families, .timeout = 600);

enum { SEEDS = 60, JOBS = 200 };

static unsigned below(unsigned *state, unsigned end)
{
    return (unsigned)rand_r(state) % end;
}

/* The first half of the seeds have none of these. */
static void draw_complications(struct text *ini, uint32_t seed)
{
    static const char *const COMPLICATIONS[] = {
        "mtbf = 20m\nrepair_time = 2m\n",
        "max_dynamic_node_count = 3\nboot_time = 40\nidle_timeout = 10\n",
        "topology = rack: 2\n",
        "[reservation r]\nnodes = a-[0-1]\nstart = 300\nduration = 100\nevery = 10m\n",
        "max_dynamic_node_count = 2\nboot_time = 90\nmtbf = 30m\nrepair_time = 5m\ntopology = rack: 3\n",
        "mtbf = 20m\nrepair_time = 2m\n[reservation r]\nnodes = a-[1-3]\nstart = 700\nduration = 300\n",
    };
    if (seed > SEEDS / 2)
        text_printf(ini, "%s", COMPLICATIONS[seed % COUNT_OF(COMPLICATIONS)]);
}

static struct drawn draw(uint32_t seed, bool quotas)
{
    static const char *const PLACEMENTS[] = {"pack", "pack", "first_fit", "spread", "least_fragmentation"};
    struct drawn drawn = {.seed = seed};
    unsigned state = seed;
    text_printf(
        &drawn.ini,
        "[instance a]\ngpus = 4\ncpus = 32\nmemory_gib = 128\n[instance b]\ngpus = 4\ncpus = 48\nmemory_gib = 96\n"
        "[nodeset a]\ninstance_types = a\nstatic_node_count = 4\n");
    draw_complications(&drawn.ini, seed);
    text_printf(&drawn.ini, "[nodeset b]\ninstance_types = b\nstatic_node_count = %u\n", seed % 3);
    if (seed % 4 == 0)
        text_printf(&drawn.ini,
                    "[event out]\nat = 500\nnodeset.a.down = 1\n[event back]\nat = 900\nnodeset.a.down = 0\n");
    for (unsigned team = 0; quotas && team < 2; team++)
        text_printf(&drawn.ini, "[team t%u]\nquota.a = 8 gpus, %u cpus, %u gib\nquota.b = %u gpus\n", team,
                    40 + below(&state, 40), 150 + below(&state, 150), seed % 3 * 2);
    text_printf(&drawn.ini, "[scheduler]\nplacement = %s\n",
                strstr(text_string(&drawn.ini), "topology") && seed % 5 < 3 ? "topology" : PLACEMENTS[seed % 5]);
    static const char *const RULES[] = {"order = shortest\n",
                                        "max_cpus_per_user = 60\n",
                                        "max_jobs_per_user = 4\n",
                                        "order = weighted\npast_use_weight = 1\n",
                                        "backfill_order = shortest\n",
                                        "",
                                        ""};
    if (!quotas)
        text_printf(&drawn.ini, "%s", RULES[seed % COUNT_OF(RULES)]);
    const unsigned most_cpus = 4 + below(&state, 20), most_memory = 16 + below(&state, 70);
    text_printf(&drawn.csv, "submit,runtime,time_limit,team,user,nodes,tasks,gpus,cpus,memory_gib\n");
    for (unsigned job = 0; job < JOBS; job++) {
        const unsigned runtime = 20 + below(&state, 200), kind = below(&state, 8);
        static const char *const SIZES[] = {"1,,1", "1,,1", "1,,1", "1,,2", "3,,4", ",3,1", "1,,0.5", "2,,0"};
        text_printf(&drawn.csv, "%u,%u,%u,t%u,u%u,%s,", job * 6, runtime, job % 9 ? runtime + below(&state, 200) : 0,
                    job % 2, job % 3, SIZES[kind]);
        const unsigned cpus = 1 + below(&state, most_cpus);
        text_printf(&drawn.csv, "%u,%u\n", cpus, 1 + below(&state, most_memory));
    }
    return drawn;
}

Test(families, easy_skips_no_job_that_could_start)
{
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        struct drawn drawn = draw(seed, false);
        struct simulated fast = drawn_simulate(&drawn, "easy", NULL, DETAIL_ATTEMPTS);
        /* The twin does not plan among windows. A limit that is never met has EASY go shape by shape. */
        const bool has_windows = strstr(text_string(&drawn.ini), "[reservation");
        if (has_windows)
            text_printf(&drawn.ini, "max_gpus_per_user = 1000\n");
        struct simulated plain = has_windows
                                     ? drawn_simulate(&drawn, "easy", NULL, DETAIL_ATTEMPTS)
                                     : drawn_simulate(&drawn, unskipping_easy.name, &unskipping_easy, DETAIL_ATTEMPTS);
        cr_assert(same_schedule(&fast, &plain), "seed %u: %s", seed, first_difference(&fast, &plain).message);
        simulated_free(&fast);
        simulated_free(&plain);
        drawn_free(&drawn);
    }
}

static void expect_causes_as_shape_by_shape(const struct sim_policy *policy, bool quotas)
{
    struct sim_policy by_shape = *policy;
    by_shape.name = "by-shape";
    by_shape.diagnose_resized = NULL;
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        struct drawn drawn = draw(seed, quotas);
        struct simulated fast = drawn_simulate(&drawn, policy->name, NULL, ALL_DETAILS);
        struct simulated plain = drawn_simulate(&drawn, by_shape.name, &by_shape, ALL_DETAILS);
        cr_assert(same_schedule(&fast, &plain), "seed %u", seed);
        for (sim_job job = 0; job < JOBS; job++)
            cr_assert_arr_eq(fast.records->waits[job], plain.records->waits[job], sizeof *fast.records->waits,
                             "seed %u, job %u", seed, job);
        for (sim_job job = 0; plain.records->window_waits && job < JOBS; job++)
            cr_assert_eq(fast.records->window_waits[job], plain.records->window_waits[job], "seed %u", seed);
        for (int cause = 0; cause < IDLE_CAUSES; cause++)
            cr_assert_eq(fast.records->idle_gpu_hours[cause], plain.records->idle_gpu_hours[cause], "seed %u", seed);
        simulated_free(&fast);
        simulated_free(&plain);
        drawn_free(&drawn);
    }
}

Test(families, have_the_wait_causes_of_their_shapes_under_batch_policies)
{
    expect_causes_as_shape_by_shape(&policy_fcfs, false);
    expect_causes_as_shape_by_shape(&policy_easy, false);
}

Test(families, have_the_wait_causes_of_their_shapes_under_quota)
{
    expect_causes_as_shape_by_shape(&policy_quota, true);
}

Test(families, have_the_wait_causes_of_their_shapes_under_slurm)
{
    expect_causes_as_shape_by_shape(&policy_slurm, false);
}
