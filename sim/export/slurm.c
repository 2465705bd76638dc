/* The lines of slurm.conf that decide scheduling, with nodes and partitions. */
#include "export/slurm.h"

#include "export/targets.h"
#include "input/import/marks.h"

#include <inttypes.h>
#include <string.h>

static const struct name_rule PARTITION_NAME = {.inner = "-_.", .longest = 63, .capitals = true, .reserved = "default"};
static const struct name_rule GPU_TYPE = {.inner = "-_.", .longest = 63};

static bool is_set_to(const struct section *section, const char *key, const char *value)
{
    return strcmp(section_text(section, key), value) == 0;
}

static bool is_written(const struct section *section, const char *key)
{
    const struct setting *setting = section_setting(section, key);
    return setting && setting->written;
}

/* Slurm refuses a PreemptType with the mode OFF. Such a cluster gets another mode, and its partitions get OFF. */
static bool mode_is_replaced(const struct section *slurm)
{
    return is_set_to(slurm, "PreemptMode", "off") && is_set_to(slurm, "PreemptType", "preempt/partition_prio");
}

static void write_preemption(struct exporter *exporter, const struct section *slurm, struct text *out)
{
    const struct setting *type = export_take(exporter, slurm, "PreemptType"),
                         *mode = export_take(exporter, slurm, "PreemptMode");
    if (is_set_to(slurm, "PreemptType", "preempt/qos") && is_set_to(slurm, "PreemptMode", "off"))
        export_note(exporter, NOT_EXPRESSED, type->where,
                    "preempt/qos with PreemptMode OFF, which Slurm refuses; no job is preempted");
    else if (!is_set_to(slurm, "PreemptType", "preempt/none"))
        text_printf(out, "PreemptType=%s\nPreemptMode=%s%s\n", type->text,
                    mode_is_replaced(slurm) ? "requeue" : slurm_value(exporter, slurm_spelling_of("slurm", mode), mode),
                    slurm_suspends(exporter->variant) ? ",gang" : "");
}

/* For a batch policy, what comes nearest to it. */
static void write_passes(struct exporter *exporter, const struct section *slurm, struct text *out)
{
    const char *policy = exporter->variant->policy->name;
    if (strcmp(policy, "fcfs") == 0 && !is_written(slurm, "SchedulerType"))
        text_printf(out, "SchedulerType=sched/builtin\n");
    const char *parameters = slurm_scheduler_parameters(exporter, slurm);
    if (parameters[0] || strcmp(policy, "easy") == 0)
        text_printf(out, "SchedulerParameters=%s\n", parameters[0] ? parameters : "bf_job_part_count_reserve=1");
}

static void write_settings(struct exporter *exporter, bool has_accounts, struct text *out)
{
    const struct variant *variant = exporter->variant;
    const struct section *slurm = export_section(exporter, "slurm", NULL);
    bool has_gpus = false, has_memory = false;
    for (uint32_t i = 0; i < variant->type_count; i++) {
        has_gpus |= variant->types[i].size[SIM_GPU] > 0;
        has_memory |= variant->types[i].size[SIM_MEMORY] > 0;
    }
    text_printf(out, "SelectType=select/cons_tres\n");
    if (!is_written(slurm, "SelectTypeParameters"))
        text_printf(out, "SelectTypeParameters=CR_Core%s\n", has_memory ? "_Memory" : "");
    if (has_gpus)
        text_printf(out, "GresTypes=gpu\n%s", has_accounts ? "AccountingStorageTRES=gres/gpu\n" : "");
    write_passes(exporter, slurm, out);
    for (const struct spelling *spelling = slurm_spellings; strcmp(spelling->kind, "slurm") == 0; spelling++) {
        const struct setting *setting = section_setting(slurm, spelling->key);
        /* Slurm's own defaults for these are others, or differ between its versions. */
        const bool is_needed = strcmp(spelling->key, "PriorityType") == 0 ||
                               (has_accounts && strcmp(spelling->key, "AccountingStorageEnforce") == 0);
        if (setting && (setting->written || is_needed) &&
            !option_listed("PreemptType, PreemptMode, SchedulerParameters", spelling->key))
            text_printf(out, "%s\n", slurm_assignment(exporter, slurm, spelling, setting));
    }
    write_preemption(exporter, slurm, out);
}

