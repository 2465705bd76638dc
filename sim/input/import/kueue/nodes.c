/* Kubernetes Nodes as nodesets. */
#include "input/import/kueue/kueue.h"

#include "base/units.h"

#include <math.h>
#include <string.h>

struct kubernetes_node {
    const struct value *object, *labels;
    struct imported_type *type;
    int64_t capacity[SIM_BASIC_RESOURCES], allocatable[SIM_BASIC_RESOURCES];
};

struct kubernetes_node_group {
    struct kubernetes_node first;
    double count;
};

static bool takes_jobs(struct importer *importer, const struct value *node)
{
    struct error *error = importer->error;
    FOR_EACH_VALUE (condition, value_list(node, "status.conditions", error))
        if (same_word(value_text(condition, "type", "", error), "Ready") &&
            !same_word(value_text(condition, "status", "", error), "True"))
            return false;
    FOR_EACH_VALUE (taint, value_list(node, "spec.taints", error))
        if (strstr(value_text(taint, "key", "", error), "node-role.kubernetes.io/"))
            return false;
    return !value_flag(node, "spec.unschedulable", false, error);
}

static void read_size(struct importer *importer, const struct value *amounts, const struct value *labels,
                      int64_t out[SIM_BASIC_RESOURCES])
{
    bool has_partitions = false;
    FOR_EACH_VALUE (quantity, amounts) {
        const uint32_t resource = kubernetes_resource(quantity->key);
        const int64_t amount =
            resource == SIM_NONE ? 0 : (int64_t)kubernetes_amount(quantity, resource, importer->error);
        has_partitions |= resource == SIM_MIG && amount;
        if (resource < SIM_MIG && amount > out[resource])
            out[resource] = amount;
    }
    const struct value *whole_gpus = value_member(labels, "nvidia.com/gpu.count");
    if (has_partitions && whole_gpus)
        out[SIM_GPU] = (int64_t)kubernetes_amount(whole_gpus, SIM_GPU, importer->error);
}

/* Of the flavors whose labels the node has, the one with most. */
static const struct flavor *flavor_of(const struct kueue *kueue, const struct value *labels)
{
    const struct flavor *best = NULL;
    uint32_t most = 0;
    for (size_t i = 0; i < kueue->flavors.count; i++) {
        const struct flavor *flavor = &kueue->flavors.items[i];
        const uint32_t count = flavor->labels ? flavor->labels->count : 0;
        bool matches = !best || count > most;
        FOR_EACH_VALUE (label, flavor->labels)
            matches = matches && strcmp(kubernetes_label(labels, label->key), label->text) == 0;
        if (matches) {
            best = flavor;
            most = count;
        }
    }
    return best;
}

static struct kubernetes_node read_node(struct kueue *kueue, const struct value *object)
{
    struct importer *importer = kueue->importer;
    struct kubernetes_node node = {.object = object, .labels = value_map(object, "metadata.labels", importer->error)};
    const struct value *capacity = value_map(object, "status.capacity", importer->error);
    const struct value *allocatable = value_map(object, "status.allocatable", importer->error);
    read_size(importer, capacity ? capacity : allocatable, node.labels, node.capacity);
    read_size(importer, allocatable ? allocatable : capacity, node.labels, node.allocatable);
    if (!node.capacity[SIM_CPU])
        fail_at(importer->error, object->where,
                "this Node has no status.capacity.cpu; `kubectl get nodes -o yaml` prints it");
    const struct flavor *flavor = flavor_of(kueue, node.labels);
    const char *instance = kubernetes_instance_type(node.labels);
    if (!instance[0])
        instance = import_printf(importer, "node-%sc-%sgpu", thousandths_format(node.capacity[SIM_CPU]).text,
                                 thousandths_format(node.capacity[SIM_GPU]).text);
    node.type = flavor ? flavor->type : import_type(importer, instance, object->where);
    return node;
}

static const char *mig_label(const struct kubernetes_node *node)
{
    return kubernetes_label(node->labels, "nvidia.com/mig.config");
}

