/* Which groups of nodes a request accepts, and what one of their nodes holds of it. */
#ifndef CLUSTER_SITES_H
#define CLUSTER_SITES_H

#include "cluster/cluster.h"
#include "model/trace.h"

/* The tests that a group must pass, in order. */
enum hurdle { HURDLE_STORAGE, HURDLE_TYPE, HURDLE_MODEL, HURDLE_MIG, HURDLE_SIZE, HURDLE_COUNT };

/* The first test that the group fails, or HURDLE_SIZE if it passes all before that. Then *site is filled in, but for
 * its room. */
enum hurdle site_consider(const struct cluster *cluster, const struct trace *trace, const struct request *request,
                          uint32_t group, struct site *site);

/* How many of the layout's largest tasks an empty node of the site holds. */
uint32_t site_room(const struct cluster *cluster, const struct layout *layout, const struct site *site);

#endif
