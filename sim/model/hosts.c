#include "model/hosts.h"

#include "base/host_list.h"
#include "model/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_id(const void *id, const void *nodeset)
{
    return strcmp(id, ((const struct nodeset *)nodeset)->name);
}

uint32_t variant_nodeset_named(const struct variant *variant, struct slice name)
{
    char id[MOST_NAME_BYTES + 1];
    snprintf(id, sizeof id, "%.*s", SLICE_ARGUMENTS(name));
    const struct nodeset *found = bsearch(id, variant->nodesets, variant->nodeset_count, sizeof *found, compare_id);
    return found ? (uint32_t)(found - variant->nodesets) : SIM_NONE;
}

static int compare_host(const void *name, const void *host)
{
    return strcmp(name, ((const struct named_host *)host)->name);
}

uint32_t variant_node_named(const struct variant *variant, const char *host)
{
    const struct named_host *named =
        variant->host_count ? bsearch(host, variant->hosts, variant->host_count, sizeof *named, compare_host) : NULL;
    if (named)
        return named->node;
    const char *dash = strrchr(host, '-');
    struct host_numbers number;
    if (!dash || !host_numbers_parse(slice_of(dash + 1), &number))
        return SIM_NONE;
    const uint32_t set = variant_nodeset_named(variant, (struct slice){host, (size_t)(dash - host)});
    return set != SIM_NONE && number.low < variant->first_node[set + 1] - variant->first_node[set]
               ? variant->first_node[set] + (uint32_t)number.low
               : SIM_NONE;
}
