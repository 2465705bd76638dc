/* Partitions, and which nodes are in them. */
#include "input/import/slurm/nodes.h"

#include "input/import/carried.h"
#include "input/import/marks.h"
#include "input/import/slurm/topology.h"

#include <string.h>

/* A set of partitions is a chain: one partition, and the set before it. Sets and partitions count from 1. */
struct partition_link {
    uint32_t before, partition;
};

struct site_machines {
    struct site_nodes *nodes;
    struct importer *importer;
    struct names sets, partition_names;
    VECTOR(struct outline_section *) partitions;
    uint32_t partition; /* being joined */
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

/* An older Priority stands for both the tier and the factor. */
static void write_partition_keys(struct slurm_site *site, const struct value *record, struct outline_section *partition)
{
    const struct value *both = record_field(record, "Priority");
    if (both) {
        site_field(site, slice_of("PriorityTier"), slice_of(both->text), both->where);
        site_field(site, slice_of("PriorityJobFactor"), slice_of(both->text), both->where);
        site_write_keys(site, site_end_record(site, both->where), partition, "");
    }
    const struct outline *outline = &site->importer->outline;
    const struct outline_key *before = outline_key(outline, partition, "default");
    site_write_keys(site, record, partition, "");
    const struct outline_key *now = outline_key(outline, partition, "default");
    if (before || !now || !now->value[0])
        return;
    /* Slurm takes the last default partition of a file. Another file's does not count. */
    struct outline_section *earlier = site->default_partition;
    const bool replaces = !earlier || !record_field(record, "TotalNodes, IsListing");
    if (earlier)
        outline_unset(&site->importer->outline, replaces ? earlier : partition, "default");
    site->default_partition = replaces ? partition : earlier;
}

/* A partition's nodes come from the first file that has it, where sinfo gives it many rows. */
static void read_partitions(struct site_machines *machines)
{
    struct slurm_site *site = machines->nodes->site;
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
                site_nodes_visit(machines->nodes,
                                 slice_of(record_text(&site->records[RECORD_PARTITION].items[i], "Nodes")),
                                 site->records[RECORD_PARTITION].items[i].where, join_partition, machines);
}

static void join_nodeset(void *context, const struct site_node *first)
{
    struct site_machines *machines = context;
    for (uint32_t set = first->partitions; set;) {
        const struct partition_link *link = (const void *)machines->sets.texts.items[set - 1];
        outline_append(&machines->importer->outline, machines->partitions.items[link->partition - 1], "nodesets",
                       first->nodeset->where, first->nodeset->name);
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

void site_write_machines(struct site_nodes *nodes)
{
    struct slurm_site *site = nodes->site;
    struct site_machines machines = {.nodes = nodes, .importer = site->importer};
    if (outline_count(&site->importer->outline, "nodeset")) {
        amend_partitions(site);
        site_apply_topology(nodes);
        return;
    }
    site_nodes_read(nodes);
    read_partitions(&machines);
    if (nodes->all.count)
        site_read_power_saving(nodes);
    site_apply_topology(nodes);
    site_write_nodesets(nodes, join_nodeset, &machines);
    drop_idle_partitions(&machines);
    names_free(&machines.sets);
    names_free(&machines.partition_names);
    VECTOR_FREE(machines.partitions);
}
