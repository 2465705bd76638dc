#include "tests/input/scenario/loaded.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

TestSuite(scenario_machines, .fini = unload_all, .timeout = 600);

#define FLEET "[nodeset fleet]\nmax_dynamic_node_count = 4\n"

static const char *types_of(const char *ini)
{
    static char list[4096];
    const struct variant *variant = load(ini);
    int length = 0;
    for (uint32_t i = 0; i < variant->nodesets[0].type_count; i++)
        length += snprintf(list + length, sizeof list - (size_t)length, "%s%s", i ? " " : "",
                           variant->types[variant->nodesets[0].types[i].type].name);
    return list;
}

/* Deadline Cloud's example D7. */
Test(scenario_machines, types_with_either_selected_chip_qualify_cheapest_first)
{
    const struct variant *variant = load(FLEET "accelerators = L4, t4\nprovider = ec2\n");
    const struct nodeset *fleet = &variant->nodesets[0];
    uint32_t l4 = 0, t4 = 0;
    double price = 0;
    for (uint32_t i = 0; i < fleet->type_count; i++) {
        const struct instance_type *type = &variant->types[fleet->types[i].type];
        l4 += strcmp(type->gpu_model, "l4") == 0;
        t4 += strcmp(type->gpu_model, "t4") == 0;
        cr_expect_geq(type->price, price, "%s", type->name);
        price = type->price;
    }
    cr_expect_eq(t4, 6);  /* g4dn */
    cr_expect_eq(l4, 10); /* g6 and gr6, but none of the types with part of a GPU */
    cr_expect_eq(fleet->type_count, 16);
    cr_expect_str_eq(variant->types[fleet->types[0].type].name, "g4dn.xlarge");
}

Test(scenario_machines, filters_narrow_the_catalogue)
{
    cr_expect_str_eq(types_of(FLEET "provider = ec2\naccelerators = l4, t4\naccelerator_count = 2..4\n"),
                     "g4dn.12xlarge g6.12xlarge g6.24xlarge");
    cr_expect_str_eq(types_of(FLEET "allowed_instance_types = g4dn.*\ncpu_count = 8..32\nmemory_gib = ..64\n"),
                     "g4dn.2xlarge g4dn.4xlarge");
    cr_expect_str_eq(types_of(FLEET "provider = ec2\naccelerators = l4\naccelerator_count = 4..\n"
                                    "excluded_instance_types = *.24x*\n"),
                     "g6.12xlarge g6.48xlarge");
}

Test(scenario_machines, a_list_keeps_its_order_under_a_filter)
{
    cr_expect_str_eq(types_of(FLEET "instance_types = g6.48xlarge, g5.xlarge, g4dn.xlarge\naccelerators = t4, l4\n"),
                     "g6.48xlarge g4dn.xlarge");
    expect_refusal(FLEET "instance_types = g5.xlarge\naccelerators = t4\n", "s.ini:4:", "accelerators = t4");
    expect_refusal(FLEET "instance_types = g5.xlarge, g5.xlarge\n", "s.ini:3:", "twice");
    expect_refusal(FLEET "accelerator_count = 4..1\n", "s.ini:3:", "range");
}

Test(scenario_machines, a_misspelt_model_among_others_gets_a_warning)
{
    load(FLEET "accelerators = t4, l40z\n");
    cr_assert_eq(last_warnings()->count, 1);
    cr_expect(strstr(last_warnings()->lines[0], "did you mean \"l40s\""));
}

Test(scenario_machines, an_instance_section_amends_the_catalogue)
{
    const struct instance_type *type =
        load(MACHINES "[instance ml.p5.48xlarge]\nspeed = 2\nallocatable_memory_gib = 1.5Ti\n")->types;
    cr_expect(type->size[SIM_GPU] == 8000 && type->size[SIM_CPU] == 192000 && type->size[SIM_MEMORY] == 2048 * 1024);
    cr_expect_eq(type->allocatable[SIM_MEMORY], 1536 * 1024);
    cr_expect_eq(type->speed, 2);
    cr_expect_eq(type->price, 66.048);
    expect_refusal(MACHINES "[instance ml.p5.48xlarge]\nallocatable_cpus = 193\n", "s.ini:5:", "at most");
    expect_refusal(MACHINES "[instance ml.p5.48xlarg]\nprice = 1\n", "s.ini:4:", "mean \"ml.p5.48xlarge\"");
}

#define AVAILABLE MACHINES "[instance ml.p5.48xlarge]\navailable = "

Test(scenario_machines, available_is_a_count_steps_or_shortages)
{
    const struct supply *fixed = &load(AVAILABLE "3\n")->types[0].supply;
    cr_expect(fixed->step_count == 1 && fixed->steps[0].from == 0 && fixed->steps[0].count == 3);
    const struct supply *steps = &load(AVAILABLE "0: 2, 06:00:00: 0, 9h: unlimited\n")->types[0].supply;
    cr_assert_eq(steps->step_count, 3);
    cr_expect(steps->steps[1].from == 6 * SIM_HOUR && steps->steps[1].count == 0 && steps->steps[2].count == SIM_NONE);
    const struct supply *random = &load(AVAILABLE "shortages(1d, 2h, 1)\n")->types[0].supply;
    cr_expect(random->mean_gap == 24 * SIM_HOUR && random->mean_shortage == 2 * SIM_HOUR);
    cr_expect_eq(random->shortage_count, 1);
    expect_refusal(AVAILABLE "2h: 1, 1h: 2\n", "s.ini:5:", "in order");
    expect_refusal(AVAILABLE "none\n", "s.ini:5:", "not a count");
    expect_refusal(AVAILABLE ",\n", "s.ini:5:", "not a count");
    expect_refusal(AVAILABLE "shortages(1d)\n", "s.ini:5:", "mean length");
}

