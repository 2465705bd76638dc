/* [flavor] sections: views of the nodes, which quotas name as they name instance types. */
#include "input/scenario/resolver.h"

#include "model/taints.h"

#include <math.h>
#include <string.h>

static bool check_flavor(struct resolver *resolver, const struct section *section)
{
    const struct setting *features = section_setting(section, "features"), *taints = section_setting(section, "taints");
    const struct setting *tolerations = section_setting(section, "tolerations");
    const struct setting *types = section_setting(section, "instance_types");
    if (features && constraint_form(features->text) != CONSTRAINT_EXACT)
        return error_at(resolver->error, features->where,
                        "features \"%.200s\" is not a constraint; write such as zone=a, pool=train", features->text);
    if (taints && !taints_are_valid(slice_of(taints->text)))
        return error_at(resolver->error, taints->where, "taints " TAINTS_FORM);
    if (tolerations && !tolerations_are_valid(slice_of(tolerations->text)))
        return error_at(resolver->error, tolerations->where, "tolerations " TOLERATIONS_FORM);
    for (struct slice list = slice_of(types ? types->text : ""), name; types && slice_next_of(&list, ",|", &name);)
        if (!resolver_find_type(resolver, name, types->where))
            return false;
    for (size_t i = 0; i < resolver->types.count; i++)
        if (strcmp(resolver->types.items[i].name, section->name) == 0)
            return error_at(resolver->error, section->where,
                            "nodes have an instance type called %s; give the flavor another name", section->name);
    return true;
}

/* The ratio rule fills in a flavor's quotas by its first type that has GPUs, or else by its first. A MIG profile has
 * one meaning only among GPUs of one model. */
static void take_size(const struct resolver *resolver, uint32_t index, struct flavor *flavor,
                      struct instance_type *size)
{
    const struct instance_type *type = &resolver->types.items[index];
    if (flavor->main_type == SIM_NONE || (type->size[SIM_GPU] && !size->size[SIM_GPU])) {
        *size = *type;
        flavor->main_type = index;
    } else if (type->size[SIM_GPU] && !same_word(type->gpu_model, size->gpu_model)) {
        size->mig_profile_count = 0;
    }
}

/* Returns whether it covers any node. */
static bool find_nodes(const struct resolver *resolver, const struct section *section, bool covers[],
                       struct flavor *flavor, struct instance_type *size)
{
    const struct variant *variant = resolver->variant;
    const char *types = section_text(section, "instance_types"), *constraint = section_text(section, "features");
    bool any = false;
    double fastest = 0;
    for (const struct nodeset *set = variant->nodesets; set < variant->nodesets + variant->nodeset_count; set++)
        for (uint32_t i = 0; i < set->type_count; i++, covers++) {
            const struct instance_type *type = &resolver->types.items[set->types[i].type];
            struct node_features features = set->features;
            features.instance_type = type->name;
            *covers = features_accept_type(features, types) && features_satisfy(features, constraint);
            if (*covers)
                take_size(resolver, set->types[i].type, flavor, size);
            fastest = *covers ? fmax(fastest, type->speed) : fastest;
            any |= *covers;
        }
    size->speed = any ? fastest : 1;
    return any;
}

/* With no node to go by, quotas are read as on the type that the flavor lists, or as they stand. */
static void size_without_nodes(struct resolver *resolver, const struct section *section, struct instance_type *size)
{
    const char *types = section_text(section, "instance_types");
    struct slice list = slice_of(types ? types : ""), first;
    const struct known_type *known =
        slice_next_of(&list, ",|", &first) ? resolver_find_type(resolver, first, section->where) : NULL;
    *size = known ? known->type : (struct instance_type){.gpu_model = "", .size[SIM_GPU] = SIM_WHOLE, .speed = 1};
    warn_at(resolver->warnings, section->where, "no node is of flavor %s, so no job can use quota on it",
            section->name);
}

static bool resolve_flavor(struct resolver *resolver, const struct section *section, size_t group_count)
{
    struct flavor *flavor = resolver_array(resolver, 1, sizeof *flavor);
    bool *covers = resolver_array(resolver, group_count, sizeof *covers);
    struct known_type *known = resolver_array(resolver, 1, sizeof *known);
    if (!flavor || !covers || !known || !check_flavor(resolver, section))
        return false;
    *flavor = (struct flavor){covers, section_text(section, "taints"), section_text(section, "tolerations"), SIM_NONE};
    if (!find_nodes(resolver, section, covers, flavor, &known->type))
        size_without_nodes(resolver, section, &known->type);
    known->type.name = section->name;
    known->type.flavor = flavor;
    known->type.supply = (struct supply){0};
    known->index = SIM_NONE;
    if (names_intern(&resolver->flavor_names, section->name, strlen(section->name)) == NO_NAME ||
        !VECTOR_PUSH(resolver->flavors, known))
        return error_no_memory(resolver->error);
    return resolver_use_type(resolver, known) != SIM_NONE;
}

bool resolve_flavors(struct resolver *resolver)
{
    enum { MOST_FLAVORS = 1024 };
    struct variant *variant = resolver->variant;
    const struct section *const *sections = settings_of_kind(&variant->settings, "flavor", &variant->flavor_count);
    if (variant->flavor_count > MOST_FLAVORS)
        return error_at(resolver->error, sections[MOST_FLAVORS]->where,
                        "the scenario has more than the limit of %d flavors", MOST_FLAVORS);
    size_t group_count = 0;
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        group_count += variant->nodesets[i].type_count;
    for (uint32_t i = 0; i < variant->flavor_count; i++)
        if (!resolve_flavor(resolver, sections[i], group_count))
            return false;
    return true;
}

struct known_type *resolver_find_quota_type(struct resolver *resolver, struct slice name, struct where where)
{
    const uint32_t flavor = names_find(&resolver->flavor_names, name.text, name.length);
    return flavor != NO_NAME ? resolver->flavors.items[flavor] : resolver_find_type(resolver, name, where);
}
