/* Kubernetes Nodes as nodesets: one for all nodes that no job or flavor can tell apart, but by their domains. */
#include "input/import/kueue/kueue.h"

#include "input/document/pod_placement.h"
#include "input/import/domains.h"
#include "model/countables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct described_node {
    const struct kubernetes_node *node;
    const char *mig, *features, *taints, *countables;
    uint32_t nodeset;
    const struct imported_domain *domain; /* its lowest; NULL without a topology */
    const char *path;                     /* of that domain, from the top */
};

struct label_group_writer {
    struct kueue *kueue;
    struct names kinds, paths, domain_names;
    VECTOR(const struct imported_domain *) domains; /* by path */
};

static const char *taints_of(struct importer *importer, const struct kubernetes_node *node)
{
    struct text taints = {0};
    taints_write(value_list(node->object, "spec.taints", importer->error), &taints, importer->error);
    const char *kept = import_keep(importer, &taints);
    if (kept[0] && !importer->jobs_are_workloads)
        import_note(importer, NOTE_NOT_MODELLED, node->object->where,
                    "the taints of Nodes, since only Workloads tell what jobs tolerate");
    return importer->jobs_are_workloads ? kept : "";
}

static const char *countables_of(struct kueue *kueue, const struct kubernetes_node *node)
{
    struct importer *importer = kueue->importer;
    const struct value *allocatable = value_at(node->object, "status.allocatable");
    struct text list = {0};
    for (size_t i = 0; i < kueue->countables.texts.count; i++) {
        const char *name = kueue->countables.texts.items[i];
        const struct value *quantity =
            value_member(allocatable ? allocatable : value_at(node->object, "status.capacity"), name);
        const double amount = quantity && strcmp(name, PODS_RESOURCE) != 0
                                  ? floor(kubernetes_named_amount(quantity, name, importer->error))
                                  : 0;
        if (amount <= 0)
            continue;
        text_printf(&list, "%s%s: %.0f", list.bytes.count ? ", " : "", name, fmin(amount, MOST_COUNTABLE_AMOUNT));
        import_allocated(importer, names_intern(&kueue->countables_on_nodes, name, strlen(name)) != NO_NAME);
    }
    return import_keep(importer, &list);
}

/* ---- Topology ---- */

/* All nodes of a type have the same levels: those of the first flavor with a topology that has one of them. */
static const struct value *levels_of(const struct kueue *kueue, const struct imported_type *type)
{
    for (size_t i = 0; i < kueue->flavors.count; i++) {
        const struct resource_flavor *flavor = &kueue->flavors.items[i];
        const struct value *name = value_at(flavor->object, "spec.topologyName");
        for (size_t at = 0; name && at < kueue->nodes.count; at++)
            if (kueue->nodes.items[at].type == type && labels_match(kueue->nodes.items[at].labels, flavor->labels))
                return value_list(kueue_find(kueue, "Topology", name->text), "spec.levels", kueue->importer->error);
    }
    return NULL;
}

static void find_domain(struct label_group_writer *writer, const struct value *levels, struct described_node *own)
{
    struct importer *importer = writer->kueue->importer;
    FOR_EACH_VALUE (level, levels) {
        const char *key = value_required(level, "nodeLabel", importer->error),
                   *name = kubernetes_label(own->node->labels, key);
        if (strcmp(key, HOSTNAME_LABEL) == 0 || import_failed(importer))
            return;
        if (!name[0]) {
            name = kueue_name_of(writer->kueue, own->node->object);
            import_note(importer, NOTE_ASSUMED, own->node->object->where,
                        "a Node that lacks the label %s is a domain by itself", key);
        }
        own->path = import_printf(importer, "%s %s=%s", own->path, key, name);
        const uint32_t index = names_intern(&writer->paths, own->path, strlen(own->path));
        if (!import_allocated(importer, index != NO_NAME &&
                                            (index < writer->domains.count ||
                                             VECTOR_PUSH(writer->domains, import_domain(importer, &writer->domain_names,
                                                                                        own->domain, key, name)))))
            return;
        own->domain = writer->domains.items[index];
    }
}

/* ---- Nodesets ---- */