static const char *host_range(struct exporter *exporter, const struct nodeset *nodeset, uint32_t count)
{
    return count == 1 ? export_printf(exporter, "%s-0", nodeset->name)
                      : export_printf(exporter, "%s-[0-%u]", nodeset->name, count - 1);
}

static uint32_t size_of(const struct nodeset *nodeset)
{
    return nodeset->static_count + nodeset->dynamic_count;
}

static void write_power_saving(struct exporter *exporter, struct text *out)
{
    const struct variant *variant = exporter->variant;
    const struct nodeset *first = NULL;
    struct text kept = {0};
    sim_time longest_boot = 0;
    for (uint32_t i = 0; i < variant->nodeset_count; i++) {
        const struct nodeset *nodeset = &variant->nodesets[i];
        const struct section *section = export_section(exporter, "nodeset", nodeset->name);
        if (nodeset->static_count)
            text_printf(&kept, "%s%s", kept.bytes.count ? "," : "SuspendExcNodes=",
                        host_range(exporter, nodeset, nodeset->static_count));
        if (!nodeset->dynamic_count)
            continue;
        first = first ? first : nodeset;
        longest_boot = nodeset->boot_time > longest_boot ? nodeset->boot_time : longest_boot;
        export_carry_setting(exporter, section, "boot_time");
        if (nodeset->idle_timeout == first->idle_timeout && nodeset->idle_timeout % SIM_SECOND == 0 &&
            nodeset->idle_timeout / SIM_SECOND < INT32_MAX) {
            export_take(exporter, section, "idle_timeout");
        } else {
            export_carry_setting(exporter, section, "idle_timeout");
            export_note(exporter, NOT_EXPRESSED, nodeset->where,
                        "the idle_timeout of %s; all nodes have one SuspendTime, in seconds", nodeset->name);
        }
    }
    const char *exempt = export_keep(exporter, &kept);
    if (!first)
        return;
    const sim_time idle = first->idle_timeout / SIM_SECOND;
    text_printf(out, "SuspendTime=%" PRId64 "\n%s%s", idle < INT32_MAX ? idle : INT32_MAX, exempt,
                exempt[0] ? "\n" : "");
    if (!is_written(export_section(exporter, "slurm", NULL), "ResumeTimeout"))
        text_printf(out, "ResumeTimeout=%" PRId64 "\n",
                    export_whole(exporter, "ResumeTimeout, twice the boot_time and a minute,", first->where,
                                 (double)(int64_t)(2 * longest_boot / SIM_SECOND + 60), 0, UINT16_MAX - 2));
    export_note(exporter, TO_DO, first->where, "dynamic nodes need your ResumeProgram and SuspendProgram");
}

static void write_nodes(struct exporter *exporter, const struct nodeset *nodeset, struct text *out)
{
    const struct instance_type *type = &exporter->variant->types[nodeset->types[0].type];
    const struct section *section = export_section(exporter, "nodeset", nodeset->name);
    const int64_t cpus =
        export_whole(exporter, export_printf(exporter, "the CPU count of %s", type->name), nodeset->where,
                     (double)nodeset_allocatable(nodeset, type, SIM_CPU) / SIM_WHOLE, 1, UINT16_MAX - 2);
    const int64_t gpus = export_whole(exporter, export_printf(exporter, "the GPU count of %s", type->name),
                                      nodeset->where, (double)type->allocatable[SIM_GPU] / SIM_WHOLE, 0, INT32_MAX);
    text_printf(out, "NodeName=%s CPUs=%" PRId64, host_range(exporter, nodeset, size_of(nodeset)), cpus);
    if (type->allocatable[SIM_MEMORY])
        text_printf(out, " RealMemory=%d", type->allocatable[SIM_MEMORY]);
    if (gpus)
        text_printf(out, " Gres=gpu%s%s:%" PRId64, type->gpu_model[0] ? ":" : "",
                    type->gpu_model[0] ? export_name(exporter, "model", type->gpu_model, &GPU_TYPE) : "", gpus);
    text_printf(out, " Weight=%u%s\n", nodeset->weight, nodeset->dynamic_count ? " State=CLOUD" : "");
    export_carry_types(exporter, nodeset);
    export_take_all(exporter, section, "instance_types, static_node_count, max_dynamic_node_count, weight");
    if (nodeset->type_count > 1)
        export_note(exporter, NOT_EXPRESSED, nodeset->where, "the fallback types of %s; its nodes have the size of %s",
                    nodeset->name, type->name);
}

