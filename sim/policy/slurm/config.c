#include "policy/slurm/config.h"

#include "base/units.h"
#include "base/vector.h"
#include "policy/slurm/partitions.h"
#include "policy/slurm/qos.h"
#include "policy/slurm/topology.h"

static sim_time duration_in(struct slurm_section section, const char *key)
{
    return (sim_time)number_in(section, key, 0);
}

static void read_parameters(struct parameters *parameters, struct slurm_section slurm)
{
    char why[1];
    parameters_parse(text_in(slurm, "SchedulerParameters"), parameters, why, sizeof why);
    for (enum parameter i = 0; i < PARAMETERS; i++)
        parameters->of[i] = (int64_t)number_in(slurm, parameter_name(i), (double)parameters->of[i]);
    if (parameters->of[BF_NODE_SPACE_SIZE] < 0)
        parameters->of[BF_NODE_SPACE_SIZE] = parameters->of[BF_MAX_JOB_TEST];
}

static bool read_passes(struct slurm_config *config, struct slurm_section slurm)
{
    read_parameters(&config->parameters, slurm);
    for (struct slice rest = config->parameters.not_modelled, name, value; option_next(&rest, &name, &value);)
        if (parameter_is_not_modelled(name))
            sim_warn_setting(AT_SECTION(slurm), "SchedulerParameters",
                             "SchedulerParameters: %.*s is not modelled, and has no effect", SLICE_ARGUMENTS(name));
    config->backfill = number_in(slurm, "SchedulerType", 0) == 0 && config->parameters.of[BF_INTERVAL] > 0;
    if (!config->backfill && config->parameters.of[SCHED_INTERVAL] < 0) {
        const char *key = setting_in(slurm, "sched_interval").written ? "sched_interval" : "SchedulerParameters";
        sim_refuse_setting(AT_SECTION(slurm), key,
                           "%s: with sched_interval=-1 and no backfill no job would ever start; turn one on", key);
        return false;
    }

    const int64_t seconds = (int64_t)number_in(slurm, "epoch", (double)sim_epoch(slurm.sim));
    config->epoch = seconds > 0 ? seconds * SIM_SECOND : 0;

    const char *enforce = text_in(slurm, "AccountingStorageEnforce");
    config->enforce_limits =
        option_listed(enforce, "limits") || option_listed(enforce, "safe") || option_listed(enforce, "all");
    /* YES is the older word for ANY. */
    const double partitions = number_in(slurm, "EnforcePartLimits", ENFORCE_NONE);
    config->enforce_partitions = partitions > ENFORCE_ALL ? ENFORCE_ANY : (enum part_enforcement)partitions;
    select_type_parse(text_in(slurm, "SelectTypeParameters"), &config->select_type);
    return true;
}

static void read_priority_flags(struct slurm_config *config, struct slurm_section slurm)
{
    static const char *const not_modelled[] = {"NO_FAIR_TREE", "DEPTH_OBLIVIOUS", "SMALL_RELATIVE_TO_TIME", "INCR_ONLY",
                                               "MAX_TRES_GRES"};
    const char *flags = text_in(slurm, "PriorityFlags");
    const bool all_raw = option_listed(flags, "NO_NORMAL_ALL");
    config->accrue_always = option_listed(flags, "ACCRUE_ALWAYS");
    config->bill_largest = option_listed(flags, "MAX_TRES");
    config->raw_assoc = all_raw || option_listed(flags, "NO_NORMAL_ASSOC");
    config->raw_tres = all_raw || option_listed(flags, "NO_NORMAL_TRES");
    config->raw_partition = all_raw || option_listed(flags, "NO_NORMAL_PART");
    config->raw_qos = all_raw || option_listed(flags, "NO_NORMAL_QOS");
    for (size_t i = 0; i < COUNT_OF(not_modelled); i++)
        if (option_listed(flags, not_modelled[i]))
            sim_warn_setting(AT_SECTION(slurm), "PriorityFlags", "PriorityFlags: %s is not modelled, and has no effect",
                             not_modelled[i]);
}

