/* The node selector: whether a job fits, and on which nodes, now or at a time that a policy has in mind.
 *
 * The policy says which nodes the job may use and what is free on each. The selector adds what holds across nodes, such
 * as "all tasks in one rack", so a policy must never add up room by itself. Nothing is started or changed. */
#ifndef SIMCLUSTER_SELECT_H
#define SIMCLUSTER_SELECT_H

#include "node_set.h"

struct sim;
struct sim_span;

/* What one node offers to one job. */
struct sim_vacancy {
    uint32_t tasks;                    /* how many of the job's largest tasks it has room for */
    int32_t free[SIM_BASIC_RESOURCES]; /* what the rule ranks it by; Slurm's rules read only the CPUs */
};

enum sim_select_rule {
    SIM_SELECT_PLACEMENT,    /* the scenario's `placement` */
    SIM_SELECT_CONS_TRES,    /* Slurm's best fit over runs of neighbouring nodes */
    SIM_SELECT_LEAST_LOADED, /* Slurm's LLN: the nodes with the most free CPUs */
    SIM_SELECT_TREE,         /* Slurm's topology/tree; a job stays below one top switch */
    SIM_SELECT_BLOCK,        /* Slurm's topology/block; a job waits until its blocks have room */
};

/* A view of the cluster. It is read during the call only. */
struct sim_availability {
    /* The nodes that the job may use. Each must have room for at least one task, so that most questions are answered
     * by counting bits. Nodes that are off may be among them; the selector does not ask the provider. */
    const sim_node_word *nodes;
    /* Asked only about those nodes, perhaps more than once. It must not call the selector. */
    struct sim_vacancy (*vacancy)(void *context, uint32_t node);
    void *context;
    uint32_t most_tasks; /* no node has room for more; 0 if that is not known */
    enum sim_select_rule rule;
    sim_time at; /* when the job would start; earlier times mean now. It matters only to a preference for a time. */

    uint32_t most_switches; /* under the tree, a choice on more leaf switches than this does not fit; 0 for any */
    bool tree_of_22_05;     /* the tree chooses as in Slurm 22.05, and not as in 26.11 */
    /* Under blocks, Slurm's BlockSizes: rising, and each the first times a power of two. None for Slurm's default. */
    const uint32_t *block_sizes;
    uint32_t block_size_count;
    /* May be NULL. Those nodes of the view that are in this set and in one nodeset have the same vacancy, so the
     * selector may ask about just one of them. */
    const sim_node_word *alike;
};

struct sim_selection {
    const struct sim_span *spans; /* in order of nodes, as sim_start_on() takes them */
    uint32_t span_count;
    const sim_node_word *nodes; /* the same nodes as a set */
};

/* Whether sim_select_nodes() would succeed. */
bool sim_select_fits(struct sim *sim, sim_job job, const struct sim_availability *view);

/* The nodes that the view's rule gives the job, or NULL if it does not fit. The result belongs to the run, and holds
 * until the next call of this function. */
const struct sim_selection *sim_select_nodes(struct sim *sim, sim_job job, const struct sim_availability *view);

#endif
