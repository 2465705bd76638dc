#include "policy/slurm/config.h"

#include "engine/inspect.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static sim_time slurm_time_of(const struct section *section, const char *key)
{
    sim_time time = 0;
    slurm_time_parse(section_text(section, key), &time);
    return time;
}

static sim_time duration_of(const struct section *section, const char *key)
{
    return (sim_time)section_number(section, key);
}

static bool is_on(const struct section *section, const char *key)
{
    return section_number(section, key) > 0;
}

static struct warnings *warnings_of(struct sim *sim)
{
    return &inspect_records(sim)->warnings;
}

static bool refuse(struct sim *sim, const struct error *error)
{
    run_refuse(sim, error);
    return false;
}

static bool read_passes(struct slurm_config *config, struct sim *sim, const struct section *slurm)
{
    const struct setting *setting = section_setting(slurm, "SchedulerParameters");
    char why[1];
    parameters_parse(setting ? setting->text : NULL, &config->parameters, why, sizeof why);
    for (struct slice rest = config->parameters.not_modelled, name, value;
         setting && option_next(&rest, &name, &value);)
        if (parameter_is_not_modelled(name))
            warn_at(warnings_of(sim), setting->where, "SchedulerParameters: %.*s is not modelled, and has no effect",
                    SLICE_ARGUMENTS(name));
    config->backfill = section_number(slurm, "SchedulerType") == 0 && config->parameters.of[BF_INTERVAL] > 0;
    if (setting && !config->backfill && config->parameters.of[SCHED_INTERVAL] < 0) {
        struct error error;
        error_at(&error, setting->where,
                 "SchedulerParameters: with sched_interval=-1 and no backfill no job would ever start; turn one on");
        return refuse(sim, &error);
    }

    const double epoch = section_number(slurm, "epoch");
    const int64_t seconds = isnan(epoch) ? inspect_trace(sim)->epoch : (int64_t)epoch;
    config->epoch = seconds > 0 ? seconds * SIM_SECOND : 0;

    const char *enforce = section_text(slurm, "AccountingStorageEnforce");
    config->enforce_limits =
        option_listed(enforce, "limits") || option_listed(enforce, "safe") || option_listed(enforce, "all");
    return true;
}

static bool is_raw(const struct section *slurm, const char *flag)
{
    const char *flags = section_text(slurm, "PriorityFlags");
    return option_listed(flags, flag) || option_listed(flags, "NO_NORMAL_ALL");
}

static void read_priority_flags(struct slurm_config *config, struct sim *sim, const struct section *slurm)
{
    static const char *const not_modelled[] = {"NO_FAIR_TREE",  "DEPTH_OBLIVIOUS", "SMALL_RELATIVE_TO_TIME",
                                               "ACCRUE_ALWAYS", "INCR_ONLY",       "MAX_TRES_GRES"};
    const struct setting *flags = section_setting(slurm, "PriorityFlags");
    if (!flags)
        return;
    config->bill_largest = option_listed(flags->text, "MAX_TRES");
    config->raw_assoc = is_raw(slurm, "NO_NORMAL_ASSOC");
    config->raw_tres = is_raw(slurm, "NO_NORMAL_TRES");
    for (size_t i = 0; i < COUNT_OF(not_modelled); i++)
        if (option_listed(flags->text, not_modelled[i]))
            warn_at(warnings_of(sim), flags->where, "PriorityFlags: %s is not modelled, and has no effect",
                    not_modelled[i]);
}

