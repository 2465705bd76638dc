/* A nodeset's `topology`: `block: 16, rack: 4`, or with uneven or named domains, `rack: 18 17 18` and `leaf: a=8 b=6`.
 */
#include "input/scenario/resolver.h"

#include "base/units.h"
#include "input/scenario/value.h"
#include "model/limits.h"

#include <assert.h>
#include <string.h>

#define EXAMPLE "block: 16, rack: 4"

/* How far the sizes of one level have been dealt out. */
struct level_cursor {
    uint32_t level;
    struct slice sizes; /* those not yet used */
    struct slice name;  /* of the current domain; may be empty */
    uint32_t size, left;
    uint32_t domain, number;
    bool uniform;
};

struct topology_builder {
    struct resolver *resolver;
    struct topology *topology;
    VECTOR(struct topology_domain) domains;
    VECTOR(struct topology_run) runs;
    struct names names;       /* "LEVEL NAME" of named domains */
    VECTOR(uint32_t) by_name; /* their domains */

    const struct nodeset *nodeset;
    struct where where;
    struct level_cursor cursors[MOST_LEVELS];
};

static const char *name_of(const struct topology_builder *builder, const struct level_cursor *cursor)
{
    return builder->topology->level_names[cursor->level];
}

static bool is_plain_name(struct slice name)
{
    for (size_t i = 0; i < name.length; i++)
        if ((unsigned char)name.text[i] <= ' ' || strchr(",:|=", name.text[i]))
            return false;
    return name.length && name.length <= MOST_NAME_BYTES;
}

/* Moves to the next size; the last one repeats. */
static bool next_size(const struct topology_builder *builder, struct level_cursor *cursor)
{
    struct slice item = {0}, size;
    while (!item.length && slice_next(&cursor->sizes, ' ', &item))
        continue;
    if (!item.length && cursor->name.length)
        return error_at(builder->resolver->error, builder->where,
                        "the named domains of level %s hold fewer than the %u nodes of nodeset %s; name the rest too",
                        name_of(builder, cursor), builder->nodeset->static_count + builder->nodeset->dynamic_count,
                        builder->nodeset->name);
    if (!item.length && cursor->size)
        return true;
    const char *equals = item.length ? memchr(item.text, '=', item.length) : NULL;
    cursor->name = (struct slice){item.text, equals ? (size_t)(equals - item.text) : 0};
    size = equals ? (struct slice){equals + 1, item.length - cursor->name.length - 1} : item;
    int64_t count = 0;
    if (!integer_parse(size, &count) || count < 1 || count > MOST_NODES || (equals && !is_plain_name(cursor->name)))
        return error_at(builder->resolver->error, builder->where,
                        "level %s needs numbers of nodes from 1 to %d, as in " EXAMPLE "; \"%.*s\" is not one",
                        name_of(builder, cursor), MOST_NODES, SLICE_ARGUMENTS(item));
    cursor->size = (uint32_t)count;
    return true;
}

static bool add_level(struct topology_builder *builder, struct slice item, struct level_list *list)
{
    struct topology *topology = builder->topology;
    struct error *error = builder->resolver->error;
    struct slice name, sizes;
    split_pair(item, &name, &sizes);
    if (!is_plain_name(name) || !sizes.length)
        return error_at(error, builder->where,
                        "\"%.*s\" is not a level and its size; write levels from the top, as in " EXAMPLE,
                        SLICE_ARGUMENTS(item));
    uint32_t level = topology_level(topology, name);
    if (level == LEVEL_NODE)
        return error_at(error, builder->where, "the node is always the lowest level; leave \"%.*s\" out",
                        SLICE_ARGUMENTS(item));
    if (level != SIM_NONE && level_height(list, level) != SIM_NONE)
        return error_at(error, builder->where, "the level %.*s is given twice; keep one", SLICE_ARGUMENTS(name));
    if (level == SIM_NONE && topology->level_count == MOST_LEVELS)
        return error_at(error, builder->where, "the cluster has more than the limit of %d topology levels",
                        MOST_LEVELS - 1);
    if (level == SIM_NONE) {
        level = topology->level_count++;
        topology->level_names[level] = arena_text(builder->resolver->arena, name.text, name.length);
        if (!topology->level_names[level])
            return error_no_memory(error);
    }
    builder->cursors[list->count] = (struct level_cursor){.level = level,
                                                          .sizes = sizes,
                                                          .uniform = !memchr(sizes.text, ' ', sizes.length) &&
                                                                     !memchr(sizes.text, '=', sizes.length)};
    list->levels[list->count++] = (uint8_t)level;
    return true;
}

