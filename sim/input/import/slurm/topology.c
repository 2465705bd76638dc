/* Switches and blocks as domains. A nodeset has one set of levels, so a node gets the topology of its partitions. */
#include "input/import/slurm/topology.h"

#include "input/import/carried.h"
#include "input/import/domains.h"
#include "input/import/slurm/unmodelled.h"
#include "model/topology.h"

#include <string.h>

enum plugin { PLUGIN_TREE, PLUGIN_BLOCK, PLUGIN_FLAT };
static const char *const PLUGIN_NAMES[] = {"tree", "block", "flat"};

/* A topology is a stretch of the site's records. */
struct site_topology {
    const char *name; /* "" for that of topology.conf */
    enum plugin plugin;
    const struct value *first, *end;
};

/* A switch, or a base block. */
struct site_unit {
    const struct value *record;
    const char *name;
    struct site_unit *parent;
    uint32_t child_count;
    uint32_t height; /* of a top switch: the most switches below it on the way to a node */
    const struct imported_domain *domain;
};

struct node_place {
    const struct site_topology *topology[PLUGIN_FLAT]; /* those of its partitions */
    struct site_unit *unit[PLUGIN_FLAT];
};

struct topology_reader {
    struct site_nodes *nodes;
    struct slurm_site *site;
    struct importer *importer;
    VECTOR(struct site_topology) topologies;
    const struct site_topology *usual; /* of partitions that name none; NULL if they have no plugin */
    struct node_place *places;         /* by node */
    struct names domain_names;

    /* The topology and the unit in hand. */
    const struct site_topology *topology;
    struct names unit_names;
    struct site_unit *units, *unit;
};

/* ---- Which topologies there are ---- */

static enum plugin plugin_named(const char *name)
{
    enum plugin plugin = PLUGIN_TREE;
    while (plugin < PLUGIN_FLAT && !same_word(name, PLUGIN_NAMES[plugin]))
        plugin++;
    return plugin;
}

static void note_unmodelled(struct topology_reader *reader, const struct value *field, const char *why)
{
    reader->site->owner = import_section(reader->importer, "slurm", "", field->where);
    site_unmodelled(reader->site, field->where, JOBS_OF_SEVERAL_NODES,
                    import_printf(reader->importer, "%s=%s%s", field->key, field->text, why));
}

/* The setting, unless it names no plugin that goes by topology. */
static const struct value *plugin_setting(const struct slurm_site *site)
{
    const struct value *field = site_setting(site, "TopologyPlugin");
    return field && !option_listed("topology/none, topology/default, topology/flat", field->text) ? field : NULL;
}

static enum plugin plugin_of_setting(const struct value *field)
{
    return plugin_named(basename(field->text));
}

static void list_yaml_topologies(struct topology_reader *reader, const struct value *first, const struct value *end)
{
    size_t usual = SIZE_MAX;
    for (const struct value *record = first; record < end; record++) {
        const struct value *plugin = record_field(record, "Plugin");
        if (!plugin)
            continue;
        const struct site_topology topology = {record_text(record, "Topology"), plugin_named(plugin->text), record,
                                               end};
        if (topology.plugin == PLUGIN_FLAT && !same_word(plugin->text, "flat"))
            note_unmodelled(reader, plugin, " in topology.yaml");
        if (reader->topologies.count)
            reader->topologies.items[reader->topologies.count - 1].end = record;
        if (usual == SIZE_MAX && record_field(record, "Default"))
            usual = reader->topologies.count;
        import_allocated(reader->importer, VECTOR_PUSH(reader->topologies, topology));
    }
    reader->usual = usual < reader->topologies.count ? &reader->topologies.items[usual] : NULL;
}

