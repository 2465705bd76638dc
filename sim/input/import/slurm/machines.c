/* Partitions, and nodesets: nodes that share their name's letters, hardware, weight and partitions. */
#include "input/import/slurm/nodes.h"

#include "base/units.h"
#include "input/import/carried.h"
#include "input/import/history.h"
#include "input/import/marks.h"
#include "input/import/types.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A set of partitions is a chain: one partition, and the set before it. Sets and partitions count from 1. */
struct partition_link {
    uint32_t before, partition;
};

struct node_class {
    const struct site_node *first;
    struct slice stem;
    int64_t static_count, dynamic_count, idle_seconds;
};

struct site_machines {
    struct site_nodes nodes;
    struct importer *importer;
    struct names sets, group_keys, partition_names;
    VECTOR(struct outline_section *) partitions;
    VECTOR(struct node_class) groups;
    uint32_t partition;   /* being joined */
    int64_t idle_seconds; /* being set */
    int64_t left;         /* how many more nodes of the list get it */
};

static void join_partition(void *context, struct site_node *node)
{
    struct site_machines *machines = context;
    const struct partition_link link = {node->partitions, machines->partition};
    if (node->last_partition == machines->partition)
        return;
    const uint32_t set = names_intern(&machines->sets, &link, sizeof link);
    node->last_partition = machines->partition;
    if (import_allocated(machines->importer, set != NO_NAME))
        node->partitions = set + 1;
}

static void set_idle_time(void *context, struct site_node *node)
{
    struct site_machines *machines = context;
    if (machines->left-- > 0)
        node->idle_seconds = machines->idle_seconds;
}

static void visit_idle_time(struct site_machines *machines, struct slice hosts, struct where where, int64_t seconds,
                            int64_t most)
{
    machines->idle_seconds = seconds;
    machines->left = most;
    site_nodes_visit(&machines->nodes, hosts, where, set_idle_time, machines);
}

static void apply_suspend_time(struct site_machines *machines, const struct value *field, const char *hosts)
{
    int64_t seconds = -1;
    if (!field)
        return;
    if (!option_listed("infinite, unlimited, none", field->text) &&
        !integer_parse((struct slice){field->text, strcspn(field->text, " ")}, &seconds))
        fail_at(machines->importer->error, field->where, "SuspendTime is \"%s\", and should be seconds or INFINITE",
                field->text);
    visit_idle_time(machines, slice_of(hosts), field->where, seconds < 0 ? -1 : seconds, INT64_MAX);
}

/* `gpu-[0-9]:4` keeps four of those on. */
static void read_power_saving(struct site_machines *machines)
{
    const struct slurm_site *site = machines->nodes.site;
    const struct value *exempt = site_setting(site, "SuspendExcNodes"), *parts = site_setting(site, "SuspendExcParts");
    apply_suspend_time(machines, site_setting(site, "SuspendTime"), "ALL");
    for (int exempting = 0; exempting < 2; exempting++)
        for (size_t i = 0; i < site->records[RECORD_PARTITION].count; i++) {
            const struct value *record = &site->records[RECORD_PARTITION].items[i];
            if (!exempting)
                apply_suspend_time(machines, record_field(record, "SuspendTime"), record_text(record, "Nodes"));
            else if (parts && option_listed(parts->text, record_text(record, "PartitionName")))
                visit_idle_time(machines, slice_of(record_text(record, "Nodes")), record->where, -1, INT64_MAX);
        }
    for (struct slice rest = slice_of(exempt ? exempt->text : ""), item, hosts;
         exempt && host_list_next(&rest, &item) && slice_next(&item, ':', &hosts);) {
        int64_t most = INT64_MAX;
        integer_parse(item, &most);
        visit_idle_time(machines, hosts, exempt->where, -1, most);
    }
}

/* An older Priority stands for both the tier and the factor. */
static void write_partition_keys(struct slurm_site *site, const struct value *record, struct outline_section *partition)
{
    const struct value *both = record_field(record, "Priority");
    if (both) {
        site_field(site, slice_of("PriorityTier"), slice_of(both->text), both->where);
        site_field(site, slice_of("PriorityJobFactor"), slice_of(both->text), both->where);
        site_write_keys(site, site_end_record(site, both->where), partition, "");
    }
    site_write_keys(site, record, partition, "");
}