Test(scenario_machines, every_elastic_key_reaches_the_nodeset)
{
    const struct nodeset *set =
        load(MACHINES "max_dynamic_node_count = 5\nstandby_node_count = 2\nlaunch_rate = 3\nfallback_wait = 1h\n"
                      "move_back = yes\nmarket = spot\nspot_notice = 30\nspot_lifetime = 2h\nidle_timeout = never\n"
                      "mtbf = 1d\nrepair_time = 3h\nweight = 7\ndrained = 1\nstorage = a: /a, b: /b\n")
            ->nodesets;
    cr_expect(set->dynamic_count == 5 && set->standby_count == 2 && set->launch_rate == 3 && set->weight == 7);
    cr_expect(set->fallback_wait == SIM_HOUR && set->move_back && set->drained == 1);
    cr_expect(set->market == MARKET_SPOT && set->spot_notice == 30000 && set->spot_lifetime == 2 * SIM_HOUR);
    cr_expect(set->boot_time == 120000 && set->idle_timeout == SIM_NEVER);
    cr_expect(set->mtbf == 24 * SIM_HOUR && set->repair_time == 3 * SIM_HOUR);
    cr_assert_eq(set->storage_count, 2);
    cr_expect_str_eq(set->storage[1], "b");
}

Test(scenario_machines, a_nodeset_takes_types_and_market_from_its_compute_resource)
{
    const struct variant *variant =
        load(FLEET "compute_id = c\n[compute c]\ninstance_types = g5.xlarge\nmarket = flex_start\ncapacity = 2\n");
    cr_expect_eq(variant->nodesets[0].market, MARKET_FLEX_START);
    cr_expect_eq(variant->nodesets[0].max_duration, SIM_HOUR * 24 * 7);
    cr_expect_eq(variant->computes[variant->nodesets[0].compute].capacity, 2);
    expect_refusal(FLEET "compute_id = c\n", "s.ini:3:", "no [compute c]");
    expect_refusal(MACHINES "compute_id = c\n[compute c]\ninstance_types = g5.xlarge\n", "s.ini:2:", "keep one");
}

Test(scenario_machines, a_nodeset_id_can_begin_a_host_name)
{
    static const char *const WRONG[] = {"GPU", "a_b", "1a", "-a", "a-", "a.b", "\xc3\xa9"};
    char ini[200];
    for (size_t i = 0; i < COUNT_OF(WRONG); i++) {
        snprintf(ini, sizeof ini, "[nodeset %s]\ninstance_types = g5.xlarge\n", WRONG[i]);
        expect_refusal(ini, "s.ini:1:", "lower-case");
    }
    snprintf(ini, sizeof ini, "[nodeset a%062d]\ninstance_types = g5.xlarge\n", 0);
    cr_expect_eq(strlen(load(ini)->nodesets[0].name), 63);
    snprintf(ini, sizeof ini, "[nodeset a%063d]\ninstance_types = g5.xlarge\n", 0);
    expect_refusal(ini, "s.ini:1:", "at most 63");
}

Test(scenario_machines, a_mig_layout_must_fit_the_slices_of_the_model)
{
    const uint32_t *mig = load(MACHINES "mig = 3g.40gb: 1, 1g.10gb: 4\n")->nodesets[0].types[0].mig;
    cr_expect(mig[0] == 4 && mig[3] == 1);
    load(MACHINES "mig = 4g.40gb, 3g.40gb\n");
    expect_refusal(MACHINES "mig = 3g.40gb: 2, 1g.10gb: 1\n", "s.ini:4:", "cannot be cut"); /* out of memory slices */
    expect_refusal(MACHINES "mig = 2g.20gb: 4\n", "s.ini:4:", "cannot be cut");
    expect_refusal(MACHINES "mig = 1g.5gb: 1\n", "s.ini:4:", "1g.10gb");
    expect_refusal(FLEET "instance_types = g5.xlarge\nmig = 1g.10gb\n", "s.ini:4:", "no GPU that mig can cut");
}

Test(scenario_machines, partitions_name_nodesets_and_have_one_default)
{
    const struct variant *variant =
        load(MACHINES FLEET "instance_types = g5.xlarge\n[partition all]\n"
                            "[partition short]\nnodesets = gpu\ndefault = yes\nmax_time = 1h\n");
    cr_expect(variant->default_partition == 1 && variant->partitions[0].nodeset_count == 2);
    cr_expect_str_eq(variant->nodesets[variant->partitions[1].nodesets[0]].name, "gpu");
    cr_expect_eq(variant->partitions[1].max_time, SIM_HOUR);
    expect_refusal(MACHINES "[partition p]\nnodesets = gpus\n", "s.ini:5:", "did you mean \"gpu\"");
    expect_refusal(MACHINES "[partition p]\ndefault = yes\n[partition q]\ndefault = yes\n", "s.ini:7:", "already");
}

Test(scenario_machines, static_nodes_beyond_a_shared_capacity_get_a_warning)
{
    load("[compute c]\ninstance_types = g5.xlarge\ncapacity = 3\n"
         "[nodeset a]\ncompute_id = c\nstatic_node_count = 3\n[nodeset b]\ncompute_id = c\nstatic_node_count = 1\n");
    cr_assert_eq(last_warnings()->count, 1);
    cr_expect(strstr(last_warnings()->lines[0], "nodeset b cannot get all its static nodes"));
}