static void list_conf_topology(struct topology_reader *reader, const struct value *first, const struct value *end)
{
    const struct value *setting = plugin_setting(reader->site);
    const struct site_topology topology = {"", record_field(first, "SwitchName") ? PLUGIN_TREE : PLUGIN_BLOCK, first,
                                           end};
    if (!import_allocated(reader->importer, VECTOR_PUSH(reader->topologies, topology)))
        return;
    if (setting && plugin_of_setting(setting) != topology.plugin) {
        fail_at(reader->importer->error, first->where, "this is a file for topology/%s, but %s:%u says %s",
                PLUGIN_NAMES[topology.plugin], basename(setting->where.file), setting->where.line, setting->text);
    } else if (!setting &&
               site_setting(reader->site, "TopologyPlugin, SlurmctldHost, SlurmctldHost[0], ControlMachine")) {
        import_note(reader->importer, NOTE_WARNING, first->where,
                    "no TopologyPlugin is set, so Slurm ignores %s; its domains are kept for the reports",
                    basename(first->where.file));
        return;
    } else if (!setting) {
        import_note(reader->importer, NOTE_ASSUMED, first->where, "TopologyPlugin is topology/%s; slurm.conf tells",
                    PLUGIN_NAMES[topology.plugin]);
    }
    reader->usual = reader->topologies.items;
}

/* ---- Keys ---- */

/* `scontrol show topology` gives a size with each block. */
static void write_block_sizes(struct topology_reader *reader, const struct site_topology *topology,
                              struct outline_section *section)
{
    const char *last = "";
    for (const struct value *record = topology->first; record < topology->end; record++) {
        const struct value *sizes = record_field(record, "BlockSizes, BlockSize");
        if (!sizes || strcmp(sizes->text, last) == 0)
            continue;
        last = sizes->text;
        outline_append(&reader->importer->outline, section, "BlockSizes", sizes->where, last);
    }
}

static void write_settings(struct topology_reader *reader)
{
    struct importer *importer = reader->importer;
    const struct value *parameters = site_setting(reader->site, "TopologyParam");
    const struct site_topology *usual = reader->usual;
    struct outline_section *slurm = import_section(importer, "slurm", "", reader->topologies.items->first->where);
    if (usual && usual->plugin != PLUGIN_FLAT) {
        outline_set(&importer->outline, slurm, "TopologyPlugin", usual->first->where, "topology/%s",
                    PLUGIN_NAMES[usual->plugin]);
        write_block_sizes(reader, usual, slurm);
    }
    for (struct slice rest = slice_of(parameters ? parameters->text : ""), word;
         parameters && slice_next(&rest, ',', &word);) {
        struct value option = *parameters;
        option.text = import_printf(importer, "%.*s", SLICE_ARGUMENTS(word));
        if (same_word(option.text, "TopoOptional"))
            outline_set(&importer->outline, slurm, "TopologyParam", option.where, "TopoOptional");
        else if (!option_listed("RouteTree, RoutePart, none", option.text))
            note_unmodelled(reader, &option, "");
    }
}

static const struct site_topology *topology_of(struct topology_reader *reader, const struct value *partition)
{
    const struct value *field = record_field(partition, "Topology");
    if (!field || !reader->topologies.items->name[0])
        return reader->usual;
    for (size_t i = 0; i < reader->topologies.count; i++)
        if (strcmp(reader->topologies.items[i].name, field->text) == 0)
            return &reader->topologies.items[i];
    fail_at(reader->importer->error, field->where, "%s has no topology called %s",
            basename(reader->topologies.items->first->where.file), field->text);
    return NULL;
}

static void join_topology(void *context, struct site_node *node)
{
    struct topology_reader *reader = context;
    const struct site_topology **own =
        &reader->places[node - reader->nodes->all.items].topology[reader->topology->plugin];
    if (*own && *own != reader->topology)
        import_note(reader->importer, NOTE_NOT_MODELLED, reader->topology->first->where,
                    "nodes that are in both of the topologies %s and %s; the first holds for them", (*own)->name,
                    reader->topology->name);
    *own = *own ? *own : reader->topology;
}

