/* Changes placed in HyperPod's cluster policy, compute quotas and instance groups, as `aws` prints or takes them. */
#include "export/onto/hyperpod.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_WEIGHT = 100, MOST_CLASSES = 10, MOST_INSTANCES = 6758 };

static void note_update(struct patcher *patcher, const char *command)
{
    patcher->is_elsewhere = false;
    patch_to_do(patcher, export_printf(&patcher->exporter, "apply the change with `aws sagemaker %s`", command));
}

static bool place_in_quota(struct patcher *patcher, struct site_value quota, const struct setting_change *change)
{
    if (change->is_amount && strncmp(change->key, "lending_limit", strlen("lending_limit")) != 0) {
        patch_hyperpod_amounts(patcher, quota, change);
    } else if (strcmp(change->key, "fair_share_weight") == 0) {
        const double weight = change->after.holder->weight;
        if (weight != floor(weight) || weight > MOST_WEIGHT)
            patch_refuse(patcher, "HyperPod takes a whole number from 0 to %d", MOST_WEIGHT);
        document_set(patcher, quota, "ComputeQuotaTarget.FairShareWeight", json_integer((json_int_t)weight));
    } else if (strcmp(change->key, "preempt_team_tasks") == 0) {
        if (!option_listed("never, lower_priority", change->after.text))
            patch_refuse(patcher, "HyperPod has only never and lower_priority");
        document_set(patcher, quota, "ComputeQuotaConfig.PreemptTeamTasks",
                     json_string(same_word(change->after.text, "never") ? "Never" : "LowerPriority"));
    } else {
        return false;
    }
    note_update(patcher, "update-compute-quota");
    return true;
}

static bool patch_quotas(struct patcher *patcher, const struct setting_change *change)
{
    bool is_known = false;
    /* No field holds this. An import only assumes it, by whether fair share is on. */
    if (strcmp(change->key, "borrow_within_cohort") == 0) {
        patcher->is_elsewhere = true;
        if (same_word(change->before.text, "lower_priority") &&
            section_number(export_section(&patcher->exporter, "scheduler", NULL), "fair_share") == 0)
            patch_to_do(patcher,
                        "with FairShare off, HyperPod may let a borrower evict lower priorities; simulate that "
                        "with --set 'team.*.borrow_within_cohort=lower_priority'");
    }
    patcher->subject = export_printf(&patcher->exporter, "team %s", change->name);
    for (size_t i = 0; i < patcher->objects.count; i++)
        if (strcmp(site_text_at(patcher->objects.items[i], "ComputeQuotaTarget.TeamName"), change->name) == 0)
            is_known = place_in_quota(patcher, patcher->objects.items[i], change);
    return is_known;
}

static const struct value *class_named(const struct value *classes, const char *name)
{
    FOR_EACH_VALUE (class, classes)
        if (strcmp(site_text_at((struct site_value){.value = class}, "Name"), name) == 0)
            return class;
    return NULL;
}

static bool is_wanted_class(const struct variant *wanted, const struct value *classes, const struct value *class)
{
    for (uint32_t i = 0; i < wanted->priority_class_count; i++)
        if (class_named(classes, wanted->priority_classes[i].name) == class)
            return true;
    return false;
}

static void place_classes(struct patcher *patcher, struct site_value config)
{
    const struct variant *wanted = patcher->exporter.variant;
    const struct site_value classes = site_value_at(config, "PriorityClasses");
    if (!classes.value)
        document_set(patcher, config, "PriorityClasses", json_array());
    for (uint32_t i = 0; i < wanted->priority_class_count; i++) {
        const struct priority_class *class = &wanted->priority_classes[i];
        const struct value *old = class_named(classes.value, class->name);
        if (i >= MOST_CLASSES || class->weight < 0 || class->weight > MOST_WEIGHT ||
            (!old && class->name[strspn(class->name, "abcdefghijklmnopqrstuvwxyz0123456789-")]))
            patch_refuse(patcher,
                         "HyperPod takes %d classes with weights from 0 to %d, and names of lower-case letters, digits "
                         "and hyphens",
                         MOST_CLASSES, MOST_WEIGHT);
        patcher->subject = export_printf(&patcher->exporter, "class %s", class->name);
        if (old)
            document_set(patcher, (struct site_value){config.file, old}, "Weight", json_integer(class->weight));
        else
            document_append(patcher, classes, json_pack("{ss si}", "Name", class->name, "Weight", class->weight));
    }
    patcher->subject = "";
    FOR_EACH_VALUE (class, classes.value)
        if (!is_wanted_class(wanted, classes.value, class))
            document_remove(patcher, classes, class);
}

