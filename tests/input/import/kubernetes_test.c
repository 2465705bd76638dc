/* Nodes, flavors and Workloads together. */
#include "tests/input/import/imported.h"

#include <criterion/criterion.h>

TestSuite(kubernetes, .fini = forget_import, .timeout = 600);

#define OBJECT(kind, name) "---\napiVersion: kueue.x-k8s.io/v1beta2\nkind: " kind "\nmetadata: {name: " name "}\n"
#define NODE(name, labels, spec)                                                                                       \
    "---\napiVersion: v1\nkind: Node\nmetadata: {name: " name                                                          \
    ", labels: {node.kubernetes.io/instance-type: p5.48xlarge, " labels "}}\nspec: {" spec "}\n"                       \
    "status: {capacity: {cpu: 192, memory: 2048Gi, nvidia.com/gpu: 8, vpc.amazonaws.com/efa: 32, pods: 110}}\n"
#define QUEUE(flavor, more)                                                                                            \
    OBJECT("ClusterQueue", "ml")                                                                                       \
    "spec:\n  resourceGroups:\n  - flavors:\n    - name: " flavor "\n      resources:\n"                               \
    "      - {name: nvidia.com/gpu, nominalQuota: 16}\n" more
#define WORKLOAD(pod_set)                                                                                              \
    "apiVersion: kueue.x-k8s.io/v1beta2\nkind: Workload\nmetadata: {name: w, creationTimestamp: "                      \
    "\"2026-01-01T00:00:00Z\"}\nspec: {queueName: ml, podSets: [{count: 1, " pod_set "}]}\nstatus:\n  conditions:\n"   \
    "  - {type: Admitted, status: \"True\", lastTransitionTime: \"2026-01-01T00:00:00Z\"}\n"                           \
    "  - {type: Finished, status: \"True\", lastTransitionTime: \"2026-01-01T01:00:00Z\"}\n"

Test(kubernetes, nodes_keep_only_the_labels_and_resources_that_matter)
{
    import_texts(
        TEXTS(OBJECT("ResourceFlavor",
                     "east") "spec: {nodeLabels: {zone: a}, tolerations: [{key: team, operator: "
                             "Exists}]}\n" QUEUE("east", "      - {name: vpc.amazonaws.com/efa, nominalQuota: 64}\n  "
                                                         "    - {name: pods, nominalQuota: 5}\n"),
              NODE("n1", "zone: a, disk: ssd, other: x", "taints: [{key: team, value: ml, effect: NoSchedule}]")
                  NODE("n2", "zone: b, other: y", "") NODE("n3", "zone: b, other: z", ""),
              WORKLOAD("template: {spec: {nodeSelector: {disk: ssd}, containers: [{resources: {limits: "
                       "{nvidia.com/gpu: 1}}}]}}")));
    expect_key("flavor", "east", "features", "zone=a");
    expect_key("flavor", "east", "tolerations", "team");
    expect_key("nodeset", "p5-48xlarge", "features", "disk=ssd, zone=a");
    expect_key("nodeset", "p5-48xlarge", "taints", "team=ml");
    expect_key("nodeset", "p5-48xlarge", "extra_resources", "vpc.amazonaws.com/efa: 32");
    expect_key("nodeset", "p5-48xlarge-2", "static_node_count", "2");
    expect_key("resource", "pods", "default_request", "1");
    expect_key("team", "ml", "quota.east", "16 gpus, 0 cpus, 0 gib, 64 vpc.amazonaws.com/efa, 5 pods");
}

Test(kubernetes, a_topology_comes_from_the_labels)
{
    import_texts(TEXTS(OBJECT("Topology", "t") "spec: {levels: [{nodeLabel: block}, {nodeLabel: rack}, {nodeLabel: "
                                               "kubernetes.io/hostname}]}\n" OBJECT(
                                                   "ResourceFlavor", "f") "spec: {topologyName: t}\n" QUEUE("f", ""),
                       NODE("n1", "block: x, rack: r1", "") NODE("n2", "block: y, rack: r1", "")
                           NODE("n3", "block: x, rack: r1", ""),
                       WORKLOAD("topologyRequest: {required: rack}, template: {spec: {containers: []}}")));
    expect_key("nodeset", "p5-48xlarge", "topology", "block: x=2 y=1, rack: r1=2 y/r1=1");
    expect_key("scheduler", NULL, "placement", "topology");
    expect_no_note("what jobs ask of the topology");
}

Test(kubernetes, without_nodes_labels_that_no_flavor_has_are_unknown)
{
    import_texts(
        TEXTS(OBJECT("ResourceFlavor", "f") "spec: {nodeLabels: {pool: a}}\n" QUEUE("f", ""),
              WORKLOAD("topologyRequest: {required: rack}, template: {spec: {nodeSelector: {pool: a, os: linux}}}")));
    expect_key("nodeset", "f", "features", "pool=a, os=?");
    expect_key("trace", NULL, "column.topology", "none");
}

Test(kubernetes, timeouts_and_provisioning_requests_are_carried)
{
    import_texts(TEXTS(
        QUEUE("f", "  admissionChecksStrategy: {admissionChecks: [{name: scale, onFlavors: [f]}, {name: other}]}\n")
            OBJECT("AdmissionCheck", "scale") "spec: {parameters: {name: c}}\n" OBJECT(
                "ProvisioningRequestConfig", "c") "spec: {provisioningClassName: queued-provisioning.gke.io, "
                                                  "retryStrategy: {backoffLimitCount: 7}}\n",
        "apiVersion: config.kueue.x-k8s.io/v1beta1\nkind: Configuration\nwaitForPodsReady: {enable: true, timeout: "
        "1h30m0s, "
        "requeuingStrategy: {timestamp: Creation, backoffBaseSeconds: 30}}\n"));
    expect_key("team", "ml", "provisioning_request.f", "queued");
    expect_key("scheduler", NULL, "provisioning_retry_limit", "7");
    expect_key("scheduler", NULL, "pods_ready_timeout", "1h30m0s");
    expect_key("scheduler", NULL, "pods_ready_block_admission", "yes");
    expect_key("scheduler", NULL, "pods_ready_requeue_order", "creation");
    expect_note("the admission check other");
}
