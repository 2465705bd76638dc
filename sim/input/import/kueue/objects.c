/* Kueue's flavors, queues, cohorts, priority classes and configuration, in v1beta1 and v1beta2. */
#include "input/import/kueue/kueue.h"

#include "base/units.h"
#include "input/import/carried.h"
#include "input/import/clouds.h"
#include "input/import/kueue/choices.h"
#include "input/import/proposal.h"
#include "model/catalogue.h"

#include <string.h>

bool kueue_recognises(const struct value *object)
{
    return value_member(object, "kind") && (value_member(object, "apiVersion") || value_member(object, "metadata"));
}

static const char *name_of(const struct kueue *kueue, const struct value *object)
{
    return value_required(object, "metadata.name", kueue->importer->error);
}

static bool begins_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static struct flavor *add_flavor(struct kueue *kueue, const char *name, struct flavor flavor)
{
    const uint32_t index = names_intern(&kueue->flavor_names, name, strlen(name));
    const bool added = index != NO_NAME && (index < kueue->flavors.count || VECTOR_PUSH(kueue->flavors, flavor));
    return import_allocated(kueue->importer, added) ? &kueue->flavors.items[index] : NULL;
}

struct imported_type *kueue_flavor_type(struct kueue *kueue, const char *name, struct where where)
{
    struct flavor *flavor = add_flavor(kueue, name, (struct flavor){0});
    if (flavor && !flavor->type)
        flavor->type = import_type(kueue->importer, carried_name(kueue->importer, "flavor", name), where);
    return flavor ? flavor->type : &kueue->importer->discarded;
}

static bool shares_instance_type(const struct kueue *kueue, const struct value *flavor, const char *type)
{
    FOR_EACH_VALUE (other, kueue->objects)
        if (kubernetes_is(other, "ResourceFlavor") && strcmp(name_of(kueue, other), name_of(kueue, flavor)) != 0 &&
            strcmp(kubernetes_instance_type(value_at(other, "spec.nodeLabels")), type) == 0)
            return true;
    return false;
}

/* A flavor is named after its instance type, which is what jobs select, unless another flavor has the same one. */
static void read_flavor(struct kueue *kueue, const struct value *object)
{
    struct importer *importer = kueue->importer;
    const struct value *labels = value_map(object, "spec.nodeLabels", importer->error);
    const char *name = name_of(kueue, object), *instance = kubernetes_instance_type(labels);
    const bool shared = instance[0] && shares_instance_type(kueue, object, instance);
    const char *type_name = carried_name(importer, "flavor", instance[0] && !shared ? instance : name);
    struct imported_type *type = import_type(importer, type_name, object->where);
    struct catalogue_entry entry;
    add_flavor(kueue, name, (struct flavor){labels, type});
    if (shared)
        import_note(
            importer, NOTE_WARNING, object->where,
            "several flavors are of %s, so each is a type under the flavor's name; a job that asks for %s finds none",
            instance, instance);
    if (shared && catalogue_find(slice_of(instance), &entry))
        import_size_type(importer, type, (int64_t[]){entry.size[0], entry.size[1], entry.size[2]},
                         import_printf(importer, "%s", entry.gpu_model), object->where);

    import_set_gpu_model(importer, type, import_gpu_model(importer, kubernetes_gpu_product(labels)), object->where);
    if (value_at(object, "spec.topologyName"))
        import_note(importer, NOTE_NOT_MODELLED, object->where, "topology-aware scheduling (topologyName)");
    if (value_at(object, "spec.nodeTaints"))
        import_note(importer, NOTE_NOT_MODELLED, object->where, "the nodeTaints of flavor %s", name);
}

static void read_choices(struct importer *importer, const struct value *queue, struct outline_section *team)
{
    for (const struct kueue_choice *row = kueue_choices; row->key; row++) {
        const int chosen = value_choice(queue, row->path, row->choices, 0, importer->error);
        struct slice values = slice_of(row->values), value = {0};
        for (int position = 0; position <= chosen; position++)
            slice_next(&values, ',', &value);
        if (chosen || !row->same_default)
            outline_set(&importer->outline, team, row->key, queue->where, "%.*s", SLICE_ARGUMENTS(value));
    }
}

static void note_unmodelled(struct importer *importer, const struct value *object, const char *paths, const char *owner)
{
    for (struct slice rest = slice_of(paths), path; slice_next(&rest, ',', &path);) {
        const char *name = import_printf(importer, "%.*s", SLICE_ARGUMENTS(path));
        const struct value *value = value_at(object, name);
        if (value && (value->count || (value->text[0] && strcmp(value->text, "None") != 0)))
            import_note(importer, NOTE_NOT_MODELLED, value->where, "%s of %s", name, owner);
    }
}