static bool patch_policy(struct patcher *patcher, const struct setting_change *change)
{
    if (!option_listed("priority_classes, fair_share, idle_resource_sharing", change->key))
        return false;
    patcher->is_elsewhere = true;
    for (size_t i = 0; i < patcher->objects.count; i++) {
        const struct site_value config = site_value_at(patcher->objects.items[i], "SchedulerConfig");
        if (!config.value)
            continue;
        if (strcmp(change->key, "priority_classes") == 0)
            place_classes(patcher, config);
        else
            document_set(patcher, config, strcmp(change->key, "fair_share") == 0 ? "FairShare" : "IdleResourceSharing",
                         json_string(change->after.setting->number > 0 ? "Enabled" : "Disabled"));
        note_update(patcher, "update-cluster-scheduler-config");
    }
    return true;
}

/* An import names a nodeset after its group, in lower case and with hyphens. */
static bool is_group_of(const char *group, const char *nodeset)
{
    return same_word(group, nodeset) || (isdigit((unsigned char)group[0]) && same_word(group, nodeset + 1));
}

static void place_counts(struct patcher *patcher, struct site_value group, bool autoscales,
                         const struct setting_change *change)
{
    const struct section *before = change->before.section, *after = change->after.section;
    const double kept = section_number(after, "static_node_count");
    const double dynamic = section_number(after, "max_dynamic_node_count");
    const double had = section_number(before, "static_node_count") + section_number(before, "max_dynamic_node_count");
    const bool is_described = value_member(group.value, "TargetCount") || value_member(group.value, "CurrentCount");
    const char *least = is_described ? "MinCount" : "MinInstanceCount";
    if (dynamic > 0 && (!autoscales || kept + dynamic != had))
        patch_refuse(patcher, "a group launches its whole count at once; the limit of dynamic nodes is in Karpenter's "
                              "NodePool");
    if (kept + dynamic > MOST_INSTANCES)
        patch_refuse(patcher, "a group has at most %d instances", MOST_INSTANCES);
    document_set(patcher, group, is_described ? "TargetCount" : "InstanceCount",
                 json_integer((json_int_t)(kept + dynamic)));
    if (autoscales || value_number(group.value, least, 0, &(struct error){0}) > kept)
        document_set(patcher, group, least, json_integer((json_int_t)kept));
    note_update(patcher, "update-cluster");
}

static bool patch_groups(struct patcher *patcher, const struct setting_change *change)
{
    const bool is_count = change->key && option_listed("static_node_count, max_dynamic_node_count", change->key);
    for (size_t i = 0; i < patcher->objects.count; i++) {
        const struct site_value cluster = patcher->objects.items[i];
        FOR_EACH_VALUE (item, value_member(cluster.value, "InstanceGroups")) {
            const struct site_value group = {cluster.file, item};
            patcher->is_elsewhere &= change->key && !option_listed("instance_types, mig, market", change->key);
            if (!is_count || !is_group_of(site_text_at(group, "InstanceGroupName"), change->name))
                continue;
            patcher->subject = export_printf(&patcher->exporter, "group %s", site_text_at(group, "InstanceGroupName"));
            place_counts(patcher, group, same_word(site_text_at(cluster, "AutoScaling.Mode"), "Enable"), change);
        }
    }
    return is_count;
}

bool patch_hyperpod(struct patcher *patcher, const struct setting_change *change)
{
    if (strcmp(change->kind, "nodeset") == 0)
        return patch_groups(patcher, change);
    if (!change->key) {
        patcher->is_elsewhere &= strcmp(change->kind, "cohort") != 0;
        return false;
    }
    if (strcmp(change->kind, "team") == 0)
        return patch_quotas(patcher, change);
    return strcmp(change->kind, "scheduler") == 0 && patch_policy(patcher, change);
}
