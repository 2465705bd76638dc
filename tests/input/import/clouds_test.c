#include "tests/input/import/imported.h"

#include <criterion/criterion.h>

TestSuite(import_clouds, .fini = forget_import, .timeout = 600);

#define QUOTA(team, config)                                                                                            \
    "{\"ComputeQuotaTarget\": {\"TeamName\": \"" team "\"},\n\"ComputeQuotaConfig\": {" config "}}"
#define ON_P5(fields) "\"ComputeQuotaResources\": [{\"InstanceType\": \"ml.p5.48xlarge\", " fields "}]"

Test(import_clouds, hyperpod_fills_in_by_ratio_and_takes_zero_for_absent)
{
    import_texts(TEXTS(
        QUOTA("a", ON_P5("\"Accelerators\": 4, \"vCpu\": \"64\", \"MemoryInGiB\": 0")),
        QUOTA("b",
              ON_P5("\"Count\": 1}, {\"InstanceType\": \"ml.p5.48xlarge\", \"Accelerators\": 2") ", "
                                                                                                 "\"ResourceSharingConf"
                                                                                                 "ig\": {\"Strategy\": "
                                                                                                 "\"LendAndBorrow\", "
                                                                                                 "\"AbsoluteBorrowLimit"
                                                                                                 "s\": "
                                                                                                 "[{\"InstanceType\": "
                                                                                                 "\"ml.p5.48xlarge\", "
                                                                                                 "\"Accelerators\": "
                                                                                                 "1}]}")));
    expect_amounts(&quota_of("a", "ml.p5.48xlarge")->nominal, 4, 64, 1024);
    expect_amounts(&quota_of("a", "ml.p5.48xlarge")->borrow_limit, 2, 32, 512);
    expect_amounts(&quota_of("b", "ml.p5.48xlarge")->nominal, 10, 240, 2560);
    expect_amounts(&quota_of("b", "ml.p5.48xlarge")->borrow_limit, 1, 24, 256);
    expect_key("team", "a", "fair_share_weight", "0");
    expect_key("nodeset", "ml-p5-48xlarge", "static_node_count", "2");
    expect_note("a cluster is proposed");
}

Test(import_clouds, a_page_with_a_token_is_incomplete_and_a_deleted_quota_is_left_out)
{
    import_texts(TEXTS("{\"NextToken\": \"abc\", \"ComputeQuotaSummaries\": [" QUOTA(
        "a", ON_P5("\"Count\": 1")) ", {\"Name\": \"old\", \"Status\": \"Deleted\", \"ComputeQuotaTarget\": "
                                    "{\"TeamName\": \"b\"}}]}"));
    cr_expect_eq(imported_variant()->hierarchy.team_count, 1);
    expect_note("incomplete");
    expect_note("old is left out");
}

Test(import_clouds, hyperpod_groups_become_nodesets)
{
    import_texts(TEXTS("{\"AutoScaling\": {\"Mode\": \"Enable\"}, \"InstanceGroups\": ["
                       "{\"InstanceGroupName\": \"Big_One\", \"InstanceType\": \"ml.p4d.24xlarge\", \"MinCount\": 1, "
                       "\"TargetCount\": 3,"
                       " \"ThreadsPerCore\": 1, \"CapacityRequirements\": {\"Spot\": {}},"
                       " \"KubernetesConfig\": {\"CurrentLabels\": {\"nvidia.com/mig.config\": \"all-3g.20gb\"}}}]}"));
    expect_key("nodeset", "big-one", "static_node_count", "1");
    expect_key("nodeset", "big-one", "max_dynamic_node_count", "2");
    expect_key("nodeset", "big-one", "market", "spot");
    expect_key("nodeset", "big-one", "mig", "3g.20gb: 2");
    expect_key("nodeset", "big-one", "allocatable_cpus_percent", "50");
}

