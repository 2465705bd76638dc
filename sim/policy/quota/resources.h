/* Which resources a run has to count, and how much of them the cluster can come to have. Kueue counts every resource
 * that a quota covers (pkg/resources/requests.go); one that can never decide anything is left out here, for speed.
 *
 * Invariant: counting a resource that is left out would change no decision. */
#ifndef POLICY_QUOTA_RESOURCES_H
#define POLICY_QUOTA_RESOURCES_H

#include "policy/quota/state.h"

/* The resources that can decide something. Left out are those that the scenario excludes or no job asks for, and those
 * that are the same multiple of another in every request, quota and limit, as when all come from the ratio rule. */
resource_set resources_that_count(const struct quota_run *run);

/* What a job asks of a type in one resource, given its demand there. A countable that its team's quota on the type
 * never names is not counted. */
int64_t resources_demand(const struct sim *sim, sim_job job, uint32_t type, const struct sim_amounts *demand,
                         uint32_t resource);

/* What the nodes of a type hold if every node that can be of that type is. */
struct sim_amounts resources_at_most(const struct sim *sim, uint32_t type);

#endif