static void apply_to_partition(struct topology_reader *reader, const struct value *record)
{
    struct importer *importer = reader->importer;
    const struct site_topology *topology = reader->topology = topology_of(reader, record);
    struct outline_section *partition = outline_find(
        &importer->outline, "partition", carried_name(importer, "partition", record_text(record, "PartitionName")));
    if (!topology || !partition || partition->where.file != record->where.file)
        return;
    if (topology != reader->usual && !outline_key(&importer->outline, partition, "Topology")) {
        outline_set(&importer->outline, partition, "Topology", record->where, "%s", PLUGIN_NAMES[topology->plugin]);
        write_block_sizes(reader, topology, partition);
    }
    if (topology->plugin != PLUGIN_FLAT)
        site_nodes_visit(reader->nodes, slice_of(record_text(record, "Nodes")), record->where, join_topology, reader);
}

static void choose_topologies_of_nodes(struct topology_reader *reader)
{
    const struct site_topology *only = reader->topologies.items->name[0] ? reader->usual : reader->topologies.items;
    if (reader->topologies.items->name[0] && reader->site->records[RECORD_PARTITION].count)
        for (size_t i = 0; i < reader->site->records[RECORD_PARTITION].count; i++)
            apply_to_partition(reader, &reader->site->records[RECORD_PARTITION].items[i]);
    else
        for (size_t i = 0; only && only->plugin != PLUGIN_FLAT && i < reader->nodes->all.count; i++)
            reader->places[i].topology[only->plugin] = only;
}

/* ---- Switches and blocks ---- */

/* Slurm passes over nodes that slurm.conf lacks. */
static void join_unit(void *context, const char *host)
{
    struct topology_reader *reader = context;
    const enum plugin plugin = reader->topology->plugin;
    const uint32_t node = names_find(&reader->nodes->names, host, strlen(host));
    struct node_place *place = node == NO_NAME ? NULL : &reader->places[node];
    if (!place || place->topology[plugin] != reader->topology)
        return;
    if (place->unit[plugin] && place->unit[plugin] != reader->unit)
        import_note(reader->importer, NOTE_ASSUMED, reader->unit->record->where,
                    "a node that several leaf switches or blocks list is in the first only");
    place->unit[plugin] = place->unit[plugin] ? place->unit[plugin] : reader->unit;
}

static void count_child(void *context, const char *name)
{
    (void)name;
    ((struct topology_reader *)context)->unit->child_count++;
}

/* In a fat tree, several switches have the same children, and any one of them stands for all. */
static void adopt_child(void *context, const char *name)
{
    struct topology_reader *reader = context;
    const uint32_t index = names_find(&reader->unit_names, name, strlen(name));
    if (index == NO_NAME) {
        fail_at(reader->importer->error, reader->unit->record->where, "there is no switch called %s", name);
        return;
    }
    struct site_unit *child = &reader->units[index];
    if (child->parent && child->parent != reader->unit)
        import_note(reader->importer, NOTE_ASSUMED, reader->unit->record->where,
                    "a switch that several others list hangs from the one with the most children only");
    if (!child->parent || child->parent->child_count <= reader->unit->child_count)
        child->parent = reader->unit;
}

static size_t list_units(struct topology_reader *reader)
{
    const struct site_topology *topology = reader->topology;
    const char *key = topology->plugin == PLUGIN_TREE ? "SwitchName" : "BlockName";
    size_t count = 0;
    reader->units =
        arena_array(&reader->importer->arena, (size_t)(topology->end - topology->first), sizeof *reader->units);
    import_allocated(reader->importer, reader->units);
    for (const struct value *record = topology->first; record < topology->end && !import_failed(reader->importer);
         record++) {
        const char *name = record_text(record, key);
        if (!name[0] && record_field(record, "SwitchName, BlockName"))
            fail_at(reader->importer->error, record->where, "a topology has switches or blocks, and not both");
        const uint32_t index = name[0] ? names_intern(&reader->unit_names, name, strlen(name)) : NO_NAME;
        if (index < count)
            fail_at(reader->importer->error, record->where, "%s is defined twice; keep one", name);
        else if (name[0] && import_allocated(reader->importer, index != NO_NAME))
            reader->units[count++] = (struct site_unit){.record = record, .name = name};
    }
    return count;
}

