#include "input/import/slurm/hosts.h"

#include "base/units.h"
#include "model/limits.h"

enum { MOST_LISTED_HOSTS = 20 * MOST_NODES };

struct host_walk {
    struct slurm_site *site;
    struct where where;
    host_visitor *visit;
    void *context;
};

bool site_count_hosts(struct slurm_site *site, size_t count, struct where where)
{
    site->hosts_listed += count;
    return site->hosts_listed <= MOST_LISTED_HOSTS ||
           fail_at(site->importer->error, where, "the lists name more than %d nodes in all, which is the limit",
                   MOST_LISTED_HOSTS);
}

static bool visit_host(void *context, const char *host)
{
    const struct host_walk *walk = context;
    if (!site_count_hosts(walk->site, 1, walk->where))
        return false;
    walk->visit(walk->context, host);
    return !import_failed(walk->site->importer);
}

void host_list_visit(struct slurm_site *site, struct slice list, struct where where, host_visitor *visit, void *context)
{
    struct host_walk walk = {.site = site, .where = where, .visit = visit, .context = context};
    for (struct slice item; !import_failed(site->importer) && host_list_next(&list, &item);) {
        const enum host_list_result result =
            item.length ? host_list_expand(item, MOST_NODES, visit_host, &walk) : HOSTS_VISITED;
        if (result == HOSTS_TOO_MANY)
            fail_at(site->importer->error, where, "more than %d nodes, which is the limit", MOST_NODES);
        else if (result == HOSTS_MALFORMED)
            fail_at(site->importer->error, where, "\"%.*s\" is no list of nodes; write such as gpu-[0-3,7]",
                    SLICE_ARGUMENTS(item));
    }
}

struct slice host_stem(struct slice name)
{
    while (name.length && is_digit(name.text[name.length - 1]))
        name.length--;
    name.length -= name.length && name.text[name.length - 1] == '-';
    return name;
}

struct slice host_shared_stem(struct slice a, struct slice b)
{
    size_t shared = 0;
    while (shared < a.length && shared < b.length && a.text[shared] == b.text[shared])
        shared++;
    return shared == a.length ? a : host_stem((struct slice){a.text, shared});
}
