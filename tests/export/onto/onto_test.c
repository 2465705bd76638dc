#include "tests/export/onto/patched.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

TestSuite(onto, .fini = forget_patch, .timeout = 600);

#define QUEUE "apiVersion: kueue.x-k8s.io/v1beta2\nkind: ClusterQueue\nmetadata: {name: a}\nspec:\n  cohortName: ml\n"
#define GROUP(gpus)                                                                                                    \
    "  resourceGroups:\n  - coveredResources: [amd.com/gpu]\n    flavors:\n    - name: mi300\n      resources:\n"      \
    "      - {name: amd.com/gpu, nominalQuota: " gpus "}  # two nodes\n"
#define MORE_GPUS "team.a.quota.mi300=24 gpus, 0 cpus, 0 gib"
#define NODES "NodeName=n[1-4] CPUs=8 RealMemory=32000\nPartitionName=all Nodes=n[1-4] Default=YES AllowGroups=lab\n"
#define QUOTA(sharing)                                                                                                 \
    "{\"ComputeQuotaTarget\": {\"TeamName\": \"a\"}, \"ComputeQuotaConfig\": {\"ComputeQuotaResources\": "             \
    "[{\"InstanceType\": \"ml.p5.48xlarge\", \"Count\": 2}], \"ResourceSharingConfig\": {" sharing "}}}"

static bool patch_text(const char *target, const char *text, const char *const *changes)
{
    const char *path = scratch_file("site", text);
    return patch_site(target, import_paths(TEXTS(path)), TEXTS(path), changes);
}

static void expect_patch(const char *target, const char *text, const char *change, const char *patched)
{
    cr_assert(patch_text(target, text, TEXTS(change)), "%s", text_string(&patch_result()->notes));
    cr_expect_str_eq(patched_file("site"), patched);
}

static void expect_in_notes(const char *words)
{
    cr_expect(strstr(text_string(&patch_result()->notes), words), "no \"%s\" in:\n%s", words,
              text_string(&patch_result()->notes));
}

static void expect_refused(const char *target, const char *text, const char *change, const char *words)
{
    cr_expect_not(patch_text(target, text, TEXTS(change)), "%s", change);
    cr_expect_eq(patch_result()->files.count, 0);
    expect_in_notes(words);
}

Test(onto, one_number_changes_and_the_table_shows_it)
{
    expect_patch("kueue", QUEUE GROUP("16"), MORE_GPUS, QUEUE GROUP("24"));
    cr_expect(strstr(text_string(&patch_result()->joined),
                     "site:11  ClusterQueue a, mi300, amd.com/gpu: nominalQuota  16      24\n"),
              "%s", text_string(&patch_result()->joined));
    expect_patch("kueue", QUEUE GROUP("'16'"), MORE_GPUS, QUEUE GROUP("'24'"));
    expect_patch("hyperpod", QUOTA("\"Strategy\": \"LendAndBorrow\""), "team.a.borrow_limit=100",
                 QUOTA("\"Strategy\": \"LendAndBorrow\", \"BorrowLimit\": 100"));
}

Test(onto, marks_and_line_ends_stay)
{
    expect_patch(
        "slurm", "\xef\xbb\xbfPriorityWeightAge=1\r\nPriorityType=priority/multifactor\r\n" NODES,
        "slurm.PriorityWeightQOS=7",
        "\xef\xbb\xbfPriorityWeightAge=1\r\nPriorityWeightQOS=7\r\nPriorityType=priority/multifactor\r\n" NODES);
    expect_patch("kueue", "\xef\xbb\xbf# \xc3\xa9\r\n" QUEUE GROUP("16"), MORE_GPUS,
                 "\xef\xbb\xbf# \xc3\xa9\r\n" QUEUE GROUP("24"));
}

