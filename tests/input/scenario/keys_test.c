#include "tests/input/scenario/loaded.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

TestSuite(scenario_keys, .fini = unload_all, .timeout = 600);

Test(scenario_keys, keys_and_keywords_ignore_case_and_separators_but_names_do_not)
{
    const struct variant *variant = load("[NodeSet gpu]\nInstanceTypes = ml.p5.48xlarge\nstatic-node-count = 3\n"
                                         "[Team A]\nStrategy = DontLend\n[team a]\nstrategy = LendAndBorrow\n");
    cr_expect_eq(variant->nodesets[0].static_count, 3);
    cr_assert_eq(variant->hierarchy.team_count, 2);
    cr_expect_eq(variant->hierarchy.teams[0].strategy, STRATEGY_DONT_LEND);
    cr_expect_eq(variant->hierarchy.teams[1].strategy, STRATEGY_LEND_AND_BORROW);
}

Test(scenario_keys, a_mistake_gets_its_line_and_the_nearest_right_word)
{
    expect_refusal(MACHINES "boot_tme = 1m\n", "s.ini:4:", "did you mean \"boot_time\"");
    expect_refusal(MACHINES "\n; note\n[schedular]\n", "s.ini:6:", "did you mean \"scheduler\"");
    expect_refusal(MACHINES "policy = easy\n", "s.ini:4:", "belongs in [scheduler]");
    expect_refusal(MACHINES "[scheduler]\npolicy = esay\n", "s.ini:5:", "did you mean \"easy\"");
    expect_refusal(MACHINES "[team a]\nqouta.ml.p5.48xlarge = 0\n", "s.ini:5:", "\"quota.ml.p5.48xlarge\"");
    expect_refusal(MACHINES "[team a]\nquota.ml.p5.48xlarg = 0\n", "s.ini:5:", "mean \"ml.p5.48xlarge\"");
    expect_refusal(MACHINES "[scenario]\nbaseline = bse\n", "s.ini:5:", "did you mean \"base\"");
    expect_refusal(MACHINES "colour = red\n", "s.ini:4:", "simcluster keys nodeset");
}

Test(scenario_keys, a_key_given_twice_is_refused_in_any_spelling_and_across_a_reopened_section)
{
    expect_refusal(MACHINES "staticNodeCount = 5\n", "s.ini:4:", "twice in [nodeset gpu], first on line 3");
    expect_refusal(MACHINES "[team a]\n[nodeset gpu]\nstatic_node_count = 5\n", "s.ini:6:", "twice");
    expect_refusal(MACHINES "[variant v]\nnodeset.gpu.boot_time = 1\nnodeset.gpu.BootTime = 2\n", "s.ini:6:", "twice");
}

Test(scenario_keys, values_are_checked_against_type_and_range)
{
    expect_refusal(MACHINES "weight = 1.5\n", "s.ini:4:", "whole number");
    expect_refusal(MACHINES "weight = -1\n", "s.ini:4:", "from 0 to");
    expect_refusal(MACHINES "weight =\n", "s.ini:4:", "no value");
    expect_refusal(MACHINES "boot_time = never\n", "s.ini:4:", "duration");
    expect_refusal(MACHINES "mtbf = 0\n", "s.ini:4:", "is not from");
    expect_refusal(MACHINES "move_back = maybe\n", "s.ini:4:", "yes or no");
    expect_refusal(MACHINES "market = cheap\n", "s.ini:4:", "on_demand, spot");
    expect_refusal(MACHINES "[instance x]\ncpus = nan\n", "s.ini:5:", "number");
    expect_refusal(MACHINES "[scenario]\nwarmup = 2h\nuntil = 1h\n", "s.ini:5:", "shorter than until");
    expect_refusal(MACHINES "[scenario]\nname = ../x\n", "s.ini:5:", "folder");
    expect_refusal(MACHINES "[scheduler]\npriority_classes = a: 1, a: 2\n", "s.ini:5:", "twice");
}

Test(scenario_keys, broken_syntax_is_refused)
{
    expect_refusal("seed = 1\n", "s.ini:1:", "before any section");
    expect_refusal(MACHINES "[team a\n", "s.ini:4:", "not a header");
    expect_refusal(MACHINES "[team a] strategy = lend\n", "s.ini:4:", "not a header");
    expect_refusal(MACHINES "boot_time 5m\n", "s.ini:4:", "neither");
    expect_refusal("id,submit,runtime\n", "s.ini:1:", "simcluster import");
    expect_refusal(MACHINES "[team]\n", "s.ini:4:", "needs a name");
    expect_refusal(MACHINES "[scheduler main]\n", "s.ini:4:", "takes no name");
    expect_refusal("", "s.ini:", "no machines");
}

Test(scenario_keys, the_default_policy_is_quota_only_if_a_team_has_one)
{
    cr_expect_str_eq(load(MACHINES "[team a]\n")->policy->name, "easy");
    cr_expect_str_eq(load(MACHINES "[team a]\nquota.ml.p5.48xlarge = 1 instance\n")->policy->name, "quota");
}

Test(scenario_keys, keys_of_an_unused_policy_are_checked_all_the_same)
{
    cr_expect_str_eq(load(MACHINES "[slurm]\nPriorityWeightAge = 10\n")->policy->name, "easy");
    expect_refusal(MACHINES "[slurm]\nPriorityWeightAge = old\n", "s.ini:5:", "old");
}

Test(scenario_keys, a_plug_in_brings_keys_and_sections_but_cannot_redefine_one)
{
    static const struct sim_key keys[] = {
        {"lottery", "tickets", SIM_KEY_INTEGER, .fallback = "7"}, {"team", "luck", SIM_KEY_NUMBER, .high = 1}, {0}};
    static const struct sim_key clash[] = {{"nodeset", "boot_time", SIM_KEY_TEXT, .help = ""}, {0}};
    static const struct sim_policy lottery = {.name = "lottery", .keys = keys}, other = {.name = "o", .keys = clash};
    static const struct sim_policy *const good[] = {&lottery, NULL}, *const bad[] = {&other, NULL};
    const char *ini = MACHINES "[team a]\nluck = 0.5\n[scheduler]\npolicy = lottery\n";
    const struct variant *variant = load_source((struct scenario_source){.text = ini, .plugins = good});
    cr_expect_eq(variant->policy, &lottery);
    cr_expect_str_eq(value_of(variant, "lottery", NULL, "tickets"), "7");
    cr_expect_str_eq(value_of(variant, "team", "a", "luck"), "0.5");
    expect_refusal(ini, "s.ini:5:", "unknown key");
    expect_source_refusal((struct scenario_source){.text = MACHINES, .plugins = bad}, "", "second meaning");
}
