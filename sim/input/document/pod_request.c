#include "input/document/pod_request.h"

#include <string.h>

static uint32_t position_of(const struct pod_request *request, const char *name)
{
    uint32_t at = 0;
    while (at < request->count && strcmp(request->of[at].name, name) != 0)
        at++;
    return at;
}

double pod_request_amount(const struct pod_request *request, const char *name)
{
    const uint32_t at = position_of(request, name);
    return at < request->count ? request->of[at].amount : 0;
}

static void set_amount(struct pod_request *request, struct pod_amount amount, struct where where, struct error *error)
{
    const uint32_t at = position_of(request, amount.name);
    if (at == MOST_POD_RESOURCES) {
        fail_at(error, where, "this pod asks for more than the limit of %d resources", MOST_POD_RESOURCES);
        return;
    }
    request->of[at] = amount;
    request->count += at == request->count;
}

void pod_request_add(struct pod_request *request, struct pod_amount more, struct where where, struct error *error)
{
    more.amount += pod_request_amount(request, more.name);
    set_amount(request, more, where, error);
}

static struct pod_amount amount_of(const struct value *quantity, struct error *error)
{
    return (struct pod_amount){quantity->key, kubernetes_named_amount(quantity, quantity->key, error)};
}

/* A limit with no request is the request. */
static void add_container(struct pod_request *sum, const struct value *container, struct error *error)
{
    const struct value *requests = value_map(container, "resources.requests", error);
    FOR_EACH_VALUE (quantity, requests)
        if (quantity->kind != VALUE_NULL)
            pod_request_add(sum, amount_of(quantity, error), quantity->where, error);
    FOR_EACH_VALUE (quantity, value_map(container, "resources.limits", error))
        if (quantity->kind != VALUE_NULL && !value_member(requests, quantity->key))
            pod_request_add(sum, amount_of(quantity, error), quantity->where, error);
}

static void raise_to(struct pod_request *request, const struct pod_request *least, struct where where,
                     struct error *error)
{
    for (uint32_t i = 0; i < least->count; i++)
        if (least->of[i].amount > pod_request_amount(request, least->of[i].name))
            set_amount(request, least->of[i], where, error);
}

/* A request of the pod itself replaces its containers'. Its limit stands in only where nothing is requested. */
static void apply_pod_level(struct pod_request *pod, const struct value *spec, struct error *error)
{
    FOR_EACH_VALUE (quantity, value_map(spec, "resources.limits", error))
        if (position_of(pod, quantity->key) == pod->count)
            set_amount(pod, amount_of(quantity, error), quantity->where, error);
    FOR_EACH_VALUE (quantity, value_map(spec, "resources.requests", error))
        set_amount(pod, amount_of(quantity, error), quantity->where, error);
}

/* Init containers run one at a time, each beside the sidecars that came before it. Then the containers run together,
 * beside all sidecars. The pod needs the most of any of these stages. */
struct pod_request pod_request_of(const struct value *spec, struct error *error)
{
    struct pod_request pod = {0}, starting = {0};
    FOR_EACH_VALUE (container, value_list(spec, "initContainers", error)) {
        struct pod_request stage = pod;
        add_container(&stage, container, error);
        raise_to(&starting, &stage, container->where, error);
        if (strcmp(value_text(container, "restartPolicy", "", error), "Always") == 0)
            pod = stage;
    }
    FOR_EACH_VALUE (container, value_list(spec, "containers", error))
        add_container(&pod, container, error);
    if (spec)
        raise_to(&pod, &starting, spec->where, error);
    apply_pod_level(&pod, spec, error);
    FOR_EACH_VALUE (quantity, value_map(spec, "overhead", error))
        pod_request_add(&pod, amount_of(quantity, error), quantity->where, error);
    return pod;
}
