/* [compute] and [nodeset] sections. */
#include "input/scenario/resolver.h"

#include "base/units.h"
#include "input/scenario/value.h"
#include "model/limits.h"
#include "model/taints.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NODESET_ID = 63 };
#define FLEX_START_DURATION (SIM_HOUR * 24 * 7)

static uint32_t count_of(const struct section *section, const char *key)
{
    return (uint32_t)section_number(section, key);
}

bool resolve_computes(struct resolver *resolver)
{
    struct variant *variant = resolver->variant;
    const struct section *const *sections = settings_of_kind(&variant->settings, "compute", &variant->compute_count);
    struct compute *computes = resolver_array(resolver, variant->compute_count, sizeof *computes);
    for (uint32_t i = 0; computes && i < variant->compute_count; i++) {
        const struct section *section = sections[i];
        const enum market market = (enum market)section_number(section, "market");
        struct nodeset_type *types;
        uint32_t type_count;
        if (!resolve_selection(resolver, section, section_setting(section, "instance_types"), market, &types,
                               &type_count))
            return false;
        computes[i] = (struct compute){.name = section->name,
                                       .market = market,
                                       .capacity = section_setting(section, "capacity") ? count_of(section, "capacity")
                                                                                        : SIM_NONE,
                                       .first_type = types[0].type,
                                       .price = section_number(section, "price")};
        if (!resolve_service(resolver, section, NULL, &computes[i].service))
            return false;
    }
    variant->computes = computes;
    return computes;
}

