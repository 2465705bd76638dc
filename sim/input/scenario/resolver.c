#include "input/scenario/resolver.h"

#include "base/units.h"
#include "input/scenario/value.h"
#include "model/limits.h"

#include <stdio.h>
#include <string.h>

void *resolver_array(struct resolver *resolver, size_t count, size_t size)
{
    void *items = arena_array(resolver->arena, count, size);
    if (!items)
        error_no_memory(resolver->error);
    return items;
}

static int compare_name(const void *name, const void *item)
{
    const struct section *const *section = item;
    return strcmp(name, (*section)->name);
}

uint32_t resolver_reference(struct resolver *resolver, const char *kind, struct slice name, const struct setting *from)
{
    char typed[MOST_NAME_BYTES + 2];
    snprintf(typed, sizeof typed, "%.*s", SLICE_ARGUMENTS(name));
    uint32_t count;
    const struct section *const *sections = settings_of_kind(&resolver->variant->settings, kind, &count);
    const struct section *const *found = bsearch(typed, sections, count, sizeof(const struct section *), compare_name);
    if (found)
        return (uint32_t)(found - sections);
    struct suggestion suggestion = {.typed = typed};
    for (uint32_t i = 0; i < count; i++)
        suggestion_offer(&suggestion, sections[i]->name);
    error_at(resolver->error, from->where, "%s names \"%s\", but there is no [%s %s]%s", from->name, typed, kind, typed,
             hint_of(&suggestion, "add that section").text);
    return SIM_NONE;
}

bool list_next(struct slice *list, struct slice *item)
{
    while (slice_next(list, ',', item))
        if (item->length)
            return true;
    return false;
}

size_t list_length(const char *list)
{
    size_t length = 0;
    for (struct slice rest = slice_of(list), item; list_next(&rest, &item);)
        length++;
    return length;
}

static const char *file_stem(const char *path, struct arena *arena)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    return arena_text(arena, name, dot && dot > name + strspn(name, ".") ? (size_t)(dot - name) : strlen(name));
}

static bool resolve_scenario(struct resolver *resolver, const char *path)
{
    struct variant *variant = resolver->variant;
    const struct section *section = settings_section(&variant->settings, "scenario", NULL);
    const struct setting *name = section_setting(section, "name");
    if (name && (strchr(name->text, '/') || !name->text[strspn(name->text, ".")]))
        return error_at(resolver->error, name->where,
                        "name \"%.200s\" cannot name a folder; use no / and not only dots", name->text);
    variant->scenario_name = name ? name->text : file_stem(path, resolver->arena);
    variant->seed = (uint64_t)section_number(section, "seed");
    variant->replications = (uint32_t)section_number(section, "replications");
    variant->chargeback = (enum chargeback_rule)section_number(section, "chargeback");
    variant->warmup = section_duration(section, "warmup");
    variant->until = section_duration(section, "until");
    if (variant->warmup && variant->warmup >= variant->until)
        return error_at(resolver->error, section_setting(section, "warmup")->where,
                        "warmup leaves nothing to measure; it must be shorter than until");
    return variant->scenario_name || error_no_memory(resolver->error);
}

static bool resolve_priority_classes(struct resolver *resolver, const struct setting *setting)
{
    struct variant *variant = resolver->variant;
    struct priority_class *classes = resolver_array(resolver, list_length(setting->text), sizeof *classes);
    if (!classes)
        return false;
    variant->priority_classes = classes;
    for (struct slice list = slice_of(setting->text), item, name, number; list_next(&list, &item);) {
        int64_t weight;
        split_pair(item, &name, &number);
        if (!name.length || memchr(name.text, ':', name.length) || !integer_parse(number, &weight) ||
            weight < INT32_MIN || weight > INT32_MAX)
            return error_at(resolver->error, setting->where,
                            "\"%.*s\" is not a priority class; write a name and a whole number, as in "
                            "inference: 100, training: 70",
                            SLICE_ARGUMENTS(item));
        for (uint32_t i = 0; i < variant->priority_class_count; i++)
            if (slice_equals(name, classes[i].name))
                return error_at(resolver->error, setting->where, "the priority class %s is given twice; keep one",
                                classes[i].name);
        struct priority_class *class = &classes[variant->priority_class_count++];
        *class = (struct priority_class){arena_text(resolver->arena, name.text, name.length), (int32_t)weight};
        if (!class->name)
            return error_no_memory(resolver->error);
    }
    return true;
}

