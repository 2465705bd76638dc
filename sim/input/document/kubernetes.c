#include "input/document/kubernetes.h"

#include "base/units.h"
#include "base/vector.h"
#include "model/taints.h"
#include "model/topology.h"

#include <math.h>
#include <string.h>

bool kubernetes_is(const struct value *object, const char *kind)
{
    const struct value *found = value_member(object, "kind");
    return found && strcmp(found->text, kind) == 0;
}

const struct value *kubernetes_watched_object(const struct value *event)
{
    return value_member(event, "type") && !value_member(event, "kind") ? value_member(event, "object") : NULL;
}

uint32_t kubernetes_resource(const char *name)
{
    if (is_accelerator_resource(slice_of(name)))
        return SIM_GPU;
    if (strncmp(name, MIG_RESOURCE_PREFIX, strlen(MIG_RESOURCE_PREFIX)) == 0)
        return SIM_MIG;
    return strcmp(name, "cpu") == 0 ? SIM_CPU : strcmp(name, "memory") == 0 ? SIM_MEMORY : SIM_NONE;
}

static bool quantity_parse(struct slice text, double *out)
{
    static const struct {
        const char *suffix;
        double factor;
    } SUFFIXES[] = {{"", 1},        {"n", 1e-9},    {"u", 1e-6},    {"m", 1e-3},   {"k", 1e3},     {"M", 1e6},
                    {"G", 1e9},     {"T", 1e12},    {"P", 1e15},    {"E", 1e18},   {"Ki", 0x1p10}, {"Mi", 0x1p20},
                    {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60}};
    for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++) {
        const size_t length = strlen(SUFFIXES[i].suffix);
        if (text.length > length && memcmp(text.text + text.length - length, SUFFIXES[i].suffix, length) == 0 &&
            number_parse((struct slice){text.text, text.length - length}, out)) {
            *out *= SUFFIXES[i].factor;
            return *out >= 0;
        }
    }
    return false;
}

bool kubernetes_counts_bytes(const char *name)
{
    return strcmp(name, "ephemeral-storage") == 0 || strncmp(name, "hugepages-", strlen("hugepages-")) == 0;
}

double kubernetes_named_amount(const struct value *quantity, const char *name, struct error *error)
{
    return kubernetes_amount(quantity, kubernetes_counts_bytes(name) ? SIM_MEMORY : kubernetes_resource(name), error);
}

const char *kubernetes_level(const char *label)
{
    return strcmp(label, HOSTNAME_LABEL) == 0 ? LEVEL_NODE_NAME : label;
}

double kubernetes_amount(const struct value *quantity, uint32_t resource, struct error *error)
{
    /* Sites write a huge quota for none at all, so one is cut and not refused. */
    const double most = 1e12;
    double number = 0;
    if (!quantity_parse(slice_trim(slice_of(quantity->text)), &number)) {
        fail_at(error, quantity->where, "%s is \"%s\", and should be a quantity such as 8, 500m or 64Gi", quantity->key,
                quantity->text);
        return 0;
    }
    return fmin(resource == SIM_MEMORY ? number / 0x1p20
                : resource < SIM_MIG   ? round(number * SIM_WHOLE)
                                       : number,
                most);
}

const char *kubernetes_label(const struct value *labels, const char *key)
{
    const struct value *label = value_member(labels, key);
    return label ? label->text : "";
}

const char *kubernetes_instance_type(const struct value *labels)
{
    const char *type = kubernetes_label(labels, INSTANCE_TYPE_LABEL);
    return type[0] ? type : kubernetes_label(labels, OLD_INSTANCE_TYPE_LABEL);
}

const char *kubernetes_gpu_product(const struct value *labels)
{
    const char *product = kubernetes_label(labels, "nvidia.com/gpu.product");
    return product[0] ? product : kubernetes_label(labels, "cloud.google.com/gke-accelerator");
}

struct slice kubernetes_team(const char *queue)
{
    const size_t prefix = strlen(HYPERPOD_PREFIX);
    const char *suffix = strrchr(queue, '-');
    if (strncmp(queue, HYPERPOD_PREFIX, prefix) != 0 || suffix <= queue + prefix ||
        (strcmp(suffix, "-clusterqueue") != 0 && strcmp(suffix, "-localqueue") != 0))
        return slice_of(queue);
    return (struct slice){queue + prefix, (size_t)(suffix - queue) - prefix};
}
