#include "tests/input/import/imported.h"
#include "tests/support/simulate.h"

#include <criterion/criterion.h>

TestSuite(import_kueue, .fini = forget_import, .timeout = 600);

#define OBJECT(kind, name) "---\napiVersion: kueue.x-k8s.io/v1beta1\nkind: " kind "\nmetadata: {name: " name "}\n"
#define GROUP(flavor, resources)                                                                                       \
    "  resourceGroups:\n  - flavors:\n    - name: " flavor "\n      resources: [" resources "]\n"
#define RESOURCES                                                                                                      \
    "{name: cpu, nominalQuota: 2500m, borrowingLimit: 1}, {name: memory, nominalQuota: 16Gi, borrowingLimit: 512Mi}, " \
    "{name: nvidia.com/gpu, nominalQuota: '2', borrowingLimit: 0, lendingLimit: 1}"

Test(import_kueue, both_versions_give_the_same_team_with_kueues_defaults)
{
    for (const char *const *queue =
             TEXTS(OBJECT("ClusterQueue", "a") "spec:\n  cohort: all\n" GROUP("big", RESOURCES),
                   OBJECT("ClusterQueue", "a") "spec:\n  cohortName: all\n" GROUP("big", RESOURCES));
         *queue; queue++) {
        import_texts(TEXTS(*queue));
        expect_amounts(&quota_of("a", "big")->nominal, 2, 2.5, 16);
        expect_amounts(&quota_of("a", "big")->borrow_limit, 0, 1, 0.5);
        cr_expect_eq(quota_of("a", "big")->lending_limit.of[SIM_GPU], SIM_WHOLE);
        expect_key("team", "a", "cohort", "all");
        expect_key("team", "a", "reclaim", "never");
        expect_key("team", "a", "preempt_team_tasks", "never");
        expect_key("scheduler", NULL, "fair_share", "disabled");
    }
}

Test(import_kueue, a_queue_with_no_cohort_stands_alone_and_the_unmodelled_is_named)
{
    import_texts(TEXTS(OBJECT("ClusterQueue", "a") "spec:\n  admissionChecks: [provision]\n" GROUP(
        "big", "{name: cpu, nominalQuota: 4}, {name: pods, nominalQuota: 9}")));
    expect_key("team", "a", "cohort", "none");
    expect_note("the admission check provision");
    expect_key("team", "a", "quota.big", "4 cpus, 0 gib, 9 pods");
}

Test(import_kueue, a_cycle_of_cohorts_is_refused_in_the_users_file)
{
    expect_import_refusal(
        TEXTS(OBJECT("Cohort", "a") "spec: {parentName: b}\n" OBJECT("Cohort", "b") "spec: {parentName: a}\n"),
        "f1:", "cycle");
}

#define NODE(name, more)                                                                                               \
    "---\napiVersion: v1\nkind: Node\nmetadata: {name: " name                                                          \
    ", labels: {pool: gpu, nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}}\n" more                                     \
    "status: {capacity: {cpu: 32, memory: 128Gi, nvidia.com/gpu: 4}, allocatable: {cpu: 31500m, memory: 128Gi, "       \
    "nvidia.com/gpu: 4}}\n"

Test(import_kueue, nodes_give_a_flavor_its_size_and_count)
{
    import_texts(TEXTS(NODE("a", "") NODE("b", "") NODE("c", "spec: {unschedulable: true}\n"),
                       OBJECT("ResourceFlavor", "big") "spec: {nodeLabels: {pool: gpu}}\n" OBJECT(
                           "ClusterQueue", "a") "spec:\n" GROUP("big", RESOURCES)));
    expect_key("flavor", "big", "features", "pool=gpu");
    expect_key("nodeset", "h100-32c-4gpu", "static_node_count", "2");
    expect_key("instance", "h100-32c-4gpu", "allocatable_cpus", "31.5");
    expect_key("instance", "h100-32c-4gpu", "gpu_model", "h100");
    expect_note("cordoned");
}

#define WORKLOAD(name, created, conditions)                                                                            \
    "- kind: Workload\n  metadata: {name: " name ", namespace: ns, creationTimestamp: '2026-01-01T00:0" created        \
    ":00Z'}\n"                                                                                                         \
    "  spec:\n    queueName: local\n    podSets:\n    - count: 2\n      template: {spec: {containers: ["               \
    "{resources: {limits: {nvidia.com/gpu: 1}, requests: {cpu: 500m}}}, {resources: {requests: {cpu: 500m}}}]}}\n"     \
    "  status: {conditions: [" conditions "]}\n"
#define SINCE(type, minute) "{type: " type ", status: 'True', lastTransitionTime: '2026-01-01T00:0" minute ":00Z'}, "

Test(import_kueue, workloads_are_a_trace)
{
    const char *ini = import_texts(TEXTS(
        "apiVersion: v1\nkind: List\nitems:\n" WORKLOAD("done", "0", SINCE("Admitted", "1") SINCE("Finished", "4"))
            WORKLOAD("running", "2", SINCE("Admitted", "3"))
                WORKLOAD("waiting", "5", "") "- {apiVersion: v1, kind: LocalQueue, metadata: {name: local, namespace: "
                                             "ns}, spec: {clusterQueue: a}}\n",
        OBJECT("ClusterQueue",
               "a") "spec:\n" GROUP("big", "{name: cpu, nominalQuota: 8}, {name: nvidia.com/gpu, nominalQuota: 2}")));
    struct simulated run = simulate(ini, NULL);
    cr_expect_eq(run.trace->jobs.count, 2);
    cr_expect_eq(end_of(&run, "done"), 180);
    cr_expect_eq(start_of(&run, "running"), 180);
    cr_expect_eq(end_of(&run, "running"), 300);
    simulated_free(&run);
}
