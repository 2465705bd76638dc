/* The names of nodes: a nodeset's `hosts`, and the lists in which reservations and events name nodes. */
#include "input/scenario/resolver.h"

#include "base/host_list.h"
#include "input/scenario/value.h"
#include "model/hosts.h"
#include "model/limits.h"

#include <stdio.h>
#include <string.h>

struct host_reader {
    struct resolver *resolver;
    const struct setting *setting;
    uint32_t nodeset, named; /* while a nodeset's own names are read */
    VECTOR(struct host_range) ranges;
};

static uint32_t size_of(const struct nodeset *nodeset)
{
    return nodeset->static_count + nodeset->dynamic_count;
}

static bool count_name(struct host_reader *reader)
{
    return ++reader->resolver->hosts_listed <= MOST_LISTED_HOST_NAMES ||
           error_at(reader->resolver->error, reader->setting->where,
                    "the lists name more than %d hosts in all, which is the limit", MOST_LISTED_HOST_NAMES);
}

static bool visit_item(struct host_reader *reader, struct slice item, bool (*visit)(void *context, const char *host))
{
    const enum host_list_result result = host_list_expand(item, MOST_NODES, visit, reader);
    if (result == HOSTS_MALFORMED)
        return error_at(reader->resolver->error, reader->setting->where,
                        "\"%.*s\" is no list of nodes; write such as gpu-[0-3,7]", SLICE_ARGUMENTS(item));
    if (result == HOSTS_TOO_MANY)
        return error_at(reader->resolver->error, reader->setting->where, "more than %d nodes, which is the limit",
                        MOST_NODES);
    return result == HOSTS_VISITED;
}

/* ---- A nodeset's own names ---- */

/* A variant may have fewer nodes than names. The names that are left over stand for no node. */
static bool add_host(void *context, const char *host)
{
    struct host_reader *reader = context;
    struct resolver *resolver = reader->resolver;
    const uint32_t index = names_intern(&resolver->host_names, host, strlen(host)), number = reader->named++;
    if (index < resolver->host_nodes.count)
        return error_at(resolver->error, reader->setting->where, "the host %s is listed twice; keep one", host);
    const bool exists = number < size_of(&resolver->variant->nodesets[reader->nodeset]);
    if (index == NO_NAME ||
        !VECTOR_PUSH(resolver->host_nodes, exists ? resolver->first_node[reader->nodeset] + number : SIM_NONE))
        return error_no_memory(resolver->error);
    return index < MOST_NODES ||
           error_at(resolver->error, reader->setting->where, "more than %d hosts, which is the limit", MOST_NODES);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct named_host *)left)->name, ((const struct named_host *)right)->name);
}

/* A run looks up the recorded nodes of jobs. */
static bool keep_hosts(struct resolver *resolver)
{
    const uint32_t count = (uint32_t)resolver->host_nodes.count;
    struct named_host *hosts = resolver_array(resolver, count, sizeof *hosts);
    if (!hosts)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        hosts[i] = (struct named_host){arena_string(resolver->arena, resolver->host_names.texts.items[i]),
                                       resolver->host_nodes.items[i]};
        if (!hosts[i].name)
            return error_no_memory(resolver->error);
    }
    qsort(hosts, count, sizeof *hosts, by_name);
    resolver->variant->first_node = resolver->first_node;
    resolver->variant->hosts = hosts;
    resolver->variant->host_count = count;
    return true;
}

bool resolve_hosts(struct resolver *resolver)
{
    uint32_t count;
    const struct section *const *sections = settings_of_kind(&resolver->variant->settings, "nodeset", &count);
    resolver->first_node = resolver_array(resolver, count + 1, sizeof *resolver->first_node);
    resolver->named_nodes = resolver_array(resolver, count, sizeof *resolver->named_nodes);
    if (!resolver->first_node || !resolver->named_nodes)
        return false;
    for (uint32_t set = 0; set < count; set++) {
        struct host_reader reader = {resolver, section_setting(sections[set], "hosts"), .nodeset = set};
        resolver->first_node[set + 1] = resolver->first_node[set] + size_of(&resolver->variant->nodesets[set]);
        for (struct slice list = slice_of(reader.setting ? reader.setting->text : ""), item;
             host_list_next(&list, &item);)
            if (item.length && !visit_item(&reader, item, add_host))
                return false;
        resolver->named_nodes[set] = reader.named;
    }
    return keep_hosts(resolver);
}

/* ---- Lists of nodes ---- */

static bool add_range(struct host_reader *reader, uint32_t first, uint32_t count)
{
    struct host_range *last = reader->ranges.count ? &reader->ranges.items[reader->ranges.count - 1] : NULL;
    if (reader->ranges.count && last->first + last->count == first) {
        last->count += count;
        return true;
    }
    return !count || VECTOR_PUSH(reader->ranges, (struct host_range){first, count}) ||
           error_no_memory(reader->resolver->error);
}

