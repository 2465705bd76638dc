/* ResourceFlavors, as instance types or as [flavor] sections. */
#include "input/import/kueue/kueue.h"

#include "input/document/pod_placement.h"
#include "input/import/carried.h"
#include "input/import/marks.h"
#include "input/import/proposal.h"
#include "model/catalogue.h"
#include "model/ratio.h"

#include <string.h>

enum { MOST_FLAVORS = 1024 };

/* ---- Listing ---- */

/* NULL after a failure. */
static struct resource_flavor *add_flavor(struct kueue *kueue, const char *name, struct where where)
{
    const uint32_t index = names_intern(&kueue->flavor_names, name, strlen(name));
    const struct resource_flavor fresh = {.name = name, .where = where};
    if (index == MOST_FLAVORS)
        fail_at(kueue->importer->error, where, "more than %d flavors, which is the limit", MOST_FLAVORS);
    if (import_failed(kueue->importer))
        return NULL;
    const bool added = index != NO_NAME && (index < kueue->flavors.count || VECTOR_PUSH(kueue->flavors, fresh));
    return import_allocated(kueue->importer, added) ? &kueue->flavors.items[index] : NULL;
}

static bool lists_accelerators(struct importer *importer, const struct value *flavor)
{
    FOR_EACH_VALUE (entry, value_list(flavor, "resources", importer->error)) {
        const uint32_t resource = kubernetes_resource(value_text(entry, "name", "", importer->error));
        if (resource == SIM_GPU || resource == SIM_MIG)
            return true;
    }
    return false;
}

static void add_listed_flavors(struct kueue *kueue, const struct value *holder)
{
    struct importer *importer = kueue->importer;
    const struct value *groups = value_list(holder, "spec.resourceGroups", importer->error);
    bool any_accelerators = false;
    FOR_EACH_VALUE (group, groups)
        FOR_EACH_VALUE (listed, value_list(group, "flavors", importer->error))
            any_accelerators |= lists_accelerators(importer, listed);
    FOR_EACH_VALUE (group, groups)
        FOR_EACH_VALUE (listed, value_list(group, "flavors", importer->error)) {
            struct resource_flavor *flavor =
                add_flavor(kueue, value_required(listed, "name", importer->error), listed->where);
            if (!flavor)
                return;
            flavor->has_accelerators |= lists_accelerators(importer, listed);
            flavor->serves_accelerators |= any_accelerators;
        }
}

static void list_flavors(struct kueue *kueue)
{
    FOR_EACH_VALUE (object, kueue->objects) {
        struct resource_flavor *flavor = kubernetes_is(object, "ResourceFlavor")
                                             ? add_flavor(kueue, kueue_name_of(kueue, object), object->where)
                                             : NULL;
        if (flavor) {
            flavor->object = object;
            flavor->labels = value_map(object, "spec.nodeLabels", kueue->importer->error);
        }
    }
    FOR_EACH_VALUE (object, kueue->objects)
        if (kubernetes_is(object, "ClusterQueue") || kubernetes_is(object, "Cohort"))
            add_listed_flavors(kueue, object);
}

/* ---- What each becomes ---- */

static const char *listed_text(struct kueue *kueue, const struct resource_flavor *flavor, const char *path,
                               void (*write)(const struct value *, struct text *, struct error *))
{
    struct text text = {0};
    write(value_list(flavor->object, path, kueue->importer->error), &text, kueue->importer->error);
    return import_keep(kueue->importer, &text);
}

/* Only Workloads tell which taints their pods tolerate. */
static const char *taints_of(struct kueue *kueue, const struct resource_flavor *flavor)
{
    return kueue->importer->jobs_are_workloads ? listed_text(kueue, flavor, "spec.nodeTaints", taints_write) : "";
}

/* They matter only against taints that are kept. */
static const char *tolerations_of(struct kueue *kueue, const struct resource_flavor *flavor)
{
    bool meets_taints = taints_of(kueue, flavor)[0];
    for (const struct kubernetes_node *node = kueue->nodes.items;
         node && node < kueue->nodes.items + kueue->nodes.count; node++)
        meets_taints |= value_at(node->object, "spec.taints") && labels_match(node->labels, flavor->labels);
    return meets_taints && kueue->importer->jobs_are_workloads && !kueue->has_cluster
               ? listed_text(kueue, flavor, "spec.tolerations", tolerations_write)
               : "";
}