/* Reads every size once, so that a mistake shows however few nodes there are. */
static bool check_sizes(const struct topology_builder *builder, uint32_t level_count, uint32_t node_count)
{
    uint32_t above = 0;
    for (const struct level_cursor *own = builder->cursors; own < builder->cursors + level_count; own++) {
        struct level_cursor cursor = *own;
        uint64_t before_last = 0;
        do {
            before_last += cursor.size;
            if (!next_size(builder, &cursor))
                return false;
        } while (cursor.sizes.length);
        if (cursor.uniform && above % cursor.size)
            return error_at(builder->resolver->error, builder->where,
                            "a %s of %u nodes is not a whole number of %s domains of %u; write levels from the top, "
                            "each a multiple of the next",
                            name_of(builder, own - 1), above, name_of(builder, own), cursor.size);
        if (before_last && before_last >= node_count)
            warn_at(builder->resolver->warnings, builder->where,
                    "level %s lists more domains than the %u nodes of nodeset %s fill", name_of(builder, own),
                    node_count, builder->nodeset->name);
        above = cursor.uniform ? cursor.size : 0;
    }
    return true;
}

/* A name that was used before at this level, in any nodeset, means the same domain. */
static bool open_domain(struct topology_builder *builder, struct level_cursor *cursor, uint32_t parent)
{
    struct resolver *resolver = builder->resolver;
    if (!next_size(builder, cursor))
        return false;
    cursor->left = cursor->size;
    cursor->domain = (uint32_t)builder->domains.count;
    const uint32_t number = cursor->number++;
    const struct topology_domain domain = {
        .name = cursor->name.length ? arena_text(resolver->arena, cursor->name.text, cursor->name.length)
                                    : arena_printf(resolver->arena, "%s/%s-%u", builder->nodeset->name,
                                                   name_of(builder, cursor), number),
        .level = cursor->level,
        .parent = parent,
        .named = cursor->name.length};
    if (domain.name && domain.named) {
        const char *key = arena_printf(&builder->names.arena, "%u %s", domain.level, domain.name);
        const uint32_t known = key ? names_intern(&builder->names, key, strlen(key)) : NO_NAME;
        if (known < builder->by_name.count) {
            cursor->domain = builder->by_name.items[known];
            return builder->domains.items[cursor->domain].parent == parent ||
                   error_at(resolver->error, builder->where,
                            "%s %s would lie in two different domains of the level above; name those too, and alike",
                            name_of(builder, cursor), domain.name);
        }
        if (known == NO_NAME || !VECTOR_PUSH(builder->by_name, cursor->domain))
            return error_no_memory(resolver->error);
    }
    return (domain.name && VECTOR_PUSH(builder->domains, domain)) || error_no_memory(resolver->error);
}

/* Opens new domains where the last ones are full. Returns how many nodes come before the next border, or 0. */
static uint32_t open_domains(struct topology_builder *builder, uint32_t level_count, uint32_t offset)
{
    uint32_t parent = SIM_NONE, count = UINT32_MAX;
    for (struct level_cursor *cursor = builder->cursors; cursor < builder->cursors + level_count; cursor++) {
        if (!cursor->left && !open_domain(builder, cursor, parent))
            return 0;
        assert(builder->domains.items);
        if (builder->domains.items[cursor->domain].parent != parent)
            return error_at(builder->resolver->error, builder->where,
                            "a %s ends before node %s-%u, in the middle of a %s; each %s must lie within one %s",
                            name_of(builder, cursor - 1), builder->nodeset->name, offset, name_of(builder, cursor),
                            name_of(builder, cursor), name_of(builder, cursor - 1));
        parent = cursor->domain;
        count = cursor->left < count ? cursor->left : count;
    }
    return count;
}