/* Whether ID-low to ID-high are nodes that have no names of their own. */
static bool are_numbered(const struct resolver *resolver, uint32_t set, struct host_numbers numbers)
{
    return set != SIM_NONE && numbers.low >= resolver->named_nodes[set] &&
           numbers.high < size_of(&resolver->variant->nodesets[set]);
}

static bool refuse_host(const struct host_reader *reader, const char *host, uint32_t set)
{
    const struct resolver *resolver = reader->resolver;
    const struct setting *setting = reader->setting;
    if (set != SIM_NONE && !resolver->named_nodes[set])
        return error_at(resolver->error, setting->where, "%s names %s, but nodeset %s has %u nodes, numbered from 0",
                        setting->name, host, resolver->variant->nodesets[set].name,
                        size_of(&resolver->variant->nodesets[set]));
    struct suggestion suggestion = {.typed = host};
    for (size_t i = 0; i < resolver->host_names.texts.count; i++)
        suggestion_offer(&suggestion, resolver->host_names.texts.items[i]);
    return error_at(
        resolver->error, setting->where, "%s names %s, but there is no such node%s", setting->name, host,
        hint_of(&suggestion, "write a nodeset's ID, such names as ID-[0-3], or names from its `hosts`").text);
}

static bool add_named_node(void *context, const char *host)
{
    struct host_reader *reader = context;
    const struct resolver *resolver = reader->resolver;
    if (!count_name(reader))
        return false;
    const uint32_t known = names_find(&resolver->host_names, host, strlen(host));
    if (known != NO_NAME)
        return resolver->host_nodes.items[known] == SIM_NONE || add_range(reader, resolver->host_nodes.items[known], 1);
    uint32_t set = variant_nodeset_named(resolver->variant, slice_of(host));
    if (set != SIM_NONE)
        return add_range(reader, resolver->first_node[set], size_of(&resolver->variant->nodesets[set]));
    const char *dash = strrchr(host, '-');
    struct host_numbers number;
    if (!dash || !host_numbers_parse(slice_of(dash + 1), &number))
        return refuse_host(reader, host, SIM_NONE);
    set = variant_nodeset_named(resolver->variant, (struct slice){host, (size_t)(dash - host)});
    return are_numbered(resolver, set, number) ? add_range(reader, resolver->first_node[set] + (uint32_t)number.low, 1)
                                               : refuse_host(reader, host, set);
}

/* Takes ID-[a-b,c] by its ranges, since such a list may stand for very many names. False if it is not of that form. */
static bool add_numbered_nodes(struct host_reader *reader, struct slice item)
{
    const struct resolver *resolver = reader->resolver;
    const char *open = memchr(item.text, '[', item.length), *last = item.text + item.length - 1;
    if (resolver->host_nodes.count || !open || open == item.text || open[-1] != '-' || *last != ']' || last == open + 1)
        return false;
    const uint32_t set =
        variant_nodeset_named(resolver->variant, (struct slice){item.text, (size_t)(open - 1 - item.text)});
    struct host_numbers numbers;
    for (struct slice ranges = {open + 1, (size_t)(last - open - 1)}, range; slice_next(&ranges, ',', &range);)
        if (!host_numbers_parse(range, &numbers) || !are_numbered(resolver, set, numbers) ||
            !add_range(reader, resolver->first_node[set] + (uint32_t)numbers.low,
                       (uint32_t)(numbers.high - numbers.low + 1)))
            return false;
    return true;
}

static int by_first_node(const void *left, const void *right)
{
    const struct host_range *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static uint32_t merge_ranges(struct host_range *ranges, size_t count)
{
    if (!count)
        return 0;
    qsort(ranges, count, sizeof *ranges, by_first_node);
    struct host_range *last = ranges;
    for (size_t i = 1; i < count; i++) {
        const uint32_t end = ranges[i].first + ranges[i].count;
        if (ranges[i].first > last->first + last->count)
            *++last = ranges[i];
        else if (end > last->first + last->count)
            last->count = end - last->first;
    }
    return (uint32_t)(last - ranges) + 1;
}

const struct host_range *resolve_host_list(struct resolver *resolver, const struct setting *setting, uint32_t *count)
{
    struct host_reader reader = {.resolver = resolver, .setting = setting};
    bool read = true;
    for (struct slice list = slice_of(setting->text), item; read && host_list_next(&list, &item);) {
        if (slice_is_word(item, "all") && variant_nodeset_named(resolver->variant, item) == SIM_NONE)
            read = add_range(&reader, 0, resolver->first_node[resolver->variant->nodeset_count]);
        else if (item.length && !add_numbered_nodes(&reader, item))
            read = visit_item(&reader, item, add_named_node);
    }
    *count = read ? merge_ranges(reader.ranges.items, reader.ranges.count) : 0;
    const struct host_range *ranges =
        read ? arena_copy(resolver->arena, reader.ranges.items, *count, sizeof *ranges) : NULL;
    if (read && !ranges)
        error_no_memory(resolver->error);
    VECTOR_FREE(reader.ranges);
    return ranges;
}