/* A partition's nodes come from the first file that has it, where sinfo gives it many rows. */
static void read_partitions(struct site_machines *machines)
{
    struct slurm_site *site = machines->nodes.site;
    const size_t count = site->records[RECORD_PARTITION].count;
    uint32_t *numbers = arena_array(&machines->importer->arena, count, sizeof *numbers);
    for (size_t i = 0; import_allocated(machines->importer, numbers) && i < count && !import_failed(machines->importer);
         i++) {
        const struct value *record = &site->records[RECORD_PARTITION].items[i];
        const char *name = carried_name(machines->importer, "partition",
                                        value_required(record, "PartitionName", machines->importer->error));
        struct outline_section *partition = import_section(machines->importer, "partition", name, record->where);
        const uint32_t index = names_intern(&machines->partition_names, name, strlen(name));
        if (!import_allocated(machines->importer, index != NO_NAME && (index < machines->partitions.count ||
                                                                       VECTOR_PUSH(machines->partitions, partition))))
            return;
        numbers[i] = partition->where.file == record->where.file ? index + 1 : 0;
        write_partition_keys(site, record, partition);
    }
    for (machines->partition = 1; numbers && machines->partition <= machines->partitions.count; machines->partition++)
        for (size_t i = 0; i < count; i++)
            if (numbers[i] == machines->partition)
                site_nodes_visit(&machines->nodes,
                                 slice_of(record_text(&site->records[RECORD_PARTITION].items[i], "Nodes")),
                                 site->records[RECORD_PARTITION].items[i].where, join_partition, machines);
}

static const char *gpu_model_of(const struct site_node *node)
{
    return !node->hardware->size[SIM_GPU]                      ? ""
           : node->hardware->gpu_model[0] || !node->gres_model ? node->hardware->gpu_model
                                                               : node->gres_model;
}

/* Racks differ in the numbers within a stem, and make one nodeset; the nodesets of an export stay apart. */
static uint32_t group_of(struct site_machines *machines, const struct site_node *node, const char *stem)
{
    const struct hardware *hardware = node->hardware;
    const bool is_exported = carried_value(machines->importer, "nodeset", stem, "instance_types");
    struct text key = {0};
    for (const char *c = stem; *c; c++)
        text_append(&key, c, is_exported || !is_digit(*c));
    text_printf(&key, " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %u %s", hardware->size[SIM_CPU],
                hardware->size[SIM_MEMORY], hardware->size[SIM_GPU], hardware->weight, node->partitions,
                gpu_model_of(node));
    const uint32_t index =
        key.failed ? NO_NAME : names_intern(&machines->group_keys, text_string(&key), key.bytes.count);
    text_free(&key);
    return index;
}

static void add_to_group(struct site_machines *machines, const struct site_node *node, const char *name)
{
    const struct node_class fresh = {.first = node, .stem = host_stem(slice_of(name))};
    char stem[256];
    snprintf(stem, sizeof stem, "%.*s", SLICE_ARGUMENTS(fresh.stem));
    const uint32_t index = group_of(machines, node, stem);
    if (!import_allocated(machines->importer,
                          index != NO_NAME && (index < machines->groups.count || VECTOR_PUSH(machines->groups, fresh))))
        return;
    struct node_class *group = &machines->groups.items[index];
    group->stem = host_shared_stem(group->stem, fresh.stem);
    ++*(node->idle_seconds < 0 ? &group->static_count : &group->dynamic_count);
    group->idle_seconds = node->idle_seconds > group->idle_seconds ? node->idle_seconds : group->idle_seconds;
}

/* The nodes of an export keep their types, which then take the size that the file has now. */
static void write_type(struct site_machines *machines, const struct node_class *group, struct outline_section *nodeset)
{
    struct importer *importer = machines->importer;
    const struct hardware *hardware = group->first->hardware;
    const char *carried = carried_value(importer, "nodeset", nodeset->name, "instance_types");
    const char *name = carried ? import_printf(importer, "%.*s", (int)strcspn(carried, ","), carried) : nodeset->name;
    outline_set(&importer->outline, nodeset, "instance_types", nodeset->where, "%s", carried ? carried : name);
    if (carried) {
        import_limit_type(importer, import_cloud_type(importer, name, nodeset->where), hardware->size, nodeset->where);
    } else if (!hardware->size[SIM_CPU]) {
        import_cloud_type(importer, name, nodeset->where);
    } else {
        import_size_type(importer, import_type(importer, name, nodeset->where), hardware->size,
                         gpu_model_of(group->first), nodeset->where);
        if (!hardware->size[SIM_MEMORY])
            history_ignore_memory(importer, nodeset->where, "some nodes have no RealMemory");
    }
}