static bool is_larger(const struct kubernetes_node *node, const struct kubernetes_node *other)
{
    return node->capacity[SIM_GPU] != other->capacity[SIM_GPU] ? node->capacity[SIM_GPU] > other->capacity[SIM_GPU]
                                                               : node->capacity[SIM_CPU] > other->capacity[SIM_CPU];
}

/* A type has one size: that of its largest node, with smaller ones counting as parts of one. */
static void join_group(struct importer *importer, struct kubernetes_node_group *group,
                       const struct kubernetes_node *node)
{
    if (is_larger(node, &group->first) || is_larger(&group->first, node))
        import_note(importer, NOTE_NOT_MODELLED, node->object->where,
                    "nodes of several sizes in %s; they become fewer nodes of the largest", node->type->type.name);
    const struct kubernetes_node earlier = group->first;
    if (is_larger(node, &earlier))
        group->first = *node;
    const int by = group->first.capacity[SIM_GPU] ? SIM_GPU : SIM_CPU;
    group->count =
        (group->count * (double)earlier.capacity[by] + (double)node->capacity[by]) / (double)group->first.capacity[by];
}

static void size_type(struct importer *importer, const struct kubernetes_node *node)
{
    struct imported_type *type = node->type;
    const struct where where = node->object->where;
    if (!type->sized)
        import_size_type(importer, type, node->capacity,
                         import_gpu_model(importer, kubernetes_gpu_product(node->labels)), where);
    int64_t usable[SIM_BASIC_RESOURCES];
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        usable[resource] = resource != SIM_GPU && node->allocatable[resource] < type->type.size[resource]
                               ? node->allocatable[resource]
                               : type->type.size[resource];
    import_limit_type(importer, type, usable, where);
}

static void write_group(struct importer *importer, const struct kubernetes_node_group *group)
{
    const struct kubernetes_node *node = &group->first;
    const struct where where = node->object->where;
    const char *id = import_unused_nodeset_id(importer, node->type->type.name);
    struct outline_section *nodeset = import_nodeset(importer, id, node->type, llround(group->count), where);
    const char *layout = import_mig_layout(importer, node->type, mig_label(node), id, where);
    if (layout[0])
        outline_set(&importer->outline, nodeset, "mig", where, "%s", layout);
}

void kueue_read_nodes(struct kueue *kueue)
{
    struct importer *importer = kueue->importer;
    const bool has_cluster = outline_count(&importer->outline, "nodeset");
    struct names keys = {0}, seen = {0};
    VECTOR(struct kubernetes_node_group) groups = {0};
    unsigned left_out = 0;
    FOR_EACH_VALUE (object, kueue->objects) {
        if (!kubernetes_is(object, "Node") || import_failed(importer))
            continue;
        const char *name = value_required(object, "metadata.name", importer->error);
        const size_t known = seen.texts.count;
        if (names_intern(&seen, name, strlen(name)) < known)
            continue;
        if (!takes_jobs(importer, object)) {
            left_out++;
            continue;
        }
        const struct kubernetes_node node = read_node(kueue, object);
        const char *key = import_printf(importer, "%s %s", node.type->type.name,
                                        same_word(mig_label(&node), "all-disabled") ? "" : mig_label(&node));
        const uint32_t index = names_intern(&keys, key, strlen(key));
        if (import_allocated(importer,
                             index != NO_NAME && (index < groups.count ||
                                                  VECTOR_PUSH(groups, (struct kubernetes_node_group){.first = node}))))
            join_group(importer, &groups.items[index], &node);
    }
    for (size_t i = 0; i < groups.count && !import_failed(importer); i++) {
        size_type(importer, &groups.items[i].first);
        if (!has_cluster)
            write_group(importer, &groups.items[i]);
    }
    if (left_out)
        import_note(importer, NOTE_WARNING, (struct where){0},
                    "Nodes left out as cordoned, not ready or of the control plane: %u", left_out);
    names_free(&keys);
    names_free(&seen);
    VECTOR_FREE(groups);
}
