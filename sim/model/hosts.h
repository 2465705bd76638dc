/* Finding a variant's nodes by name. */
#ifndef MODEL_HOSTS_H
#define MODEL_HOSTS_H

#include "model/variant.h"

/* The nodeset with that ID, or SIM_NONE. */
uint32_t variant_nodeset_named(const struct variant *variant, struct slice name);

/* The node with that name from its nodeset's `hosts`, or with the name ID-NUMBER; SIM_NONE if there is none. */
uint32_t variant_node_named(const struct variant *variant, const char *host);

#endif
