/* A site's racks, blocks or switches, as the `topology` of its nodesets. */
#ifndef INPUT_IMPORT_DOMAINS_H
#define INPUT_IMPORT_DOMAINS_H

#include "input/import/importer.h"

struct imported_domain {
    const char *level, *name; /* as the scenario writes them; no other domain of the level has the name */
    const char *levels;       /* its own and those above it; the nodes of a nodeset must agree in this */
    const struct imported_domain *parent;
    uint32_t depth; /* 0 at the top */
};

/* A new domain, which lasts as long as the import; NULL when out of memory. `parent` may be NULL. `taken` holds the
 * names so far. It starts zeroed, and the caller frees it. */
const struct imported_domain *import_domain(struct importer *importer, struct names *taken,
                                            const struct imported_domain *parent, const char *level, const char *name);

/* Sets the nodeset's `topology` from the lowest domain of each of its nodes, in their order. */
void import_write_topology(struct importer *importer, struct outline_section *nodeset,
                           const struct imported_domain *const *domains, size_t node_count);

#endif