static void write_dynamic_nodes(struct site_machines *machines, const struct node_class *group,
                                struct outline_section *nodeset)
{
    enum { USUAL_BOOT_SECONDS = 120, DEFAULT_RESUME_TIMEOUT = 60 };
    struct importer *importer = machines->importer;
    const char *timeout =
        outline_value(&importer->outline, import_section(importer, "slurm", "", nodeset->where), "ResumeTimeout");
    int64_t boot = DEFAULT_RESUME_TIMEOUT;
    outline_set(&importer->outline, nodeset, "max_dynamic_node_count", nodeset->where, "%" PRId64,
                group->dynamic_count);
    if (!carried_value(importer, "nodeset", nodeset->name, "idle_timeout"))
        outline_set(&importer->outline, nodeset, "idle_timeout", nodeset->where, "%" PRId64 "s", group->idle_seconds);
    if (carried_value(importer, "nodeset", nodeset->name, "boot_time"))
        return;
    integer_parse(slice_of(timeout ? timeout : ""), &boot);
    boot = boot < USUAL_BOOT_SECONDS ? boot : USUAL_BOOT_SECONDS;
    outline_set(&importer->outline, nodeset, "boot_time", nodeset->where, "%" PRId64 "s", boot);
    import_note(importer, NOTE_ASSUMED, nodeset->where,
                "a node that was powered down boots in %" PRId64 "s, and starts powered down", boot);
}

static void write_group(struct site_machines *machines, const struct node_class *group)
{
    struct importer *importer = machines->importer;
    const struct where where = group->first->hardware->record->where;
    const char *id = import_unused_nodeset_id(importer, import_printf(importer, "%.*s", SLICE_ARGUMENTS(group->stem)));
    struct outline_section *nodeset = import_section(importer, "nodeset", id, where);
    write_type(machines, group, nodeset);
    if (group->static_count)
        outline_set(&importer->outline, nodeset, "static_node_count", where, "%" PRId64, group->static_count);
    if (group->dynamic_count)
        write_dynamic_nodes(machines, group, nodeset);
    if (group->first->hardware->weight != 1)
        outline_set(&importer->outline, nodeset, "weight", where, "%" PRId64, group->first->hardware->weight);
    for (uint32_t set = group->first->partitions; set;) {
        const struct partition_link *link = (const void *)machines->sets.texts.items[set - 1];
        outline_append(&importer->outline, machines->partitions.items[link->partition - 1], "nodesets", where,
                       nodeset->name);
        set = link->before;
    }
}

static void drop_idle_partitions(struct site_machines *machines)
{
    struct outline *outline = &machines->importer->outline;
    for (size_t i = 0; i < machines->partitions.count; i++) {
        struct outline_section *partition = machines->partitions.items[i];
        const bool is_bare = partition->first && partition->first->next == partition->last &&
                             outline_value(outline, partition, "default");
        if (!outline_value(outline, partition, "nodesets")) {
            import_note(machines->importer, NOTE_WARNING, partition->where,
                        "the partition %s has no nodes, so it is left out", partition->name);
            outline_drop(partition);
        } else if (machines->partitions.count == 1 && is_bare && strcmp(partition->name, ONLY_PARTITION) == 0 &&
                   machines->importer->carried.sections.count) {
            outline_drop(partition);
        }
    }
}

/* A cloud's own description of the machines has their types and prices, so Slurm's only adds the partitions' keys. */
static void amend_partitions(struct slurm_site *site)
{
    for (size_t i = 0; i < site->records[RECORD_PARTITION].count; i++) {
        const struct value *record = &site->records[RECORD_PARTITION].items[i];
        struct outline_section *partition =
            outline_find(&site->importer->outline, "partition", record_text(record, "PartitionName"));
        if (partition)
            write_partition_keys(site, record, partition);
        else
            import_note(site->importer, NOTE_WARNING, record->where,
                        "other files describe the machines, so the partition %s is left out",
                        record_text(record, "PartitionName"));
    }
    if (site->records[RECORD_NODES].count)
        import_note(site->importer, NOTE_WARNING, site->records[RECORD_NODES].items->where,
                    "other files describe the machines, so Slurm's nodes are left out");
}

void site_write_machines(struct slurm_site *site)
{
    struct site_machines machines = {.nodes = {.site = site}, .importer = site->importer};
    if (outline_count(&site->importer->outline, "nodeset")) {
        amend_partitions(site);
        return;
    }
    site_nodes_read(&machines.nodes);
    read_partitions(&machines);
    if (machines.nodes.all.count)
        read_power_saving(&machines);
    for (size_t i = 0; i < machines.nodes.all.count && !import_failed(site->importer); i++) {
        const struct site_node *node = &machines.nodes.all.items[i];
        if (node->hardware->is_future || (machines.partitions.count && !node->partitions))
            import_note(site->importer, NOTE_WARNING, node->hardware->record->where,
                        "nodes that are FUTURE or in no partition are left out");
        else
            add_to_group(&machines, node, machines.nodes.names.texts.items[i]);
    }
    for (size_t i = 0; i < machines.groups.count && !import_failed(site->importer); i++)
        write_group(&machines, &machines.groups.items[i]);
    drop_idle_partitions(&machines);
    site_nodes_free(&machines.nodes);
    names_free(&machines.sets);
    names_free(&machines.group_keys);
    names_free(&machines.partition_names);
    VECTOR_FREE(machines.partitions);
    VECTOR_FREE(machines.groups);
}
