#include "tests/input/scenario/loaded.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

TestSuite(overrides, .fini = unload_all, .timeout = 600);

#define TEAMS MACHINES "[team a]\nquota.ml.p5.48xlarge = 8 gpus\n[team b]\nquota.ml.p5.48xlarge = 16 gpus\n"

Test(overrides, a_star_stands_for_every_name_and_later_lines_win)
{
    const struct variant *variant = load(TEAMS "[variant v]\nteam.*.borrow_limit = 10\nteam.b.borrow_limit = 20\n");
    cr_expect_str_eq(variant->name, "v");
    cr_expect_str_eq(value_of(variant, "team", "a", "borrow_limit"), "10");
    cr_expect_str_eq(value_of(variant, "team", "b", "borrow_limit"), "20");
}

Test(overrides, variants_do_not_see_each_other)
{
    const struct variant *variant = load(TEAMS "[variant v]\nteam.a.borrow_limit = 10\n[variant w]\n");
    cr_expect_str_eq(value_of(variant, "team", "a", "borrow_limit"), "50");
    cr_expect_eq(scenario_variant_count(last_scenario()), 3);
}

Test(overrides, the_longest_name_with_dots_is_meant)
{
    const struct variant *variant =
        load(MACHINES "[team a]\n[team a.quota]\n[variant v]\nteam.a.quota.strategy = lend\n"
                      "team.a.quota.ml.p5.48xlarge = 8 gpus\ninstance.ml.p5.48xlarge.price = 2\n");
    cr_expect_str_eq(value_of(variant, "team", "a.quota", "strategy"), "lend");
    cr_expect_str_eq(value_of(variant, "team", "a", "quota.ml.p5.48xlarge"), "8 gpus");
    cr_expect_eq(variant->types[0].price, 2);
}

Test(overrides, the_command_line_changes_every_variant_except_where_it_has_its_own_value)
{
    const struct override set[] = {{"team.*.borrow_limit", "70", {.file = "--set"}}};
    const struct variant *variant = load_source((struct scenario_source){
        .text = TEAMS "[variant v]\nteam.a.borrow_limit = 10\n", .overrides = set, .override_count = 1});
    cr_expect_str_eq(value_of(variant, "team", "a", "borrow_limit"), "10");
    cr_expect_str_eq(value_of(variant, "team", "b", "borrow_limit"), "70");
}

Test(overrides, an_empty_value_removes_a_key)
{
    const struct variant *variant = load(TEAMS "[variant v]\nteam.a.quota.ml.p5.48xlarge =\n");
    cr_expect_eq(variant->hierarchy.teams[0].holder.quota_count, 0);
    cr_expect_eq(variant->hierarchy.teams[1].holder.quota_count, 1);
}

Test(overrides, one_that_leads_nowhere_is_refused_even_in_a_variant_that_is_not_run)
{
    expect_refusal(TEAMS "[variant v]\nteam.nobody.strategy = lend\n[variant w]\n", "s.ini:9:", "no [team nobody]");
    expect_refusal(TEAMS "[variant v]\nteam.A.strategy = lend\n", "s.ini:9:", "did you mean \"a\"");
    expect_refusal(TEAMS "[variant v]\ncohort.*.fair_share_weight = 2\n", "s.ini:9:", "matches nothing");
    expect_refusal(TEAMS "[variant v]\npolicy = easy\n", "s.ini:9:", "not a path");
    expect_refusal(TEAMS "[variant v]\nteam.a.strategy = share\n[variant w]\n", "s.ini:9:", "not one of");
    expect_refusal(TEAMS "[sweep]\nteam.a.borow_limit = 1 | 2\n", "s.ini:9:", "borrow_limit");
    expect_refusal(TEAMS "[variant v]\nscenario.baseline = v\n", "s.ini:9:", "set it in [scenario]");
    expect_refusal(TEAMS "[sweep]\nscenario.name = a | b\n", "s.ini:9:", "set it in [scenario]");
    expect_refusal(TEAMS "[variant base]\nteam.a.strategy = lend\n", "s.ini:8:", "another name");
}

Test(overrides, events_apply_in_order_of_time_and_build_on_each_other)
{
    const struct variant *variant = load(TEAMS "[event late]\nat = 2d\nteam.a.borrow_limit = 100\n"
                                               "nodeset.gpu.drained = 9\n"
                                               "[event early]\nat = 1h\nteam.a.quota.ml.p5.48xlarge = 32 gpus\n");
    cr_assert_eq(variant->change_count, 2);
    const struct change *early = &variant->changes[0], *late = &variant->changes[1];
    cr_expect_eq(early->at, SIM_HOUR);
    cr_expect_eq(variant->hierarchy.teams[0].holder.quotas[0].nominal.of[SIM_GPU], 8000);
    cr_expect_eq(early->hierarchy.teams[0].holder.quotas[0].borrow_limit.of[SIM_GPU], 16000);
    cr_expect_eq(late->hierarchy.teams[0].holder.quotas[0].borrow_limit.of[SIM_GPU], 32000);
    cr_expect_eq(late->hierarchy.teams[1].holder.quotas[0].nominal.of[SIM_GPU], 16000);
    cr_expect_eq(early->node_count, 0);
    cr_expect(late->node_count == 1 && late->nodes[0].nodes.count == 4);
}

Test(overrides, a_variant_can_move_an_event)
{
    const struct variant *variant =
        load(TEAMS "[event e]\nat = 1h\nteam.a.strategy = lend\n[variant v]\nevent.e.at = 2h\n");
    cr_expect_eq(variant->changes[0].at, 2 * SIM_HOUR);
}

Test(overrides, an_event_needs_a_time_and_a_key_that_can_change)
{
    expect_refusal(TEAMS "[event e]\nteam.a.strategy = lend\n", "s.ini:8:", "needs a time");
    expect_refusal(TEAMS "[event e]\nat = 1\nscheduler.policy = easy\n", "s.ini:10:", "cannot change");
    expect_refusal(TEAMS "[event e]\nat = 1\nteam.a.cohort = x\n", "s.ini:10:", "cannot change");
}
