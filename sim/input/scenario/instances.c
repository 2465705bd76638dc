/* Instance types: the catalogue's, as [instance] sections amend them and add to them. */
#include "input/scenario/resolver.h"

#include "base/units.h"
#include "input/scenario/value.h"
#include "model/limits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MIB_PER_GIB = 1024 };

/* With no entry, a type of no size. */
static struct known_type *add_known(struct resolver *resolver, const char *name, const struct catalogue_entry *entry)
{
    struct arena *arena = resolver->arena;
    struct known_type *known = resolver_array(resolver, 1, sizeof *known);
    if (!known)
        return NULL;
    *known = (struct known_type){.type = {.name = name, .gpu_model = "", .price = NAN, .spot_price = NAN, .speed = 1},
                                 .provider = entry ? arena_string(arena, entry->provider) : NULL,
                                 .architecture = entry ? arena_string(arena, entry->architecture) : "x86_64",
                                 .index = SIM_NONE};
    if ((!entry || (known->provider && known->architecture && catalogue_instance_type(entry, arena, &known->type))) &&
        names_intern(&resolver->type_names, name, strlen(name)) != NO_NAME && VECTOR_PUSH(resolver->known_types, known))
        return known;
    error_no_memory(resolver->error);
    return NULL;
}

bool resolver_know_all_types(struct resolver *resolver)
{
    struct catalogue_entry entry;
    for (struct slice rows = catalogue_rows(); !resolver->knows_all_types && catalogue_next(&rows, &entry);)
        if (names_find(&resolver->type_names, entry.name, strlen(entry.name)) == NO_NAME &&
            !add_known(resolver, entry.name, &entry))
            return false;
    resolver->knows_all_types = true;
    return true;
}

static struct hint nearest_type(struct resolver *resolver, const char *typed, const char *advice)
{
    struct suggestion suggestion = {.typed = typed};
    if (resolver_know_all_types(resolver))
        for (size_t i = 0; i < resolver->known_types.count; i++)
            if (strcmp(typed, resolver->known_types.items[i]->type.name) != 0)
                suggestion_offer(&suggestion, resolver->known_types.items[i]->type.name);
    return hint_of(&suggestion, advice);
}

struct known_type *resolver_find_type(struct resolver *resolver, struct slice name, struct where where)
{
    const uint32_t index = names_find(&resolver->type_names, name.text, name.length);
    struct catalogue_entry entry;
    if (index != NO_NAME)
        return resolver->known_types.items[index];
    if (catalogue_find(name, &entry))
        return add_known(resolver, entry.name, &entry);
    char typed[MOST_NAME_BYTES + 1];
    snprintf(typed, sizeof typed, "%.*s", SLICE_ARGUMENTS(name));
    error_at(resolver->error, where, "instance type \"%s\" is not in the catalogue and has no [instance] section%s",
             typed, nearest_type(resolver, typed, "add one with its cpus, memory_gib and gpus").text);
    return NULL;
}

uint32_t resolver_use_type(struct resolver *resolver, struct known_type *known)
{
    if (known->index != SIM_NONE)
        return known->index;
    if (VECTOR_PUSH(resolver->types, known->type))
        known->index = (uint32_t)resolver->types.count - 1;
    else
        error_no_memory(resolver->error);
    return known->index;
}

static void amend_number(const struct section *section, const char *key, double *number)
{
    if (section_setting(section, key))
        *number = section_number(section, key);
}

static void amend_thousandths(const struct section *section, const char *key, int32_t *amount)
{
    if (section_setting(section, key))
        *amount = (int32_t)lround(section_number(section, key) * SIM_WHOLE);
}

static bool amend_memory(struct resolver *resolver, const struct section *section, const char *key, int32_t *amount)
{
    const struct setting *setting = section_setting(section, key);
    int64_t mib;
    if (!setting)
        return true;
    const char *pointed;
    if (!decimal_comma_to_point(setting, resolver->arena, &pointed, resolver->error))
        return false;
    if (!memory_parse(slice_of(pointed), MIB_PER_GIB, &mib) || mib > (int64_t)MOST_NODE_GIB * MIB_PER_GIB)
        return error_at(resolver->error, setting->where,
                        "%s \"%.200s\" is not an amount of memory up to %d GiB, such as 64, 0.5 or 512Mi", key,
                        setting->text, MOST_NODE_GIB);
    *amount = (int32_t)mib;
    return true;
}

static bool amend_size(struct resolver *resolver, const struct section *section, struct instance_type *type)
{
    struct error *error = resolver->error;
    amend_thousandths(section, "cpus", &type->size[SIM_CPU]);
    amend_thousandths(section, "gpus", &type->size[SIM_GPU]);
    if (!amend_memory(resolver, section, "memory_gib", &type->size[SIM_MEMORY]))
        return false;
    if (type->size[SIM_GPU] > SIM_WHOLE && type->size[SIM_GPU] % SIM_WHOLE)
        return error_at(error, section_setting(section, "gpus")->where,
                        "gpus must be a whole number, or a fraction of one GPU");
    memcpy(type->allocatable, type->size, sizeof type->size);
    amend_thousandths(section, "allocatable_cpus", &type->allocatable[SIM_CPU]);
    if (!amend_memory(resolver, section, "allocatable_memory_gib", &type->allocatable[SIM_MEMORY]))
        return false;
    if (type->allocatable[SIM_CPU] > type->size[SIM_CPU])
        return error_at(error, section_setting(section, "allocatable_cpus")->where,
                        "allocatable_cpus must be at most the type's %s cpus",
                        thousandths_format(type->size[SIM_CPU]).text);
    if (type->allocatable[SIM_MEMORY] > type->size[SIM_MEMORY])
        return error_at(error, section_setting(section, "allocatable_memory_gib")->where,
                        "allocatable_memory_gib must be at most the type's %g GiB",
                        (double)type->size[SIM_MEMORY] / MIB_PER_GIB);
    return true;
}

static bool resolve_instance(struct resolver *resolver, const struct section *section)
{
    struct catalogue_entry entry;
    const bool catalogued = catalogue_find(slice_of(section->name), &entry);
    struct known_type *known = add_known(resolver, section->name, catalogued ? &entry : NULL);
    if (!known || !amend_size(resolver, section, &known->type))
        return false;
    struct instance_type *type = &known->type;
    if (!type->size[SIM_CPU] && !type->size[SIM_GPU])
        return error_at(resolver->error, section->where, "instance type \"%s\" %s neither cpus nor gpus%s", type->name,
                        catalogued ? "has" : "is not in the catalogue, and has",
                        nearest_type(resolver, type->name, "give its cpus, memory_gib and gpus").text);
    if (strpbrk(type->name, ",|"))
        return error_at(resolver->error, section->where, "a type's name cannot hold , or |, which separate types");
    amend_number(section, "price", &type->price);
    amend_number(section, "spot_price", &type->spot_price);
    amend_number(section, "speed", &type->speed);
    if (section_text(section, "architecture"))
        known->architecture = section_text(section, "architecture");
    if (section_text(section, "gpu_model")) {
        type->gpu_model = section_text(section, "gpu_model");
        if (!catalogue_set_mig_profiles(type, resolver->arena))
            return error_no_memory(resolver->error);
    }
    return resolve_supply(resolver, section_setting(section, "available"), &type->supply);
}

bool resolve_instances(struct resolver *resolver)
{
    uint32_t count;
    const struct section *const *sections = settings_of_kind(&resolver->variant->settings, "instance", &count);
    for (uint32_t i = 0; i < count; i++)
        if (!resolve_instance(resolver, sections[i]))
            return false;
    return true;
}
