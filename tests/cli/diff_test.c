#include "tests/docs/session.h"
#include "tests/study/example.h"

#include <criterion/criterion.h>

TestSuite(diff, .init = example_begin, .fini = session_end, .timeout = 600);

#define SITE "cp -r \"$PROJECT\"/docs/examples/kubernetes site && cp -r site/manifests new && "
#define SHARED " site/nodes.yaml site/workloads.json"

Test(diff, judges_only_the_new_files_by_the_goals)
{
    session_write("goals.ini", "[goals]\nrejected = at most 0\n");
    expect_command(SITE "sed -i '$s/nominalQuota: 16/nominalQuota: 4/' new/queues.yaml && simcluster diff "
                        "site/manifests new goals.ini" SHARED,
                   3, "team.speech.quota.h100");
    expect_command("simcluster diff new site/manifests goals.ini --format markdown" SHARED, 0,
                   "### Settings that changed");
    expect_command("simcluster diff new new" SHARED, 0, "No setting that is simulated has changed");
}

/* Each side must run as its own import does, whatever comes or goes. */
Test(diff, gives_each_side_the_results_of_its_own_import)
{
    expect_command(
        SITE
        "sed -i 's/name: speech/name: audio/; s/, borrowingLimit: 0//' new/queues.yaml && "
        "head -n 31 site/nodes.yaml > new/nodes.yaml && cp site/nodes.yaml site/manifests && "
        "simcluster diff site/manifests new site/workloads.json -o both > said && "
        "for side in before:site/manifests after:new; do simcluster import ${side#*:} site/workloads.json > one.ini && "
        "simcluster one.ini --variant base -q -o one && "
        "[ \"$(grep ^base, one/summary.csv | cut -d, -f2-)\" = \"$(grep ^${side%:*}, both/summary.csv | cut -d, "
        "-f2-)\" ] || exit; done; cat said",
        0, "team.audio");
}

Test(diff, a_larger_quota_brings_no_made_up_nodes)
{
    expect_command(SITE "sed -i 's/nominalQuota: 16/nominalQuota: 160/' new/queues.yaml && simcluster diff "
                        "site/manifests new site/workloads.json -o out -q && "
                        "echo $(grep -c ^before, out/nodes.csv) and $(grep -c ^after, out/nodes.csv)",
                   0, "4 and 4");
}

Test(diff, compares_slurm_files)
{
    session_write("old.conf",
                  "NodeName=n[1-4] CPUs=4\nPartitionName=a Nodes=n[1-2] Default=YES\nPartitionName=b Nodes=n[3-4]\n");
    session_write("new.conf",
                  "NodeName=n[1-4] CPUs=4\nPartitionName=a Nodes=n[1-4] Default=YES\nSchedulerType=sched/builtin\n");
    expect_command("simcluster diff old.conf new.conf", 0, "slurm.SchedulerType");
    expect_command("simcluster diff old.conf missing.conf", 2, "missing.conf");
}

Test(diff, a_variant_can_add_and_remove_sections)
{
    session_write("s.ini", "[instance c]\ncpus = 1\n[nodeset a]\ninstance_types = c\nstatic_node_count = 1\n[variant "
                           "v]\nnodeset.a = remove\n"
                           "nodeset.b = add\nnodeset.b.instance_types = c\nnodeset.b.static_node_count = 7\n");
    expect_command("simcluster check s.ini --variant v", 0, "Capacity: 0 GPUs, 7 CPUs");
    expect_command("simcluster check s.ini --set nodeset.z=remove", 2, "there is no [nodeset z] to remove");
}