static void read_weight(struct importer *importer, const struct value *holder, struct outline_section *section)
{
    const struct value *weight = value_at(holder, "spec.fairSharing.weight");
    if (weight)
        outline_set(&importer->outline, section, "fair_share_weight", weight->where, "%.15g",
                    kubernetes_amount(weight, SIM_NONE, importer->error));
}

/* `path` is that of v1beta2, and `old_path` that of v1beta1. "" if there is none. */
static const char *cohort_at(struct importer *importer, const struct value *object, const char *path,
                             const char *old_path)
{
    const char *name = value_text(object, path, value_text(object, old_path, "", importer->error), importer->error);
    name = carried_name(importer, "cohort", name);
    return same_word(name, "none") ? "none-cohort" : name;
}

static bool is_held(struct importer *importer, const struct value *queue)
{
    return value_choice(queue, "spec.stopPolicy", "None, Hold, HoldAndDrain", 0, importer->error);
}

static void read_queue(struct kueue *kueue, const struct value *queue)
{
    struct importer *importer = kueue->importer;
    const char *name = name_of(kueue, queue), *cohort = cohort_at(importer, queue, "spec.cohortName", "spec.cohort");
    if (strstr(name, IDLE_POOL_QUEUE)) {
        outline_set(&importer->outline, import_section(importer, "scheduler", "", queue->where),
                    "idle_resource_sharing", queue->where, "enabled");
        return;
    }
    const char *team_name = import_printf(importer, "%.*s", SLICE_ARGUMENTS(kubernetes_team(name)));
    struct outline_section *team =
        import_section(importer, "team", carried_name(importer, "team", team_name), queue->where);
    if (is_held(importer, queue)) {
        import_note(importer, NOTE_WARNING, queue->where, "the stopPolicy of %s holds it, so it gets no quota", name);
        return;
    }
    kueue_write_quotas(kueue, queue, team);
    if (strcmp(cohort, DEFAULT_COHORT) != 0)
        outline_set(&importer->outline, team, "cohort", queue->where, "%s", cohort[0] ? cohort : "none");
    read_weight(importer, queue, team);
    read_choices(importer, queue, team);
    note_unmodelled(importer, value_member(queue, "spec"),
                    "admissionChecks, admissionChecksStrategy, admissionScope, concurrentAdmissionPolicy, "
                    "flavorFungibility.preference, preemption.borrowWithinCohort.maxPriorityThreshold",
                    name);
}

static void read_cohort(struct kueue *kueue, const struct value *object)
{
    struct importer *importer = kueue->importer;
    const char *parent = cohort_at(importer, object, "spec.parentName", "spec.parent");
    name_of(kueue, object);
    struct outline_section *cohort = import_section(
        importer, "cohort", cohort_at(importer, object, "metadata.name", "metadata.name"), object->where);
    if (parent[0])
        outline_set(&importer->outline, cohort, "parent", object->where, "%s", parent);
    read_weight(importer, object, cohort);
    kueue_write_quotas(kueue, object, cohort);
}

static void read_class(struct kueue *kueue, const struct value *class)
{
    static const char HYPERPOD_SUFFIX[] = "-priority";
    struct importer *importer = kueue->importer;
    const char *name = carried_name(importer, "class", name_of(kueue, class)), *suffix = strrchr(name, '-');
    const char *value = value_required(class, "value", importer->error);
    int64_t weight = 0;
    if (!integer_parse(slice_of(value), &weight))
        fail_at(importer->error, class->where, "value is \"%s\", and should be a whole number", value);
    if (kueue->is_hyperpod && suffix && strcmp(suffix, HYPERPOD_SUFFIX) == 0)
        name = import_printf(importer, "%.*s", (int)(suffix - name), name);
    import_priority_class(importer, name, weight, class->where);
}

static void read_configuration(struct importer *importer, const struct value *configuration)
{
    const struct value *sharing = value_map(configuration, "fairSharing", importer->error);
    const bool needs_switch = strstr(value_text(configuration, "apiVersion", "", importer->error), "v1beta1");
    const bool enabled = sharing && value_flag(sharing, "enable", !needs_switch, importer->error);
    const struct value *strategies = value_list(sharing, "preemptionStrategies", importer->error);
    outline_set(&importer->outline, import_section(importer, "scheduler", "", configuration->where), "fair_share",
                configuration->where, "%s", enabled ? "enabled" : "disabled");
    if (strategies && strategies->count == 1)
        import_note(importer, NOTE_NOT_MODELLED, strategies->where,
                    "a single one of the preemptionStrategies; both apply");
    note_unmodelled(importer, configuration,
                    "waitForPodsReady, admissionFairSharing, resources, featureGates, multiKueue",
                    "Kueue's configuration");
}

