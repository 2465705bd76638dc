#include "tests/input/scenario/loaded.h"

#include "model/ratio.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

TestSuite(scenario_quotas, .fini = unload_all, .timeout = 600);

#define TEAM MACHINES "[team a]\n"
#define EIGHT_GPUS TEAM "quota.ml.p5.48xlarge = 8 gpus\n"

enum part { NOMINAL, BORROW_LIMIT, LENDING_LIMIT };

static void expect_amounts(const char *ini, enum part part, const char *expected)
{
    const struct variant *variant = load(ini);
    const struct quota *quota = variant->hierarchy.teams[0].holder.quotas;
    const struct sim_amounts *parts[] = {&quota->nominal, &quota->borrow_limit, &quota->lending_limit};
    struct text text = {0};
    amounts_write(&text, parts[part], &variant->types[quota->type]);
    cr_expect_str_eq(text_string(&text), expected, "%s gave %s", ini, text_string(&text));
    text_free(&text);
}

Test(scenario_quotas, what_is_left_out_follows_by_ratio)
{
    expect_amounts(TEAM "quota.ml.g5.24xlarge = 2 instances", NOMINAL, "8 gpus, 192 cpus, 768 gib");
    expect_amounts(TEAM "quota.ml.g5.24xlarge = 16 gpus", NOMINAL, "16 gpus, 384 cpus, 1536 gib");
    expect_amounts(TEAM "quota.ml.g5.24xlarge = 48 vCPUs", NOMINAL, "0 gpus, 48 cpus, 192 gib");
    expect_amounts(TEAM "quota.ml.g5.24xlarge = 96Gi", NOMINAL, "0 gpus, 24 cpus, 96 gib");
    expect_amounts(TEAM "quota.ml.p4d.24xlarge = 4 mig-1g.5gb", NOMINAL, "0 gpus, 6 cpus, 82 gib, 4 mig-1g.5gb");
}

Test(scenario_quotas, what_is_written_stays_even_0)
{
    expect_amounts(TEAM "quota.ml.g5.24xlarge = 16 gpus, 200 cpus, 2 gib", NOMINAL, "16 gpus, 200 cpus, 2 gib");
    expect_amounts(TEAM "quota.ml.g5.24xlarge = 4 gpus, 0 cpus", NOMINAL, "4 gpus, 0 cpus, 384 gib");
}

Test(scenario_quotas, percentages_strategies_and_absolute_limits_become_amounts)
{
    expect_amounts(EIGHT_GPUS, BORROW_LIMIT, "4 gpus, 96 cpus, 1024 gib");
    expect_amounts(EIGHT_GPUS "borrow_limit = 25%", BORROW_LIMIT, "2 gpus, 48 cpus, 512 gib");
    expect_amounts(EIGHT_GPUS "borrow_limit = 12,5", BORROW_LIMIT, "1 gpus, 24 cpus, 256 gib");
    expect_amounts(TEAM "quota.ml.m5.xlarge = 0\nborrow_limit = unlimited", BORROW_LIMIT,
                   "unlimited cpus, unlimited gib");
    expect_amounts(EIGHT_GPUS "absolute_borrow_limit.ml.p5.48xlarge = 1 gpu", BORROW_LIMIT, "1 gpus, 24 cpus, 256 gib");
    expect_amounts(EIGHT_GPUS "strategy = lend", BORROW_LIMIT, "0 gpus, 0 cpus, 0 gib");
    expect_amounts(EIGHT_GPUS "strategy = dont_lend", LENDING_LIMIT, "0 gpus, 0 cpus, 0 gib");
    expect_amounts(EIGHT_GPUS "lending_limit.ml.p5.48xlarge = 2 gpus", LENDING_LIMIT, "2 gpus, 48 cpus, 512 gib");
}

Test(scenario_quotas, an_amount_that_could_be_misread_is_refused)
{
    expect_refusal(TEAM "quota.ml.p5.48xlarge = 16", "s.ini:5:", "16 gpus");
    expect_refusal(TEAM "quota.ml.p5.48xlarge = 1,5 gpus", "s.ini:5:", "not an amount");
    expect_refusal(TEAM "quota.ml.p5.48xlarge = 1,024 gib", "s.ini:5:", "not an amount");
    expect_refusal(TEAM "quota.ml.p5.48xlarge = -1 gpus", "s.ini:5:", "not an amount");
    expect_refusal(TEAM "quota.ml.p5.48xlarge = 1e30 gpus", "s.ini:5:", "from 0 to");
    expect_refusal(TEAM "quota.ml.p5.48xlarge = 1 gpu, 2 gpus", "s.ini:5:", "second time");
    expect_refusal(TEAM "quota.ml.m5.xlarge = 1 gpu", "s.ini:5:", "no GPUs");
    expect_refusal(TEAM "lending_limit.ml.m5.xlarge = 1 cpu", "s.ini:5:", "does not list");
    expect_refusal(EIGHT_GPUS "borrow_limit = 1,000", "s.ini:6:", "ambiguous");
}

Test(scenario_quotas, cohorts_form_trees)
{
    const struct hierarchy *hierarchy =
        &load(TEAM "cohort = low\n[team b]\ncohort = none\n[team c]\n[cohort low]\nparent = top\n[cohort top]\n")
             ->hierarchy;
    const struct quota_holder *low = &hierarchy->cohorts[hierarchy->teams[0].holder.cohort];
    cr_expect_str_eq(hierarchy->cohorts[low->cohort].name, "top");
    cr_expect_eq(hierarchy->teams[1].holder.cohort, SIM_NONE);
    cr_expect_str_eq(hierarchy->cohorts[hierarchy->teams[2].holder.cohort].name, DEFAULT_COHORT);
    expect_refusal(MACHINES "[cohort a]\nparent = b\n[cohort b]\nparent = a\n", "s.ini:5:", "cycle");
    expect_refusal(MACHINES "[cohort a]\nparent = a\n", "s.ini:5:", "cycle");
}
