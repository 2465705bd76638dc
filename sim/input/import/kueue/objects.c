/* Kueue's queues, cohorts and priority classes, in v1beta1 and v1beta2. */
#include "input/import/kueue/kueue.h"

#include "base/units.h"
#include "input/import/carried.h"
#include "input/import/clouds.h"
#include "input/import/kueue/choices.h"

#include <string.h>

bool kueue_recognises(const struct value *object)
{
    return value_member(object, "kind") && (value_member(object, "apiVersion") || value_member(object, "metadata"));
}

const char *kueue_name_of(const struct kueue *kueue, const struct value *object)
{
    return value_required(object, "metadata.name", kueue->importer->error);
}

const struct value *kueue_find(const struct kueue *kueue, const char *kind, const char *name)
{
    FOR_EACH_VALUE (object, kueue->objects)
        if (kubernetes_is(object, kind) && strcmp(kueue_name_of(kueue, object), name) == 0)
            return object;
    return NULL;
}

static bool begins_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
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

void kueue_note_unmodelled(struct importer *importer, const struct value *object, const char *paths, const char *owner)
{
    for (struct slice rest = slice_of(paths), path; slice_next(&rest, ',', &path);) {
        const char *name = import_printf(importer, "%.*s", SLICE_ARGUMENTS(path));
        const struct value *value = value_at(object, name);
        if (value && (value->count || (value->text[0] && strcmp(value->text, "None") != 0))) {
            import_note(importer, NOTE_NOT_MODELLED, value->where, "%s of %s", name, owner);
            import_not_kept(importer, name);
        }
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
    const char *name = kueue_name_of(kueue, queue),
               *cohort = cohort_at(importer, queue, "spec.cohortName", "spec.cohort");
    if (strstr(name, IDLE_POOL_QUEUE)) {
        outline_set(&importer->outline, import_section(importer, "scheduler", "", queue->where),
                    "idle_resource_sharing", queue->where, "enabled");
        return;
    }
    const char *team_name = import_printf(importer, "%.*s", SLICE_ARGUMENTS(kubernetes_team(name)));
    struct outline_section *team =
        import_section(importer, "team", carried_name(importer, "team", team_name), queue->where);
    if (is_held(importer, queue)) {
        import_not_kept(importer, "stopPolicy");
        import_note(importer, NOTE_WARNING, queue->where, "the stopPolicy of %s holds it, so it gets no quota", name);
        return;
    }
    kueue_write_quotas(kueue, queue, team);
    if (strcmp(cohort, DEFAULT_COHORT) != 0)
        outline_set(&importer->outline, team, "cohort", queue->where, "%s", cohort[0] ? cohort : "none");
    read_weight(importer, queue, team);
    read_choices(importer, queue, team);
    kueue_read_admission_checks(kueue, queue, team);
    const struct value *namespaces = value_at(queue, "spec.namespaceSelector");
    if (!namespaces || namespaces->count)
        import_not_kept(importer, "namespaceSelector");
    kueue_note_unmodelled(importer, value_member(queue, "spec"),
                          "admissionScope, concurrentAdmissionPolicy, "
                          "flavorFungibility.preference, preemption.borrowWithinCohort.maxPriorityThreshold",
                          name);
}

static void read_cohort(struct kueue *kueue, const struct value *object)
{
    struct importer *importer = kueue->importer;
    const char *parent = cohort_at(importer, object, "spec.parentName", "spec.parent");
    kueue_name_of(kueue, object);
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
    const char *name = carried_name(importer, "class", kueue_name_of(kueue, class)), *suffix = strrchr(name, '-');
    const char *value = value_required(class, "value", importer->error);
    int64_t weight = 0;
    if (!integer_parse(slice_of(value), &weight))
        fail_at(importer->error, class->where, "value is \"%s\", and should be a whole number", value);
    if (kueue->is_hyperpod && suffix && strcmp(suffix, HYPERPOD_SUFFIX) == 0)
        name = import_printf(importer, "%.*s", (int)(suffix - name), name);
    import_priority_class(importer, name, weight, class->where);
}

static void read_local_queue(struct kueue *kueue, const struct value *queue)
{
    struct importer *importer = kueue->importer;
    const char *name = kueue_name_of(kueue, queue),
               *space = value_text(queue, "metadata.namespace", "", importer->error);
    const char *target =
        import_printf(importer, "%.*s",
                      SLICE_ARGUMENTS(kubernetes_team(value_text(queue, "spec.clusterQueue", "", importer->error))));
    struct outline_section *team = outline_find(&importer->outline, "team", carried_name(importer, "team", target));
    const char *full = space[0] ? import_printf(importer, "%s/%s", space, name) : name;
    kueue_note_unmodelled(importer, value_member(queue, "spec"), "stopPolicy, fairSharing", name);
    if (!team || (!space[0] && strcmp(name, target) == 0) || kueue->is_hyperpod)
        return;
    outline_append(&importer->outline, team, "local_queues", queue->where, full);
    import_allocated(importer, names_intern(&importer->team_aliases, name, strlen(name)) != NO_NAME &&
                                   names_intern(&importer->team_aliases, full, strlen(full)) != NO_NAME);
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
    else if (!option_listed(
                 "Workload, ResourceFlavor, Node, Namespace, Configuration, ConfigMap, LocalQueue, Topology, "
                 "AdmissionCheck, ProvisioningRequestConfig",
                 kind))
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

/* A resource that only quotas count, or that no Node is known to have. */
static void declare_countables(struct kueue *kueue)
{
    struct importer *importer = kueue->importer;
    const struct where where = kueue->objects->items->where;
    for (size_t i = 0; i < kueue->countables.texts.count; i++) {
        const char *name = kueue->countables.texts.items[i];
        if (names_find(&kueue->countables_on_nodes, name, strlen(name)) != NO_NAME)
            continue;
        struct outline_section *section = import_section(importer, "resource", name, where);
        section->comment = "No Node is known to have this, so only quotas bound it.";
        outline_set(&importer->outline, section, "per", where, "task");
        if (strcmp(name, PODS_RESOURCE) == 0)
            outline_set(&importer->outline, section, "default_request", where, "1");
    }
}

/* Kueue places pods by topology only on flavors that name one, but a scenario has one placement. */
static void choose_placement(struct kueue *kueue)
{
    const struct resource_flavor *with = NULL, *without = NULL;
    for (size_t i = 0; i < kueue->flavors.count; i++)
        if (kueue->flavors.items[i].type && kueue->flavors.items[i].type->is_listed)
            *(value_at(kueue->flavors.items[i].object, "spec.topologyName") ? &with : &without) =
                &kueue->flavors.items[i];
    if (!with)
        return;
    struct importer *importer = kueue->importer;
    outline_set(&importer->outline, import_section(importer, "scheduler", "", with->where), "placement", with->where,
                "topology");
    if (without)
        import_note(importer, NOTE_ASSUMED, without->where,
                    "jobs are admitted only where they fit on flavors without a topologyName too, such as %s",
                    without->name);
}

static void read_settings(struct kueue *kueue)
{
    struct importer *importer = kueue->importer;
    kueue_read_configuration(kueue);
    kueue_read_flavors(kueue);
    FOR_EACH_VALUE (object, kueue->objects)
        if (holds_quota(object) && !is_held(importer, object))
            kueue_count_quotas(kueue, object);
    kueue_size_flavors(kueue);
    FOR_EACH_VALUE (object, kueue->objects)
        read_object(kueue, object);
    FOR_EACH_VALUE (object, kueue->objects)
        if (kubernetes_is(object, "LocalQueue"))
            read_local_queue(kueue, object);
    choose_placement(kueue);
    if (importer->has_quotas)
        assume_fair_share(kueue);
}

void kueue_import(struct importer *importer, const struct value *objects)
{
    struct kueue kueue = {
        .importer = importer, .objects = objects, .has_cluster = outline_count(&importer->outline, "nodeset")};
    const struct value *queue = NULL;
    FOR_EACH_VALUE (object, objects) {
        if (kubernetes_is(object, "ClusterQueue")) {
            queue = object;
            kueue.is_hyperpod |= begins_with(kueue_name_of(&kueue, object), HYPERPOD_PREFIX);
        }
    }
    kueue_note_requests(&kueue);
    kueue_read_nodes(&kueue);
    if (importer->has_quotas && queue)
        import_note(importer, NOTE_WARNING, queue->where,
                    "other files give the teams' quotas already, so Kueue's queues are left out");
    else
        read_settings(&kueue);
    kueue_write_nodesets(&kueue);
    if (queue)
        declare_countables(&kueue);
    names_free(&kueue.flavor_names);
    names_free(&kueue.label_keys);
    names_free(&kueue.countables);
    names_free(&kueue.countables_on_nodes);
    text_free(&kueue.selectors);
    VECTOR_FREE(kueue.flavors);
    VECTOR_FREE(kueue.nodes);
}