static void read_priority(struct slurm_config *config, struct sim *sim, const struct section *slurm)
{
    static const char *const weight_keys[FACTOR_TRES] = {"PriorityWeightAge",       "PriorityWeightAssoc",
                                                         "PriorityWeightFairshare", "PriorityWeightJobSize",
                                                         "PriorityWeightPartition", "PriorityWeightQOS"};
    config->multifactor = is_on(slurm, "PriorityType");
    config->favor_small = is_on(slurm, "PriorityFavorSmall");
    config->nice_from_priority = is_on(slurm, "nice_from_priority");
    config->calc_period = round_up(slurm_time_of(slurm, "PriorityCalcPeriod"), SIM_SECOND);
    config->half_life = round_up(slurm_time_of(slurm, "PriorityDecayHalfLife"), SIM_SECOND);
    config->max_age = slurm_time_of(slurm, "PriorityMaxAge");
    config->usage_reset = (enum usage_reset)section_number(slurm, "PriorityUsageResetPeriod");
    for (size_t i = 0; i < COUNT_OF(weight_keys); i++) {
        const struct setting *weight = section_setting(slurm, weight_keys[i]);
        config->weights[i] = weight->number;
        if (weight->number > 0 && !section_setting(slurm, "PriorityType")->written)
            warn_at(warnings_of(sim), weight->where, "%s has no effect without PriorityType = priority/multifactor",
                    weight_keys[i]);
    }
    const char *tres = section_text(slurm, "PriorityWeightTRES");
    tres_weights_parse(tres ? tres : "", &config->tres_weights);
    config->weights[FACTOR_TRES] = 1;
    read_priority_flags(config, sim, slurm);
}

static void read_preemption(struct slurm_config *config, const struct variant *variant, const struct section *slurm)
{
    config->preempt_type = (enum preempt_type)section_number(slurm, "PreemptType");
    config->kill_wait = duration_of(slurm, "KillWait");
    config->over_time_limit = slurm_time_of(slurm, "OverTimeLimit");
    config->grace = variant->preemption_grace;
    const sim_time pause = config->kill_wait + duration_of(slurm, "MessageTimeout");
    config->preempt_pause = pause > config->grace ? pause : config->grace + SIM_SECOND;

    int64_t seconds = config->parameters.of[REQUEUE_DELAY];
    if (seconds < 0)
        credential_life_parse(section_text(slurm, "AuthInfo"), &seconds);
    config->requeue_delay = (seconds + 1) * SIM_SECOND;
}

static bool read_power(struct slurm_config *config, struct sim *sim, const struct section *slurm)
{
    const struct variant *variant = inspect_variant(sim);
    config->suspend_timeout = duration_of(slurm, "SuspendTimeout");
    config->resume_rate = (uint32_t)section_number(slurm, "ResumeRate");
    config->suspend_rate = (uint32_t)section_number(slurm, "SuspendRate");

    const struct setting *timeout = section_setting(slurm, "ResumeTimeout");
    for (uint32_t i = 0; timeout && i < variant->nodeset_count; i++) {
        const struct nodeset *nodeset = &variant->nodesets[i];
        if (nodeset->dynamic_count == 0 || (double)nodeset->boot_time <= timeout->number)
            continue;
        struct error error;
        error_at(&error, timeout->where,
                 "ResumeTimeout is %s, but nodeset %s boots in %s, so Slurm would mark each node down that it wakes; "
                 "raise ResumeTimeout or lower boot_time",
                 duration_format((int64_t)timeout->number).text, nodeset->name,
                 duration_format(nodeset->boot_time).text);
        return refuse(sim, &error);
    }
    return true;
}

/* A section's own mode, else the cluster's. */
static enum preempt_mode preempt_mode_of(const struct section *section, const struct section *slurm)
{
    const double own = section_number(section, "preempt_mode");
    return (enum preempt_mode)(own < PREEMPT_MODE_CLUSTER ? own : section_number(slurm, "PreemptMode"));
}

static void add_nodeset(struct tres *size, const struct variant *variant, uint32_t index)
{
    const struct nodeset *nodeset = &variant->nodesets[index];
    const int64_t nodes = (int64_t)nodeset->static_count + nodeset->dynamic_count;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        size->of[resource] += nodes * variant->types[nodeset->types[0].type].allocatable[resource];
    size->of[TRES_NODE] += nodes * SIM_WHOLE;
}

