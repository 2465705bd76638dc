#include "policy/slurm/keys.h"

#include "policy/slurm/parameters.h"
#include "policy/slurm/qos.h"
#include "policy/slurm/topology.h"

#include <stdio.h>
#include <stdlib.h>

static bool verdict(bool right, char *why, size_t why_size, const char *advice)
{
    snprintf(why, why_size, "%s", advice);
    return right;
}

static bool check_time(const char *value, char *why, size_t why_size)
{
    sim_time time = 0;
    return verdict(slurm_time_parse(value, &time), why, why_size,
                   "write minutes, or a time such as 7-0, 12:00:00 or 7d");
}

static bool check_period(const char *value, char *why, size_t why_size)
{
    sim_time time = 0;
    return verdict(slurm_time_parse(value, &time) && time >= SIM_SECOND && time != SIM_NEVER, why, why_size,
                   "write minutes above 0, or a time such as 00:05:00");
}

static bool check_tres(const char *value, char *why, size_t why_size)
{
    struct tres tres;
    return verdict(tres_parse(value, &tres), why, why_size,
                   "write any of cpu, mem, gres/gpu, node and billing, as in cpu=16, mem=64G, gres/gpu=4");
}

static bool check_weights(const char *value, char *why, size_t why_size)
{
    struct tres_weights weights;
    return verdict(tres_weights_parse(value, &weights), why, why_size,
                   "write any of CPU, Mem, GRES/gpu and Node, as in CPU=1.0, Mem=0.25G, GRES/gpu=8");
}

static bool check_shares(const char *value, char *why, size_t why_size)
{
    double shares = 0;
    return verdict(shares_parse(value, &shares), why, why_size, "write a number from 0, or `parent`");
}

static bool check_parameters(const char *value, char *why, size_t why_size)
{
    struct parameters parameters;
    return parameters_parse(value, &parameters, why, why_size);
}

static bool check_auth_info(const char *value, char *why, size_t why_size)
{
    int64_t seconds = 0;
    return verdict(credential_life_parse(value, &seconds), why, why_size, "write seconds, as in cred_expire=120");
}

static bool check_words(const char *value, const char *known, char *why, size_t why_size)
{
    struct slice rest = slice_of(value), word;
    while (slice_next(&rest, ',', &word)) {
        char text[64];
        snprintf(text, sizeof text, "%.*s", SLICE_ARGUMENTS(word));
        if (word.length && !option_listed(known, text)) {
            snprintf(why, why_size, "\"%s\" is none of %s", text, known);
            return false;
        }
    }
    return true;
}

static bool check_enforce(const char *value, char *why, size_t why_size)
{
    return check_words(value, "none, associations, limits, qos, safe, wckeys, nojobs, nosteps, all", why, why_size);
}

static bool check_flags(const char *value, char *why, size_t why_size)
{
    return check_words(value,
                       "MAX_TRES, NO_NORMAL_ALL, NO_NORMAL_ASSOC, NO_NORMAL_PART, NO_NORMAL_QOS, NO_NORMAL_TRES, "
                       "FAIR_TREE, NO_FAIR_TREE, DEPTH_OBLIVIOUS, SMALL_RELATIVE_TO_TIME, ACCRUE_ALWAYS, "
                       "CALCULATE_RUNNING, INCR_ONLY, MAX_TRES_GRES",
                       why, why_size);
}

static bool check_qos_flags(const char *value, char *why, size_t why_size)
{
    return check_words(value, QOS_FLAGS_MODELLED ", " QOS_FLAGS_NOT_MODELLED ", " QOS_FLAGS_WITHOUT_EFFECT, why,
                       why_size);
}

static bool check_bf_interval(const char *value, char *why, size_t why_size)
{
    return verdict(strtod(value, NULL) != 0, why, why_size, "write seconds from 1, or -1 for no backfill");
}

static bool check_own_mode(const char *value, char *why, size_t why_size)
{
    enum preempt_mode mode = PREEMPT_MODE_OFF;
    return verdict(preempt_mode_parse(value, &mode), why, why_size,
                   "write one of off, requeue, cancel, suspend and cluster");
}

static bool check_cluster_mode(const char *value, char *why, size_t why_size)
{
    enum preempt_mode mode = PREEMPT_MODE_OFF;
    return verdict(preempt_mode_parse(value, &mode) && mode != PREEMPT_MODE_CLUSTER, why, why_size,
                   "write one of off, requeue, cancel and suspend; GANG may follow, as in SUSPEND,GANG");
}

