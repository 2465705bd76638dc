#include "tests/input/import/imported.h"

#include <criterion/criterion.h>

TestSuite(import_slurm, .fini = forget_import, .timeout = 600);

#define NODES "NodeName=n[1-4] CPUs=8 RealMemory=16384\n"
#define CONF "ClusterName=site\n" NODES "PartitionName=main Nodes=ALL\n"

Test(import_slurm, nodes_are_grouped_by_stem_size_and_partitions)
{
    import_texts(TEXTS("NodeName=DEFAULT Sockets=2 CoresPerSocket=4 RealMemory=17408 MemSpecLimit=1024\n"
                       "NodeName=r[1-2]n[01-03] Feature=fast # a comment\n"
                       "nodename=gpu[1,3-4] \\\n  CPUs = 32 Gres=gpu:a100:4(S:0,1),nvme:1 Weight=5\n"
                       "NodeName=later[1-9] State=FUTURE\n"
                       "NodeSet=quick Feature=fast\n"
                       "PartitionName=DEFAULT MaxTime=1-0\n"
                       "PartitionName=cpu Nodes=quick,later1 Default=YES\n"
                       "PartitionName=gpu Nodes=gpu[1,3-4] Priority=7\n"
                       "PartitionName=debug Nodes=gpu4,gpu4 MaxTime=30\n"));
    expect_key("nodeset", "r", "static_node_count", "6");
    expect_key("instance", "r", "cpus", "8");
    expect_key("instance", "r", "memory_gib", "16");
    expect_key("nodeset", "gpu", "static_node_count", "2");
    expect_key("nodeset", "gpu-2", "weight", "5");
    expect_key("instance", "gpu", "cpus", "32");
    expect_key("instance", "gpu", "gpus", "4");
    expect_key("instance", "gpu", "gpu_model", "a100");
    expect_key("partition", "cpu", "nodesets", "r");
    expect_key("partition", "gpu", "nodesets", "gpu, gpu-2");
    expect_key("partition", "gpu", "max_time", "1d");
    expect_key("partition", "gpu", "priority_tier", "7");
    expect_key("partition", "debug", "nodesets", "gpu-2");
    expect_key("partition", "debug", "max_time", "30m");
    expect_note("the generic resource nvme");
    expect_note("FUTURE");
}

Test(import_slurm, racks_join_and_other_hardware_keeps_its_name)
{
    import_texts(TEXTS("NodeName=x[1000-1099]c[0-7]s[0-15]n[0-1] CPUs=8\nNodeName=row-[10-11]-[1-3] CPUs=8\n"
                       "NodeName=a100-[1-2] CPUs=8 Gres=gpu:8\nNodeName=a40-[1-2] CPUs=8 Gres=gpu:4\n"));
    cr_expect_eq(imported_variant()->nodeset_count, 4);
    expect_key("nodeset", "x", "static_node_count", "25600");
    expect_key("nodeset", "row", "static_node_count", "6");
    expect_key("instance", "a100", "gpus", "8");
    expect_key("instance", "a40", "gpus", "4");
}

Test(import_slurm, the_nodesets_of_an_export_stay_apart)
{
    import_texts(TEXTS("NodeName=c5-[0-1] CPUs=8\nNodeName=c6-[0-2] CPUs=8\n"
                       "# simcluster: [nodeset c5]\n# simcluster: instance_types = c5.2xlarge\n"
                       "# simcluster: [nodeset c6]\n# simcluster: instance_types = c6i.2xlarge\n"));
    expect_key("nodeset", "c5", "static_node_count", "2");
    expect_key("nodeset", "c6", "instance_types", "c6i.2xlarge");
}

Test(import_slurm, gres_conf_gives_the_model)
{
    import_texts(
        TEXTS("NodeName=g[0-1] CPUs=8 RealMemory=1024 Gres=gpu:2\n", "Name=gpu Type=h100 File=/dev/nvidia[0-1]\n"));
    expect_key("instance", "g", "gpu_model", "h100");
}

Test(import_slurm, power_saving_makes_dynamic_nodes)
{
    import_texts(TEXTS(CONF "SuspendTime=600\nResumeTimeout=900\nSuspendExcNodes=n[1-4]:1\n"));
    expect_key("nodeset", "n", "static_node_count", "1");
    expect_key("nodeset", "n", "max_dynamic_node_count", "3");
    cr_expect_eq(imported_variant()->nodesets[0].idle_timeout, 600 * SIM_SECOND);
    import_texts(TEXTS(CONF "SuspendTime=600\nSuspendExcParts=main\n"));
    expect_key("nodeset", "n", "static_node_count", "4");
}