static bool resolve_order(struct resolver *resolver, const struct key_table *table, const struct setting *setting)
{
    struct variant *variant = resolver->variant;
    const struct sim_policy *order = key_table_order(table, setting->text, setting->where, resolver->error);
    if (order && variant->policy->capabilities & SIM_TAKES_ORDER)
        variant->order = order;
    else if (order)
        warn_at(resolver->warnings, setting->where, "order_plugin has no effect under %s, which orders its own queue",
                variant->policy->name);
    return order;
}

static bool resolve_scheduler(struct resolver *resolver, const struct key_table *table)
{
    struct variant *variant = resolver->variant;
    const struct section *section = settings_section(&variant->settings, "scheduler", NULL);
    const struct setting *policy = section_setting(section, "policy");
    const struct setting *classes = section_setting(section, "priority_classes");
    const char *fallback = "easy";
    for (uint32_t i = 0; i < variant->hierarchy.team_count; i++)
        if (variant->hierarchy.teams[i].holder.quota_count)
            fallback = "quota";
    variant->policy = key_table_policy(table, policy ? policy->text : fallback, policy ? policy->where : section->where,
                                       resolver->error);
    const struct setting *order = section_setting(section, "order_plugin");
    if (!variant->policy || (order && !resolve_order(resolver, table, order)))
        return false;
    variant->uses_quotas = variant->policy->capabilities & SIM_DECIDES_BY_QUOTAS;
    variant->placement = (enum placement)section_number(section, "placement");
    variant->preemption_grace = section_duration(section, "preemption_grace");
    variant->restart_overhead = section_duration(section, "restart_overhead");
    variant->idle_resource_sharing = section_number(section, "idle_resource_sharing") != 0;
    return !classes || resolve_priority_classes(resolver, classes);
}

static bool keep_types(struct resolver *resolver)
{
    struct variant *variant = resolver->variant;
    variant->type_count = (uint32_t)resolver->types.count;
    variant->types = arena_copy(resolver->arena, resolver->types.items, variant->type_count, sizeof *variant->types);
    return variant->types || error_no_memory(resolver->error);
}

bool resolve_variant(struct variant *variant, struct draft *draft, struct warnings *warnings, struct error *error)
{
    if (!draft_finish(draft, &variant->settings))
        return error_no_memory(error);
    struct resolver resolver = {.variant = variant, .arena = &variant->arena, .warnings = warnings, .error = error};
    const bool resolved = resolve_scenario(&resolver, draft->path) && resolve_instances(&resolver) &&
                          resolve_countables(&resolver) && resolve_computes(&resolver) && resolve_nodesets(&resolver) &&
                          resolve_flavors(&resolver) && resolve_partitions(&resolver) && resolve_hierarchy(&resolver) &&
                          resolve_scheduler(&resolver, draft->table) && resolve_hosts(&resolver) &&
                          resolve_reservations(&resolver) && resolve_events(&resolver, draft) &&
                          keep_types(&resolver) && resolve_shares(&resolver);
    names_free(&resolver.type_names);
    names_free(&resolver.cohort_names);
    names_free(&resolver.flavor_names);
    VECTOR_FREE(resolver.flavors);
    names_free(&resolver.host_names);
    VECTOR_FREE(resolver.host_nodes);
    VECTOR_FREE(resolver.known_types);
    VECTOR_FREE(resolver.types);
    return resolved;
}
