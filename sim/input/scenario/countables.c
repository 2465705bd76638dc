/* Countable resources: the `extra_resources` of instance types and nodesets, and [resource] sections. */
#include "input/scenario/resolver.h"

#include "input/scenario/value.h"

#include <string.h>
#include <strings.h>

static bool add_countable(struct resolver *resolver, struct countable *all, struct countable countable,
                          struct where where)
{
    static const char TAKEN[] = "gpu, gpus, accelerator, accelerators, cpu, cpus, vcpu, vcpus, core, cores, memory, "
                                "gib, mib, instance, instances, node, nodes, mig";
    struct countables *known = &resolver->variant->countables;
    if (!countable.name)
        return error_no_memory(resolver->error);
    if (option_listed(TAKEN, countable.name) || strpbrk(countable.name, " ,|="))
        return error_at(resolver->error, where,
                        "a resource cannot be called \"%.200s\"; use one word that is not the name of GPUs, CPUs, "
                        "memory or nodes",
                        countable.name);
    if (known->count == SIM_MOST_COUNTABLES)
        return error_at(resolver->error, where, "with %.200s there are more than the limit of %d countable resources",
                        countable.name, SIM_MOST_COUNTABLES);
    all[known->count++] = countable;
    return true;
}

static bool add_those_of_nodes(struct resolver *resolver, struct countable *all, const char *kind)
{
    uint32_t count;
    const struct section *const *sections = settings_of_kind(&resolver->variant->settings, kind, &count);
    for (uint32_t i = 0; i < count; i++) {
        const struct setting *listed = section_setting(sections[i], "extra_resources");
        int64_t amount;
        if (!listed)
            continue;
        if (!countables_are_valid(slice_of(listed->text)))
            return error_at(resolver->error, listed->where, "extra_resources " COUNTABLES_FORM);
        for (struct slice list = slice_of(listed->text), name; countable_next(&list, &name, &amount);) {
            if (countables_find(&resolver->variant->countables, name) != SIM_NONE)
                continue;
            const struct countable countable = {
                .name = arena_text(resolver->arena, name.text, name.length), .total = SIM_UNLIMITED, .per_task = true};
            if (!add_countable(resolver, all, countable, listed->where))
                return false;
        }
    }
    return true;
}

static bool add_section(struct resolver *resolver, struct countable *all, const struct section *section)
{
    const struct countables *known = &resolver->variant->countables;
    const uint32_t earlier = countables_find(known, slice_of(section->name));
    const struct setting *total = section_setting(section, "total"), *per = section_setting(section, "per");
    const struct countable countable = {.name = section->name,
                                        .total = total ? (int64_t)total->number : SIM_UNLIMITED,
                                        .implied = (int64_t)section_number(section, "default_request"),
                                        .per_task = per && per->number != 0};
    if (earlier == SIM_NONE)
        return add_countable(resolver, all, countable, section->where);
    if (earlier >= known->on_nodes)
        return error_at(resolver->error, section->where, "the resource %s has two sections; keep one", section->name);
    if (total || (per && !countable.per_task))
        return error_at(resolver->error, (total ? total : per)->where,
                        "nodes have the resource %s, so it is counted on them, for each task; remove this key, or take "
                        "it out of their extra_resources",
                        section->name);
    all[earlier].implied = countable.implied;
    return true;
}

bool resolve_countables(struct resolver *resolver)
{
    struct countables *known = &resolver->variant->countables;
    struct countable *all = resolver_array(resolver, SIM_MOST_COUNTABLES, sizeof *all);
    known->all = all;
    if (!all || !add_those_of_nodes(resolver, all, "instance") || !add_those_of_nodes(resolver, all, "nodeset"))
        return false;
    known->on_nodes = known->count;
    uint32_t count;
    const struct section *const *sections = settings_of_kind(&resolver->variant->settings, "resource", &count);
    for (uint32_t i = 0; i < count; i++)
        if (!add_section(resolver, all, sections[i]))
            return false;
    return true;
}

bool resolve_node_countables(struct resolver *resolver, const struct section *nodeset, struct nodeset_type *listed)
{
    const struct variant *variant = resolver->variant;
    if (!variant->countables.on_nodes)
        return true;
    const struct section *instance =
        settings_section(&variant->settings, "instance", resolver->types.items[listed->type].name);
    const struct setting *lists[] = {section_setting(instance, "extra_resources"),
                                     section_setting(nodeset, "extra_resources")};
    int32_t *amounts = resolver_array(resolver, variant->countables.on_nodes, sizeof *amounts);
    int64_t amount;
    for (size_t i = 0; amounts && i < COUNT_OF(lists); i++)
        for (struct slice list = slice_of(lists[i] ? lists[i]->text : ""), name; countable_next(&list, &name, &amount);)
            amounts[countables_find(&variant->countables, name)] = (int32_t)amount;
    listed->countables = amounts;
    return amounts;
}
