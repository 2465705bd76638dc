#include "tests/engine/invariants.h"
#include "tests/support/drawn.h"

#include <criterion/criterion.h>

TestSuite(property, .timeout = 600);

enum { SEEDS = 250, STATIC = DRAWN_GPU_PARTS | DRAWN_LINKS, ELASTIC = STATIC | DRAWN_ELASTIC };

static void hold_invariants(const char *policy, unsigned features)
{
    size_t completed = 0, lost = 0;
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        struct drawn drawn = drawn_create(seed, features);
        struct simulated run = drawn_simulate(&drawn, policy, NULL, ALL_DETAILS);
        struct simulated bare = drawn_simulate(&drawn, policy, NULL, 0);
        const char *broken = broken_invariant(&run);
        cr_assert_null(broken, "%s; " DRAWN_FORMAT, broken, DRAWN_ARGUMENTS(&drawn));
        cr_assert(same_schedule(&run, &bare), "the reports change a decision; " DRAWN_FORMAT, DRAWN_ARGUMENTS(&drawn));
        for (size_t i = 0; i < run.records->attempts.count; i++) {
            const enum outcome outcome = run.records->attempts.items[i].outcome;
            completed += outcome == OUTCOME_COMPLETED;
            lost += outcome == OUTCOME_FAILED || outcome == OUTCOME_INTERRUPTED;
        }
        simulated_free(&run);
        simulated_free(&bare);
        drawn_free(&drawn);
    }
    cr_expect_gt(completed, (size_t)5 * SEEDS);
    cr_expect_eq(lost > SEEDS / 4, (features & DRAWN_ELASTIC) != 0);
}

#define INVARIANTS(policy)                                                                                             \
    Test(property, policy##_on_static_nodes)                                                                           \
    {                                                                                                                  \
        hold_invariants(#policy, STATIC);                                                                              \
        hold_invariants(#policy, DRAWN_UNIFORM | DRAWN_LINKS);                                                         \
    }                                                                                                                  \
    Test(property, policy##_on_elastic_nodes_with_faults)                                                              \
    {                                                                                                                  \
        hold_invariants(#policy, ELASTIC);                                                                             \
    }

INVARIANTS(fcfs)
INVARIANTS(easy)
INVARIANTS(conservative)
INVARIANTS(quota)
INVARIANTS(slurm)

static bool has_life(const struct records *records, const struct node_life *life)
{
    for (size_t i = 0; i < records->lives.count; i++) {
        const struct node_life *other = &records->lives.items[i];
        if (other->node == life->node && other->ended == life->ended && other->reason == life->reason &&
            other->requested == life->requested && other->type == life->type)
            return true;
    }
    return false;
}

Test(property, every_policy_sees_the_same_shortages_and_faults)
{
    static const char *const policies[] = {"easy", "conservative", "quota", "slurm"};
    struct drawn drawn = drawn_create(1, 0);
    text_clear(&drawn.ini);
    text_printf(&drawn.ini,
                "[instance t0]\ncpus = 12\nmemory_gib = 64\ngpus = 8\navailable = shortages(300, 60, 1)\n"
                "[instance t1]\ncpus = 12\nmemory_gib = 64\ngpus = 8\n"
                "[nodeset n]\ninstance_types = t0, t1\nstatic_node_count = 4\nmarket = spot\nboot_time = 5\n"
                "mtbf = 900\nrepair_time = 20\nspot_lifetime = 1200\n[team g0]\nquota.t0 = 4 instances\n"
                "quota.t1 = 4 instances\n[scheduler]\n");
    struct simulated first = drawn_simulate(&drawn, "fcfs", NULL, 0);
    for (size_t policy = 0; policy < COUNT_OF(policies); policy++) {
        struct simulated other = drawn_simulate(&drawn, policies[policy], NULL, 0);
        unsigned by_reason[NODE_END_RUN + 1] = {0};
        for (size_t i = 0; i < first.records->lives.count; i++) {
            const struct node_life *life = &first.records->lives.items[i];
            if (life->ended >= other.records->end || life->reason == NODE_END_RUN)
                continue;
            cr_expect(has_life(other.records, life), "under %s", policies[policy]);
            by_reason[life->reason]++;
        }
        cr_expect(by_reason[NODE_END_FAILED] && by_reason[NODE_END_INTERRUPTED], "under %s", policies[policy]);
        cr_expect_not(same_schedule(&first, &other));
        simulated_free(&other);
    }
    simulated_free(&first);
    drawn_free(&drawn);
}