/* Kueue's configuration is a YAML file inside a ConfigMap. */
static void read_config_map(struct importer *importer, const struct value *map)
{
    FOR_EACH_VALUE (entry, value_map(map, "data", importer->error)) {
        if (!strstr(entry->text, "config.kueue.x-k8s.io") || import_failed(importer))
            continue;
        const char *name = import_printf(importer, "%s (%s)", entry->where.file, entry->key);
        FOR_EACH_VALUE (document, document_parse(&importer->arena, name, slice_of(entry->text), importer->error))
            read_configuration(importer, document);
    }
}

static void read_object(struct kueue *kueue, const struct value *object)
{
    struct importer *importer = kueue->importer;
    const char *kind = value_text(object, "kind", "", importer->error);
    if (kubernetes_is(object, "ClusterQueue"))
        read_queue(kueue, object);
    else if (kubernetes_is(object, "Cohort"))
        read_cohort(kueue, object);
    else if (kubernetes_is(object, "WorkloadPriorityClass") || kubernetes_is(object, "PriorityClass"))
        read_class(kueue, object);
    else if (kubernetes_is(object, "Configuration"))
        read_configuration(importer, object);
    else if (kubernetes_is(object, "ConfigMap"))
        read_config_map(importer, object);
    else if (kubernetes_is(object, "LocalQueue"))
        note_unmodelled(importer, value_member(object, "spec"), "stopPolicy, fairSharing", name_of(kueue, object));
    else if (!strstr(" Workload ResourceFlavor Node Namespace ", import_printf(importer, " %s ", kind)))
        import_note(importer, NOTE_NOT_MODELLED, object->where, "objects of kind %s", kind);
}

static bool holds_quota(const struct value *object)
{
    return kubernetes_is(object, "ClusterQueue") || kubernetes_is(object, "Cohort");
}

static void assume_fair_share(struct kueue *kueue)
{
    struct importer *importer = kueue->importer;
    struct outline_section *scheduler = import_section(importer, "scheduler", "", kueue->objects->items->where);
    bool has_weights = false;
    if (outline_value(&importer->outline, scheduler, "fair_share") ||
        carried_value(importer, "scheduler", "", "fair_share"))
        return;
    FOR_EACH_VALUE (object, kueue->objects)
        has_weights |= holds_quota(object) && value_at(object, "spec.fairSharing");
    outline_replace(&importer->outline, scheduler, "fair_share", scheduler->where,
                    has_weights ? "enabled" : "disabled");
    import_note(importer, NOTE_ASSUMED, (struct where){0},
                "fair sharing is %s; the ConfigMap kueue-manager-config tells",
                has_weights ? "on, as queues have weights" : "off, as no queue has a weight");
}

static void read_settings(struct kueue *kueue)
{
    struct importer *importer = kueue->importer;
    FOR_EACH_VALUE (object, kueue->objects)
        if (holds_quota(object) && !is_held(importer, object))
            kueue_count_quotas(kueue, object);
    for (size_t i = 0; i < kueue->flavors.count; i++) {
        struct imported_type *type = kueue->flavors.items[i].type;
        if (type && !type->sized && type->is_listed)
            propose_size(importer, type);
    }
    FOR_EACH_VALUE (object, kueue->objects)
        read_object(kueue, object);
    if (importer->has_quotas)
        assume_fair_share(kueue);
}

void kueue_import(struct importer *importer, const struct value *objects)
{
    struct kueue kueue = {.importer = importer, .objects = objects};
    const struct value *queue = NULL;
    FOR_EACH_VALUE (object, objects) {
        if (kubernetes_is(object, "ResourceFlavor"))
            read_flavor(&kueue, object);
        if (kubernetes_is(object, "ClusterQueue")) {
            queue = object;
            kueue.is_hyperpod |= begins_with(name_of(&kueue, object), HYPERPOD_PREFIX);
        }
    }
    kueue_read_nodes(&kueue);
    if (importer->has_quotas && queue)
        import_note(importer, NOTE_WARNING, queue->where,
                    "other files give the teams' quotas already, so Kueue's queues are left out");
    else
        read_settings(&kueue);
    names_free(&kueue.flavor_names);
    VECTOR_FREE(kueue.flavors);
}