static bool check_select_type(const char *value, char *why, size_t why_size)
{
    struct select_type type;
    return verdict(select_type_parse(value, &type), why, why_size,
                   "write one of CR_Core_Memory, CR_Core, CR_CPU_Memory and CR_CPU");
}

static bool check_oversubscribe(const char *value, char *why, size_t why_size)
{
    enum oversubscribe kind = OVERSUBSCRIBE_NO;
    return verdict(oversubscribe_parse(value, &kind), why, why_size, "write NO, FORCE:1 or EXCLUSIVE");
}

static bool check_nodes(const char *value, char *why, size_t why_size)
{
    uint32_t nodes = 0;
    return verdict(node_count_parse(value, &nodes), why, why_size, "write a number of nodes, or UNLIMITED");
}

static bool check_memory(const char *value, char *why, size_t why_size)
{
    int64_t mib = 0;
    return verdict(default_memory_parse(value, &mib), why, why_size, "write MiB, or a size such as 4G");
}

static bool check_block_sizes(const char *value, char *why, size_t why_size)
{
    struct block_sizes sizes;
    return verdict(block_sizes_parse(value, &sizes), why, why_size,
                   "write rising sizes, each the first times a power of two, as in 18,36,72");
}

#define WEIGHT SIM_KEY_INTEGER, .default_value = "0", .high = UINT32_MAX
#define JOB_COUNT SIM_KEY_INTEGER, .high = SIM_MOST_JOBS
#define TRES_LIST SIM_KEY_TEXT, .check = check_tres
#define SLURM_TIME SIM_KEY_TEXT, .check = check_time
#define FOR_ONE_USER .help = "As the account's key, for one user."
#define NUMBER_KEY(constant, name, default_value, least, most, text)                                                   \
    {"slurm",                                                                                                          \
     name,                                                                                                             \
     SIM_KEY_INTEGER,                                                                                                  \
     .low = (least),                                                                                                   \
     .high = (most),                                                                                                   \
     .help = (text),                                                                                                   \
     .check = (constant) == BF_INTERVAL ? check_bf_interval : NULL},
#define SWITCH_KEY(constant, name, text) {"slurm", name, SIM_KEY_BOOLEAN, .help = (text)},

