#include "policy/slurm/config.h"

#include "base/units.h"
#include "base/vector.h"
#include "policy/slurm/partitions.h"
#include "policy/slurm/qos.h"

static sim_time duration_in(struct slurm_section section, const char *key)
{
    return (sim_time)number_in(section, key, 0);
}

static bool read_passes(struct slurm_config *config, struct slurm_section slurm)
{
    char why[1];
    parameters_parse(text_in(slurm, "SchedulerParameters"), &config->parameters, why, sizeof why);
    for (struct slice rest = config->parameters.not_modelled, name, value; option_next(&rest, &name, &value);)
        if (parameter_is_not_modelled(name))
            sim_warn_setting(AT_SECTION(slurm), "SchedulerParameters",
                             "SchedulerParameters: %.*s is not modelled, and has no effect", SLICE_ARGUMENTS(name));
    config->backfill = number_in(slurm, "SchedulerType", 0) == 0 && config->parameters.of[BF_INTERVAL] > 0;
    if (!config->backfill && config->parameters.of[SCHED_INTERVAL] < 0) {
        sim_refuse_setting(
            AT_SECTION(slurm), "SchedulerParameters",
            "SchedulerParameters: with sched_interval=-1 and no backfill no job would ever start; turn one on");
        return false;
    }

    const int64_t seconds = (int64_t)number_in(slurm, "epoch", (double)sim_epoch(slurm.sim));
    config->epoch = seconds > 0 ? seconds * SIM_SECOND : 0;

    const char *enforce = text_in(slurm, "AccountingStorageEnforce");
    config->enforce_limits =
        option_listed(enforce, "limits") || option_listed(enforce, "safe") || option_listed(enforce, "all");
    return true;
}

static void read_priority_flags(struct slurm_config *config, struct slurm_section slurm)
{
    static const char *const not_modelled[] = {"NO_FAIR_TREE",  "DEPTH_OBLIVIOUS", "SMALL_RELATIVE_TO_TIME",
                                               "ACCRUE_ALWAYS", "INCR_ONLY",       "MAX_TRES_GRES"};
    const char *flags = text_in(slurm, "PriorityFlags");
    const bool all_raw = option_listed(flags, "NO_NORMAL_ALL");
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

static bool read_power(struct slurm_config *config, struct slurm_section slurm)
{
    config->suspend_timeout = duration_in(slurm, "SuspendTimeout");
    config->resume_rate = (uint32_t)number_in(slurm, "ResumeRate", 0);
    config->suspend_rate = (uint32_t)number_in(slurm, "SuspendRate", 0);

    const double timeout = number_in(slurm, "ResumeTimeout", INFINITY);
    for (uint32_t i = 0; i < sim_nodeset_count(slurm.sim); i++) {
        const struct sim_nodeset_info nodeset = sim_nodeset_info(slurm.sim, i);
        if (nodeset.dynamic_count == 0 || (double)nodeset.boot_time <= timeout)
            continue;
        sim_refuse_setting(
            AT_SECTION(slurm), "ResumeTimeout",
            "ResumeTimeout is %s, but nodeset %s boots in %s, so Slurm would mark each node down that it wakes; "
            "raise ResumeTimeout or lower boot_time",
            duration_format((int64_t)timeout).text, nodeset.name, duration_format(nodeset.boot_time).text);
        return false;
    }
    return true;
}

enum preempt_mode preempt_mode_in(struct slurm_section section)
{
    const double own = number_in(section, "preempt_mode", PREEMPT_MODE_CLUSTER);
    return (enum preempt_mode)(
        own < PREEMPT_MODE_CLUSTER ? own : sim_setting_number(section.sim, "slurm", NULL, "PreemptMode"));
}

static void warn_if_nobody_is_preempted(const struct slurm_config *config, struct slurm_section slurm)
{
    bool any = config->preempt_type == PREEMPT_TYPE_NONE;
    for (uint32_t i = 0; config->preempt_type == PREEMPT_TYPE_PARTITION && i < config->partition_count; i++)
        any |= config->partitions[i].preempt_mode != PREEMPT_MODE_OFF;
    for (uint32_t i = 0; config->preempt_type == PREEMPT_TYPE_QOS && i < config->qos_count; i++)
        any |= config->qoses[i].preempt_mode != PREEMPT_MODE_OFF;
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
    warn_if_nobody_is_preempted(config, slurm);
    return true;
}
