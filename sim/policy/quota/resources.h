/* Which resources a run has to count, and how much of them the cluster can come to have. Kueue counts every resource
 * that a quota covers (pkg/resources/requests.go); one that can never decide anything is left out here, for speed.
 *
 * Invariant: counting a resource that is left out would change no decision. */
#ifndef POLICY_QUOTA_RESOURCES_H
#define POLICY_QUOTA_RESOURCES_H

#include "policy/quota/state.h"

/* A bit for each enum sim_resource that can decide something. Left out are those that no job asks for, and those
 * that are the same multiple of another in every request, quota and limit, as when all come from the ratio rule. */
unsigned resources_that_count(const struct quota_run *run);

/* What the nodes of a type hold if every node that can be of that type is. */
struct sim_amounts resources_at_most(const struct sim *sim, uint32_t type);

#endif
