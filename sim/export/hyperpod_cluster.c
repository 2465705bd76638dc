/* The input of `aws sagemaker create-cluster`: an instance group for each nodeset. */
#include "export/targets.h"

#include "input/import/marks.h"
#include "model/amounts.h"

#include <string.h>

#define NO_ROLE "arn:aws:iam::000000000000:role/replace-this"

enum {
    MOST_GROUPS = 20,
    MOST_TYPES = 20,
    MOST_INSTANCES = 6758,
    MOST_TAGS = 50,
    LONGEST_TAG_KEY = 128,
    LONGEST_TAG_VALUE = 256
};

static void put_types(struct exporter *exporter, const struct nodeset *nodeset, json_t *group)
{
    const struct instance_type *types = exporter->variant->types;
    if (nodeset->type_count == 1) {
        export_put(exporter, group, "InstanceType", json_string(types[nodeset->types[0].type].name));
        return;
    }
    json_t *names = json_array();
    for (uint32_t i = 0; i < nodeset->type_count && i < MOST_TYPES; i++)
        export_push(exporter, names, json_string(types[nodeset->types[i].type].name));
    export_put(exporter, group, "InstanceRequirements", json_pack("{so}", "InstanceTypes", names));
    if (nodeset->type_count > MOST_TYPES)
        export_note(exporter, OUT_OF_RANGE, nodeset->where,
                    "a group may list %d types, so the later ones of %s are left out", MOST_TYPES, nodeset->name);
}

/* The label by which NVIDIA's operator cuts the GPUs; "" if they are whole. */
static const char *mig_label(struct exporter *exporter, const struct nodeset_type *cut)
{
    const struct instance_type *type = &exporter->variant->types[cut->type];
    struct text terms = {0};
    uint32_t profiles = 0, last = 0;
    for (uint32_t i = 0; i < type->mig_profile_count; i++)
        if (cut->mig[i]) {
            text_printf(&terms, "%s-%u-%s", profiles++ ? "" : "mixed", cut->mig[i], type->mig_profiles[i].name);
            last = i;
        }
    const char *mixed = export_keep(exporter, &terms);
    const bool is_full = profiles == 1 && cut->mig[last] == mig_partitions_per_gpu(type, SIM_MIG + last);
    return is_full ? export_printf(exporter, "all-%s", type->mig_profiles[last].name) : mixed;
}

static json_t *instance_group(struct exporter *exporter, const struct nodeset *nodeset, bool autoscales)
{
    const struct section *section = export_section(exporter, "nodeset", nodeset->name);
    const json_int_t count = export_whole(exporter, export_printf(exporter, "the node count of %s", nodeset->name),
                                          nodeset->where, nodeset->static_count, 0, MOST_INSTANCES);
    const char *label = nodeset->type_count == 1 ? mig_label(exporter, &nodeset->types[0]) : "";
    json_t *group =
        json_pack("{ss sI ss s{ss ss}}", "InstanceGroupName", nodeset->name, "InstanceCount", count, "ExecutionRole",
                  NO_ROLE, "LifeCycleConfig", "SourceS3Uri", "s3://replace-this/", "OnCreate", "on_create.sh");
    put_types(exporter, nodeset, group);
    export_take_all(exporter, section, "static_node_count, max_dynamic_node_count");
    if (nodeset->compute == SIM_NONE)
        export_take_all(exporter, section,
                        "instance_types, accelerators, accelerator_count, cpu_count, memory_gib, architecture, "
                        "provider, allowed_instance_types, excluded_instance_types");
    else
        export_carry_types(exporter, nodeset);
    if (autoscales)
        export_put(exporter, group, "MinInstanceCount", json_integer(count));
    if (nodeset->dynamic_count) {
        export_carry_setting(exporter, section, "boot_time");
        export_carry_setting(exporter, section, "max_dynamic_node_count");
        export_note(exporter, TO_DO, nodeset->where,
                    "InstanceCount launches only the static nodes of %s; for its %u dynamic ones, give Karpenter a "
                    "NodePool with that limit",
                    nodeset->name, nodeset->dynamic_count);
    }
    if (nodeset->withheld_cpus_percent == 50) {
        export_put(exporter, group, "ThreadsPerCore", json_integer(1));
        export_take(exporter, section, "allocatable_cpus_percent");
    }
    if (nodeset->market == MARKET_SPOT) {
        export_put(exporter, group, "CapacityRequirements", json_pack("{s{}}", "Spot"));
        export_take(exporter, section, "market");
        export_carry_setting(exporter, section, "spot_notice");
    }
    if (label[0]) {
        export_put(exporter, group, "KubernetesConfig", json_pack("{s{ss}}", "Labels", "nvidia.com/mig.config", label));
        export_take(exporter, section, "mig");
    }
    return group;
}

