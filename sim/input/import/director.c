/* Google Cloud's Cluster Director: a Cluster resource of the Hypercompute Cluster API. */
#include "base/units.h"
#include "input/import/clouds.h"
#include "input/import/types.h"

#include <inttypes.h>
#include <string.h>

bool director_recognises(const struct value *object)
{
    return value_member(object, "computeResources") || value_at(object, "orchestrator.slurm.nodeSets");
}

static void read_max_duration(struct importer *importer, const struct value *config, struct outline_section *compute)
{
    const struct value *duration = value_member(config, "maxDuration");
    int64_t milliseconds;
    if (duration && duration_parse(slice_of(duration->text), &milliseconds))
        outline_set(&importer->outline, compute, "max_duration", duration->where, "%s",
                    duration_format(milliseconds).text);
    else if (duration)
        fail_at(importer->error, duration->where, "maxDuration is \"%s\", and should be such as \"86400s\"",
                duration->text);
}

static void read_machine_type(struct importer *importer, const struct value *config, struct outline_section *compute)
{
    const char *name = value_text(config, "machineType", NULL, importer->error);
    if (!name)
        name = import_ask(importer, config->where, import_printf(importer, "compute.%s.instance_types", compute->name),
                          "TYPE",
                          import_printf(importer,
                                        "Which machine type has %s? `gcloud compute reservations describe` "
                                        "tells it for a reservation.",
                                        compute->name));
    if (!name)
        return;
    name = basename(name);
    import_cloud_type(importer, name, config->where);
    outline_set(&importer->outline, compute, "instance_types", config->where, "%s", name);
}

static void read_compute(struct importer *importer, const struct value *resource)
{
    static const struct {
        const char *path, *market, *assumption;
    } KINDS[] = {
        {"config.newOnDemandInstances", "on_demand", NULL},
        {"config.newSpotInstances", "spot", "spot nodes are never interrupted; spot_lifetime says how often"},
        {"config.newReservedInstances", "reserved", "a reservation covers its nodesets; `capacity` sets its size"},
        {"config.newFlexStartInstances", "flex_start", "flex-start nodes come at once; `available` models waiting"},
    };
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        const struct value *config = value_map(resource, KINDS[i].path, importer->error);
        if (!config)
            continue;
        struct outline_section *compute = import_section(importer, "compute", resource->key, resource->where);
        read_machine_type(importer, config, compute);
        outline_set(&importer->outline, compute, "market", config->where, "%s", KINDS[i].market);
        read_max_duration(importer, config, compute);
        if (KINDS[i].assumption)
            import_note(importer, NOTE_ASSUMED, config->where, "%s", KINDS[i].assumption);
        return;
    }
    fail_at(importer->error, resource->where,
            "the config of %s should hold newOnDemandInstances, newSpotInstances, newReservedInstances or "
            "newFlexStartInstances",
            resource->key);
}

static void read_storage(struct importer *importer, const struct value *cluster, const struct value *set,
                         struct outline_section *nodeset)
{
    struct text mounts = {0};
    FOR_EACH_VALUE (mount, value_list(set, "storageConfigs", importer->error)) {
        const char *id = value_required(mount, "id", importer->error);
        if (!value_member(value_member(cluster, "storageResources"), id))
            fail_at(importer->error, mount->where, "the storage \"%s\" is not among the storageResources", id);
        text_printf(&mounts, "%s%s: %s", mounts.bytes.count ? ", " : "", id,
                    value_required(mount, "localMount", importer->error));
    }
    const char *storage = import_keep(importer, &mounts);
    if (storage[0])
        outline_set(&importer->outline, nodeset, "storage", set->where, "%s", storage);
}

static bool is_in_a_partition(const struct value *cluster, const char *id)
{
    FOR_EACH_VALUE (partition, value_at(cluster, "orchestrator.slurm.partitions"))
        FOR_EACH_VALUE (member, value_member(partition, "nodeSetIds"))
            if (strcmp(member->text, id) == 0)
                return true;
    return false;
}

