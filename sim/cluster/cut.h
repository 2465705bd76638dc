/* Cutting a request into tasks. */
#ifndef CLUSTER_CUT_H
#define CLUSTER_CUT_H

#include "cluster/layout.h"
#include "model/trace.h"

/* How many nodes of that size the request's totals fill, or 0 if no number of them would do. */
uint32_t cut_fewest_nodes(const struct request *request, const int32_t size[]);

/* Fills in the layout's task groups, tasks and flags for `count` tasks. False if a task is larger than any node can be.
 */
bool cut_into_tasks(const struct request *request, uint32_t count, struct job_layout *layout);

#endif