Test(onto, utf16_stays_utf16)
{
    static const char TEXT[] = QUEUE GROUP("16");
    char wide[2 * sizeof TEXT] = "\xff\xfe";
    for (size_t i = 0; TEXT[i]; i++)
        wide[2 + 2 * i] = TEXT[i];
    const char *path = scratch_bytes("site", wide, sizeof wide);
    cr_assert(patch_site("kueue", import_paths(TEXTS(path)), TEXTS(path), TEXTS(MORE_GPUS)));
    char *digits = memmem(wide, sizeof wide, (char[]){'1', 0, '6'}, 3);
    digits[0] = '2';
    digits[2] = '4';
    cr_assert_eq(patch_result()->files.items[0].content.bytes.count, sizeof wide);
    cr_expect_arr_eq(patched_file("site"), wide, sizeof wide);
}

Test(onto, a_list_keeps_the_items_that_are_not_modelled)
{
    expect_patch("slurm", "AuthInfo=socket=/run/m,cred_expire=20\n" NODES, "slurm.AuthInfo=cred_expire=5",
                 "AuthInfo=socket=/run/m,cred_expire=5\n" NODES);
    expect_patch("slurm", "PreemptType=preempt/partition_prio\nPreemptMode=SUSPEND,GANG\n" NODES, "slurm.KillWait=5",
                 "PreemptType=preempt/partition_prio\nPreemptMode=SUSPEND,GANG\nKillWait=5\n" NODES);
}

Test(onto, a_change_of_the_database_gives_its_command)
{
    expect_patch("slurm", "Cluster - 'c'\nAccount - 'a':GrpTRES=cpu=64,mem=1G\n", "team.a.GrpTRES=cpu=32",
                 "Cluster - 'c'\nAccount - 'a':GrpTRES=cpu=32\n");
    expect_in_notes("to do: sacctmgr -i modify account where name=a set GrpTRES=cpu=32,mem=-1\n");
}

Test(onto, what_has_no_place_is_refused_by_name)
{
    expect_refused("kueue", QUEUE GROUP("16"), "scheduler.starvation_limit=1h",
                   "--set: cannot be placed: scheduler.starvation_limit = 1h: Kueue's files have no such setting");
    expect_refused("kueue", QUEUE GROUP("16"), "nodeset.mi300.static_node_count=9", "nodeset.mi300.static_node_count");
    expect_refused("kueue", QUEUE GROUP("16"), "scheduler.fair_share=enabled", "none of the files holds this");
    expect_refused("kueue", QUEUE GROUP("16"), "team.a.quota.mi300=16 gpus, 8 cpus, 0 gib",
                   "the nearest that they come");
    expect_refused("kueue", QUEUE GROUP("&n 16"), MORE_GPUS, "is in a YAML anchor");
    expect_refused("hyperpod", QUOTA(""), "team.a.borrow_limit=unlimited", "a whole number from 0 to 10000");
    expect_refused("hyperpod", QUOTA(""), "team.a.queueing=strict_fifo", "HyperPod's files have no such setting");
    expect_refused("slurm", NODES, "partition.all.max_time=100s", "must be a whole number");
    expect_refused("slurm", NODES, "nodeset.n.static_node_count=5", "nodeset.n.static_node_count");
}

Test(onto, an_edit_of_the_scenario_counts_as_a_change)
{
    char edited[4096];
    const char *path = scratch_file("site", QUEUE GROUP("16")), *scenario = import_paths(TEXTS(path));
    snprintf(edited, sizeof edited, "%s[team a]\nqueueing = strict_fifo\n[nodeset mi300]\nboot_time = 9m\n", scenario);
    cr_assert(patch_site("kueue", edited, TEXTS(path), NULL));
    cr_expect_str_eq(patched_file("site"), QUEUE GROUP("16") "  queueingStrategy: StrictFIFO\n");
    expect_in_notes("not written: these files do not hold nodeset.mi300.boot_time");
    snprintf(edited, sizeof edited, "%s[team b]\nquota.mi300 = 1 gpus\n", scenario);
    cr_expect_not(patch_site("kueue", edited, TEXTS(path), NULL));
    expect_in_notes("team.b: none of the files has it");
}
