/* The settings of Slurm that affect scheduling and have no key in a scenario. */
#include "input/import/slurm/site.h"

#include <string.h>

static const struct {
    const char *kinds, *names;
    const char *neutral; /* values that change nothing, with bars between */
} UNMODELLED[] = {
    {"slurm", "SelectType", "select/cons_tres|select/cons_res"},
    {"slurm", "TopologyPlugin", "topology/none|topology/default|topology/flat"},
    {"slurm", "JobRequeue, FairShareDampeningFactor", "1"},
    {"slurm", "CompleteWait", "0|0 sec"},
    {"slurm",
     "JobSubmitPlugins, Licenses, PreemptParameters, PrioritySiteFactorPlugin, FederationParameters, "
     "BurstBufferType, DownNodes, SuspendExcStates, RequeueExit, RequeueExitHold",
     "none"},
    {"slurm", "MCSPlugin", "mcs/none"},
    {"slurm, qos", "PreemptExemptTime", "0|00:00:00|none"},
    {"slurm, partition", "DefMemPerCPU, DefMemPerNode, DefMemPerGPU, DefCpuPerGPU, MaxMemPerCPU, MaxMemPerNode",
     "0|unlimited"},
    {"partition", "AllowAccounts, AllowGroups, AllowQos", "all"},
    {"partition",
     "DenyAccounts, DenyQos, QOS, DefaultTime, OverTimeLimit, SelectTypeParameters, JobDefaults, Alternate", "none"},
    {"partition", "MaxNodes, MaxCPUsPerNode, MaxCPUsPerSocket", "unlimited|infinite"},
    {"partition", "MinNodes", "0|1"},
    {"partition", "OverSubscribe, Shared", "no|yes:1|force:1"},
    {"partition", "ExclusiveUser, ExclusiveTopo, RootOnly, ReqResv, PowerDownOnIdle", "no"},
    {"partition", "State", "up"},
    {"team", "QOS", "normal"},
    {"team", "Partition", ""},
    {"team, qos",
     "GrpSubmit, GrpSubmitJobs, GrpWall, GrpTRESMins, GrpTRESRunMins, GrpTRESRunMin, GrpJobsAccrue, GrpCPUs, "
     "GrpNodes, MaxJobsAccrue, MaxTRESPerNode, MaxTRESMins, MaxTRESMinsPerJob, MaxTRESRunMins, MaxSubmit, "
     "MaxSubmitJobs, MaxCPUs, MaxNodes, MinPrioThreshold, MinPrioThres",
     "-1"},
    {"qos",
     "Flags, UsageThres, UsageThreshold, MaxSubmitPU, MaxSubmitJobsPerUser, MaxSubmitPA, MaxSubmitJobsPerAccount, "
     "MaxJobsAccruePU, MaxJobsAccruePA, MaxTRESRunMinsPU, MaxTRESRunMinsPA, MinTRES, MinTRESPerJob, LimitFactor",
     "-1"},
};

static bool is_neutral(const char *neutral, const char *text)
{
    for (struct slice rest = slice_of(neutral), value; slice_next(&rest, '|', &value);)
        if (value.length == strlen(text) && strncasecmp(value.text, text, value.length) == 0)
            return true;
    return !is_set(text);
}

/* A site may have thousands of associations, so theirs are named once, by key. */
void site_note_unmodelled(struct slurm_site *site, const struct value *record, const char *kind, const char *owner)
{
    FOR_EACH_VALUE (field, record)
        for (size_t i = 0; i < COUNT_OF(UNMODELLED); i++) {
            if (!option_listed(UNMODELLED[i].kinds, kind) || !option_listed(UNMODELLED[i].names, field->key) ||
                is_neutral(UNMODELLED[i].neutral, field->text))
                continue;
            if (strcmp(kind, "slurm") == 0)
                import_note(site->importer, NOTE_NOT_MODELLED, field->where, "%s=%s", field->key, field->text);
            else if (strcmp(kind, "team") != 0)
                import_note(site->importer, NOTE_NOT_MODELLED, field->where, "%s of %s %s", field->key, kind, owner);
            else if (same_word(field->key, "QOS"))
                import_note(site->importer, NOTE_NOT_MODELLED, field->where, "which QOSs an association may use");
            else
                import_note(site->importer, NOTE_NOT_MODELLED, field->where, "%s of associations", field->key);
        }
}