static bool read_partitions(struct slurm_config *config, struct sim *sim, const struct section *slurm)
{
    const struct variant *variant = inspect_variant(sim);
    config->partition_count = variant->partition_count;
    config->partitions = sim_allocate(sim, config->partition_count, sizeof *config->partitions);
    if (!config->partitions)
        return false;
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        add_nodeset(&config->size, variant, i);

    double largest = 0;
    for (uint32_t i = 0; i < config->partition_count; i++) {
        const struct partition *model = &variant->partitions[i];
        const struct section *section = settings_section(&variant->settings, "partition", model->name);
        const char *billing = section_text(section, "TRESBillingWeights");
        struct slurm_partition *partition = &config->partitions[i];
        partition->tier = section ? (uint32_t)section_number(section, "priority_tier") : 1;
        partition->factor = section ? section_number(section, "priority_job_factor") : 1;
        partition->preempt_mode = preempt_mode_of(section, slurm);
        partition->least_loaded = is_on(section, "LLN");
        partition->has_billing = billing && *billing && tres_weights_parse(billing, &partition->billing);
        for (uint32_t n = 0; n < model->nodeset_count; n++)
            add_nodeset(&partition->size, variant, model->nodesets[n]);
        largest = fmax(largest, partition->factor);
    }
    if (largest > 0 && !is_raw(slurm, "NO_NORMAL_PART"))
        for (uint32_t i = 0; i < config->partition_count; i++)
            config->partitions[i].factor /= largest;
    return true;
}

uint32_t qos_named(const struct slurm_config *config, struct slice name)
{
    for (uint32_t i = 0; i < config->qos_count; i++)
        if (strlen(config->qoses[i].name) == name.length &&
            strncasecmp(config->qoses[i].name, name.text, name.length) == 0)
            return i;
    return SIM_NONE;
}

bool qos_refuse_unknown(const struct slurm_config *config, struct sim *sim, const struct setting *setting,
                        struct slice name)
{
    char typed[128];
    snprintf(typed, sizeof typed, "%.*s", SLICE_ARGUMENTS(name));
    struct suggestion suggestion = {.typed = typed};
    for (uint32_t i = 0; i < config->qos_count; i++)
        suggestion_offer(&suggestion, config->qoses[i].name);
    struct error error;
    if (suggestion.nearest)
        error_at(&error, setting->where, "%s: there is no QOS \"%s\"; did you mean %s?", setting->name, typed,
                 suggestion.nearest);
    else
        error_at(&error, setting->where, "%s: there is no QOS \"%s\"; add a [qos %s] section", setting->name, typed,
                 typed);
    return refuse(sim, &error);
}

static void add_qos(struct slurm_config *config, const char *name, const struct section *section,
                    const struct section *slurm)
{
    struct slurm_qos *qos = &config->qoses[config->qos_count++];
    *qos = (struct slurm_qos){.name = name,
                              .priority = section ? (uint32_t)section_number(section, "priority") : 0,
                              .usage_factor = section ? section_number(section, "UsageFactor") : 1,
                              .preempt_mode = preempt_mode_of(section, slurm),
                              .rules = limit_set_none()};
    for (uint32_t i = 0; section && i < section->setting_count; i++)
        limit_set_read(&qos->rules, &section->settings[i]);
}

/* Whether a chain of preemptions leads from one QOS to another; `stack` and `seen` have room for every QOS. */
static bool leads_to(const struct slurm_config *config, uint32_t from, uint32_t to, uint32_t *stack, bool *seen)
{
    memset(seen, 0, config->qos_count);
    size_t depth = 0;
    stack[depth++] = from;
    seen[from] = true;
    while (depth > 0) {
        const bool *preempts = config->qoses[stack[--depth]].preempts;
        for (uint32_t i = 0; preempts && i < config->qos_count; i++)
            if (preempts[i] && !seen[i]) {
                seen[i] = true;
                stack[depth++] = i;
            }
    }
    return seen[to];
}

static bool read_preempt_list(struct slurm_config *config, struct sim *sim, uint32_t index)
{
    struct slurm_qos *qos = &config->qoses[index];
    const struct setting *list =
        section_setting(settings_section(&inspect_variant(sim)->settings, "qos", qos->name), "preempt");
    if (!list)
        return true;
    qos->preempts = sim_allocate(sim, config->qos_count, sizeof *qos->preempts);
    uint32_t *stack = sim_allocate(sim, config->qos_count, sizeof *stack);
    bool *seen = sim_allocate(sim, config->qos_count, sizeof *seen);
    if (!qos->preempts || !stack || !seen)
        return false;
    struct slice rest = slice_of(list->text), name, value;
    while (option_next(&rest, &name, &value)) {
        const uint32_t victim = qos_named(config, name);
        if (victim == SIM_NONE)
            return qos_refuse_unknown(config, sim, list, name);
        if (leads_to(config, victim, index, stack, seen)) {
            struct error error;
            error_at(&error, list->where, "preempt: %s preempting %s closes a cycle, which Slurm does not allow",
                     qos->name, config->qoses[victim].name);
            return refuse(sim, &error);
        }
        qos->preempts[victim] = true;
    }
    return true;
}

