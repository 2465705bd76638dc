#include "input/import/slurm/spelling.h"

#include "base/units.h"
#include "model/amounts.h"
#include "policy/slurm/keys.h"

#include <inttypes.h>
#include <string.h>

const struct spelling slurm_spellings[] = {
    {"slurm", "SchedulerType", FORM_WORD, NULL},
    {"slurm", "SchedulerParameters", FORM_OPTIONS, NULL},
    {"slurm", "PriorityType", FORM_WORD, NULL},
    {"slurm", "PriorityCalcPeriod", FORM_MINUTES, NULL},
    {"slurm", "PriorityDecayHalfLife", FORM_MINUTES, NULL},
    {"slurm", "PriorityUsageResetPeriod", FORM_WORD, NULL},
    {"slurm", "PriorityMaxAge", FORM_MINUTES, NULL},
    {"slurm", "PriorityFavorSmall", FORM_FLAG, NULL},
    {"slurm", "PriorityFlags", FORM_OPTIONS, NULL},
    {"slurm", "PriorityWeightAge", FORM_COUNT, NULL},
    {"slurm", "PriorityWeightAssoc", FORM_COUNT, NULL},
    {"slurm", "PriorityWeightFairshare", FORM_COUNT, NULL},
    {"slurm", "PriorityWeightJobSize", FORM_COUNT, NULL},
    {"slurm", "PriorityWeightPartition", FORM_COUNT, NULL},
    {"slurm", "PriorityWeightQOS", FORM_COUNT, NULL},
    {"slurm", "PriorityWeightTRES", FORM_WEIGHTS, NULL},
    {"slurm", "PreemptType", FORM_WORD, NULL},
    {"slurm", "PreemptMode", FORM_PREEMPT_MODE, NULL},
    {"slurm", "KillWait", FORM_SECONDS, NULL},
    {"slurm", "MessageTimeout", FORM_SECONDS, NULL},
    {"slurm", "OverTimeLimit", FORM_MINUTES, NULL},
    {"slurm", "AuthInfo", FORM_OPTIONS, NULL},
    {"slurm", "AccountingStorageEnforce", FORM_OPTIONS, NULL},
    {"slurm", "SuspendTimeout", FORM_SECONDS, NULL},
    {"slurm", "ResumeTimeout", FORM_SECONDS, NULL},
    {"slurm", "ResumeRate", FORM_COUNT, NULL},
    {"slurm", "SuspendRate", FORM_COUNT, NULL},

    {"slurm", "SelectTypeParameters", FORM_OPTIONS, NULL},
    {"slurm", "DefMemPerCPU", FORM_MEMORY, NULL},
    {"slurm", "EnforcePartLimits", FORM_WORD, NULL},
    {"slurm", "PreemptExemptTime", FORM_MINUTES, NULL},
    {"slurm", "ResvOverRun", FORM_MINUTES, NULL},
    {"partition", "default", FORM_FLAG, "Default"},
    {"partition", "max_time", FORM_MINUTES, "MaxTime, TIMELIMIT"},
    {"partition", "priority_tier", FORM_COUNT, "PriorityTier"},
    {"partition", "priority_job_factor", FORM_COUNT, "PriorityJobFactor"},
    {"partition", "preempt_mode", FORM_PREEMPT_MODE, "PreemptMode"},
    {"partition", "TRESBillingWeights", FORM_WEIGHTS, NULL},
    {"partition", "LLN", FORM_FLAG, NULL},

    {"partition", "QOS", FORM_QOS_NAMES, NULL},
    {"partition", "MaxNodes", FORM_COUNT, NULL},
    {"partition", "AllowAccounts", FORM_ACCOUNT_NAMES, NULL},
    {"partition", "DenyAccounts", FORM_ACCOUNT_NAMES, NULL},
    {"partition", "AllowQos", FORM_QOS_NAMES, NULL},
    {"partition", "DenyQos", FORM_QOS_NAMES, NULL},
    {"partition", "DefaultTime", FORM_MINUTES, NULL},
    {"partition", "DefMemPerCPU", FORM_MEMORY, NULL},
    {"partition", "GraceTime", FORM_SECONDS, NULL},
    {"partition", "OverSubscribe", FORM_WORD, "OverSubscribe, Shared"},
    {"partition", "SuspendTimeout", FORM_SECONDS, NULL},
    {"partition", "ResumeTimeout", FORM_SECONDS, NULL},
    {"team", "shares", FORM_SHARES, "Fairshare, Share, Shares, RawShares"},
    {"team", "priority", FORM_COUNT, "Priority"},
    {"team", "DefaultQOS", FORM_QOS_NAMES, "DefaultQOS, DefQOS"},
    {"team", "GrpTRES", FORM_TRES, NULL},
    {"team", "GrpJobs", FORM_COUNT, NULL},
    {"team", "MaxJobs", FORM_COUNT, NULL},
    {"team", "MaxTRESPerJob", FORM_TRES, "MaxTRESPerJob, MaxTRES"},
    {"team", "MaxWall", FORM_MINUTES, "MaxWall, MaxWallDurationPerJob"},

    {"team", "GrpTRESRunMins", FORM_TRES, NULL},
    {"team", "GrpSubmitJobs", FORM_COUNT, "GrpSubmitJobs, GrpSubmit"},
    {"team", "MaxSubmitJobs", FORM_COUNT, "MaxSubmitJobs, MaxSubmit"},
    {"team", "GrpJobsAccrue", FORM_COUNT, NULL},
    {"team", "MaxJobsAccrue", FORM_COUNT, NULL},
    {"qos", "priority", FORM_COUNT, "Priority"},
    {"qos", "preempt", FORM_QOS_NAMES, "Preempt"},
    {"qos", "preempt_mode", FORM_PREEMPT_MODE, "PreemptMode"},
    {"qos", "UsageFactor", FORM_NUMBER, NULL},
    {"qos", "GrpTRES", FORM_TRES, NULL},
    {"qos", "GrpJobs", FORM_COUNT, NULL},
    {"qos", "MaxTRESPerUser", FORM_TRES, "MaxTRESPerUser, MaxTRESPU"},
    {"qos", "MaxJobsPerUser", FORM_COUNT, "MaxJobsPerUser, MaxJobsPU, MaxJobs"},
    {"qos", "MaxTRESPerAccount", FORM_TRES, "MaxTRESPerAccount, MaxTRESPA"},
    {"qos", "MaxJobsPerAccount", FORM_COUNT, "MaxJobsPerAccount, MaxJobsPA"},
    {"qos", "MaxTRESPerJob", FORM_TRES, "MaxTRESPerJob, MaxTRES"},
    {"qos", "MaxWall", FORM_MINUTES, "MaxWall, MaxWallDurationPerJob"},
    {"qos", "GrpTRESRunMins", FORM_TRES, NULL},
    {"qos", "GrpSubmitJobs", FORM_COUNT, "GrpSubmitJobs, GrpSubmit"},
    {"qos", "MaxSubmitJobsPerUser", FORM_COUNT,
     "MaxSubmitJobsPerUser, MaxSubmitJobsPU, MaxSubmitPU, MaxSubmitJobs, MaxSubmit"},
    {"qos", "MaxSubmitJobsPerAccount", FORM_COUNT, "MaxSubmitJobsPerAccount, MaxSubmitJobsPA, MaxSubmitPA"},
    {"qos", "GrpJobsAccrue", FORM_COUNT, NULL},
    {"qos", "MaxJobsAccruePerUser", FORM_COUNT, "MaxJobsAccruePerUser, MaxJobsAccruePU"},
    {"qos", "MaxJobsAccruePerAccount", FORM_COUNT, "MaxJobsAccruePerAccount, MaxJobsAccruePA"},
    {"qos", "Flags", FORM_OPTIONS, NULL},
    {"qos", "GraceTime", FORM_SECONDS, NULL},
    {"qos", "PreemptExemptTime", FORM_MINUTES, NULL},
    {0},
};

