#include "input/import/domains.h"

#include "model/limits.h"

#include <string.h>

enum { LONGEST_NAME = 200 };

static const char *plain_name(struct importer *importer, const char *name)
{
    struct text plain = {0};
    for (size_t i = 0; i < LONGEST_NAME && name[i]; i++)
        text_append(&plain, (unsigned char)name[i] <= ' ' || strchr(",:|=;#", name[i]) ? "_" : name + i, 1);
    text_append(&plain, "_", !name[0]);
    return import_keep(importer, &plain);
}

static bool take_name(struct importer *importer, struct names *taken, const char *level, const char *name)
{
    const char *key = import_printf(importer, "%s %s", level, name);
    const size_t known = taken->texts.count;
    const uint32_t index = names_intern(taken, key, strlen(key));
    return !import_allocated(importer, index != NO_NAME) || index == known || import_failed(importer);
}

/* Two blocks may each have a rack-1. The later is then called after its block too, or else numbered. */
static const char *unused_name(struct importer *importer, struct names *taken, const struct imported_domain *domain)
{
    if (take_name(importer, taken, domain->level, domain->name))
        return domain->name;
    const char *name = domain->name;
    if (domain->parent)
        name = plain_name(importer, import_printf(importer, "%s/%s", domain->parent->name, domain->name));
    for (size_t number = taken->texts.count; !take_name(importer, taken, domain->level, name); number++)
        name = import_printf(importer, "%s-%zu", domain->name, number);
    return name;
}

const struct imported_domain *import_domain(struct importer *importer, struct names *taken,
                                            const struct imported_domain *parent, const char *level, const char *name)
{
    struct imported_domain domain = {.level = plain_name(importer, level),
                                     .name = plain_name(importer, name),
                                     .parent = parent,
                                     .depth = parent ? parent->depth + 1 : 0};
    domain.levels = parent ? import_printf(importer, "%s,%s", parent->levels, domain.level) : domain.level;
    domain.name = unused_name(importer, taken, &domain);
    const struct imported_domain *kept = arena_copy(&importer->arena, &domain, 1, sizeof domain);
    import_allocated(importer, kept);
    return kept;
}

static const struct imported_domain *at_depth(const struct imported_domain *domain, uint32_t depth)
{
    while (domain->depth > depth)
        domain = domain->parent;
    return domain;
}

/* Without names, the last size repeats by itself. */
static void write_level(const struct imported_domain *const *domains, size_t node_count, uint32_t depth, bool named,
                        struct text *out)
{
    size_t previous = 0, repeats = 0;
    text_printf(out, "%s%s:", depth ? ", " : "", at_depth(domains[0], depth)->level);
    for (size_t first = 0, end = 0; first < node_count; first = end) {
        const struct imported_domain *domain = at_depth(domains[first], depth);
        while (end < node_count && at_depth(domains[end], depth) == domain)
            end++;
        if (!named && end - first == previous) {
            repeats++;
            continue;
        }
        for (; repeats; repeats--)
            text_printf(out, " %zu", previous);
        previous = end - first;
        text_printf(out, " %s%s%zu", named ? domain->name : "", named ? "=" : "", previous);
    }
}

/* The levels above `named_depth` keep their names. */
static const char *topology_text(struct importer *importer, const struct imported_domain *const *domains,
                                 size_t node_count, uint32_t named_depth)
{
    struct text text = {0};
    for (uint32_t depth = 0; depth <= domains[0]->depth; depth++)
        write_level(domains, node_count, depth, depth < named_depth, &text);
    return import_keep(importer, &text);
}

void import_write_topology(struct importer *importer, struct outline_section *nodeset,
                           const struct imported_domain *const *domains, size_t node_count)
{
    if (!node_count || !domains[0] || import_failed(importer))
        return;
    const size_t longest = MOST_SCENARIO_LINE_BYTES - sizeof "topology = ";
    uint32_t named_depth = domains[0]->depth + 1;
    const char *text = topology_text(importer, domains, node_count, named_depth);
    while (strlen(text) > longest && named_depth)
        text = topology_text(importer, domains, node_count, --named_depth);
    if (strlen(text) > longest)
        fail_at(importer->error, nodeset->where,
                "the topology of nodeset %s has too many pieces for a line of %d bytes, which is the limit; import "
                "without the topology",
                nodeset->name, MOST_SCENARIO_LINE_BYTES);
    else if (named_depth <= domains[0]->depth)
        import_note(importer, NOTE_WARNING, nodeset->where,
                    "the domains of nodeset %s have too many names for a line, so from level %s down they have none; "
                    "one that is in several pieces or nodesets then counts as several",
                    nodeset->name, at_depth(domains[0], named_depth)->level);
    outline_set(&importer->outline, nodeset, "topology", nodeset->where, "%s", text);
}
