/* Kubernetes Nodes, and the sizes of their instance types. */
#include "input/import/kueue/kueue.h"

#include "base/units.h"

#include <string.h>

static bool takes_jobs(struct importer *importer, const struct value *node)
{
    struct error *error = importer->error;
    FOR_EACH_VALUE (condition, value_list(node, "status.conditions", error))
        if (same_word(value_text(condition, "type", "", error), "Ready") &&
            !same_word(value_text(condition, "status", "", error), "True"))
            return false;
    FOR_EACH_VALUE (taint, value_list(node, "spec.taints", error))
        if (option_listed("node-role.kubernetes.io/control-plane, node-role.kubernetes.io/master",
                          value_text(taint, "key", "", error)))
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

static struct kubernetes_node read_node(struct importer *importer, const struct value *object)
{
    struct kubernetes_node node = {.object = object, .labels = value_map(object, "metadata.labels", importer->error)};
    const struct value *capacity = value_map(object, "status.capacity", importer->error);
    const struct value *allocatable = value_map(object, "status.allocatable", importer->error);
    read_size(importer, capacity ? capacity : allocatable, node.labels, node.capacity);
    read_size(importer, allocatable ? allocatable : capacity, node.labels, node.allocatable);
    if (!node.capacity[SIM_CPU])
        fail_at(importer->error, object->where,
                "this Node has no status.capacity.cpu; `kubectl get nodes -o yaml` prints it");
    const char *instance = kubernetes_instance_type(node.labels);
    const char *model = import_gpu_model(importer, kubernetes_gpu_product(node.labels));
    if (!instance[0])
        instance = import_printf(importer, "%s-%sc-%sgpu", model[0] ? model : "node",
                                 thousandths_format(node.capacity[SIM_CPU]).text,
                                 thousandths_format(node.capacity[SIM_GPU]).text);
    node.type = import_type(importer, instance, object->where);
    return node;
}

static bool is_larger(const struct kubernetes_node *node, const struct kubernetes_node *other)
{
    return node->capacity[SIM_GPU] != other->capacity[SIM_GPU] ? node->capacity[SIM_GPU] > other->capacity[SIM_GPU]
                                                               : node->capacity[SIM_CPU] > other->capacity[SIM_CPU];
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

/* A type has one size: that of its largest node, with smaller ones counting as parts of one. */
static void size_types(struct kueue *kueue)
{
    struct importer *importer = kueue->importer;
    for (size_t i = 0; i < importer->types.count && !import_failed(importer); i++) {
        const struct kubernetes_node *largest = NULL;
        for (size_t at = 0; at < kueue->nodes.count; at++) {
            const struct kubernetes_node *node = &kueue->nodes.items[at];
            if (node->type != importer->types.items[i])
                continue;
            if (largest && (is_larger(node, largest) || is_larger(largest, node)))
                import_note(importer, NOTE_NOT_MODELLED, node->object->where,
                            "nodes of several sizes in %s; they become fewer nodes of the largest",
                            node->type->type.name);
            largest = !largest || is_larger(node, largest) ? node : largest;
        }
        if (largest) {
            size_type(importer, largest);
            memcpy(largest->type->largest_node, largest->capacity, sizeof largest->capacity);
        }
    }
}

void kueue_read_nodes(struct kueue *kueue)
{
    struct importer *importer = kueue->importer;
    struct names seen = {0};
    unsigned left_out = 0;
    FOR_EACH_VALUE (object, kueue->objects) {
        if (!kubernetes_is(object, "Node") || import_failed(importer))
            continue;
        const char *name = kueue_name_of(kueue, object);
        const size_t known = seen.texts.count;
        if (names_intern(&seen, name, strlen(name)) < known)
            continue;
        if (takes_jobs(importer, object))
            import_allocated(importer, VECTOR_PUSH(kueue->nodes, read_node(importer, object)));
        else
            left_out++;
    }
    size_types(kueue);
    if (left_out)
        import_note(importer, NOTE_WARNING, (struct where){0},
                    "Nodes left out as cordoned, not ready or of the control plane: %u", left_out);
    names_free(&seen);
}
