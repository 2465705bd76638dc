/* Node labels as features. A Node has dozens, so only those that a job or a flavor asks about are kept. */
#include "input/import/kueue/kueue.h"

#include "input/document/pod_placement.h"
#include "model/countables.h"

#include <string.h>

bool labels_match(const struct value *labels, const struct value *selector)
{
    FOR_EACH_VALUE (label, selector) {
        const bool is_type = option_listed(INSTANCE_TYPE_LABEL "," OLD_INSTANCE_TYPE_LABEL, label->key);
        if (!is_type && !value_member(labels, label->key))
            return false;
        if (strcmp(is_type ? kubernetes_instance_type(labels) : kubernetes_label(labels, label->key), label->text) != 0)
            return false;
    }
    return true;
}

bool labels_say_spot(const struct value *labels)
{
    static const char *const MARKS[][2] = {
        {"karpenter.sh/capacity-type", "spot"},        {"eks.amazonaws.com/capacityType", "spot"},
        {"cloud.google.com/gke-spot", "true"},         {"cloud.google.com/gke-preemptible", "true"},
        {"cloud.google.com/gke-provisioning", "spot"}, {"kubernetes.azure.com/scalesetpriority", "spot"}};
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        if (same_word(kubernetes_label(labels, MARKS[i][0]), MARKS[i][1]))
            return true;
    return false;
}

static void add_name(struct kueue *kueue, struct names *names, struct slice name)
{
    import_allocated(kueue->importer, names_intern(names, name.text, name.length) != NO_NAME);
}

void kueue_note_constraint(struct kueue *kueue, const char *constraint)
{
    text_printf(&kueue->selectors, "%s&", constraint);
    import_allocated(kueue->importer, !kueue->selectors.failed);
    for (struct slice key; constraint_next_key(&constraint, &key);)
        add_name(kueue, &kueue->label_keys, key);
}

void kueue_note_requests(struct kueue *kueue)
{
    const struct trace *trace = kueue->importer->trace;
    struct names seen = {0};
    for (uint32_t i = 0; trace && i < trace->requests.texts.count; i++) {
        const char *constraint = trace_word(trace, trace_request(trace, i)->features);
        const char *resources = trace_word(trace, trace_request(trace, i)->resources);
        int64_t amount;
        if (constraint && names_find(&seen, constraint, strlen(constraint)) == NO_NAME) {
            add_name(kueue, &seen, slice_of(constraint));
            kueue_note_constraint(kueue, constraint);
        }
        for (struct slice list = slice_of(resources ? resources : ""), name; countable_next(&list, &name, &amount);)
            add_name(kueue, &kueue->countables, name);
    }
    names_free(&seen);
}

static bool is_selected(const struct kueue *kueue, const char *value)
{
    const size_t length = strlen(value);
    for (const char *at = text_string(&kueue->selectors); length && (at = strstr(at, value)); at++)
        if (strchr("&|,)", at[length]))
            return true;
    return false;
}

/* A scenario in which no nodeset has features ignores what jobs ask for. */
static const char *keep_features(struct kueue *kueue, struct text *features, const struct imported_type *type)
{
    if (!features->bytes.count && kueue->label_keys.texts.count && !strpbrk(type->type.name, FEATURE_OPERATORS))
        text_printf(features, INSTANCE_TYPE_LABEL "=%s", type->type.name);
    return import_keep(kueue->importer, features);
}

const char *kueue_node_features(struct kueue *kueue, const struct kubernetes_node *node)
{
    struct text features = {0};
    for (size_t i = 0; i < kueue->label_keys.texts.count; i++) {
        const char *key = kueue->label_keys.texts.items[i];
        const bool is_name = strcmp(key, NODE_NAME_FEATURE) == 0;
        const struct value *found = is_name ? value_at(node->object, key) : value_member(node->labels, key);
        /* Each node has its own name, and would otherwise get its own nodeset. */
        if (!found || ((is_name || strcmp(key, HOSTNAME_LABEL) == 0) && !is_selected(kueue, found->text)))
            continue;
        struct value label = *found;
        label.key = key;
        label_write(&label, &features, kueue->importer->error);
    }
    return keep_features(kueue, &features, node->type);
}

static bool some_flavor_has(const struct kueue *kueue, const char *key)
{
    for (size_t i = 0; i < kueue->flavors.count; i++) {
        const struct value *labels = kueue->flavors.items[i].labels;
        if (strcmp(key, INSTANCE_TYPE_LABEL) == 0 ? kubernetes_instance_type(labels)[0] != '\0'
                                                  : value_member(labels, key) != NULL)
            return true;
    }
    return false;
}

static bool jobs_name_types(const struct trace *trace)
{
    for (uint32_t i = 0; trace && i < trace->requests.texts.count; i++)
        if (trace_request(trace, i)->instance_types != NO_NAME)
            return true;
    return false;
}

const char *kueue_proposed_features(struct kueue *kueue, const struct resource_flavor *flavor)
{
    struct importer *importer = kueue->importer;
    struct text features = {0};
    if (importer->jobs_are_workloads && jobs_name_types(importer->trace) &&
        !some_flavor_has(kueue, INSTANCE_TYPE_LABEL))
        add_name(kueue, &kueue->label_keys, slice_of(INSTANCE_TYPE_LABEL));
    for (size_t i = 0; i < kueue->label_keys.texts.count; i++) {
        const char *key = kueue->label_keys.texts.items[i];
        const struct value unknown = {.key = key, .text = UNKNOWN_LABEL_VALUE};
        const struct value *label = some_flavor_has(kueue, key) ? value_member(flavor->labels, key) : &unknown;
        if (label)
            label_write(label, &features, importer->error);
    }
    return keep_features(kueue, &features, flavor->type->machine ? flavor->type->machine : flavor->type);
}