static bool read_qoses(struct slurm_config *config, struct sim *sim, const struct section *slurm)
{
    const struct settings *settings = &inspect_variant(sim)->settings;
    size_t declared = 0;
    for (uint32_t i = 0; i < settings->section_count; i++)
        declared += strcmp(settings->sections[i].kind, "qos") == 0;
    config->qoses = sim_allocate(sim, declared + 2, sizeof *config->qoses);
    if (!config->qoses)
        return false;
    for (uint32_t i = 0; i < settings->section_count; i++)
        if (strcmp(settings->sections[i].kind, "qos") == 0)
            add_qos(config, settings->sections[i].name, &settings->sections[i], slurm);
    if (qos_named(config, slice_of("normal")) == SIM_NONE)
        add_qos(config, "normal", NULL, slurm);
    config->normal_qos = qos_named(config, slice_of("normal"));
    add_qos(config, "(undeclared)", NULL, slurm);

    double largest = 1;
    for (uint32_t i = 0; i < config->qos_count && !is_raw(slurm, "NO_NORMAL_QOS"); i++)
        largest = fmax(largest, config->qoses[i].priority);
    for (uint32_t i = 0; i < config->qos_count; i++) {
        config->qoses[i].factor = config->qoses[i].priority / largest;
        if (!read_preempt_list(config, sim, i))
            return false;
    }
    return true;
}

static void warn_if_nobody_is_preempted(const struct slurm_config *config, struct sim *sim, const struct section *slurm)
{
    bool any = config->preempt_type == PREEMPT_TYPE_NONE;
    for (uint32_t i = 0; config->preempt_type == PREEMPT_TYPE_PARTITION && i < config->partition_count; i++)
        any |= config->partitions[i].preempt_mode != PREEMPT_MODE_OFF;
    for (uint32_t i = 0; config->preempt_type == PREEMPT_TYPE_QOS && i < config->qos_count; i++)
        any |= config->qoses[i].preempt_mode != PREEMPT_MODE_OFF;
    if (!any && !section_setting(slurm, "PreemptMode")->written)
        warn_at(warnings_of(sim), section_setting(slurm, "PreemptType")->where,
                "PreemptType has no effect without a PreemptMode, such as REQUEUE");
}

bool slurm_config_read(struct slurm_config *config, struct sim *sim)
{
    const struct variant *variant = inspect_variant(sim);
    const struct section *slurm = settings_section(&variant->settings, "slurm", NULL);
    if (!read_passes(config, sim, slurm))
        return false;
    read_priority(config, sim, slurm);
    read_preemption(config, variant, slurm);
    if (!read_power(config, sim, slurm) || !read_partitions(config, sim, slurm) || !read_qoses(config, sim, slurm))
        return false;
    warn_if_nobody_is_preempted(config, sim, slurm);
    return true;
}

/* Far above any real bill, and low enough to be summed over every running job. */
#define MOST_BILLING 1e12

int64_t billing_of(const struct slurm_config *config, uint32_t partition, const struct tres *allocation)
{
    const struct slurm_partition *own = &config->partitions[partition];
    if (!own->has_billing)
        return allocation->of[SIM_CPU];
    double billing = 0;
    for (int kind = 0; kind <= TRES_NODE; kind++) {
        const double part = own->billing.of[kind] * tres_shown(kind, allocation->of[kind]);
        billing = config->bill_largest ? fmax(billing, part) : billing + part;
    }
    return llround(fmin(billing * SIM_WHOLE, MOST_BILLING));
}

int64_t usage_rate_of(const struct slurm_config *config, uint32_t qos, int64_t billing)
{
    const double factor = config->qoses[qos].usage_factor;
    return factor == 1 ? billing : llround(fmin((double)billing * factor, MOST_BILLING));
}