static bool is_label_of_other_flavor(const struct kueue *kueue, const struct resource_flavor *flavor,
                                     const char *instance)
{
    for (const struct resource_flavor *other = kueue->flavors.items;
         other < kueue->flavors.items + kueue->flavors.count; other++)
        if (other != flavor && strcmp(kubernetes_instance_type(other->labels), instance) == 0)
            return true;
    return false;
}

static bool knows_nodes(const struct kueue *kueue)
{
    return kueue->nodes.count || kueue->has_cluster;
}

/* Where CPUs and GPUs are in different resource groups, the CPUs' flavor is mostly one for every node. */
static bool shares_proposed_nodes(const struct resource_flavor *flavor)
{
    return !value_next(flavor->labels, NULL) && flavor->serves_accelerators && !flavor->has_accelerators;
}

static bool is_whole_type(struct kueue *kueue, const struct resource_flavor *flavor)
{
    const char *instance = kubernetes_instance_type(flavor->labels);
    struct catalogue_entry entry;
    if (taints_of(kueue, flavor)[0] || tolerations_of(kueue, flavor)[0])
        return false;
    if (!instance[0])
        return (!flavor->object && catalogue_find(slice_of(flavor->name), &entry)) ||
               (!knows_nodes(kueue) && !shares_proposed_nodes(flavor));
    for (size_t i = 0; i < kueue->nodes.count; i++)
        if (strcmp(kueue->nodes.items[i].type->type.name, instance) == 0 &&
            !labels_match(kueue->nodes.items[i].labels, flavor->labels))
            return false;
    return !is_label_of_other_flavor(kueue, flavor, instance);
}

/* The first of its nodes that has GPUs, or else its first, gives a flavor its size. */
static struct imported_type *machine_of(struct kueue *kueue, const struct resource_flavor *flavor)
{
    struct importer *importer = kueue->importer;
    const char *instance = kubernetes_instance_type(flavor->labels);
    struct imported_type *machine = NULL;
    if (instance[0])
        return import_type(importer, carried_name(importer, "flavor", instance), flavor->where);
    for (size_t i = 0; i < kueue->nodes.count; i++)
        if (labels_match(kueue->nodes.items[i].labels, flavor->labels) && (!machine || !machine->type.size[SIM_GPU]))
            machine = kueue->nodes.items[i].type;
    if (knows_nodes(kueue) || shares_proposed_nodes(flavor))
        return machine;
    return import_type(importer, import_printf(importer, "%s-node", flavor->name), flavor->where);
}

static void write_section(struct kueue *kueue, const struct resource_flavor *flavor)
{
    struct importer *importer = kueue->importer;
    struct outline_section *section = import_section(importer, "flavor", flavor->type->type.name, flavor->where);
    const struct imported_type *machine = flavor->type->machine;
    struct text selector = {0};
    FOR_EACH_VALUE (label, flavor->labels)
        if (!option_listed(INSTANCE_TYPE_LABEL "," OLD_INSTANCE_TYPE_LABEL, label->key))
            label_write(label, &selector, importer->error);
    const char *features = import_keep(importer, &selector);
    if (kueue->has_cluster && features[0]) {
        import_note(importer, NOTE_NOT_MODELLED, flavor->where,
                    "the labels of flavor %s other than the instance type, since the cluster's file has no labels",
                    flavor->name);
        features = "";
    }
    kueue_note_constraint(kueue, features);
    const bool has_own_type = machine && (kubernetes_instance_type(flavor->labels)[0] || !knows_nodes(kueue));
    outline_set(&importer->outline, section, "instance_types", flavor->where, "%s",
                has_own_type ? machine->type.name : "");
    outline_set(&importer->outline, section, "features", flavor->where, "%s", features);
    outline_set(&importer->outline, section, "taints", flavor->where, "%s", taints_of(kueue, flavor));
    outline_set(&importer->outline, section, "tolerations", flavor->where, "%s", tolerations_of(kueue, flavor));
}

