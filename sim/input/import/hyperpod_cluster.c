/* A HyperPod cluster's instance groups as nodesets. */
#include "base/units.h"
#include "input/import/carried.h"
#include "input/import/clouds.h"
#include "input/import/types.h"
#include "model/catalogue.h"

#include <inttypes.h>
#include <string.h>

/* describe-cluster and create-cluster name many fields differently. */
static const struct value *first_of(const struct value *map, const char *paths)
{
    char path[64];
    struct slice rest = slice_of(paths), item;
    while (slice_next(&rest, ',', &item)) {
        *(char *)mempcpy(path, item.text, item.length) = '\0';
        const struct value *found = value_at(map, path);
        if (found)
            return found;
    }
    return NULL;
}

static int64_t count_of(struct importer *importer, const struct value *group, const char *keys)
{
    const struct value *count = first_of(group, keys);
    return count ? value_count(group, count->key, 0, importer->error) : -1;
}

static const struct value *flexible_types(const struct value *group)
{
    return first_of(group, "InstanceRequirements.InstanceTypes, InstanceRequirements.DesiredInstanceTypes, "
                           "InstanceRequirements.CurrentInstanceTypes");
}

/* Arm cores, and those of AMD's newer types, have one thread anyway. */
static bool has_two_threads_a_core(const char *name)
{
    static const char *const ONE_THREAD[] = {".c7a.", ".m7a.", ".r7a.", ".c8a.", ".m8a.", ".r8a.", ".hpc"};
    struct catalogue_entry entry;
    for (size_t i = 0; i < COUNT_OF(ONE_THREAD); i++)
        if (strstr(name, ONE_THREAD[i]))
            return false;
    return !catalogue_find(slice_of(name), &entry) || strcmp(entry.architecture, "arm64") != 0;
}

static void use_type(struct importer *importer, const char *name, const struct value *group,
                     struct outline_section *nodeset)
{
    const struct imported_type *type = import_cloud_type(importer, name, group->where);
    if (value_count(group, "ThreadsPerCore", 2, importer->error) == 1 && type->sized && has_two_threads_a_core(name))
        outline_set(&importer->outline, nodeset, "allocatable_cpus_percent", group->where, "50");
}

/* Over all groups; the last type in use of a flexible group takes whatever is missing, and so sets no bound. */
static int64_t nodes_held(struct importer *importer, const struct value *groups, const char *type)
{
    int64_t held = 0;
    FOR_EACH_VALUE (group, groups) {
        if (strcmp(value_text(group, "InstanceType", "", importer->error), type) == 0) {
            held += count_of(importer, group, "TargetCount, InstanceCount, CurrentCount");
            continue;
        }
        FOR_EACH_VALUE (detail, value_list(group, "InstanceTypeDetails", importer->error))
            if (strcmp(value_text(detail, "InstanceType", "", importer->error), type) == 0)
                held += value_count(detail, "CurrentCount", 0, importer->error);
    }
    return held;
}

static bool holds_nodes_of(struct importer *importer, const struct value *group, const char *type)
{
    FOR_EACH_VALUE (detail, value_list(group, "InstanceTypeDetails", importer->error))
        if (strcmp(value_text(detail, "InstanceType", "", importer->error), type) == 0)
            return value_count(detail, "CurrentCount", 0, importer->error) > 0;
    return false;
}

/* A group falls back only when a better type runs out, so today's mix tells how many of the better ones there are. */
static void keep_mix(struct importer *importer, const struct value *groups, const struct value *group)
{
    const struct value *types = flexible_types(group), *last_used = NULL;
    FOR_EACH_VALUE (type, types)
        if (holds_nodes_of(importer, group, type->text))
            last_used = type;
    for (const struct value *type = types->items; last_used && type != last_used; type++) {
        struct outline_section *instance = import_section(importer, "instance", type->text, type->where);
        instance->comment = "As many as the cluster holds today; a flexible group takes its next type for the rest.";
        outline_set(&importer->outline, instance, "available", type->where, "%" PRId64,
                    nodes_held(importer, groups, type->text));
    }
}