json_t *hyperpod_cluster(struct exporter *exporter, const char *name)
{
    const struct variant *variant = exporter->variant;
    json_t *groups = json_array();
    bool autoscales = false;
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        autoscales |= variant->nodesets[i].dynamic_count > 0;
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        export_push(exporter, groups, instance_group(exporter, &variant->nodesets[i], autoscales));
    if (variant->nodeset_count > MOST_GROUPS)
        export_note(exporter, OUT_OF_RANGE, (struct where){0},
                    "there are %u nodesets, and a cluster may have %d groups", variant->nodeset_count, MOST_GROUPS);
    json_t *cluster = json_pack("{ss s{s{ss}} ss so}", "ClusterName", name, "Orchestrator", "Eks", "ClusterArn",
                                "arn:aws:eks:us-east-1:000000000000:cluster/replace-this", "NodeProvisioningMode",
                                "Continuous", "InstanceGroups", groups);
    if (autoscales) {
        export_put(exporter, cluster, "AutoScaling",
                   json_pack("{ss ss}", "Mode", "Enable", "AutoScalerType", "Karpenter"));
        export_put(exporter, cluster, "ClusterRole", json_string(NO_ROLE));
    }
    return cluster;
}

static bool fits_in_tag(const char *text, size_t longest)
{
    static const char ALLOWED[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _.:/=+-,";
    return strlen(text) <= longest && !text[strspn(text, ALLOWED)];
}

json_t *hyperpod_tag(struct exporter *exporter, struct carried_line line)
{
    const char *key =
        export_printf(exporter, HYPERPOD_TAG_PREFIX "%s:%s:%s", line.kind, line.name ? line.name : "", line.key);
    char value[LONGEST_TAG_VALUE + 1];
    if (!fits_in_tag(key, LONGEST_TAG_KEY) || strchr(key, ',') || !fits_in_tag(line.value, LONGEST_TAG_VALUE))
        return NULL;
    memcpy(value, line.value, strlen(line.value) + 1);
    for (char *comma = value; (comma = strchr(comma, ','));)
        *comma = HYPERPOD_TAG_COMMA;
    return json_pack("{ss ss}", "Key", key, "Value", value);
}

void hyperpod_add_tags(struct exporter *exporter, json_t *cluster)
{
    json_t *tags = json_array();
    for (size_t i = 0; i < exporter->carried.count; i++) {
        const struct carried_line line = exporter->carried.items[i];
        if (strcmp(line.kind, "team") == 0 || strcmp(line.kind, "cluster") == 0)
            continue;
        json_t *tag = json_array_size(tags) < MOST_TAGS ? hyperpod_tag(exporter, line) : NULL;
        if (tag)
            export_push(exporter, tags, tag);
        else
            export_note(exporter, NOT_EXPRESSED, (struct where){0},
                        "[%s %s] %s = %s fits in no tag either, so an import will lack it", line.kind,
                        line.name ? line.name : "", line.key, line.value);
    }
    export_put(exporter, cluster, "Tags", tags);
}