static const char *names_of(const struct spelling *spelling)
{
    return spelling->names ? spelling->names : spelling->key;
}

const struct spelling *spelling_named(const char *kind, const char *slurm_name)
{
    for (const struct spelling *row = slurm_spellings; row->kind; row++)
        if (strcmp(row->kind, kind) == 0 && option_listed(names_of(row), slurm_name))
            return row;
    return NULL;
}

struct slice spelling_usual_name(const struct spelling *spelling)
{
    return (struct slice){names_of(spelling), strcspn(names_of(spelling), ",")};
}

const char *spelling_default(const struct spelling *spelling)
{
    for (const struct sim_key *key = slurm_keys; key->name; key++)
        if (key->fallback && strcmp(key->section, spelling->kind) == 0 && strcmp(key->name, spelling->key) == 0)
            return key->fallback;
    return spelling->form == FORM_FLAG ? "no" : "";
}

void tres_write(const struct tres *tres, struct text *out)
{
    static const int ORDER[] = {SIM_CPU, SIM_MEMORY, TRES_NODE, TRES_BILLING, SIM_GPU};
    for (size_t i = 0, written = 0; i < COUNT_OF(ORDER); i++) {
        const int64_t amount = tres->of[ORDER[i]];
        if (amount == SIM_UNLIMITED)
            continue;
        text_printf(out, "%s%s=", written++ ? "," : "", tres_name(ORDER[i]));
        if (ORDER[i] != SIM_MEMORY)
            text_printf(out, "%s", thousandths_format(amount).text);
        else if (amount % MIB_IN_GIB)
            text_printf(out, "%" PRId64 "M", amount);
        else
            text_printf(out, "%" PRId64 "G", amount / MIB_IN_GIB);
    }
}
