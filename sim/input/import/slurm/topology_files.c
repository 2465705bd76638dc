/* Telling Slurm's topology files from others, and topology.yaml as records. */
#include "input/import/slurm/topology.h"

#include <string.h>

bool is_topology_key(struct slice key)
{
    return slice_is_word(key, "SwitchName") || slice_is_word(key, "BlockName") || slice_is_word(key, "BlockSizes") ||
           slice_is_word(key, "AggregatedBlock");
}

bool is_topology_conf(struct slice text)
{
    for (struct slice line, key, value; slice_next(&text, '\n', &line);)
        if (line.length && line.text[0] != '#')
            return assignment_next(&line, ' ', &key, &value) && value.length && is_topology_key(key);
    return false;
}

/* It is a list whose first item begins with one of a topology's two plain keys. */
bool is_topology_yaml(struct slice text)
{
    for (struct slice line, key; slice_next(&text, '\n', &line);) {
        if (!line.length || strchr("#%", line.text[0]) || (line.length >= 3 && memcmp(line.text, "---", 3) == 0))
            continue;
        struct slice item = {line.text + 1, line.length - 1};
        return line.text[0] == '-' && slice_next(&item, ':', &key) &&
               (slice_equals(key, "topology") || slice_equals(key, "cluster_default"));
    }
    return false;
}

/* The value may be a list of hosts or numbers, or a YAML list of such. */
static void copy_field(struct slurm_site *site, const struct value *from, const char *path, const char *key)
{
    const struct value *value = value_at(from, path);
    const char *text = value && value->kind == VALUE_LIST ? import_join(site->importer, value, NULL)
                                                          : value_text(from, path, "", site->importer->error);
    if (value && text[0])
        site_field(site, slice_of(key), slice_of(text), value->where);
}

static void end_record(struct slurm_site *site, const struct value *topology, struct where where)
{
    copy_field(site, topology, "topology", "Topology");
    site_add_record(site, RECORD_TOPOLOGY, where);
}

/* `scontrol show topoconf` lists the plugins that a topology does not use as empty. */
static const char *plugin_of(struct importer *importer, const struct value *topology)
{
    FOR_EACH_VALUE (member, topology)
        if (member->kind == VALUE_MAP && member->count)
            return member->key;
    if (!value_flag(topology, "flat", false, importer->error))
        fail_at(importer->error, topology->where, "this topology needs one of tree, block and flat");
    return "flat";
}

static void read_topology(struct slurm_site *site, const struct value *topology)
{
    struct error *error = site->importer->error;
    value_required(topology, "topology", error);
    site_field(site, slice_of("Plugin"), slice_of(plugin_of(site->importer, topology)), topology->where);
    if (value_flag(topology, "cluster_default", false, error))
        site_field(site, slice_of("Default"), slice_of("yes"), topology->where);
    copy_field(site, topology, "block.block_sizes", "BlockSizes");
    end_record(site, topology, topology->where);
    FOR_EACH_VALUE (own, value_list(topology, "tree.switches", error)) {
        value_required(own, "switch", error);
        copy_field(site, own, "switch", "SwitchName");
        copy_field(site, own, "children", "Switches");
        copy_field(site, own, "nodes", "Nodes");
        end_record(site, topology, own->where);
    }
    FOR_EACH_VALUE (own, value_list(topology, "block.blocks", error)) {
        value_required(own, "block", error);
        copy_field(site, own, "block", "BlockName");
        copy_field(site, own, "nodes", "Nodes");
        end_record(site, topology, own->where);
    }
}

/* As in Slurm, it replaces topology.conf. */
void read_topology_yaml(struct slurm_site *site, const struct source *file)
{
    struct importer *importer = site->importer;
    if (site->records[RECORD_TOPOLOGY].count)
        import_note(importer, NOTE_WARNING, site->records[RECORD_TOPOLOGY].items->where,
                    "%s is left out, since %s replaces it", basename(site->records[RECORD_TOPOLOGY].items->where.file),
                    basename(file->path));
    site->records[RECORD_TOPOLOGY].count = 0;
    FOR_EACH_VALUE (document, document_parse(&importer->arena, file->path, file->text, importer->error))
        FOR_EACH_VALUE (topology, document)
            read_topology(site, topology);
}