Test(import_slurm, what_is_not_modelled_is_named_and_the_rest_kept)
{
    import_texts(TEXTS(CONF "SchedulerParameters=bf_window=600,defer,made_up\nTopologyPlugin=topology/tree\n"
                            "PriorityFlags=NO_FAIR_TREE,MAX_TRES\nPriorityWeightTRES=CPU=10,License/x=5\n"
                            "PreemptType=preempt/partition_prio\nPreemptMode=SUSPEND,GANG\nJobRequeue=1\n"
                            "PartitionName=small Nodes=n1 MaxNodes=1 OverSubscribe=NO GraceTime=90\n"));
    expect_key("slurm", NULL, "SchedulerParameters", "bf_window=600");
    expect_key("slurm", NULL, "PriorityFlags", "MAX_TRES");
    expect_key("slurm", NULL, "PriorityWeightTRES", "CPU=10");
    expect_key("slurm", NULL, "PreemptMode", "suspend");
    expect_key("partition", "small", "GraceTime", "90");
    expect_key("partition", "small", "MaxNodes", "1");
    for (const char *const *words = TEXTS("defer in", "made_up in", "topology/tree", "NO_FAIR_TREE", "License/x");
         *words; words++)
        expect_note(*words);
    expect_no_note("JobRequeue");
    expect_no_note("OverSubscribe");
}

Test(import_slurm, a_later_line_replaces_an_earlier_and_a_later_file_is_warned_of)
{
    import_texts(TEXTS("Configuration data as of 2026-01-01T00:00:00\nAccountingStorageHost = x\nKillWait = 45 "
                       "sec\nPriorityMaxAge = 1-00:00:00\nResumeRate = 9 nodes/min\n",
                       CONF "KillWait=10\nKillWait=20\nSuspendRate=5\nSuspendRate=60\nPriorityMaxAge=1440\n"));
    cr_expect_eq(section_duration(settings_section(&imported_variant()->settings, "slurm", NULL), "KillWait"),
                 20 * SIM_SECOND);
    expect_key("slurm", NULL, "SuspendRate", "60");
    expect_key("slurm", NULL, "ResumeRate", "9");
    expect_note("KillWait is 45 sec in f1, but 20 at f2:5");
    expect_no_note("PriorityMaxAge");
}

Test(import_slurm, includes_are_followed_once_also_from_a_copy)
{
    const char *nodes = scratch_file("nodes.conf", "NodeName=n[1-4]\n");
    import_paths(
        TEXTS(nodes, scratch_file("slurm.conf",
                                  "NodeName=DEFAULT CPUs=6 RealMemory=1024\nInclude /no/such/folder/nodes.conf\n")));
    expect_key("instance", "n", "cpus", "6");
    expect_no_note("another size");
    expect_import_refusal(TEXTS("ClusterName=a\nInclude f2\n", "KillWait=1\ninclude f1\n"), "f2:2:", "cycle");
    expect_import_refusal(TEXTS("ClusterName=a\nInclude absent.conf\n"), "f1:2:", "absent.conf");
}

Test(import_slurm, scontrol_output_is_read_in_both_layouts)
{
    import_texts(
        TEXTS("NodeName=a1 Arch=x86_64\n   CPUAlloc=0 CPUTot=8 CPUEfctv=6\n   Gres=(null)\n   OS=Linux 6.1 #1 SMP\n"
              "   RealMemory=2048 State=IDLE+DRAIN\n   Reason=swap Weight=9\n\n"
              "NodeName=a2 CPUTot=8 CPUEfctv=6 RealMemory=2048 Weight=1\n",
              "PartitionName=p\n   Default=YES MaxTime=UNLIMITED\n   Nodes=a[1-2]\n   TotalNodes=2 PreemptMode=OFF\n"));
    expect_key("nodeset", "a", "static_node_count", "2");
    expect_key("instance", "a", "cpus", "6");
    expect_key("partition", "p", "preempt_mode", "(absent)");
    expect_note("down or drained");
}

Test(import_slurm, partitions_alone_give_sizes_by_their_totals)
{
    import_texts(TEXTS("PartitionName=both Nodes=c[1-2],g1 TotalCPUs=24 TotalNodes=3 TRES=cpu=24,mem=48G,gres/gpu=4\n"
                       "PartitionName=c Nodes=c[1-2] TotalCPUs=8 TotalNodes=2 TRES=cpu=8,mem=16G,fs/disk=1\n"
                       "PartitionName=g Nodes=g1 TotalCPUs=16 TotalNodes=1 TRES=cpu=16,mem=32G,gres/gpu=4\n"));
    expect_key("instance", "c", "memory_gib", "8");
    expect_key("instance", "g", "gpus", "4");
    expect_key("partition", "both", "nodesets", "g, c");
}

Test(import_slurm, sinfo_gives_sizes_or_asks)
{
    import_texts(TEXTS("Fri Dec 25 17:50:59 2026\nNODELIST NODES PARTITION STATE CPUS MEMORY\nn1 1 main* idle 4 "
                       "2048\nn2 1 main* alloc 4 2048\n"));
    expect_key("nodeset", "n", "static_node_count", "2");
    expect_key("partition", "main", "default", "yes");
    expect_import_refusal(TEXTS("PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\nmain* up infinite 2 idle n[1-2]\n"),
                          "f1:2:", "--set instance.n.cpus=");
}

