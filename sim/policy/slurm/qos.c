#include "policy/slurm/qos.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

uint32_t qos_named(const struct slurm_config *config, struct slice name)
{
    for (uint32_t i = 0; i < config->qos_count; i++)
        if (strlen(config->qoses[i].name) == name.length &&
            strncasecmp(config->qoses[i].name, name.text, name.length) == 0)
            return i;
    return SIM_NONE;
}

uint32_t qos_required(const struct slurm_config *config, struct slurm_section section, const char *key,
                      struct slice name)
{
    const uint32_t found = qos_named(config, name);
    if (found != SIM_NONE)
        return found;
    char typed[128];
    snprintf(typed, sizeof typed, "%.*s", SLICE_ARGUMENTS(name));
    struct suggestion suggestion = {.typed = typed};
    for (uint32_t i = 0; i < config->qos_count; i++)
        suggestion_offer(&suggestion, config->qoses[i].name);
    if (suggestion.nearest)
        sim_refuse_setting(AT_SECTION(section), key, "%s: there is no QOS \"%s\"; did you mean %s?", key, typed,
                           suggestion.nearest);
    else
        sim_refuse_setting(AT_SECTION(section), key, "%s: there is no QOS \"%s\"; add a [qos %s] section", key, typed,
                           typed);
    return SIM_NONE;
}

static unsigned read_flags(struct slurm_section section)
{
    const char *written = text_in(section, "Flags");
    unsigned flags = 0, flag = 1;
    char word[32];
    for (struct slice rest = slice_of(QOS_FLAGS_MODELLED), name; slice_next(&rest, ',', &name); flag *= 2) {
        snprintf(word, sizeof word, "%.*s", SLICE_ARGUMENTS(name));
        flags |= option_listed(written, word) ? flag : 0;
    }
    for (struct slice rest = slice_of(QOS_FLAGS_NOT_MODELLED), name; slice_next(&rest, ',', &name);) {
        snprintf(word, sizeof word, "%.*s", SLICE_ARGUMENTS(name));
        if (option_listed(written, word))
            sim_warn_setting(AT_SECTION(section), "Flags", "Flags: %s is not modelled, and has no effect", word);
    }
    return flags;
}

static void add_qos(struct slurm_config *config, struct sim *sim, const char *name)
{
    const struct slurm_section section = {sim, "qos", name};
    struct slurm_qos *qos = &config->qoses[config->qos_count++];
    *qos = (struct slurm_qos){.name = name,
                              .priority = (uint32_t)number_in(section, "priority", 0),
                              .usage_factor = number_in(section, "UsageFactor", 1),
                              .preempt_mode = preempt_mode_in(section),
                              .flags = read_flags(section),
                              .grace = (sim_time)number_in(section, "GraceTime", TIME_NOT_SET),
                              .exempt_time = exempt_time_in(section),
                              .rules = limit_set_none()};
    struct sim_setting setting;
    for (uint32_t cursor = 0; sim_next_setting(AT_SECTION(section), &cursor, &setting);)
        limit_set_read(&qos->rules, &setting, true);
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
    const struct slurm_section section = {sim, "qos", qos->name};
    const char *list = text_in(section, "preempt");
    if (!list)
        return true;
    qos->preempts = sim_allocate(sim, config->qos_count, sizeof *qos->preempts);
    uint32_t *stack = sim_allocate(sim, config->qos_count, sizeof *stack);
    bool *seen = sim_allocate(sim, config->qos_count, sizeof *seen);
    if (!qos->preempts || !stack || !seen)
        return false;
    for (struct slice rest = slice_of(list), name, value; option_next(&rest, &name, &value);) {
        const uint32_t victim = qos_required(config, section, "preempt", name);
        if (victim == SIM_NONE)
            return false;
        if (leads_to(config, victim, index, stack, seen)) {
            sim_refuse_setting(AT_SECTION(section), "preempt",
                               "preempt: %s preempting %s closes a cycle, which Slurm does not allow", qos->name,
                               config->qoses[victim].name);
            return false;
        }
        qos->preempts[victim] = true;
    }
    return true;
}

bool qoses_read(struct slurm_config *config, struct sim *sim)
{
    const char *name = NULL;
    size_t declared = 0;
    for (uint32_t cursor = 0; sim_next_section(sim, "qos", &cursor, &name);)
        declared++;
    config->qoses = sim_allocate(sim, declared + 2, sizeof *config->qoses);
    if (!config->qoses)
        return false;
    for (uint32_t cursor = 0; sim_next_section(sim, "qos", &cursor, &name);)
        add_qos(config, sim, name);
    if (qos_named(config, slice_of("normal")) == SIM_NONE)
        add_qos(config, sim, "normal");
    config->normal_qos = qos_named(config, slice_of("normal"));
    add_qos(config, sim, "(undeclared)");

    double largest = 1;
    for (uint32_t i = 0; i < config->qos_count && !config->raw_qos; i++)
        largest = fmax(largest, config->qoses[i].priority);
    for (uint32_t i = 0; i < config->qos_count; i++) {
        config->qoses[i].factor = config->qoses[i].priority / largest;
        if (!read_preempt_list(config, sim, i))
            return false;
    }
    return true;
}