static void read_priority(struct slurm_config *config, struct slurm_section slurm)
{
    static const char *const weight_keys[FACTOR_TRES] = {"PriorityWeightAge",       "PriorityWeightAssoc",
                                                         "PriorityWeightFairshare", "PriorityWeightJobSize",
                                                         "PriorityWeightPartition", "PriorityWeightQOS"};
    config->order = sim_order_kind(slurm.sim);
    config->multifactor = is_on_in(slurm, "PriorityType") && config->order == SIM_ORDER_NONE;
    if (is_on_in(slurm, "PriorityType") && !config->multifactor)
        sim_warn_setting(AT_SECTION(slurm), "PriorityType",
                         "PriorityType has no effect, since order_plugin gives the priorities");
    config->favor_small = is_on_in(slurm, "PriorityFavorSmall");
    config->nice_from_priority = is_on_in(slurm, "nice_from_priority");
    config->calc_period = round_up(slurm_time_in(slurm, "PriorityCalcPeriod", 0), SIM_SECOND);
    config->half_life = round_up(slurm_time_in(slurm, "PriorityDecayHalfLife", 0), SIM_SECOND);
    config->max_age = slurm_time_in(slurm, "PriorityMaxAge", 0);
    config->usage_reset = (enum usage_reset)number_in(slurm, "PriorityUsageResetPeriod", 0);
    for (size_t i = 0; i < COUNT_OF(weight_keys); i++) {
        config->weights[i] = number_in(slurm, weight_keys[i], 0);
        if (config->weights[i] > 0 && !setting_in(slurm, "PriorityType").written)
            sim_warn_setting(AT_SECTION(slurm), weight_keys[i],
                             "%s has no effect without PriorityType = priority/multifactor", weight_keys[i]);
    }
    const char *tres = text_in(slurm, "PriorityWeightTRES");
    tres_weights_parse(tres ? tres : "", &config->tres_weights);
    config->weights[FACTOR_TRES] = 1;
    read_priority_flags(config, slurm);
}

static void read_preemption(struct slurm_config *config, struct slurm_section slurm)
{
    config->preempt_type = (enum preempt_type)number_in(slurm, "PreemptType", 0);
    config->preempt_mode = preempt_mode_in(slurm);
    config->exempt_time = exempt_time_in(slurm);
    config->resv_over_run = slurm_time_in(slurm, "ResvOverRun", 0);
    config->kill_wait = duration_in(slurm, "KillWait");
    config->over_time_limit = slurm_time_in(slurm, "OverTimeLimit", 0);
    config->grace = duration_in((struct slurm_section){slurm.sim, "scheduler", NULL}, "preemption_grace");
    const sim_time pause = config->kill_wait + duration_in(slurm, "MessageTimeout");
    config->preempt_pause = pause > config->grace ? pause : config->grace + SIM_SECOND;

    int64_t seconds = config->parameters.of[REQUEUE_DELAY];
    if (seconds < 0)
        credential_life_parse(text_in(slurm, "AuthInfo"), &seconds);
    config->requeue_delay = (seconds + 1) * SIM_SECOND;
}

/* By nodeset: the highest value that one of its partitions has for the key, else the cluster's. NULL on failure. */
static sim_time *timeouts_by_nodeset(struct slurm_section slurm, const char *key)
{
    const uint32_t count = sim_nodeset_count(slurm.sim);
    sim_time *timeouts = sim_allocate(slurm.sim, count, sizeof *timeouts);
    for (uint32_t i = 0; timeouts && i < count; i++)
        timeouts[i] = TIME_NOT_SET;
    for (uint32_t p = 0; timeouts && p < sim_partition_count(slurm.sim); p++) {
        const struct sim_partition_info partition = sim_partition_info(slurm.sim, p);
        const sim_time own =
            (sim_time)number_in((struct slurm_section){slurm.sim, "partition", partition.name}, key, TIME_NOT_SET);
        for (uint32_t i = 0; i < partition.nodeset_count; i++)
            timeouts[partition.nodesets[i]] = later_of(timeouts[partition.nodesets[i]], own);
    }
    for (uint32_t i = 0; timeouts && i < count; i++)
        if (timeouts[i] == TIME_NOT_SET)
            timeouts[i] = (sim_time)number_in(slurm, key, (double)SIM_NEVER);
    return timeouts;
}

