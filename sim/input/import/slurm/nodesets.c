/* Nodesets: nodes that share their name's letters, hardware, weight, partitions, idle time, features and levels. */
#include "input/import/slurm/nodes.h"

#include "base/units.h"
#include "input/import/carried.h"
#include "input/import/domains.h"
#include "input/import/history.h"
#include "input/import/slurm/topology.h"
#include "input/import/slurm/unmodelled.h"
#include "input/import/types.h"
#include "model/features.h"
#include "model/limits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct node_class {
    const struct site_node *first;
    struct slice stem;
    const char *features; /* those that all its nodes have */
    VECTOR(uint32_t) members;
    int64_t static_count, dynamic_count, idle_seconds;
};

struct nodeset_writer {
    struct site_nodes *nodes;
    struct importer *importer;
    struct names class_keys, asked_features;
    VECTOR(struct node_class) classes;
    const struct hardware *hardware; /* the last seen, and its features that set a nodeset apart */
    const char *telling_features;
};

static const char *gpu_model_of(const struct site_node *node)
{
    return !node->hardware->size[SIM_GPU]                      ? ""
           : node->hardware->gpu_model[0] || !node->gres_model ? node->hardware->gpu_model
                                                               : node->gres_model;
}

static void gather_asked_features(struct nodeset_writer *writer)
{
    const struct trace *trace = writer->importer->trace;
    for (uint32_t i = 0; trace && i < trace->requests.texts.count; i++)
        for (const char *at = trace_word(trace, trace_request(trace, i)->features); at && *at;) {
            const size_t length = strcspn(at, FEATURE_OPERATORS);
            import_allocated(writer->importer, names_intern(&writer->asked_features, at, length) != NO_NAME);
            at += length + (at[length] != '\0');
        }
}

/* Of a list, the features that a scenario can hold and that `others` has too, or the trace asks for if that is NULL. */
static const char *features_among(struct nodeset_writer *writer, const char *features, const char *others)
{
    struct text kept = {0};
    for (struct slice rest = slice_of(features), feature; slice_next(&rest, ',', &feature);) {
        const struct slice key = {feature.text, strcspn(feature.text, FEATURE_OPERATORS)};
        const bool is_valid = key.length && (key.length >= feature.length || feature.text[key.length] == '=');
        const bool is_wanted =
            others ? list_has(others, feature)
                   : !writer->importer->trace || names_find(&writer->asked_features, key.text, key.length) != NO_NAME;
        if (is_valid && is_wanted && !list_has(text_string(&kept), feature))
            text_printf(&kept, "%s%.*s", kept.bytes.count ? ", " : "", SLICE_ARGUMENTS(feature));
    }
    return import_keep(writer->importer, &kept);
}

/* Racks differ in the numbers within a stem, and make one nodeset; the nodesets of an export stay apart. */
static uint32_t class_of(struct nodeset_writer *writer, const struct site_node *node, const char *stem)
{
    const struct hardware *hardware = node->hardware;
    const bool is_exported = carried_value(writer->importer, "nodeset", stem, "instance_types");
    if (hardware != writer->hardware)
        writer->telling_features = features_among(writer, hardware->features, NULL);
    writer->hardware = hardware;
    struct text key = {0};
    for (const char *c = stem; *c; c++)
        text_append(&key, c, is_exported || !is_digit(*c));
    text_printf(&key, " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %u %s %s",
                hardware->size[SIM_CPU], hardware->size[SIM_MEMORY], hardware->size[SIM_GPU], hardware->weight,
                hardware->threads_per_core, is_exported ? 0 : node->idle_seconds, node->partitions, gpu_model_of(node),
                writer->telling_features);
    text_printf(&key, "\n%s", node->domain ? node->domain->levels : "");
    const uint32_t index = key.failed ? NO_NAME : names_intern(&writer->class_keys, text_string(&key), key.bytes.count);
    text_free(&key);
    return index;
}

static bool is_static(const struct site_node *node)
{
    return node->idle_seconds < 0 || node->stays_on;
}

static void add_to_class(struct nodeset_writer *writer, uint32_t member)
{
    const struct site_node *node = &writer->nodes->all.items[member];
    const struct node_class fresh = {.first = node,
                                     .stem = host_stem(slice_of(writer->nodes->names.texts.items[member])),
                                     .features = node->hardware->features};
    char stem[MOST_NAME_BYTES + 1];
    snprintf(stem, sizeof stem, "%.*s", SLICE_ARGUMENTS(fresh.stem));
    const uint32_t index = class_of(writer, node, stem);
    if (!import_allocated(writer->importer,
                          index != NO_NAME && (index < writer->classes.count || VECTOR_PUSH(writer->classes, fresh))))
        return;
    struct node_class *group = &writer->classes.items[index];
    group->stem = host_shared_stem(group->stem, fresh.stem);
    ++*(is_static(node) ? &group->static_count : &group->dynamic_count);
    group->idle_seconds = node->idle_seconds > group->idle_seconds ? node->idle_seconds : group->idle_seconds;
    import_allocated(writer->importer, VECTOR_PUSH(group->members, member));
}

/* The nodes of an export keep their types, which then take the size that the file has now. */
static void write_type(struct nodeset_writer *writer, const struct node_class *group, struct outline_section *nodeset)
{
    struct importer *importer = writer->importer;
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
        if (hardware->threads_per_core > 1 && spelling_named("slurm", "SelectTypeParameters"))
            outline_set(&importer->outline, import_section(importer, "instance", name, nodeset->where),
                        "threads_per_core", nodeset->where, "%" PRId64, hardware->threads_per_core);
        if (!hardware->size[SIM_MEMORY])
            history_ignore_memory(importer, nodeset->where, "some nodes have no RealMemory");
    }
}