static void become_view(struct kueue *kueue, struct resource_flavor *flavor)
{
    struct importer *importer = kueue->importer;
    struct imported_type *machine = machine_of(kueue, flavor);
    const char *name = carried_name(importer, "flavor", flavor->name);
    struct catalogue_entry entry;
    const bool is_taken = names_find(&importer->type_names, name, strlen(name)) != NO_NAME ||
                          catalogue_find(slice_of(name), &entry) || is_label_of_other_flavor(kueue, flavor, name);
    flavor->type =
        import_type(importer, is_taken ? import_printf(importer, "%s" FLAVOR_SUFFIX, name) : name, flavor->where);
    flavor->type->is_flavor = true;
    flavor->type->machine = machine;
    flavor->type->needs_no_nodes = !machine;
    write_section(kueue, flavor);
}

static void note_losses(struct kueue *kueue, const struct resource_flavor *flavor)
{
    struct importer *importer = kueue->importer;
    const bool has_only_type =
        flavor->labels && flavor->labels->count == 1 && kubernetes_instance_type(flavor->labels)[0];
    if (flavor->object && !flavor->type->is_flavor && !has_only_type)
        import_not_kept(importer, "nodeLabels");
    if (value_at(flavor->object, "spec.tolerations") && !tolerations_of(kueue, flavor)[0])
        import_not_kept(importer, "tolerations");
    if (value_at(flavor->object, "spec.topologyName"))
        import_not_kept(importer, "topologyName");
    if (value_at(flavor->object, "spec.nodeTaints") && !importer->jobs_are_workloads) {
        import_not_kept(importer, "nodeTaints");
        import_note(importer, NOTE_NOT_MODELLED, flavor->where,
                    "the nodeTaints of flavor %s, since only Workloads tell what jobs tolerate", flavor->name);
    }
}

void kueue_read_flavors(struct kueue *kueue)
{
    struct importer *importer = kueue->importer;
    list_flavors(kueue);
    for (size_t i = 0; i < kueue->flavors.count && !import_failed(importer); i++) {
        struct resource_flavor *flavor = &kueue->flavors.items[i];
        const char *instance = kubernetes_instance_type(flavor->labels);
        if (is_whole_type(kueue, flavor))
            flavor->type = import_type(
                importer, carried_name(importer, "flavor", instance[0] ? instance : flavor->name), flavor->where);
        else
            become_view(kueue, flavor);
        struct imported_type *machine = flavor->type->is_flavor ? flavor->type->machine : flavor->type;
        if (machine)
            import_set_gpu_model(importer, machine, import_gpu_model(importer, kubernetes_gpu_product(flavor->labels)),
                                 flavor->where);
        note_losses(kueue, flavor);
    }
}

struct imported_type *kueue_flavor_type(const struct kueue *kueue, const char *name)
{
    const uint32_t index = names_find(&kueue->flavor_names, name, strlen(name));
    struct imported_type *type = index < kueue->flavors.count ? kueue->flavors.items[index].type : NULL;
    return type ? type : &kueue->importer->discarded;
}

void kueue_size_flavors(struct kueue *kueue)
{
    for (size_t i = 0; i < kueue->flavors.count && !import_failed(kueue->importer); i++) {
        const struct resource_flavor *flavor = &kueue->flavors.items[i];
        struct imported_type *type = flavor->type, *machine = type->is_flavor ? type->machine : type;
        struct sim_amounts held = type->quotas;
        held.of[SIM_CPU] = kueue_excludes(kueue, "cpu") ? MOST_QUOTA : held.of[SIM_CPU];
        held.of[SIM_MEMORY] = kueue_excludes(kueue, "memory") ? MOST_QUOTA : held.of[SIM_MEMORY];
        if (machine && !machine->sized && (type->is_listed || type->is_flavor))
            propose_size(kueue->importer, machine, &held);
        if (machine && type->is_flavor) {
            const char *name = type->type.name;
            type->type = machine->type;
            type->type.name = name;
            type->sized = true;
        }
        type->features = kueue_proposed_features(kueue, flavor);
        type->is_spot = labels_say_spot(flavor->labels);
    }
}