/* The switches above it, or MOST_LEVELS if there are too many. */
static uint32_t depth_of(struct site_unit *unit, struct site_unit **top)
{
    uint32_t depth = 0;
    for (*top = unit; (*top)->parent && depth < MOST_LEVELS; *top = (*top)->parent)
        depth++;
    return depth;
}

static void link_units(struct topology_reader *reader, size_t count)
{
    struct site_unit *const end = reader->units + count, *top;
    for (reader->unit = reader->units; reader->unit < end; reader->unit++) {
        const struct value *record = reader->unit->record;
        const struct slice children = slice_of(record_text(record, "Switches"));
        host_list_visit(reader->site, children, record->where, count_child, reader);
        host_list_visit(reader->site, children, record->where, adopt_child, reader);
        if (!children.length)
            host_list_visit(reader->site, slice_of(record_text(record, "Nodes")), record->where, join_unit, reader);
    }
    for (struct site_unit *unit = reader->units; unit < end; unit++) {
        const uint32_t depth = depth_of(unit, &top);
        if (depth >= MOST_LEVELS - 1)
            fail_at(reader->importer->error, unit->record->where,
                    "the switches above %s form a cycle, or have more than the limit of %d levels", unit->name,
                    MOST_LEVELS - 1);
        else if (!unit->child_count && depth > top->height)
            top->height = depth;
    }
}

static const struct imported_domain *add_switch(struct topology_reader *reader, const struct imported_domain *parent,
                                                uint32_t height, const char *name)
{
    static const char *const LEVELS[] = {"leaf", "spine", "core"};
    const char *level =
        height < COUNT_OF(LEVELS) ? LEVELS[height] : import_printf(reader->importer, "level%u", height + 1);
    return import_domain(reader->importer, &reader->domain_names, parent, level, name);
}

/* A leaf that is nearer to the top than others stands in for the switches that it lacks above it. */
static const struct imported_domain *domain_of_switch(struct topology_reader *reader, struct site_unit *unit)
{
    struct site_unit *top;
    if (unit->domain || import_failed(reader->importer))
        return unit->domain;
    const uint32_t depth = depth_of(unit, &top);
    unit->domain = add_switch(reader, unit->parent ? domain_of_switch(reader, unit->parent) : NULL, top->height - depth,
                              unit->name);
    for (uint32_t height = top->height - depth; !unit->child_count && height-- > 0;) {
        unit->domain = add_switch(reader, unit->domain, height, unit->name);
        import_note(reader->importer, NOTE_ASSUMED, unit->record->where,
                    "all leaf switches are equally far from their top switch");
    }
    return unit->domain;
}

/* Each topology's blocks are a level of their own, since larger blocks are counted from its first. */
static const char *block_level(const struct topology_reader *reader, const struct site_topology *topology)
{
    for (const struct site_topology *earlier = reader->topologies.items; earlier < topology; earlier++)
        if (earlier->plugin == PLUGIN_BLOCK)
            return import_printf(reader->importer, "block-%s", topology->name);
    return "block";
}

static const struct imported_domain *domain_of_block(struct topology_reader *reader, const struct node_place *place)
{
    struct site_unit *block = place->unit[PLUGIN_BLOCK], *top = NULL;
    if (block->domain)
        return block->domain;
    if (place->unit[PLUGIN_TREE]) {
        depth_of(place->unit[PLUGIN_TREE], &top);
        import_note(
            reader->importer, NOTE_ASSUMED, block->record->where,
            "for nodes that are both in a tree and in blocks, the blocks stand in for the tree's lower switches");
    }
    return block->domain =
               import_domain(reader->importer, &reader->domain_names, top ? domain_of_switch(reader, top) : NULL,
                             block_level(reader, place->topology[PLUGIN_BLOCK]), block->name);
}

