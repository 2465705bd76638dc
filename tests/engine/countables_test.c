/* Countable resources, on nodes, in the cluster and in quotas. */
#include "base/random.h"
#include "tests/engine/invariants.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

TestSuite(countables, .timeout = 600);

enum { NODES = 3, CARDS = 4, LICENCES = 3, JOBS = 40, SEEDS = 25 };

#define CLUSTER                                                                                                        \
    "[instance box]\ngpus = 4\ncpus = 16\nprice = 1\nextra_resources = efa: 4\n[resource matlab]\ntotal = 3\n"         \
    "[nodeset n]\ninstance_types = box\nstatic_node_count = 3\n"

/* All jobs have their tasks on distinct nodes. */
struct drawn_needs {
    unsigned cards[JOBS], licences[JOBS];
    struct text csv;
};

static struct drawn_needs draw_needs(unsigned seed)
{
    struct drawn_needs needs = {0};
    gsl_rng *random = random_open_small((struct random_source){seed, 1, "countables", "", 0});
    text_printf(&needs.csv, "submit,runtime,time_limit,team,nodes,cpus,extra_resources\n");
    for (unsigned long job = 0, now = 0; job < JOBS; job++, now += gsl_rng_uniform_int(random, 60)) {
        needs.cards[job] = (unsigned)gsl_rng_uniform_int(random, CARDS);
        needs.licences[job] = (unsigned)gsl_rng_uniform_int(random, 2UL * LICENCES) / 2 * (job % 2);
        text_printf(&needs.csv, "%lu,%lu,600,t,", now, 30 + gsl_rng_uniform_int(random, 300));
        text_printf(&needs.csv, "%lu,2,efa: %u|matlab: %u\n", 1 + gsl_rng_uniform_int(random, 2), needs.cards[job],
                    needs.licences[job]);
    }
    gsl_rng_free(random);
    return needs;
}

/* Returns whether either resource was used up at that time. */
static bool expect_within_totals(const struct records *records, const struct drawn_needs *needs, sim_time at)
{
    unsigned cards[NODES] = {0}, licences = 0;
    for (const struct attempt_record *own = records->attempts.items;
         own < records->attempts.items + records->attempts.count; own++) {
        if (own->start > at || own->end <= at)
            continue;
        licences += needs->licences[own->job];
        for (const struct node_range *range = records->ranges.items + own->first_range;
             range < records->ranges.items + own->first_range + own->range_count; range++)
            for (uint32_t node = range->first; node < range->first + range->count; node++)
                cards[node] += needs->cards[own->job];
    }
    cr_assert(licences <= LICENCES && cards[0] <= CARDS && cards[1] <= CARDS && cards[2] <= CARDS);
    return licences == LICENCES && cards[0] == CARDS;
}

Test(countables, are_never_overdrawn_under_any_policy)
{
    static const char *const POLICIES[] = {"fcfs",  "easy",  "conservative",
                                           "slurm", "quota", "quota\nplacement = topology"};
    for (size_t policy = 0; policy < COUNT_OF(POLICIES); policy++) {
        char ini[600];
        unsigned full = 0;
        snprintf(ini, sizeof ini, CLUSTER "[team t]\nquota.box = 3 instances\n[scheduler]\npolicy = %s\n",
                 POLICIES[policy]);
        for (unsigned seed = 0; seed < SEEDS; seed++) {
            struct drawn_needs needs = draw_needs(seed);
            struct simulated run = simulate(ini, text_string(&needs.csv));
            cr_assert_null(broken_invariant(&run), "%s, seed %u: %s", POLICIES[policy], seed, broken_invariant(&run));
            for (size_t job = 0; job < JOBS; job++) {
                cr_assert_eq(run.records->jobs[job].state, SIM_JOB_COMPLETED, "%s, seed %u", POLICIES[policy], seed);
                full += expect_within_totals(run.records, &needs, run.records->jobs[job].start);
            }
            simulated_free(&run);
            text_free(&needs.csv);
        }
        cr_expect_gt(full, SEEDS, "%s", POLICIES[policy]);
    }
}

Test(countables, easy_reserves_a_licence_for_the_first_job)
{
    struct simulated run =
        simulate(CLUSTER, "id,submit,runtime,cpus,extra_resources\na,0,100,1,matlab: 2\nb,1,100,1,matlab: 3\n"
                          "long,2,500,1,matlab\nshort,3,50,1,matlab\nfree,4,500,1,\nvast,5,1,1,matlab: 4\n");
    cr_expect_eq(start_of(&run, "b"), 100);
    cr_expect_eq(start_of(&run, "long"), 200);
    cr_expect_eq(start_of(&run, "short"), 3);
    cr_expect_eq(start_of(&run, "free"), 4);
    cr_expect_eq(job_named(&run, "vast")->state, SIM_JOB_REJECTED);
    expect_in_story(&run, "b", "It needs 3 of matlab; free where it may run: 1.");
    simulated_free(&run);
}

Test(countables, quota_is_borrowed_and_reclaimed)
{
    struct simulated run = simulate(
        CLUSTER "[resource tokens]\n[team t]\nquota.box = 1 instance, 10 tokens\nabsolute_borrow_limit.box = 5 tokens\n"
                "[team u]\nquota.box = 1 instance, 10 tokens\n",
        "id,submit,runtime,team,cpus,extra_resources\na,0,100,t,1,tokens: 10\nb,1,100,t,1,tokens: 5\n"
        "c,2,100,t,1,tokens: 1\nowner,10,20,u,1,tokens: 10\n");
    cr_expect_eq(start_of(&run, "b"), 1);
    cr_expect_eq(start_of(&run, "owner"), 10);
    cr_expect_gt(job_named(&run, "b")->preemptions + job_named(&run, "a")->preemptions, 0);
    expect_in_story(&run, "c", "already holds 15 tokens against a quota of 10 tokens and a borrow limit of 5 tokens");
    simulated_free(&run);
}

Test(countables, an_unknown_one_is_named)
{
    struct simulated run = simulate(CLUSTER, "submit,runtime,extra_resources\n0,1,neuroncore: 2\n");
    cr_assert_eq(run.records->warnings.count, 1);
    cr_expect_not_null(strstr(run.records->warnings.lines[0], "neuroncore"));
    simulated_free(&run);
}
