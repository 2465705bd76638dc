/* Whether a job fits, without choosing its nodes.
 *
 * A layout's task groups are nested, so it fits if, for each task group, there is room for that task group's tasks and
 * all larger ones.
 */
#ifndef CLUSTER_FIT_H
#define CLUSTER_FIT_H

#include "cluster/cluster.h"

/* Room for tasks of the task group on ready nodes, or on booting ones too. Counting may stop at `enough`. */
uint64_t fit_room(struct cluster *cluster, const struct job_layout *layout, uint32_t task_group, enum node_reach reach,
                  uint64_t enough);

/* Whether the job would fit on those nodes with room for `extra` tasks elsewhere, whatever it asks of the topology. */
bool fit_with(struct cluster *cluster, const struct job_layout *layout, enum node_reach reach, uint64_t extra);

bool fit_on_nodes(struct cluster *cluster, const struct job_layout *layout, enum node_reach reach);

static inline bool fit_now(struct cluster *cluster, const struct job_layout *layout, enum node_reach reach)
{
    if (cluster->places)
        return layout->tasks <= cluster->free_places;
    return layout->refused_at[reach] != cluster->gains && fit_on_nodes(cluster, layout, reach);
}

/* Whether what is free where the job may go, with all the nodes that are missing there, adds up to what it asks for. */
bool fit_in_total(struct cluster *cluster, const struct job_layout *layout);

#endif