// clang-format off
const struct sim_key slurm_keys[] = {
    {"slurm", "SchedulerType", SIM_KEY_CHOICE, .default_value = "sched/backfill", .choices = "sched/backfill, sched/builtin",
     .help = "sched/builtin is the main pass alone."},
    {"slurm", "SchedulerParameters", SIM_KEY_TEXT, .check = check_parameters,
     .help = "The passes' intervals and depths, as in slurm.conf: `bf_window=4320,bf_max_job_test=1000`. Each also "
             "has a key of its own, which goes before this list."},
    SCHEDULER_PARAMETERS(NUMBER_KEY, SWITCH_KEY)
    {"slurm", "SelectTypeParameters", SIM_KEY_TEXT, .default_value = "CR_Core_Memory", .check = check_select_type,
     .help = "CR_Core or CR_CPU, with or without _Memory: what limits count, and whether memory keeps jobs apart."},
    {"slurm", "DefMemPerCPU", SIM_KEY_TEXT, .check = check_memory,
     .help = "The MiB for each CPU of a job that names no memory. Default: none."},
    {"slurm", "EnforcePartLimits", SIM_KEY_CHOICE, .default_value = "no", .choices = "no, any, all, yes",
     .help = "Refuses a job that breaks the limits of its partitions: of every one (any), or of just one (all)."},
    {"slurm", "PriorityType", SIM_KEY_CHOICE, .default_value = "priority/basic",
     .choices = "priority/basic, priority/multifactor", .help = "priority/basic is the order of submission."},
    {"slurm", "PriorityCalcPeriod", SIM_KEY_TEXT, .default_value = "5", .check = check_period,
     .help = "Minutes between updates of usage and priorities."},
    {"slurm", "PriorityDecayHalfLife", SLURM_TIME, .default_value = "7-0",
     .help = "The half-life of usage, in minutes or as days-hours; 0 for no decay."},
    {"slurm", "PriorityUsageResetPeriod", SIM_KEY_CHOICE, .default_value = "none",
     .choices = "none, now, daily, weekly, monthly, quarterly, yearly",
     .help = "When all usage is cleared, by the wall clock in UTC."},
    {"slurm", "PriorityMaxAge", SLURM_TIME, .default_value = "7-0", .help = "The wait at which the age factor reaches 1."},
    {"slurm", "PriorityFavorSmall", SIM_KEY_BOOLEAN, .default_value = "no", .help = "Turns the job size factor round."},
    {"slurm", "PriorityFlags", SIM_KEY_TEXT, .check = check_flags,
     .help = "MAX_TRES, ACCRUE_ALWAYS and the NO_NORMAL flags are modelled; others that matter give a warning."},
    {"slurm", "PriorityWeightAge", WEIGHT, .help = "The weight of the time since a job became eligible."},
    {"slurm", "PriorityWeightAssoc", WEIGHT, .help = "The weight of the association's priority."},
    {"slurm", "PriorityWeightFairshare", WEIGHT, .help = "The weight of the user's Fair Tree rank."},
    {"slurm", "PriorityWeightJobSize", WEIGHT, .help = "The weight of the job's share of nodes and CPUs."},
    {"slurm", "PriorityWeightPartition", WEIGHT, .help = "The weight of the partition's priority_job_factor."},
    {"slurm", "PriorityWeightQOS", WEIGHT, .help = "The weight of the QOS's priority."},
    {"slurm", "PriorityWeightTRES", SIM_KEY_TEXT, .check = check_weights,
     .help = "Weights of the job's share of its partition's resources: `CPU=1000, GRES/gpu=3000`."},
    {"slurm", "PreemptType", SIM_KEY_CHOICE, .default_value = "preempt/none",
     .choices = "preempt/none, preempt/partition_prio, preempt/qos", .help = "Who may preempt whom."},
    {"slurm", "PreemptMode", SIM_KEY_TEXT, .default_value = "off", .check = check_cluster_mode,
     .help = "What becomes of a preempted job: off, requeue, cancel or suspend (also written SUSPEND,GANG)."},
    {"slurm", "PreemptExemptTime", SLURM_TIME, .help = "How long a job runs before it may be preempted. Default: 0."},
    {"slurm", "KillWait", SIM_KEY_DURATION, .default_value = "30",
     .help = "What backfill allows a job that is past its limit; part of the pause between a job's preemptions."},
    {"slurm", "MessageTimeout", SIM_KEY_DURATION, .default_value = "10",
     .help = "With KillWait, the pause before a job preempts again."},
    {"slurm", "OverTimeLimit", SLURM_TIME, .default_value = "0", .help = "Minutes that a job may run past its limit."},
    {"slurm", "ResvOverRun", SLURM_TIME, .default_value = "0",
     .help = "Minutes that a job may run past the end of the reservation that it names."},
    {"slurm", "AuthInfo", SIM_KEY_TEXT, .check = check_auth_info,
     .help = "A requeued job is held for a second more than `cred_expire=120`."},
    {"slurm", "AccountingStorageEnforce", SIM_KEY_TEXT, .default_value = "limits", .check = check_enforce,
     .help = "Limits that are written apply, unless this lacks all of `limits`, `safe` and `all`."},
    {"slurm", "SuspendTimeout", SIM_KEY_DURATION, .default_value = "30",
     .help = "How long a node that was powered down cannot be woken."},
    {"slurm", "ResumeTimeout", SIM_KEY_DURATION,
     .help = "A dynamic nodeset whose boot_time is longer is refused. Default: long enough."},
    {"slurm", "ResumeRate", SIM_KEY_INTEGER, .default_value = "300", .high = SIM_MOST_NODES,
     .help = "The most nodes woken in a minute; 0 for any number."},
    {"slurm", "SuspendRate", SIM_KEY_INTEGER, .default_value = "60", .high = SIM_MOST_NODES,
     .help = "The most nodes powered down in a minute; 0 for any number."},
    {"slurm", "TopologyPlugin", SIM_KEY_CHOICE, .default_value = "topology/flat",
     .choices = "topology/flat, topology/tree, topology/block", .help = "How nodes are chosen within the nodesets' `topology`."},
    {"slurm", "TopologyParam", SIM_KEY_CHOICE, .default_value = "none", .choices = "none, TopoOptional",
     .help = "With TopoOptional, only jobs with `switches` use the tree."},
    {"slurm", "BlockSizes", SIM_KEY_TEXT, .check = check_block_sizes,
     .help = "The sizes of blocks, in nodes: `18,36,72`. Default: 1, 2, 4, 8 and 16 times the first base block."},
    {"slurm", "tree_release", SIM_KEY_CHOICE, .default_value = "26.11", .choices = "26.11, 22.05",
     .help = "The release of Slurm whose rule picks the next leaf switch."},
    {"slurm", "epoch", SIM_KEY_INTEGER, .high = 1e11,
     .help = "The wall clock at time 0, in seconds. Default: from the trace's dates, else 0."},
    {"slurm", "nice_from_priority", SIM_KEY_BOOLEAN, .default_value = "no",
     .help = "Adds the trace's priority column to a job's priority, as a negative nice value would."},

    {"partition", "priority_tier", SIM_KEY_INTEGER, .default_value = "1", .high = 65533,
     .help = "Jobs of a higher tier go first."},
    {"partition", "priority_job_factor", SIM_KEY_INTEGER, .default_value = "1", .high = 65533,
     .help = "Its part in the partition factor."},
    {"partition", "preempt_mode", SIM_KEY_TEXT, .check = check_own_mode,
     .help = "Under preempt/partition_prio, what becomes of its preempted jobs. Default: PreemptMode."},
    {"partition", "TRESBillingWeights", SIM_KEY_TEXT, .check = check_weights,
     .help = "What usage costs: `CPU=1.0, Mem=0.25G, GRES/gpu=8`. Default: CPUs."},
    {"partition", "LLN", SIM_KEY_BOOLEAN, .default_value = "no", .help = "Jobs take the least loaded nodes."},
    {"partition", "Topology", SIM_KEY_CHOICE, .choices = "flat, tree, block", .help = "Replaces TopologyPlugin."},
    {"partition", "BlockSizes", SIM_KEY_TEXT, .check = check_block_sizes, .help = "Replaces the cluster's value."},
    {"partition", "QOS", SIM_KEY_TEXT, .help = "A QOS whose limits hold for every job in the partition."},
    {"partition", "MaxNodes", SIM_KEY_TEXT, .check = check_nodes, .help = "A wider job never runs in it."},
    {"partition", "AllowAccounts", SIM_KEY_TEXT, .help = "The only teams whose jobs run in it. Default: ALL."},
    {"partition", "DenyAccounts", SIM_KEY_TEXT, .help = "Teams whose jobs do not run in it."},
    {"partition", "AllowQos", SIM_KEY_TEXT, .help = "The only QOSs whose jobs run in it. Default: ALL."},
    {"partition", "DenyQos", SIM_KEY_TEXT, .help = "QOSs whose jobs do not run in it."},
    {"partition", "DefaultTime", SLURM_TIME, .help = "The time limit of a job that has none."},
    {"partition", "DefMemPerCPU", SIM_KEY_TEXT, .check = check_memory, .help = "Replaces the cluster's value."},
    {"partition", "GraceTime", SIM_KEY_DURATION,
     .help = "Under preempt/partition_prio, the seconds that its preempted jobs run on. Default: preemption_grace."},
    {"partition", "OverSubscribe", SIM_KEY_TEXT, .check = check_oversubscribe,
     .help = "EXCLUSIVE gives each of its jobs whole nodes. NO and FORCE:1 are the default."},
    {"partition", "SuspendTimeout", SIM_KEY_DURATION,
     .help = "Replaces the cluster's value. A node takes the highest of its partitions'."},
    {"partition", "ResumeTimeout", SIM_KEY_DURATION, .help = "The same."},

    {"instance", "threads_per_core", SIM_KEY_INTEGER, .default_value = "1", .low = 1, .high = 64,
     .help = "No two jobs share a core. `cpus` still counts threads."},

    {"team", "parent", SIM_KEY_TEXT, .help = "The account above it. Default: root."},
    {"team", "shares", SIM_KEY_TEXT, .default_value = "1", .check = check_shares,
     .help = "Its Fair Tree shares, or `parent`."},
    {"team", "priority", SIM_KEY_INTEGER, .high = UINT32_MAX, .help = "For the association factor; inherited."},
    {"team", "DefaultQOS", SIM_KEY_TEXT, .help = "The QOS of jobs that name none; inherited. Default: normal."},
    {"team", "GrpTRES", TRES_LIST, .help = "Caps all running jobs at or under the account: `cpu=16, gres/gpu=4`."},
    {"team", "GrpJobs", JOB_COUNT, .help = "Caps the number of those jobs."},
    {"team", "MaxJobs", JOB_COUNT, .help = "Caps each user's running jobs; inherited."},
    {"team", "MaxTRESPerJob", TRES_LIST, .help = "A larger job is rejected; inherited."},
    {"team", "MaxWall", SLURM_TIME, .help = "A job with a longer limit is rejected; inherited."},
    {"team", "GrpTRESRunMins", TRES_LIST,
     .help = "Caps what the running jobs at or under the account hold, times the minutes left of their limits."},
    {"team", "GrpSubmitJobs", JOB_COUNT, .help = "Caps its pending and running jobs together; one more is rejected."},
    {"team", "MaxSubmitJobs", JOB_COUNT, .help = "The same for each user; inherited."},
    {"team", "GrpJobsAccrue", JOB_COUNT, .help = "Caps its pending jobs that gain age."},
    {"team", "MaxJobsAccrue", JOB_COUNT, .help = "The same for each user; inherited."},
    {"team", "user.*.shares", SIM_KEY_TEXT, .check = check_shares,
     .help = "A user's shares in the account, or `parent`. Default: 1."},
    {"team", "user.*.RawUsage", SIM_KEY_NUMBER, .high = 1e18,
     .help = "The user's usage at time 0, as sshare gives it. Default: 0."},
    {"team", "user.*.priority", SIM_KEY_INTEGER, .high = UINT32_MAX, FOR_ONE_USER},
    {"team", "user.*.DefaultQOS", SIM_KEY_TEXT, FOR_ONE_USER},
    {"team", "user.*.GrpTRES", TRES_LIST, FOR_ONE_USER},
    {"team", "user.*.GrpJobs", JOB_COUNT, FOR_ONE_USER},
    {"team", "user.*.MaxJobs", JOB_COUNT, FOR_ONE_USER},
    {"team", "user.*.MaxTRESPerJob", TRES_LIST, FOR_ONE_USER},
    {"team", "user.*.MaxWall", SLURM_TIME, FOR_ONE_USER},
    {"team", "user.*.GrpTRESRunMins", TRES_LIST, FOR_ONE_USER},
    {"team", "user.*.GrpSubmitJobs", JOB_COUNT, FOR_ONE_USER},
    {"team", "user.*.MaxSubmitJobs", JOB_COUNT, FOR_ONE_USER},
    {"team", "user.*.GrpJobsAccrue", JOB_COUNT, FOR_ONE_USER},
    {"team", "user.*.MaxJobsAccrue", JOB_COUNT, FOR_ONE_USER},

    {"qos", "priority", SIM_KEY_INTEGER, .default_value = "0", .high = UINT32_MAX,
     .help = "For the QOS factor; victims of lower priority go first."},
    {"qos", "preempt", SIM_KEY_TEXT, .help = "Under preempt/qos, the QOSs whose jobs it may preempt."},
    {"qos", "preempt_mode", SIM_KEY_TEXT, .check = check_own_mode,
     .help = "Under preempt/qos, what becomes of its preempted jobs. Default: PreemptMode."},
    {"qos", "UsageFactor", SIM_KEY_NUMBER, .default_value = "1", .high = 1e6, .help = "Multiplies its jobs' usage."},
    {"qos", "GrpTRES", TRES_LIST, .help = "Caps all its running jobs."},
    {"qos", "GrpJobs", JOB_COUNT, .help = "Caps their number."},
    {"qos", "MaxTRESPerUser", TRES_LIST, .help = "Caps one user's running jobs in it."},
    {"qos", "MaxJobsPerUser", JOB_COUNT, .help = "Caps their number."},
    {"qos", "MaxTRESPerAccount", TRES_LIST, .help = "Caps one account's running jobs in it."},
    {"qos", "MaxJobsPerAccount", JOB_COUNT, .help = "Caps their number."},
    {"qos", "MaxTRESPerJob", TRES_LIST, .help = "A larger job is rejected."},
    {"qos", "MaxWall", SLURM_TIME, .help = "A job with a longer limit is rejected."},
    {"qos", "GrpTRESRunMins", TRES_LIST,
     .help = "Caps what its running jobs hold, times the minutes left of their limits."},
    {"qos", "GrpSubmitJobs", JOB_COUNT, .help = "Caps its pending and running jobs together; one more is rejected."},
    {"qos", "MaxSubmitJobsPerUser", JOB_COUNT, .help = "The same for each user."},
    {"qos", "MaxSubmitJobsPerAccount", JOB_COUNT, .help = "The same for each account."},
    {"qos", "GrpJobsAccrue", JOB_COUNT, .help = "Caps its pending jobs that gain age."},
    {"qos", "MaxJobsAccruePerUser", JOB_COUNT, .help = "The same for each user."},
    {"qos", "MaxJobsAccruePerAccount", JOB_COUNT, .help = "The same for each account."},
    {"qos", "Flags", SIM_KEY_TEXT, .check = check_qos_flags,
     .help = "Any of " QOS_FLAGS_MODELLED "; others that matter give a warning."},
    {"qos", "GraceTime", SIM_KEY_DURATION,
     .help = "Under preempt/qos, the seconds that its preempted jobs run on. Default: preemption_grace."},
    {"qos", "PreemptExemptTime", SLURM_TIME, .help = "Replaces the cluster's value."},

    {0},
};
// clang-format on