static void write_dynamic_nodes(struct nodeset_writer *writer, const struct node_class *group,
                                struct outline_section *nodeset)
{
    enum { USUAL_BOOT_SECONDS = 120, DEFAULT_RESUME_TIMEOUT = 60 };
    struct importer *importer = writer->importer;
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

static void note_hardware(struct nodeset_writer *writer, struct node_class *group, const struct hardware *hardware)
{
    struct slurm_site *site = writer->nodes->site;
    const char *shared = features_among(writer, group->features, hardware->features);
    if (strlen(shared) < strlen(features_among(writer, hardware->features, hardware->features)) ||
        strlen(shared) < strlen(features_among(writer, group->features, group->features)))
        import_note(writer->importer, NOTE_ASSUMED, hardware->record->where,
                    "features that no job asks for do not divide a nodeset, which keeps those that all its nodes have");
    group->features = shared;
    FOR_EACH_VALUE (field, hardware->record)
        site_note_other_key(site, field, "node");
    for (struct slice rest = slice_of(hardware->unmodelled), what; line_next(&rest, &what);)
        site_unmodelled(site, hardware->record->where, ALL_JOBS,
                        import_printf(writer->importer, "%.*s", SLICE_ARGUMENTS(what)));
}

/* A nodeset numbers its static nodes first. */
static void write_hosts(struct nodeset_writer *writer, const struct node_class *group, struct outline_section *nodeset)
{
    struct importer *importer = writer->importer;
    uint32_t *order = arena_array(&importer->arena, group->members.count, sizeof *order);
    uint32_t next[2] = {(uint32_t)group->static_count, 0};
    if (!import_allocated(importer, order))
        return;
    for (size_t i = 0; i < group->members.count; i++) {
        struct site_node *node = &writer->nodes->all.items[group->members.items[i]];
        node->nodeset = nodeset;
        node->number = next[is_static(node)]++;
        order[node->number] = group->members.items[i];
    }
    site_write_topology(writer->nodes, nodeset, order, group->members.count);
    const char *hosts = site_host_list(writer->nodes, order, group->members.count, true);
    if (strcmp(hosts, site_host_list(writer->nodes, order, group->members.count, false)) == 0)
        return;
    if (strlen(hosts) > MOST_SCENARIO_LINE_BYTES - sizeof "hosts = ") {
        import_note(importer, NOTE_WARNING, nodeset->where,
                    "the names of nodeset %s are too long for a line, so its nodes are called %s-0 and so on",
                    nodeset->name, nodeset->name);
        return;
    }
    outline_set(&importer->outline, nodeset, "hosts", nodeset->where, "%s", hosts);
    for (size_t i = 0; i < group->members.count; i++)
        writer->nodes->all.items[order[i]].keeps_name = true;
}

static void write_class(struct nodeset_writer *writer, struct node_class *group)
{
    struct importer *importer = writer->importer;
    const struct where where = group->first->hardware->record->where;
    const char *id = import_unused_nodeset_id(importer, import_printf(importer, "%.*s", SLICE_ARGUMENTS(group->stem)));
    struct outline_section *nodeset = import_section(importer, "nodeset", id, where);
    const struct hardware *last = NULL;
    writer->nodes->site->owner = nodeset;
    for (size_t i = 0; i < group->members.count; i++) {
        const struct hardware *hardware = writer->nodes->all.items[group->members.items[i]].hardware;
        if (hardware != last)
            note_hardware(writer, group, hardware);
        last = hardware;
    }
    write_type(writer, group, nodeset);
    if (group->static_count)
        outline_set(&importer->outline, nodeset, "static_node_count", where, "%" PRId64, group->static_count);
    if (group->dynamic_count)
        write_dynamic_nodes(writer, group, nodeset);
    if (group->first->hardware->weight != 1)
        outline_set(&importer->outline, nodeset, "weight", where, "%" PRId64, group->first->hardware->weight);
    if (group->features[0])
        outline_set(&importer->outline, nodeset, "features", where, "%s", group->features);
    write_hosts(writer, group, nodeset);
}

void site_write_nodesets(struct site_nodes *nodes, nodeset_visitor *join, void *context)
{
    struct importer *importer = nodes->site->importer;
    struct nodeset_writer writer = {.nodes = nodes, .importer = importer};
    gather_asked_features(&writer);
    for (uint32_t i = 0; i < nodes->all.count && !import_failed(importer); i++) {
        const struct site_node *node = &nodes->all.items[i];
        if (node->hardware->is_future || (nodes->site->records[RECORD_PARTITION].count && !node->partitions))
            import_note(importer, NOTE_WARNING, node->hardware->record->where,
                        "nodes that are FUTURE or in no partition are left out");
        else
            add_to_class(&writer, i);
    }
    for (struct node_class *group = writer.classes.items; group && group < writer.classes.items + writer.classes.count;
         group++) {
        if (!import_failed(importer))
            write_class(&writer, group);
        if (!import_failed(importer))
            join(context, group->first);
        VECTOR_FREE(group->members);
    }
    names_free(&writer.class_keys);
    names_free(&writer.asked_features);
    VECTOR_FREE(writer.classes);
}
