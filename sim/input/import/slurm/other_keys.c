/* The keys of Slurm that have no row in slurm_spellings: each is read elsewhere, is harmless, or is named. */
#include "input/import/slurm/unmodelled.h"

#include <string.h>

/* Read by other parts of the import, or without effect on which job runs when. A closing * stands for any ending. */
static const struct {
    const char *kinds, *names;
} NEED_NO_NOTE[] = {
    {"slurm", "ClusterName, SuspendTime, SuspendExcNodes, SuspendExcParts, GresTypes, TopologyPlugin, TopologyParam"},
    {"slurm",
     "Accounting*, AcctGather*, Auth*, Backup*, Bcast*, Sbcast*, Cert*, Control*, CpuFreq*, GpuFreq*, Cred*, Crypto*, "
     "ExtSensors*, GroupUpdate*, HealthCheck*, JobAcctGather*, JobComp*, JobCredential*, Launch*, Mail*, Mpi*, PrEp*, "
     "Propagate*, Slurmctld*, Slurmd*, SlurmSched*, Srun*, Switch*, Task*, TLS*, Unkillable*, DefaultStorage*, "
     "Checkpoint*, HttpParser*, UrlParser*, Metrics*, Namespace*, JobContainer*"},
    {"slurm",
     "AllowSpecResourcesUsage, BatchStartTimeout, BOOT_TIME, CacheGroups, CommunicationParameters, CoreSpecPlugin, "
     "DataParserParameters, DebugFlags, DependencyParameters, DisableRootJobs, EioTimeout, EpilogMsgTime, "
     "EpilogTimeout, FastSchedule, FirstJobId, GetEnvTimeout, HASH_VAL, HashPlugin, InactiveLimit, "
     "InteractiveStepOptions, JobCheckpointDir, JobFileAppend, KeepAliveTime, KillOnBadExit, LogTimeFormat, "
     "MaxArraySize, MaxBatchRequeue, MaxDBDMsgs, MaxJobId, MaxNodeCount, MaxStepCount, MaxTasksPerNode, MinJobAge, "
     "MULTIPLE_SLURMD, NEXT_JOB_ID, PluginDir, PlugStackConfig, PrivateData, ProctrackType, PrologEpilogTimeout, "
     "PrologFlags, PrologTimeout, RebootProgram, ReconfigFlags, ResumeFailProgram, ResumeProgram, ResvEpilog, "
     "ResvProlog, ReturnToService, RoutePlugin, SallocDefaultCommand, SchedulerAuth, SchedulerPort, "
     "SchedulerRootFilter, ScronParameters, SLURM_CONF, SLURM_VERSION, SlurmUser, StateSaveLocation, SuspendProgram, "
     "TCPTimeout, TmpFS, TrackWCKey, TreeWidth, UsePAM, VSizeFactor, WaitTime, X11Parameters"},
    {"partition",
     "PartitionName, Nodes, NodeSets, Priority, SuspendTime, Hidden, CpuBind, DisableRootJobs, AllocNodes, TotalCPUs, "
     "TotalNodes, TRES, Topology, IsListing"},
    {"node",
     "NodeName, CPUs, Procs, CPUTot, CPUEfctv, Boards, Sockets, SocketsPerBoard, CoresPerSocket, ThreadsPerCore, "
     "CoreSpecCount, CPUSpecList, RealMemory, Memory, MemSpecLimit, Gres, Weight, Feature, Features, "
     "AvailableFeatures, State, SuspendTime, IsListing"},
    {"node",
     "NodeAddr, NodeHostname, BcastAddr, Port, CpuBind, TmpDisk, Reason*, Comment, Extra, Arch, OS, Version, Owner, "
     "MCS_label, Partitions, ActiveFeatures, CPUAlloc, CPUErr, CPULoad, AllocMem, FreeMem, AllocTRES, CfgTRES, "
     "GresDrain, GresUsed, BootTime, SlurmdStartTime, LastBusyTime, ResumeAfterTime, NextState, ReservationName, "
     "Instance*, CapWatts, CurrentWatts, AveWatts, LowestJoules, ConsumedJoules, ExtSensors*, Parameters"},
    {"team, qos", "Cluster, Description, Comment, ID"},
    {"team",
     "Account, User, Parent, ParName, ParentName, ParentID, ParID, Organization, DefaultAccount, DefAcct, AdminLevel, "
     "Admin, Coordinator, DefaultWCKey, WCKeys, LFT, RGT, Lineage, Flags"},
    {"qos", "Name"},
};