Test(import_clouds, hyperpod_mistakes_are_refused_where_they_stand)
{
    expect_import_refusal(TEXTS(QUOTA("a", ON_P5("\"Count\": -1"))), "f1:2:", "Count");
    expect_import_refusal(TEXTS(QUOTA("a", "\"PreemptTeamTasks\": \"Always\"")), "f1:2:", "LowerPriority");
    expect_import_refusal(TEXTS(QUOTA("a", ON_P5("\"Count\": 1")), QUOTA("a", ON_P5("\"Count\": 2"))), "f2:2:", "f1:2");
    expect_import_refusal(TEXTS("{\"ClusterSummaries\": []}"), "f1:1:", "describe");
}

Test(import_clouds, a_reservations_type_is_asked_for)
{
    const char *cluster =
        "{\"computeResources\": {\"held\": {\"config\": {\"newReservedInstances\": {\"reservation\": \"a4\"}}}},\n"
        "\"orchestrator\": {\"slurm\": {\"nodeSets\": [{\"id\": \"n\", \"computeId\": \"held\", \"staticNodeCount\": "
        "\"2\","
        " \"maxDynamicNodeCount\": \"3\"}], \"partitions\": [{\"id\": \"p\", \"nodeSetIds\": [\"n\"]}]}}}";
    expect_import_refusal(TEXTS(cluster), "f1:1:", "--set compute.held.instance_types=");
    answer_question("compute.held.instance_types", "a4-highgpu-8g");
    import_texts(TEXTS(cluster));
    const struct variant *variant = imported_variant();
    cr_expect_str_eq(variant->types[0].name, "a4-highgpu-8g");
    cr_expect(variant->nodesets[0].static_count == 2 && variant->nodesets[0].dynamic_count == 3);
    cr_expect_eq(variant->nodesets[0].market, MARKET_RESERVED);
    cr_expect_str_eq(variant->policy->name, "slurm");
}

Test(import_clouds, a_fleet_selects_its_types)
{
    import_texts(TEXTS(
        "{\"displayName\": \"Render\", \"minWorkerCount\": 1, \"maxWorkerCount\": 5, \"configuration\": "
        "{\"serviceManagedEc2\": {"
        "\"instanceCapabilities\": {\"vCpuCount\": {\"min\": 8, \"max\": 8}, \"memoryMiB\": {\"min\": 1024},"
        " \"allowedInstanceTypes\": [\"g6.*\"], \"acceleratorCapabilities\": {\"selections\": [{\"name\": \"l4\"}]}},"
        " \"instanceMarketOptions\": {\"type\": \"on-demand\"}}}}"));
    const struct variant *variant = imported_variant();
    cr_expect(variant->nodesets[0].type_count == 1 && variant->nodesets[0].dynamic_count == 4);
    cr_expect_str_eq(variant->types[0].name, "g6.2xlarge");
}

Test(import_clouds, a_trace_alone_gets_a_cluster_that_holds_its_widest_job)
{
    import_texts(TEXTS("id,submit,runtime,nodes,gpus,priority\n1,0,10,5,4,high\n2,9000,10,1,2,low\n"));
    expect_key("nodeset", "gpu", "static_node_count", "5");
    expect_key("instance", "gpu", "gpus", "4");
    expect_note("a cluster is proposed");
    expect_note("the priority class high");
}

Test(import_clouds, a_list_of_nodes_is_grouped)
{
    import_texts(TEXTS(
        "Inventory 2026\n\nHost Name;CPUs;Memory (GB);GPUs;Price\na;8;15,5;0;0,5\nb;8;15,5;;0,5\nc;16;64Gi;2;\n"));
    const struct variant *variant = imported_variant();
    cr_assert_eq(variant->nodeset_count, 2);
    cr_expect_eq(variant->nodesets[0].static_count, 2);
    cr_expect_eq(variant->types[variant->nodesets[0].types[0].type].size[SIM_MEMORY], 15872);
    cr_expect_eq(variant->types[variant->nodesets[0].types[0].type].price, 0.5);
    expect_import_refusal(TEXTS("name;cpus;memory_mib\na;8;16.384\n"), "f1:2:", "thousands");
}

Test(import_clouds, an_answer_that_leads_nowhere_is_refused)
{
    answer_question("nodeset.absent.weight", "2");
    expect_import_refusal(TEXTS("name,cpus\na,8\n"), "--set", "matches nothing");
}