static void read_nodeset(struct importer *importer, const struct value *cluster, const struct value *set)
{
    struct outline *outline = &importer->outline;
    const char *id = value_required(set, "id", importer->error);
    const char *compute_id = value_required(set, "computeId", importer->error);
    const struct outline_section *compute = outline_find(outline, "compute", compute_id);
    const int64_t dynamic = value_count(set, "maxDynamicNodeCount", 0, importer->error);
    if (!compute || outline_find(outline, "nodeset", id)) {
        fail_at(importer->error, set->where,
                compute ? "the node set \"%s\" is given twice; remove one"
                        : "the computeId \"%s\" is not among the computeResources",
                compute ? id : compute_id);
        return;
    }
    struct outline_section *nodeset = import_section(importer, "nodeset", id, set->where);
    const char *market = outline_value(outline, compute, "market");
    outline_set(outline, nodeset, "compute_id", set->where, "%s", compute_id);
    outline_set(outline, nodeset, "static_node_count", set->where, "%" PRId64,
                value_count(set, "staticNodeCount", 0, importer->error));
    if (dynamic) {
        outline_set(outline, nodeset, "max_dynamic_node_count", set->where, "%" PRId64, dynamic);
        import_note(importer, NOTE_ASSUMED, set->where, "a dynamic node boots in 2m and goes after 5m of idling");
    }
    if (market && same_word(market, "spot"))
        outline_set(outline, nodeset, "spot_notice", set->where, "30s");
    read_storage(importer, cluster, set, nodeset);
    if (!is_in_a_partition(cluster, id))
        import_note(importer, NOTE_WARNING, set->where, "the node set %s is in no partition, so it runs no job", id);
}

static void read_partitions(struct importer *importer, const struct value *slurm)
{
    struct outline *outline = &importer->outline;
    FOR_EACH_VALUE (item, value_list(slurm, "partitions", importer->error)) {
        const char *id = value_required(item, "id", importer->error);
        outline_set(outline, import_section(importer, "partition", id, item->where), "nodesets", item->where, "%s",
                    import_join(importer, value_list(item, "nodeSetIds", importer->error), NULL));
        if (value_flag(item, "exclusive", false, importer->error))
            import_note(importer, NOTE_NOT_MODELLED, item->where, "exclusive of partition %s", id);
    }
    const struct value *chosen = value_member(slurm, "defaultPartition");
    struct outline_section *partition = chosen ? outline_find(outline, "partition", chosen->text) : NULL;
    if (partition)
        outline_set(outline, partition, "default", chosen->where, "yes");
    else if (chosen && chosen->text[0])
        fail_at(importer->error, chosen->where, "the defaultPartition \"%s\" is not among the partitions",
                chosen->text);
}

void director_import(struct importer *importer, const struct value *objects)
{
    static const char *const UNMODELLED[] = {"prologBashScripts", "epilogBashScripts", "config"};
    const struct value *cluster = objects->items;
    const struct value *slurm = value_map(cluster, "orchestrator.slurm", importer->error);
    if (objects->count > 1)
        fail_at(importer->error, objects->items[1].where,
                "this is a second cluster, after that at %s:%u; import one at "
                "a time",
                cluster->where.file, cluster->where.line);
    if (!value_member(slurm, "nodeSets"))
        fail_at(importer->error, cluster->where, "this cluster has no orchestrator.slurm.nodeSets, and so no nodes");
    import_name_cluster(importer, basename(value_text(cluster, "name", "", importer->error)), cluster->where);
    FOR_EACH_VALUE (resource, value_map(cluster, "computeResources", importer->error))
        read_compute(importer, resource);
    FOR_EACH_VALUE (set, value_list(slurm, "nodeSets", importer->error))
        read_nodeset(importer, cluster, set);
    read_partitions(importer, slurm);
    for (size_t i = 0; i < COUNT_OF(UNMODELLED); i++) {
        const struct value *setting = value_member(slurm, UNMODELLED[i]);
        if (setting && setting->count)
            import_note(importer, NOTE_NOT_MODELLED, setting->where, "orchestrator.slurm.%s", UNMODELLED[i]);
    }
    importer->has_slurm = true;
    import_note(importer, NOTE_ASSUMED, cluster->where,
                "Slurm's default settings, and that jobs can use every vCPU; the cluster's slurm.conf tells");
}