static const struct {
    const char *kinds, *names;
    const char *neutral; /* values that change nothing, with bars between */
    enum job_scope scope;
} UNMODELLED[] = {
    {"slurm", "SelectType", "select/cons_tres|select/cons_res", ALL_JOBS},
    {"node", "Topology", "none", JOBS_OF_SEVERAL_NODES},
    {"partition", "ExclusiveTopo", "no|none", JOBS_OF_SEVERAL_NODES},
    {"slurm", "JobRequeue, FairShareDampeningFactor", "1", ALL_JOBS},
    {"slurm", "CompleteWait", "0|0 sec", ALL_JOBS},
    {"slurm", "MaxJobCount", "10000", ALL_JOBS},
    {"slurm", "SchedulerTimeSlice", "30|30 sec", ALL_JOBS},
    {"slurm",
     "JobSubmitPlugins, CliFilterPlugins, CliFilterParameters, Licenses, LicenseParameters, PreemptParameters, "
     "PriorityParameters, PrioritySiteFactorPlugin, PrioritySiteFactorParameters, FederationParameters, "
     "BurstBufferType, BurstBufferParameters, SuspendExcStates, RequeueExit, RequeueExitHold, Prolog, Epilog, "
     "PrologSlurmctld, EpilogSlurmctld, NodeFeaturesPlugins, PowerPlugin, PowerParameters, MCSPlugin, MCSParameters",
     "none|mcs/none|power/none|site_factor/none", ALL_JOBS},
    {"slurm, partition", "DefMemPerNode, DefMemPerGPU", "0|unlimited", JOBS_WITHOUT_MEMORY},
    {"slurm, partition", "MaxMemPerCPU, MaxMemPerNode", "0|unlimited", ALL_JOBS},
    {"slurm, partition", "DefCpuPerGPU, JobDefaults", "0|none", JOBS_WITH_GPUS},
    {"node", "RestrictedCoresPerGPU", "0", ALL_JOBS},
    {"partition", "AllowGroups", "all", ALL_JOBS},
    {"partition", "OverTimeLimit, SelectTypeParameters, Alternate", "none", ALL_JOBS},
    {"partition", "MaxCPUsPerNode, MaxCPUsPerSocket", "unlimited|infinite", ALL_JOBS},
    {"partition", "MinNodes", "0|1", ALL_JOBS},
    {"partition", "Exclusive, ExclusiveUser, RootOnly, ReqResv, PowerDownOnIdle", "no", ALL_JOBS},
    {"partition", "State", "up", ALL_JOBS},
    {"team", "QOS, QosLevel", "normal", ALL_JOBS},
    {"team", "Partition", "", ALL_JOBS},
    {"team, qos",
     "GrpWall, GrpTRESMins, GrpCPUMins, GrpCPURunMins, GrpCPUs, GrpNodes, GrpMem, GrpMemory, MaxTRESPerNode, "
     "MaxTRESMins, MaxTRESMinsPerJob, MaxTRESRunMins, MaxCPUMins, MaxCPUMinsPerJob, MaxCPUs, MaxCPUsPerJob, MaxNodes, "
     "MaxNodesPerJob, MinPrioThreshold, MinPrioThresh, MinPrioThres",
     "-1", ALL_JOBS},
    {"qos",
     "UsageThres, UsageThreshold, MaxTRESRunMinsPU, MaxTRESRunMinsPerUser, MaxTRESRunMinsPA, "
     "MaxTRESRunMinsPerAccount, MaxCPUsPU, MaxCPUsPerUser, MaxNodesPU, MaxNodesPerUser, MinCPUs, MinTRES, "
     "MinTRESPerJob, LimitFactor",
     "-1", ALL_JOBS},
};

static bool is_among(const char *names, const char *key)
{
    for (struct slice rest = slice_of(names), name; slice_next(&rest, ',', &name);)
        if (name.text[name.length - 1] == '*' ? strncasecmp(key, name.text, name.length - 1) == 0
                                              : slice_is_word(name, key))
            return true;
    return false;
}

static bool is_neutral(const char *neutral, const char *text)
{
    for (struct slice rest = slice_of(neutral), value; slice_next(&rest, '|', &value);)
        if (value.length == strlen(text) && strncasecmp(value.text, text, value.length) == 0)
            return true;
    return false;
}

static void warn_of_unknown(struct slurm_site *site, const struct value *field, const char *kind)
{
    struct suggestion suggestion = {.typed = field->key};
    for (const struct spelling *row = slurm_spellings; row->kind; row++)
        if (strcmp(row->kind, kind) == 0)
            suggestion_offer(&suggestion,
                             import_printf(site->importer, "%.*s", SLICE_ARGUMENTS(spelling_usual_name(row))));
    const bool is_near = suggestion.nearest && suggestion.distance <= strlen(field->key) / 4;
    import_note(site->importer, NOTE_WARNING, field->where, "%s is no key that simcluster knows, and is left out%s",
                field->key, is_near ? import_printf(site->importer, "; did you mean %s?", suggestion.nearest) : "");
}

void site_note_other_key(struct slurm_site *site, const struct value *field, const char *kind)
{
    if (!is_set(field->text) && field->text[0])
        return;
    for (size_t i = 0; i < COUNT_OF(UNMODELLED); i++) {
        if (!option_listed(UNMODELLED[i].kinds, kind) || !is_among(UNMODELLED[i].names, field->key))
            continue;
        const char *what = strcmp(kind, "slurm") == 0 ? import_printf(site->importer, "%s=%s", field->key, field->text)
                           : option_listed("QOS, QosLevel", field->key) ? "which QOSs an association may use"
                                                                        : field->key;
        if (field->text[0] && !is_neutral(UNMODELLED[i].neutral, field->text))
            site_unmodelled(site, field->where, UNMODELLED[i].scope, what);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(NEED_NO_NOTE); i++)
        if (option_listed(NEED_NO_NOTE[i].kinds, kind) && is_among(NEED_NO_NOTE[i].names, field->key))
            return;
    warn_of_unknown(site, field, kind);
}
