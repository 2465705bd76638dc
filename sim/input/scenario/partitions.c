/* [partition] sections. */
#include "input/scenario/resolver.h"

#include <string.h>

static uint32_t *all_nodesets(struct resolver *resolver)
{
    uint32_t *all = resolver_array(resolver, resolver->variant->nodeset_count, sizeof *all);
    for (uint32_t i = 0; all && i < resolver->variant->nodeset_count; i++)
        all[i] = i;
    return all;
}

/* `listed_by` holds, for each nodeset, the last partition that listed it. */
static bool resolve_members(struct resolver *resolver, const struct setting *listed, const struct partition **listed_by,
                            struct partition *out)
{
    uint32_t *members = resolver_array(resolver, list_length(listed->text), sizeof *members);
    if (!members)
        return false;
    out->nodesets = members;
    out->nodeset_count = 0;
    for (struct slice list = slice_of(listed->text), name; list_next(&list, &name);) {
        const uint32_t nodeset = resolver_reference(resolver, "nodeset", name, listed);
        if (nodeset == SIM_NONE)
            return false;
        if (listed_by[nodeset] == out)
            return error_at(resolver->error, listed->where, "%.*s is listed twice; keep one", SLICE_ARGUMENTS(name));
        listed_by[nodeset] = out;
        members[out->nodeset_count++] = nodeset;
    }
    return out->nodeset_count || error_at(resolver->error, listed->where, "nodesets lists none; name at least one");
}

static bool resolve_declared(struct resolver *resolver, const struct partition *whole, struct partition *partitions)
{
    struct variant *variant = resolver->variant;
    const struct partition **listed_by =
        resolver_array(resolver, variant->nodeset_count, sizeof(const struct partition *));
    bool has_default = false, one_has_all = false;
    for (uint32_t i = 0, count = 0; listed_by && i < variant->settings.section_count; i++) {
        const struct section *section = &variant->settings.sections[i];
        if (strcmp(section->kind, "partition") != 0)
            continue;
        const struct setting *listed = section_setting(section, "nodesets");
        struct partition *partition = &partitions[count];
        *partition = *whole;
        partition->name = section->name;
        partition->max_time = section_duration(section, "max_time");
        one_has_all |= !listed;
        if (listed && !resolve_members(resolver, listed, listed_by, partition))
            return false;
        if (section_number(section, "default") != 0) {
            if (has_default)
                return error_at(resolver->error, section_setting(section, "default")->where,
                                "partition %s is the default already; keep one",
                                partitions[variant->default_partition].name);
            has_default = true;
            variant->default_partition = count;
        }
        count++;
    }
    for (uint32_t i = 0; listed_by && !one_has_all && i < variant->nodeset_count; i++)
        if (!listed_by[i])
            warn_at(resolver->warnings, variant->nodesets[i].where, "nodeset %s is in no partition, and so runs no job",
                    variant->nodesets[i].name);
    return listed_by;
}

bool resolve_partitions(struct resolver *resolver)
{
    struct variant *variant = resolver->variant;
    uint32_t declared;
    settings_of_kind(&variant->settings, "partition", &declared);
    const struct partition whole = {.name = "all",
                                    .nodesets = all_nodesets(resolver),
                                    .nodeset_count = variant->nodeset_count,
                                    .max_time = SIM_NEVER};
    variant->partitions_declared = declared > 0;
    variant->partition_count = declared ? declared : 1;
    struct partition *partitions = resolver_array(resolver, variant->partition_count, sizeof *partitions);
    if (!partitions || !whole.nodesets)
        return false;
    variant->partitions = partitions;
    partitions[0] = whole;
    return !declared || resolve_declared(resolver, &whole, partitions);
}