static void write_partition(struct exporter *exporter, uint32_t index, struct text *out)
{
    const struct variant *variant = exporter->variant;
    const struct partition *partition = &variant->partitions[index];
    const struct section *section = export_section(exporter, "partition", partition->name);
    text_printf(out, "PartitionName=%s Nodes=",
                section ? export_name(exporter, "partition", partition->name, &PARTITION_NAME) : ONLY_PARTITION);
    size_t listed = 0;
    for (uint32_t i = 0; i < partition->nodeset_count; i++) {
        const struct nodeset *nodeset = &variant->nodesets[partition->nodesets[i]];
        if (size_of(nodeset))
            text_printf(out, "%s%s", listed++ ? "," : "", host_range(exporter, nodeset, size_of(nodeset)));
    }
    text_printf(out, "%s", listed ? "" : "\"\"");
    export_take(exporter, section, "nodesets");
    export_take(exporter, section, "default");
    text_printf(out, "%s", index == variant->default_partition ? " Default=YES" : "");
    slurm_write_assignments(exporter, section, NULL, out);
    if (mode_is_replaced(export_section(exporter, "slurm", NULL)) && !is_written(section, "preempt_mode"))
        text_printf(out, " PreemptMode=off");
    if (variant->preemption_grace && !is_written(section, "GraceTime"))
        text_printf(out, " GraceTime=%" PRId64, variant->preemption_grace / SIM_SECOND);
    text_printf(out, "\n");
}

/* The NodeName lines express these, and an import needs them to know the types. */
static void carry_sizes(struct exporter *exporter)
{
    static const char *const KEYS[] = {"cpus",      "memory_gib",       "gpus",
                                       "gpu_model", "allocatable_cpus", "allocatable_memory_gib"};
    for (uint32_t type = 0; type < exporter->variant->type_count; type++)
        for (size_t i = 0; i < COUNT_OF(KEYS); i++)
            export_carry_setting(exporter, export_section(exporter, "instance", exporter->variant->types[type].name),
                                 KEYS[i]);
}

static void write_conf(struct exporter *exporter, bool has_accounts, struct text *out)
{
    const struct variant *variant = exporter->variant;
    const struct section *scheduler = export_section(exporter, "scheduler", NULL);
    text_printf(out, "# Merge these lines into slurm.conf. Nodes have the scenario's names.\n");
    write_settings(exporter, has_accounts, out);
    write_power_saving(exporter, out);
    text_printf(out, "\n");
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        if (size_of(&variant->nodesets[i]))
            write_nodes(exporter, &variant->nodesets[i], out);
    for (uint32_t i = 0; i < variant->partition_count; i++)
        write_partition(exporter, i, out);
    if (variant->preemption_grace)
        export_carry_setting(exporter, scheduler, "preemption_grace");
    carry_sizes(exporter);
    export_account_for_rest(exporter);
    export_write_carried(exporter, out);
}

void export_slurm(struct exporter *exporter)
{
    struct text conf = {0}, commands = {0}, script = {0}, *joined = &exporter->out->joined;
    export_expect_policy(exporter, "slurm");
    slurm_write_commands(exporter, &commands);
    struct slice lines = slice_of(export_keep(exporter, &commands));
    write_conf(exporter, lines.length, &conf);
    text_append(joined, text_string(&conf), conf.bytes.count);
    export_file(exporter, "slurm.conf", &conf);
    if (!lines.length)
        return;
    text_printf(&script, "#!/bin/sh\n# What exists already is updated; sacctmgr then says that nothing was added.\n%s",
                lines.text);
    export_file(exporter, SACCTMGR_FILE, &script);
    text_printf(joined, "\n# Run these commands; `simcluster export -o DIR` writes them as a script.\n");
    for (struct slice line; slice_next(&lines, '\n', &line) && line.length;)
        text_printf(joined, SACCTMGR_MARK "%.*s\n", SLICE_ARGUMENTS(line));
}
