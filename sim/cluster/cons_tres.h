/* Slurm's choice of nodes without a topology: select/cons_tres's best fit over runs of neighbouring nodes, and its
 * least-loaded variant (src/plugins/select/cons_tres/job_test.c, _eval_nodes and _eval_nodes_lln).
 *
 * Nodes that are up go before those that are off, and within each, lighter nodesets go before heavier ones. */
#ifndef CLUSTER_CONS_TRES_H
#define CLUSTER_CONS_TRES_H

#include "cluster/select.h"

uint32_t cons_tres_take(const struct selection *selection, struct node_subset nodes, uint32_t tasks);
uint32_t cons_tres_take_least_loaded(const struct selection *selection, struct node_subset nodes, uint32_t tasks);

#endif