static void read_types(struct importer *importer, const struct value *groups, const struct value *group,
                       struct outline_section *nodeset)
{
    const struct value *types = flexible_types(group);
    if (types && types->count) {
        outline_set(&importer->outline, nodeset, "instance_types", types->where, "%s",
                    import_join(importer, types, NULL));
        FOR_EACH_VALUE (type, types)
            use_type(importer, type->text, group, nodeset);
        keep_mix(importer, groups, group);
        return;
    }
    const char *name = value_required(group, "InstanceType", importer->error);
    outline_set(&importer->outline, nodeset, "instance_types", group->where, "%s", name);
    use_type(importer, name, group, nodeset);
    const struct value *labels =
        first_of(group, "KubernetesConfig.Labels, KubernetesConfig.DesiredLabels, KubernetesConfig.CurrentLabels");
    const struct value *label = value_member(labels, "nvidia.com/mig.config");
    const char *layout = label ? import_mig_layout(importer, import_type(importer, name, group->where), label->text,
                                                   nodeset->name, label->where)
                               : "";
    if (layout[0])
        outline_set(&importer->outline, nodeset, "mig", label->where, "%s", layout);
}

static void read_counts(struct importer *importer, const struct value *group, bool autoscales,
                        struct outline_section *nodeset)
{
    struct outline *outline = &importer->outline;
    const int64_t target = count_of(importer, group, "TargetCount, InstanceCount, CurrentCount");
    const int64_t least = count_of(importer, group, "MinCount, MinInstanceCount");
    if (target < 0)
        fail_at(importer->error, group->where, "this instance group has no TargetCount or InstanceCount; add one");
    const int64_t kept = !autoscales || least > target ? target : least > 0 ? least : 0;
    outline_set(outline, nodeset, "static_node_count", group->where, "%" PRId64, kept);
    if (kept < target) {
        outline_set(outline, nodeset, "max_dynamic_node_count", group->where, "%" PRId64, target - kept);
        carried_or_assume(importer, nodeset, "boot_time", "5m");
    }
}

static void join_partitions(struct importer *importer, const struct value *group, const char *id)
{
    FOR_EACH_VALUE (name, value_list(group, "SlurmConfig.PartitionNames", importer->error)) {
        struct outline_section *partition = import_section(importer, "partition", name->text, name->where);
        outline_append(&importer->outline, partition, "nodesets", name->where, id);
    }
}

static void read_group(struct importer *importer, const struct value *groups, const struct value *group,
                       bool autoscales)
{
    const char *name = value_required(group, "InstanceGroupName", importer->error);
    if (!same_word(value_text(group, "SlurmConfig.NodeType", "Compute", importer->error), "Compute"))
        return;
    const char *id = import_unused_nodeset_id(importer, name);
    struct outline_section *nodeset = import_section(importer, "nodeset", id, group->where);
    read_types(importer, groups, group, nodeset);
    read_counts(importer, group, autoscales, nodeset);
    join_partitions(importer, group, id);
    if (value_at(group, "CapacityRequirements.Spot")) {
        outline_set(&importer->outline, nodeset, "market", group->where, "spot");
        carried_or_assume(importer, nodeset, "spot_notice", "2m");
        import_note(importer, NOTE_ASSUMED, group->where,
                    "spot nodes are never interrupted; spot_lifetime says how often");
    }
    const struct value *taints =
        first_of(group, "KubernetesConfig.Taints, KubernetesConfig.DesiredTaints, KubernetesConfig.CurrentTaints");
    if (taints && taints->count)
        import_note(importer, NOTE_NOT_MODELLED, taints->where, "the taints of instance group %s", name);
    if (value_at(group, "TrainingPlanArn"))
        import_note(importer, NOTE_NOT_MODELLED, group->where, "the dates of the training plan of %s", name);
}

void hyperpod_import_cluster(struct importer *importer, const struct value *cluster)
{
    const struct value *groups = value_list(cluster, "InstanceGroups", importer->error);
    const struct value *restricted = value_list(cluster, "RestrictedInstanceGroups", importer->error);
    const bool autoscales = value_choice(cluster, "AutoScaling.Mode", "Disable, Enable", 0, importer->error);
    import_name_cluster(importer, value_text(cluster, "ClusterName", "", importer->error), cluster->where);
    FOR_EACH_VALUE (group, groups)
        read_group(importer, groups, group, autoscales);
    importer->has_slurm |= value_at(cluster, "Orchestrator.Slurm") != NULL;
    if (restricted && restricted->count)
        import_note(importer, NOTE_NOT_MODELLED, restricted->where, "RestrictedInstanceGroups");
    if (!autoscales || importer->carried.sections.count)
        return;
    import_note(importer, NOTE_ASSUMED, cluster->where,
                "each group scales between its minimum and its target count, and boots in 5m; Karpenter's real limits "
                "are in its NodePools");
    import_note(importer, NOTE_NOT_MODELLED, cluster->where, "Karpenter's choice of type by price, and consolidation");
}