static void give_domains(struct topology_reader *reader)
{
    const struct node_place *last = NULL; /* of the latest node that began a block */
    size_t left_out = 0;
    for (size_t i = 0; i < reader->nodes->all.count && !import_failed(reader->importer); i++) {
        const struct node_place *place = &reader->places[i];
        const struct site_unit *block = place->unit[PLUGIN_BLOCK];
        if (block && !block->domain) {
            if (last && last->topology[PLUGIN_BLOCK] == place->topology[PLUGIN_BLOCK] &&
                last->unit[PLUGIN_BLOCK] > block)
                import_note(reader->importer, NOTE_WARNING, block->record->where,
                            "blocks are joined into larger ones in the order of their nodes, and the file has another");
            last = place;
        }
        reader->nodes->all.items[i].domain = block ? domain_of_block(reader, place)
                                             : place->unit[PLUGIN_TREE]
                                                 ? domain_of_switch(reader, place->unit[PLUGIN_TREE])
                                                 : NULL;
        left_out +=
            !reader->nodes->all.items[i].domain && (place->topology[PLUGIN_TREE] || place->topology[PLUGIN_BLOCK]);
    }
    if (left_out && (reader->usual || reader->topologies.items->name[0]))
        import_note(reader->importer, NOTE_WARNING, reader->topologies.items->first->where,
                    "nodes that are under no switch and in no block get no jobs from the plugin: %zu", left_out);
}

static void apply(struct topology_reader *reader)
{
    write_settings(reader);
    choose_topologies_of_nodes(reader);
    for (size_t i = 0; i < reader->topologies.count && !import_failed(reader->importer); i++) {
        reader->topology = &reader->topologies.items[i];
        if (reader->topology->plugin != PLUGIN_FLAT)
            link_units(reader, list_units(reader));
        names_free(&reader->unit_names);
        reader->unit_names = (struct names){0};
    }
    give_domains(reader);
}

/* Without topology.yaml, a partition's Topology names nothing. scontrol calls that of topology.conf "default". */
static void note_partitions(struct topology_reader *reader)
{
    for (size_t i = 0; i < reader->site->records[RECORD_PARTITION].count; i++) {
        const struct value *field = record_field(&reader->site->records[RECORD_PARTITION].items[i], "Topology");
        if (field && !same_word(field->text, "default"))
            note_unmodelled(reader, field, " of a partition, unless topology.yaml is imported");
    }
}

void site_apply_topology(struct site_nodes *nodes)
{
    struct slurm_site *site = nodes->site;
    struct topology_reader reader = {.nodes = nodes, .site = site, .importer = site->importer};
    const struct value *first = site->records[RECORD_TOPOLOGY].items, *setting = plugin_setting(site);
    const size_t count = site->records[RECORD_TOPOLOGY].count;
    if (count && !nodes->all.count)
        import_note(site->importer, NOTE_NOT_MODELLED, first->where,
                    "the topology, since the machines do not come from Slurm's own list of nodes");
    if (!count || !nodes->all.count || (setting && plugin_of_setting(setting) == PLUGIN_FLAT)) {
        if (setting)
            note_unmodelled(&reader, setting, count ? "" : ", unless its topology.conf or topology.yaml is imported");
        note_partitions(&reader);
        return;
    }
    if (record_field(first, "Plugin")) {
        list_yaml_topologies(&reader, first, first + count);
    } else {
        list_conf_topology(&reader, first, first + count);
        note_partitions(&reader);
    }
    reader.places = arena_array(&site->importer->arena, nodes->all.count, sizeof *reader.places);
    if (import_allocated(site->importer, reader.places) && !import_failed(site->importer) && reader.topologies.count)
        apply(&reader);
    VECTOR_FREE(reader.topologies);
    names_free(&reader.domain_names);
}

void site_write_topology(const struct site_nodes *nodes, struct outline_section *nodeset, const uint32_t *order,
                         size_t count)
{
    struct importer *importer = nodes->site->importer;
    if (!nodes->all.items[order[0]].domain)
        return;
    const struct imported_domain **domains =
        arena_array(&importer->arena, count, sizeof(const struct imported_domain *));
    if (!import_allocated(importer, domains))
        return;
    for (size_t i = 0; i < count; i++)
        domains[i] = nodes->all.items[order[i]].domain;
    import_write_topology(importer, nodeset, domains, count);
}