static struct described_node describe(struct label_group_writer *writer, const struct kubernetes_node *node)
{
    struct importer *importer = writer->kueue->importer;
    const char *mig = kubernetes_label(node->labels, "nvidia.com/mig.config");
    struct described_node own = {.node = node,
                                 .mig = same_word(mig, "all-disabled") ? "" : mig,
                                 .features = kueue_node_features(writer->kueue, node),
                                 .taints = taints_of(importer, node),
                                 .countables = countables_of(writer->kueue, node),
                                 .path = ""};
    const char *kind = import_printf(importer, "%s;%s;%s;%s;%s;%d", node->type->type.name, own.mig, own.features,
                                     own.taints, own.countables, labels_say_spot(node->labels));
    own.nodeset = names_intern(&writer->kinds, kind, strlen(kind));
    import_allocated(importer, own.nodeset != NO_NAME);
    return own;
}

static int by_nodeset_then_domain(const void *left, const void *right)
{
    const struct described_node *a = left, *b = right;
    if (a->nodeset != b->nodeset)
        return a->nodeset < b->nodeset ? -1 : 1;
    const int order = strcmp(a->path, b->path);
    return order ? order : (a->node > b->node) - (a->node < b->node);
}

static size_t whole_nodes(const struct described_node *nodes, size_t count)
{
    const int64_t *largest = nodes->node->type->largest_node;
    const int by = largest[SIM_GPU] ? SIM_GPU : SIM_CPU;
    double whole = 0;
    for (size_t i = 0; i < count; i++)
        whole += fmin((double)nodes[i].node->capacity[by] / (double)largest[by], 1);
    return (size_t)llround(whole);
}

static void write_nodeset(struct importer *importer, const struct described_node *nodes, size_t count)
{
    struct outline *outline = &importer->outline;
    struct imported_type *type = nodes->node->type;
    const struct where where = nodes->node->object->where;
    const char *id = import_unused_nodeset_id(importer, type->type.name);
    const size_t whole = whole_nodes(nodes, count);
    struct outline_section *nodeset = import_nodeset(importer, id, type, (int64_t)whole, where);
    outline_set(outline, nodeset, "mig", where, "%s", import_mig_layout(importer, type, nodes->mig, id, where));
    outline_set(outline, nodeset, "features", where, "%s", nodes->features);
    outline_set(outline, nodeset, "taints", where, "%s", nodes->taints);
    outline_set(outline, nodeset, "extra_resources", where, "%s", nodes->countables);
    if (labels_say_spot(nodes->node->labels)) {
        outline_set(outline, nodeset, "market", where, "spot");
        import_note(importer, NOTE_ASSUMED, where, "spot nodes are never interrupted; spot_lifetime says how often");
    }
    const struct imported_domain **domains =
        arena_array(&importer->arena, whole, sizeof(const struct imported_domain *));
    for (size_t i = 0; domains && i < whole; i++)
        domains[i] = nodes[i].domain;
    if (import_allocated(importer, domains))
        import_write_topology(importer, nodeset, domains, whole);
}

void kueue_write_nodesets(struct kueue *kueue)
{
    struct importer *importer = kueue->importer;
    const size_t count = kueue->has_cluster ? 0 : kueue->nodes.count;
    struct described_node *nodes = arena_array(&importer->arena, count, sizeof *nodes);
    struct label_group_writer writer = {.kueue = kueue};
    if (!import_allocated(importer, nodes) || !count)
        return;
    for (size_t i = 0; i < count; i++)
        nodes[i] = describe(&writer, &kueue->nodes.items[i]);
    for (size_t type = 0; type < importer->types.count && !import_failed(importer); type++) {
        const struct value *levels = levels_of(kueue, importer->types.items[type]);
        for (size_t i = 0; levels && i < count; i++)
            if (nodes[i].node->type == importer->types.items[type])
                find_domain(&writer, levels, &nodes[i]);
    }
    qsort(nodes, count, sizeof *nodes, by_nodeset_then_domain);
    for (size_t first = 0, end = 0; first < count && !import_failed(importer); first = end) {
        while (end < count && nodes[end].nodeset == nodes[first].nodeset)
            end++;
        write_nodeset(importer, nodes + first, end - first);
    }
    names_free(&writer.kinds);
    names_free(&writer.paths);
    names_free(&writer.domain_names);
    VECTOR_FREE(writer.domains);
}
