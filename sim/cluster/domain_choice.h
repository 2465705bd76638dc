/* Choosing among domains, as Kueue's topology-aware scheduling does (pkg/cache/scheduler/tas_flavor_snapshot.go,
 * findTopologyAssignment).
 *
 * 1. Take the tightest domain that holds the job, at its level or, for a preference, above; else share it out over the
 *    top level.
 * 2. Go down, sharing the whole job out afresh over the children of all chosen domains.
 * 3. Within each domain so reached, choose nodes. Kueue's own rule uses up the least room first. Any other rule stops
 *    step 2 at the level that the job names, and makes its usual choice there. */
#ifndef CLUSTER_DOMAIN_CHOICE_H
#define CLUSTER_DOMAIN_CHOICE_H

#include "cluster/room.h"
#include "cluster/select.h"

struct domain_share {
    uint32_t vertex, first_node, weight;
    uint32_t given;       /* slices; in step 3, tasks */
    int64_t slices, room; /* that it could take */
    int64_t sooner;       /* how much of the room comes without waiting for a boot */
};

/* Adds the job's nodes to the selection, or returns false if `room` does not suffice. `sooner` is NULL, or the part of
 * `room` that is to be used first. The selection's view is asked only for vacancies. */
bool domain_choose(const struct selection *selection, const int64_t *room, const int64_t *sooner);

#endif