Test(import_slurm, every_listing_of_accounts_gives_the_same_tree)
{
    const char *const *listings =
        TEXTS("Cluster - 'site':Fairshare=1\nParent - 'root'\nUser - 'root':Fairshare=1\nAccount - "
              "'top':Description='a: b':Fairshare=5\n"
              "Parent - 'top'\nAccount - 'low':Fairshare=2\nParent - 'low'\nUser - 'ann.b':Fairshare=2147483647\n",
              "Account|User|Share|\nroot||1|\n root|root|1|\n top||5|\n  low||2|\n   low|ann.b|parent|\n",
              "Cluster|Account|User|Par "
              "Name|Share\nsite|top||root|5\nsite|low||top|2\nsite|low|ann.b||parent\nother|low|||9\n",
              "Account        User     Share \n-------- ---------- --------- \nroot                        1 \n top    "
              "                    5 \n"
              "  low                       2 \n   low        ann.b    parent \n",
              "Account|User|RawShares|GrpTRESMins\nroot|||\n top||5|\n  low||2|\n   low|ann.b|parent|\n",
              "sacctmgr -i add account top fairshare=5\nsacctmgr -i add account low parent=top\n"
              "sacctmgr modify account where name=low set fairshare=2\nsacctmgr add user ann.b account=low "
              "fairshare=parent\n");
    for (; *listings; listings++) {
        import_texts(TEXTS(CONF, *listings));
        cr_expect_eq(imported_variant()->hierarchy.team_count, 2, "%s", *listings);
        expect_key("team", "top", "shares", "5");
        expect_key("team", "low", "parent", "top");
        expect_key("team", "low", "shares", "2");
        expect_key("team", "low", "user.ann.b.shares", "parent");
    }
}

Test(import_slurm, limits_keep_their_units)
{
    import_texts(
        TEXTS(CONF,
              "Cluster - 'site'\nAccount - "
              "'a':GrpTRES=cpu=8,gres/"
              "gpu:a100=2,mem=2048:MaxWallDurationPerJob=1-00:00:00:DefaultQOS='fast':MaxSubmitJobs=3\n"
              "Parent - 'a'\nUser - 'u':DefaultQOS='normal'\n",
              "Name|Priority|Preempt|MaxWall|MaxTRESPU|Flags\nfast|9|slow|00:30:00|node=2|DenyOnLimit\nslow|0||||\n"));
    expect_key("team", "a", "GrpTRES", "cpu=8,mem=2G");
    expect_key("team", "a", "MaxWall", "1d");
    expect_key("team", "a", "user.u.DefaultQOS", "normal");
    expect_key("qos", "fast", "preempt", "slow");
    expect_key("qos", "fast", "MaxWall", "30m");
    expect_key("qos", "fast", "MaxTRESPerUser", "node=2");
    expect_note("gres/gpu:a100=2");
    expect_key("team", "a", "MaxSubmitJobs", "3");
    expect_key("qos", "fast", "Flags", "DenyOnLimit");
    expect_no_note("no file defines");
}

Test(import_slurm, limits_are_off_where_the_site_does_not_enforce_them)
{
    import_texts(TEXTS(CONF "SlurmctldHost=head\n", "Account|User|Share|MaxJobs\na||1|2\n"));
    expect_key("slurm", NULL, "AccountingStorageEnforce", "none");
    expect_note("directly under root");
}

Test(import_slurm, memory_that_slurm_does_not_count_rejects_no_job)
{
    import_texts(TEXTS("NodeName=n1 CPUs=4\n", "id,submit,runtime,cpus,memory_gib\n1,0,5,1,8\n"));
    expect_key("trace", NULL, "column.memory_gib", "none");
}

Test(import_slurm, what_a_fixed_width_cut_is_never_taken_whole)
{
    import_texts(
        TEXTS("  Name   Priority     MaxTRESPU\n------ ---------- -------------\n  high          1 cpu=32,gres/+\n"));
    expect_key("qos", "high", "MaxTRESPerUser", "cpu=32");
    expect_note("cut short");
    expect_import_refusal(TEXTS("   Account     Share\n---------- ---------\nchemistry+         3\n"), "f1:3:", "-P");
}

Test(import_slurm, bad_lines_are_refused_where_they_stand)
{
    expect_import_refusal(TEXTS(CONF "PriorityWeightAge=lots\n"), "f1:4:", "should be a number");
    expect_import_refusal(TEXTS(CONF "SchedulerType=sched/wiki\n"), "f1:4:", "sched/wiki");
    expect_import_refusal(TEXTS(CONF "stray words\n"), "f1:4:", "Key=Value");
    expect_import_refusal(TEXTS(CONF "PartitionName=p Nodes=m1\n"), "f1:4:", "the node m1");
    expect_import_refusal(TEXTS("NodeName=n[4-1]\n"), "f1:1:", "no list of nodes");
    expect_import_refusal(TEXTS("NodeName=n[1-99999999999]\n"), "f1:1:", "limit");
    expect_import_refusal(TEXTS("Name|Priority\nhigh|1|2\n"), "f1:2:", "3 cells");
}