static bool add_nodeset(struct topology_builder *builder, struct nodeset *nodeset, const struct setting *setting,
                        uint32_t first_node)
{
    const uint32_t node_count = nodeset->static_count + nodeset->dynamic_count;
    builder->nodeset = nodeset;
    builder->where = setting->where;
    for (struct slice list = slice_of(setting->text), item; list_next(&list, &item);)
        if (!add_level(builder, item, &nodeset->levels))
            return false;
    const uint32_t level_count = nodeset->levels.count;
    if (!check_sizes(builder, level_count, node_count))
        return false;
    for (uint32_t offset = 0, count; level_count && offset < node_count; offset += count) {
        count = open_domains(builder, level_count, offset);
        if (!count)
            return false;
        count = count < node_count - offset ? count : node_count - offset;
        for (struct level_cursor *cursor = builder->cursors; cursor < builder->cursors + level_count; cursor++) {
            cursor->left -= count;
            builder->domains.items[cursor->domain].node_count += count;
        }
        if (!VECTOR_PUSH(builder->runs,
                         (struct topology_run){first_node + offset, count, builder->cursors[level_count - 1].domain}))
            return error_no_memory(builder->resolver->error);
    }
    return true;
}

/* A Kueue flavor has one topology, and a job on one type must mean the same by a level wherever it runs. */
static bool check_types_agree(struct resolver *resolver, const struct nodeset *nodesets)
{
    const struct nodeset **first_with = resolver_array(resolver, resolver->types.count, sizeof(const struct nodeset *));
    for (const struct nodeset *own = nodesets; first_with && own < nodesets + resolver->variant->nodeset_count; own++)
        for (uint32_t i = 0; i < own->type_count; i++) {
            const struct nodeset **first = &first_with[own->types[i].type];
            *first = *first ? *first : own;
            if (memcmp(&(*first)->levels, &own->levels, sizeof own->levels) != 0)
                return error_at(resolver->error, own->where,
                                "nodesets %s and %s both have instance type %s, so their topology must name the same "
                                "levels; the sizes may differ",
                                (*first)->name, own->name, resolver->types.items[own->types[i].type].name);
        }
    return first_with;
}

bool resolve_topology(struct resolver *resolver, const struct section *const *sections, struct nodeset *nodesets)
{
    struct topology *topology = &resolver->variant->topology;
    *topology = (struct topology){.level_names = {LEVEL_NODE_NAME}, .level_count = 1};
    struct topology_builder builder = {.resolver = resolver, .topology = topology};
    bool valid = true;
    for (uint32_t i = 0, first_node = 0; valid && i < resolver->variant->nodeset_count; i++) {
        const struct setting *setting = section_setting(sections[i], "topology");
        valid = !setting || add_nodeset(&builder, &nodesets[i], setting, first_node);
        first_node += nodesets[i].static_count + nodesets[i].dynamic_count;
    }
    topology->domain_count = (uint32_t)builder.domains.count;
    topology->run_count = (uint32_t)builder.runs.count;
    topology->domains =
        arena_copy(resolver->arena, builder.domains.items, builder.domains.count, sizeof *topology->domains);
    topology->runs = arena_copy(resolver->arena, builder.runs.items, builder.runs.count, sizeof *topology->runs);
    VECTOR_FREE(builder.domains);
    VECTOR_FREE(builder.runs);
    VECTOR_FREE(builder.by_name);
    names_free(&builder.names);
    return valid && ((topology->domains && topology->runs) || error_no_memory(resolver->error)) &&
           check_types_agree(resolver, nodesets);
}

bool resolve_span_speed(struct resolver *resolver, const struct setting *setting)
{
    const struct topology *topology = &resolver->variant->topology;
    struct slice list = slice_of(setting->text), level;
    if (!span_speeds_are_valid(list))
        return error_at(resolver->error, setting->where, "span_speed " SPAN_SPEED_FORM);
    for (double speed; span_speed_next(&list, &level, &speed);)
        if (topology_level(topology, level) == SIM_NONE)
            warn_at(resolver->warnings, setting->where,
                    "the speed for %.*s has no effect, since no nodeset's topology has that level",
                    SLICE_ARGUMENTS(level));
    return true;
}