/* RFC 1034, since the ID begins the names of hosts. */
static bool check_id(const struct section *section, struct error *error)
{
    const char *id = section->name;
    const size_t length = strlen(id);
    if (length > LONGEST_NODESET_ID)
        return error_at(error, section->where, "the nodeset ID \"%s\" has %zu characters; it may have at most %d", id,
                        length, LONGEST_NODESET_ID);
    if (id[0] < 'a' || id[length - 1] == '-' || strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789-") != length)
        return error_at(error, section->where,
                        "the nodeset ID \"%s\" must be lower-case letters, digits and inner hyphens, and begin with a "
                        "letter",
                        id);
    return true;
}

static bool resolve_mig(const struct setting *mig, const struct instance_type *type, uint32_t counts[SIM_MIG_PROFILES],
                        struct error *error)
{
    for (struct slice list = slice_of(mig->text), item, name, number; list_next(&list, &item);) {
        int64_t count = 1;
        split_pair(item, &name, &number);
        const uint32_t profile = catalogue_mig_profile(type, name, mig->where, error);
        if (profile == SIM_NONE)
            return false;
        if ((number.length && !integer_parse(number, &count)) || count < 0 || count > MIG_SLICES_PER_GPU)
            return error_at(error, mig->where, "mig \"%.*s\" needs a count from 0 to %d for one GPU, as in 1g.10gb: 4",
                            SLICE_ARGUMENTS(item), MIG_SLICES_PER_GPU);
        counts[profile] += (uint32_t)count;
    }
    return catalogue_mig_layout_fits(type->gpu_model, counts) ||
           error_at(error, mig->where,
                    "one %s GPU cannot be cut into mig partitions %.200s; it has %d compute slices and 8 of memory, so "
                    "use fewer or smaller ones",
                    type->gpu_model, mig->text, MIG_SLICES_PER_GPU);
}

static bool resolve_types(struct resolver *resolver, const struct section *section, const struct section *compute,
                          struct nodeset *out)
{
    const struct setting *listed = section_setting(section, "instance_types"), *mig = section_setting(section, "mig");
    if (listed && compute)
        return error_at(resolver->error, listed->where, "[nodeset %s] has both instance_types and compute_id; keep one",
                        section->name);
    struct nodeset_type *types;
    if (!resolve_selection(resolver, section, compute ? section_setting(compute, "instance_types") : listed,
                           out->market, &types, &out->type_count))
        return false;
    out->types = types;
    for (uint32_t i = 0; i < out->type_count; i++)
        if (!resolve_node_countables(resolver, section, &types[i]))
            return false;
    for (uint32_t i = 0; mig && i < out->type_count; i++)
        if (!resolve_mig(mig, &resolver->types.items[types[i].type], types[i].mig, resolver->error))
            return false;
    return true;
}

static bool resolve_storage(struct resolver *resolver, const struct setting *storage, struct nodeset *out)
{
    const char **ids = resolver_array(resolver, list_length(storage->text), sizeof *ids);
    if (!ids)
        return false;
    out->storage = ids;
    for (struct slice list = slice_of(storage->text), item, id; list_next(&list, &item);) {
        struct slice mount = item;
        slice_next(&mount, ':', &id);
        mount = slice_trim(mount);
        if (!id.length || id.text[0] == '/' || (mount.length && mount.text[0] != '/') ||
            memchr(mount.text, ':', mount.length))
            return error_at(resolver->error, storage->where,
                            "storage \"%.*s\" is not an ID and an absolute path, as in scratch: /scratch, home: /home",
                            SLICE_ARGUMENTS(item));
        for (uint32_t i = 0; i < out->storage_count; i++)
            if (slice_equals(id, ids[i]))
                return error_at(resolver->error, storage->where, "storage %s is mounted twice; keep one", ids[i]);
        ids[out->storage_count] = arena_text(resolver->arena, id.text, id.length);
        if (!ids[out->storage_count++])
            return error_no_memory(resolver->error);
    }
    return true;
}

static bool resolve_features(struct resolver *resolver, const struct setting *listed, struct nodeset *out)
{
    struct node_feature *features = resolver_array(resolver, list_length(listed->text), sizeof *features);
    if (!features)
        return false;
    out->features.items = features;
    resolver->variant->features_declared = true;
    for (struct slice list = slice_of(listed->text), item, key; list_next(&list, &item);) {
        struct slice value = item;
        const bool has_value = memchr(item.text, '=', item.length);
        slice_next(&value, '=', &key);
        value = has_value ? slice_trim(value) : (struct slice){"", 0};
        struct node_feature *feature = &features[out->features.count++];
        *feature = (struct node_feature){arena_text(resolver->arena, key.text, key.length),
                                         has_value ? arena_text(resolver->arena, value.text, value.length) : NULL};
        if (!feature->key || (has_value && !feature->value))
            return error_no_memory(resolver->error);
        if (!key.length || strpbrk(feature->key, FEATURE_OPERATORS) ||
            (has_value && strpbrk(feature->value, FEATURE_OPERATORS)))
            return error_at(resolver->error, listed->where,
                            "\"%.*s\" is not a feature; write words or labels with commas between, as in ib, zone=a",
                            SLICE_ARGUMENTS(item));
    }
    return true;
}

/* A nodeset's own market, price and maximum duration go before those of its compute resource. */
static void resolve_market(const struct section *section, const struct section *compute, struct nodeset *out)
{
    const struct section *buyer = section_setting(section, "market") ? section : compute;
    const struct section *limiter = section_setting(section, "max_duration") ? section : compute;
    out->market = buyer ? (enum market)section_number(buyer, "market") : MARKET_ON_DEMAND;
    out->price = section_number(section_setting(section, "price") ? section : compute, "price");
    if (section_setting(limiter, "max_duration"))
        out->max_duration = section_duration(limiter, "max_duration");
    else
        out->max_duration = out->market == MARKET_FLEX_START ? FLEX_START_DURATION : SIM_NEVER;
}

static bool resolve_nodeset(struct resolver *resolver, const struct section *section, struct nodeset *out)
{
    *out = (struct nodeset){.name = section->name,
                            .where = section->where,
                            .compute = SIM_NONE,
                            .static_count = count_of(section, "static_node_count"),
                            .dynamic_count = count_of(section, "max_dynamic_node_count"),
                            .standby_count = count_of(section, "standby_node_count"),
                            .launch_rate = count_of(section, "launch_rate"),
                            .weight = count_of(section, "weight"),
                            .drained = count_of(section, "drained"),
                            .boot_time = section_duration(section, "boot_time"),
                            .idle_timeout = section_duration(section, "idle_timeout"),
                            .fallback_wait = section_duration(section, "fallback_wait"),
                            .move_back = section_number(section, "move_back") != 0,
                            .spot_notice = section_duration(section, "spot_notice"),
                            .spot_lifetime = section_duration(section, "spot_lifetime"),
                            .mtbf = section_duration(section, "mtbf"),
                            .repair_time = section_duration(section, "repair_time")};
    if (!check_id(section, resolver->error))
        return false;
    const struct setting *compute_id = section_setting(section, "compute_id");
    const struct setting *storage = section_setting(section, "storage");
    const struct section *compute = NULL;
    if (compute_id) {
        out->compute = resolver_reference(resolver, "compute", slice_of(compute_id->text), compute_id);
        if (out->compute == SIM_NONE)
            return false;
        compute = settings_section(&resolver->variant->settings, "compute", compute_id->text);
    }
    resolve_market(section, compute, out);
    if (!resolve_service(resolver, section, compute ? &resolver->variant->computes[out->compute] : NULL, &out->service))
        return false;
    if (!section_setting(section, "static_node_count")->written && !out->dynamic_count)
        warn_at(resolver->warnings, section->where,
                "nodeset %s has no nodes; give it a static_node_count or a max_dynamic_node_count", out->name);
    const uint32_t size = out->static_count + out->dynamic_count;
    out->drained = out->drained < size ? out->drained : size;
    out->down = section_setting(section, "down") ? (uint32_t)fmin(section_number(section, "down"), size) : 0;
    if (section_setting(section, "features") && !resolve_features(resolver, section_setting(section, "features"), out))
        return false;
    if (section_setting(section, "allocatable_cpus_percent"))
        out->withheld_cpus_percent = 100 - count_of(section, "allocatable_cpus_percent");
    out->taints = section_text(section, "taints");
    if (out->taints && !taints_are_valid(slice_of(out->taints)))
        return error_at(resolver->error, section_setting(section, "taints")->where, "taints " TAINTS_FORM);
    return resolve_types(resolver, section, compute, out) && (!storage || resolve_storage(resolver, storage, out));
}

static bool warn_of_short_computes(struct resolver *resolver)
{
    const struct variant *variant = resolver->variant;
    uint32_t *wanted = resolver_array(resolver, variant->compute_count, sizeof *wanted);
    for (uint32_t i = 0; wanted && i < variant->nodeset_count; i++) {
        const struct nodeset *nodeset = &variant->nodesets[i];
        if (nodeset->compute == SIM_NONE || !nodeset->static_count)
            continue;
        const struct compute *compute = &variant->computes[nodeset->compute];
        wanted[nodeset->compute] += nodeset->static_count;
        if (wanted[nodeset->compute] > compute->capacity)
            warn_at(resolver->warnings, nodeset->where,
                    "nodeset %s cannot get all its static nodes, since compute %s has a capacity of %u", nodeset->name,
                    compute->name, compute->capacity);
    }
    return wanted;
}

bool resolve_nodesets(struct resolver *resolver)
{
    struct variant *variant = resolver->variant;
    const struct section *const *sections = settings_of_kind(&variant->settings, "nodeset", &variant->nodeset_count);
    if (variant->nodeset_count > MOST_NODESETS)
        return error_at(resolver->error, sections[MOST_NODESETS]->where,
                        "the scenario has more than the limit of %d nodesets", MOST_NODESETS);
    struct nodeset *nodesets = resolver_array(resolver, variant->nodeset_count, sizeof *nodesets);
    uint32_t nodes = 0;
    for (uint32_t i = 0; nodesets && i < variant->nodeset_count; i++) {
        if (!resolve_nodeset(resolver, sections[i], &nodesets[i]))
            return false;
        nodesets[i].first_group = i ? nodesets[i - 1].first_group + nodesets[i - 1].type_count : 0;
        nodes += nodesets[i].static_count + nodesets[i].dynamic_count;
        if (nodes > MOST_NODES)
            return error_at(resolver->error, sections[i]->where,
                            "with this nodeset the cluster has more than the limit of %d nodes", MOST_NODES);
    }
    variant->nodesets = nodesets;
    return nodesets && resolve_topology(resolver, sections, nodesets) && warn_of_short_computes(resolver);
}
