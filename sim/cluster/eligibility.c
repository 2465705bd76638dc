#include "cluster/eligibility.h"

#include "model/catalogue.h"
#include "model/limits.h"
#include "model/taints.h"

static bool is_mounted(const struct nodeset *nodeset, struct slice id)
{
    for (uint32_t i = 0; i < nodeset->storage_count; i++)
        if (slice_equals(id, nodeset->storage[i]))
            return true;
    return false;
}

static bool mounts_all(const struct nodeset *nodeset, const char *ids)
{
    struct slice list = slice_of(ids ? ids : ""), id;
    while (slice_next(&list, '|', &id))
        if (id.length && !is_mounted(nodeset, id))
            return false;
    return true;
}

/* A name that is the model of none of the cluster's types stands for its whole family. */
static bool names_model(const struct variant *variant, struct slice name, const struct instance_type *type)
{
    if (slice_is_word(name, type->gpu_model))
        return true;
    if (!gpu_model_is_of_family(type->gpu_model, name))
        return false;
    for (uint32_t i = 0; i < variant->type_count; i++)
        if (slice_is_word(name, variant->types[i].gpu_model))
            return false;
    return true;
}

static bool accepts_model(const struct variant *variant, const char *models, const struct instance_type *type)
{
    for (struct slice list = slice_of(models ? models : ""), item; slice_next(&list, '|', &item);)
        if (item.length && names_model(variant, item, type))
            return true;
    return !models;
}

/* The type's own name counts before its model's, and that before its family's. */
static double speed_on(const struct variant *variant, const char *speeds, const struct instance_type *type)
{
    double speed = type->speed;
    bool by_model = false;
    struct slice list = slice_of(speeds ? speeds : ""), pair, name;
    while (slice_next(&list, '|', &pair)) {
        if (!slice_next(&pair, ':', &name))
            continue;
        if (slice_is_word(name, type->name) && number_parse(slice_trim(pair), &speed))
            break;
        const bool is_model = slice_is_word(name, type->gpu_model);
        if (is_model || (!by_model && names_model(variant, name, type)))
            (void)number_parse(slice_trim(pair), &speed);
        by_model |= is_model;
    }
    return speed;
}

static uint32_t mig_resource_of(const struct instance_type *type, const char *profile)
{
    for (uint32_t i = 0; i < type->mig_profile_count; i++)
        if (same_word(type->mig_profiles[i].name, profile))
            return SIM_MIG + i;
    return 0;
}

/* Kubernetes gives a pod a toleration for each extended resource that it asks for (ExtendedResourceToleration). */
static bool asks_for(const struct trace *trace, const struct request *request, struct slice resource)
{
    const char *others = trace_word(trace, request->resources);
    int64_t amount;
    for (struct slice list = slice_of(others ? others : ""), name; countable_next(&list, &name, &amount);)
        if (amount > 0 && name.length == resource.length && memcmp(name.text, resource.text, name.length) == 0)
            return true;
    return is_accelerator_resource(resource) && (request_total(request, SIM_GPU) || request->mig_profile != NO_NAME);
}

/* `flavor` may be NULL. */
static bool tolerates(const struct trace *trace, const struct request *request, const struct nodeset *nodeset,
                      const struct flavor *flavor)
{
    const char *own = trace_word(trace, request->tolerations), *added = flavor ? flavor->tolerations : NULL;
    struct taint taint;
    for (struct slice list = slice_of(flavor && flavor->taints ? flavor->taints : ""); taint_next(&list, &taint);)
        if (!taint_is_tolerated(&taint, own) && !taint_is_tolerated(&taint, added))
            return false;
    for (struct slice list = slice_of(nodeset->taints ? nodeset->taints : ""); taint_next(&list, &taint);)
        if (!taint_is_tolerated(&taint, own) && !taint_is_tolerated(&taint, added) &&
            !asks_for(trace, request, taint.key))
            return false;
    return true;
}

/* A job that is on no type yet may count on the tolerations of any flavor that has the group. */
static bool passes_taints(const struct cluster *cluster, const struct trace *trace, const struct request *request,
                          uint32_t group, uint32_t type)
{
    const struct variant *variant = cluster->variant;
    const struct nodeset *nodeset = &variant->nodesets[cluster->groups[group].nodeset];
    bool passes = tolerates(trace, request, nodeset, type == SIM_NONE ? NULL : variant->types[type].flavor);
    for (uint32_t other = 0; type == SIM_NONE && !passes && other < variant->type_count; other++)
        passes = group_is_of(cluster, group, other) && tolerates(trace, request, nodeset, variant->types[other].flavor);
    return passes;
}

enum node_filter eligibility_filter(const struct cluster *cluster, const struct trace *trace,
                                    const struct request *request, uint32_t group, uint32_t on_type,
                                    struct eligible_group *eligible)
{
    const struct node_group *own = &cluster->groups[group];
    const struct instance_type *type = &cluster->variant->types[own->type];
    struct node_features features = cluster->variant->nodesets[own->nodeset].features;
    features.instance_type = type->name;
    if (cluster->variant->features_declared && !features_satisfy(features, trace_word(trace, request->features)))
        return FILTER_FEATURES;
    if (!mounts_all(&cluster->variant->nodesets[own->nodeset], trace_word(trace, request->storage)))
        return FILTER_STORAGE;
    if (!features_accept_type(features, trace_word(trace, request->instance_types)))
        return FILTER_TYPE;
    if (!accepts_model(cluster->variant, trace_word(trace, request->gpu_models), type))
        return FILTER_MODEL;
    if (!passes_taints(cluster, trace, request, group, on_type))
        return FILTER_TAINTS;
    *eligible = (struct eligible_group){.group = group,
                                        .speed = speed_on(cluster->variant, trace_word(trace, request->speeds), type),
                                        .rules = own->rules,
                                        .countables = own->countables};
    if (request->mig_profile == NO_NAME)
        return FILTER_SIZE;
    eligible->mig_resource = mig_resource_of(type, trace_word(trace, request->mig_profile));
    return eligible->mig_resource && own->size[eligible->mig_resource] ? FILTER_SIZE : FILTER_MIG;
}

uint32_t eligibility_room(const struct cluster *cluster, const struct job_layout *layout,
                          const struct eligible_group *eligible)
{
    const int32_t *size = cluster->groups[eligible->group].size, *need = layout->task_groups[0].need;
    int64_t room = layout->distinct ? 1 : MOST_TASKS;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++) {
        if (!need[r])
            continue;
        const bool shares_gpus = r == SIM_GPU && need[r] < SIM_WHOLE;
        const int64_t holds = shares_gpus ? size[r] / SIM_WHOLE * (SIM_WHOLE / need[r]) : size[r] / need[r];
        room = holds < room ? holds : room;
    }
    if (eligible->mig_resource && size[eligible->mig_resource] / (int64_t)layout->mig_count < room)
        room = size[eligible->mig_resource] / (int64_t)layout->mig_count;
    for (uint32_t i = 0; layout->task_countables && i < cluster->resources.countable_count; i++)
        if (layout->task_countables[i] && eligible->countables[i] / layout->task_countables[i] < room)
            room = eligible->countables[i] / layout->task_countables[i];
    return room_in_whole_steps(layout, eligible, size[SIM_CPU], (uint32_t)room);
}
