#include "tests/analysis/analysed.h"
#include "tests/support/drawn.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(chargeback, .timeout = 600);

static const char *const RULES[] = {"use", "quota", "quota_and_loans"};

/* Four nodes cost 4 an hour. For an hour, a uses three of them, one borrowed from b, and the fourth is idle. */
Test(chargeback, splits_the_cost_by_each_rule)
{
    static const double OF_A[] = {4, 2, 3};
    for (size_t rule = 0; rule < COUNT_OF(RULES); rule++) {
        struct text ini = {0};
        text_printf(&ini,
                    "[scenario]\nchargeback = %s\n[instance t]\ngpus = 1\ncpus = 1\nprice = 1\n[nodeset "
                    "n]\ninstance_types = t\n"
                    "static_node_count = 4\n[team a]\nquota.t = 2 gpus\n[team b]\nquota.t = 2 gpus\n",
                    RULES[rule]);
        struct analysed run = analyse(text_string(&ini), "submit,runtime,team,nodes,gpus\n0,1h,a,3,1\n");
        cr_expect_float_eq(measured(&run, "a", MEASURE_BILL), OF_A[rule], 1e-9, "%s", RULES[rule]);
        cr_expect_float_eq(measured(&run, "b", MEASURE_BILL), 4 - OF_A[rule], 1e-9, "%s", RULES[rule]);
        analysed_free(&run);
        text_free(&ini);
    }
}

Test(chargeback, bills_always_sum_to_the_cost)
{
    for (uint32_t seed = 1; seed <= 90; seed++) {
        struct drawn drawn = drawn_create(seed, DRAWN_GPU_PARTS | DRAWN_LINKS | (seed % 2 ? DRAWN_ELASTIC : 0));
        struct text ini = {0};
        text_printf(&ini, "[scenario]\nchargeback = %s\nwarmup = %u\n%spolicy = %s\n", RULES[seed % 3], seed % 4 * 10,
                    text_string(&drawn.ini) + strlen("[scenario]\n"), seed % 5 ? "quota" : "easy");
        struct analysed run = analyse(text_string(&ini), text_string(&drawn.csv));
        const struct group_list *teams = &run.summary->groups[GROUP_TEAM];
        double sum = 0;
        for (size_t team = 0; team < teams->count; team++)
            sum += teams->items[team].measures.of[MEASURE_BILL];
        cr_assert_float_eq(sum, measured(&run, NULL, MEASURE_COST), 1e-9, "seed %u", seed);
        analysed_free(&run);
        text_free(&ini);
        drawn_free(&drawn);
    }
}
