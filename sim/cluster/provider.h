/* Which new machines can be had: the provider's capacity by type, compute resources, and nodesets' limits. */
#ifndef CLUSTER_PROVIDER_H
#define CLUSTER_PROVIDER_H

#include "cluster/cluster.h"

/* How many more machines of the group the provider would supply now, whether or not the nodeset has room. */
uint32_t provider_left(const struct cluster *cluster, uint32_t group);

/* The nodeset's first group that can be had now, for a node that no job asked for; or SIM_NONE. */
uint32_t provider_first_group(const struct cluster *cluster, uint32_t nodeset);

/* The eligible group that a node requested for the layout in that nodeset would be of, or NULL. */
const struct eligible_group *provider_first_eligible(const struct cluster *cluster, const struct job_layout *layout,
                                                     uint32_t nodeset);

/* How many nodes could be requested for the layout in that nodeset now. */
uint32_t provider_nodes(const struct cluster *cluster, const struct job_layout *layout, uint32_t nodeset);

enum offer_scope {
    OFFER_NOW,     /* dynamic nodes that could be requested */
    OFFER_MISSING, /* every node in service with no machine, as if the provider had no limit */
    OFFER_EVER,    /* all machines, present ones too, at the best time from now on */
};

/* How many nodes of each of the layout's eligible groups could be had together, taking the eligible groups in order and
 * no more than the job can use. Valid until the next call. */
const uint32_t *provider_offer(struct cluster *cluster, const struct job_layout *layout, enum offer_scope offer);

/* The tasks that those nodes have room for. */
uint64_t provider_room(struct cluster *cluster, const struct job_layout *layout, enum offer_scope offer);

#endif