/* The section whose ResumeTimeout has that value. */
static struct slurm_section source_of_timeout(struct slurm_section slurm, sim_time timeout)
{
    for (uint32_t p = 0; p < sim_partition_count(slurm.sim); p++) {
        const struct slurm_section partition = {slurm.sim, "partition", sim_partition_info(slurm.sim, p).name};
        if (number_in(partition, "ResumeTimeout", TIME_NOT_SET) == (double)timeout)
            return partition;
    }
    return slurm;
}

static bool read_power(struct slurm_config *config, struct slurm_section slurm)
{
    config->suspend_timeouts = timeouts_by_nodeset(slurm, "SuspendTimeout");
    config->resume_rate = (uint32_t)number_in(slurm, "ResumeRate", 0);
    config->suspend_rate = (uint32_t)number_in(slurm, "SuspendRate", 0);

    const sim_time *timeouts = timeouts_by_nodeset(slurm, "ResumeTimeout");
    for (uint32_t i = 0; timeouts && i < sim_nodeset_count(slurm.sim); i++) {
        const struct sim_nodeset_info nodeset = sim_nodeset_info(slurm.sim, i);
        if (nodeset.dynamic_count == 0 || nodeset.boot_time <= timeouts[i])
            continue;
        const struct slurm_section source = source_of_timeout(slurm, timeouts[i]);
        sim_refuse_setting(
            AT_SECTION(source), "ResumeTimeout",
            "ResumeTimeout is %s, but nodeset %s boots in %s, so Slurm would mark each node down that it wakes; "
            "raise ResumeTimeout or lower boot_time",
            duration_format(timeouts[i]).text, nodeset.name, duration_format(nodeset.boot_time).text);
    }
    return !sim_has_failed(slurm.sim);
}

enum preempt_mode preempt_mode_in(struct slurm_section section)
{
    const char *own = text_in(section, "preempt_mode");
    enum preempt_mode mode = PREEMPT_MODE_CLUSTER;
    if (!own || !preempt_mode_parse(own, &mode) || mode == PREEMPT_MODE_CLUSTER)
        preempt_mode_parse(sim_setting_text(section.sim, "slurm", NULL, "PreemptMode"), &mode);
    return mode;
}

/* To Slurm an infinite one is none. */
sim_time exempt_time_in(struct slurm_section section)
{
    const sim_time time = slurm_time_in(section, "PreemptExemptTime", SIM_NEVER);
    return time == SIM_NEVER ? TIME_NOT_SET : time;
}

static void survey_preempt_modes(struct slurm_config *config, struct slurm_section slurm)
{
    if (config->preempt_type == PREEMPT_TYPE_NONE)
        return;
    const bool by_qos = config->preempt_type == PREEMPT_TYPE_QOS;
    bool any = false;
    for (uint32_t i = 0; i < (by_qos ? config->qos_count : config->partition_count); i++) {
        const enum preempt_mode mode = by_qos ? config->qoses[i].preempt_mode : config->partitions[i].preempt_mode;
        any |= mode != PREEMPT_MODE_OFF;
        config->suspends |= mode == PREEMPT_MODE_SUSPEND;
    }
    if (!any && !setting_in(slurm, "PreemptMode").written)
        sim_warn_setting(AT_SECTION(slurm), "PreemptType",
                         "PreemptType has no effect without a PreemptMode, such as REQUEUE");
}

bool slurm_config_read(struct slurm_config *config, struct sim *sim)
{
    const struct slurm_section slurm = {sim, "slurm", NULL};
    if (!read_passes(config, slurm))
        return false;
    read_priority(config, slurm);
    read_preemption(config, slurm);
    if (!read_power(config, slurm) || !qoses_read(config, sim) || !partitions_read(config, sim))
        return false;
    survey_preempt_modes(config, slurm);
    topology_read(config, sim);
    return true;
}
