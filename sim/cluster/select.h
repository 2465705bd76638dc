/* The node selector: whether a job fits in a view of the cluster, and on which nodes.
 *
 * A view gives the nodes that a job may use and the room on each, now or at any other time. Every task counts as large
 * as the job's largest. fit.h and place.h answer the same questions about the present from the cluster's indexes, and
 * a property test holds their answers equal to these. */
#ifndef CLUSTER_SELECT_H
#define CLUSTER_SELECT_H

#include "cluster/cluster.h"

struct node_choice {
    VECTOR(struct sim_span) spans; /* in order of nodes, once the choice is complete */
    sim_node_word *nodes;          /* the same as a set */
};

/* Working memory. Running out of memory, here and below, sets the cluster's flag. */
struct selector {
    struct cluster *cluster;
    size_t words; /* of a set of nodes */

    struct node_choice own, for_policy; /* two, so that the engine's questions leave a policy's answer alone */
    struct sim_selection published;     /* `for_policy` in the public form */

    sim_node_word *narrowed, *round;
    VECTOR(struct ranked_node) ranked;
    struct node_resources trial; /* what ranked nodes would have free; made on demand */
    struct cons_tres *cons_tres; /* made on demand */
};

/* One choice in progress, as a rule sees it. */
struct selection {
    struct selector *selector;
    const struct job_layout *layout;
    const struct sim_availability *view;
    const struct selection_rule *rule;
    struct node_choice *choice;
    const int64_t *room; /* NULL, or by node, in place of the tasks of the view's vacancies */
};

/* The selector lives in the cluster's arena. NULL when out of memory, which selector_free() accepts. */
struct selector *selector_create(struct cluster *cluster);
void selector_free(struct selector *selector);

bool select_fits(struct selector *selector, const struct job_layout *layout, const struct sim_availability *view);

/* Makes the choice, or returns false if the job does not fit. */
bool select_nodes(struct selector *selector, const struct job_layout *layout, const struct sim_availability *view,
                  struct node_choice *choice);

/* The room for a job that goes by domains, as tables; see room.h. */
struct room_view {
    const int64_t *ready, *up;     /* on ready nodes, and on booting ones too; they may be the same table */
    bool new_nodes;                /* nodes that the provider would supply count as well, */
    const sim_node_word *withheld; /* but for these, if it is not NULL */
    struct sim_vacancy (*vacancy)(void *context, uint32_t node); /* only what is free is read */
    void *context;
};

/* The same two questions, under the scenario's placement. */
bool select_fits_in(struct selector *selector, const struct job_layout *layout, const struct room_view *view);
bool select_nodes_in(struct selector *selector, const struct job_layout *layout, const struct room_view *view,
                     struct node_choice *choice);

/* The cluster as it is, within the reach. */
struct room_view select_present(struct cluster *cluster, const struct job_layout *layout, enum node_reach reach);

/* The choice `for_policy` in its public form. */
static inline const struct sim_selection *selector_publish(struct selector *selector)
{
    const struct node_choice *choice = &selector->for_policy;
    selector->published = (struct sim_selection){choice->spans.items, (uint32_t)choice->spans.count, choice->nodes};
    return &selector->published;
}

/* For rules: adds `count` nodes in a row, each with that many tasks. A node may be added more than once. */
void selection_add(const struct selection *selection, uint32_t first, uint32_t count, uint32_t tasks);

static inline struct sim_vacancy selection_vacancy(const struct selection *selection, uint32_t node)
{
    struct sim_vacancy vacancy = selection->view->vacancy(selection->view->context, node);
    if (selection->room)
        vacancy.tasks = (uint32_t)selection->room[node];
    else if (selection->layout->distinct && vacancy.tasks > 1)
        vacancy.tasks = 1;
    return vacancy;
}

/* The vacancy of one nodeset's alike nodes, while they are walked in order. Starts zeroed. */
struct alike_vacancy {
    uint32_t nodeset_end;
    struct sim_vacancy vacancy;
};

/* The node is one of the view's alike ones, and comes after those that were visited before. */
static inline void selection_visit_alike(const struct selection *selection, struct alike_vacancy *known, uint32_t node)
{
    if (node < known->nodeset_end)
        return;
    const struct cluster *cluster = selection->selector->cluster;
    const struct nodeset_state *nodeset = &cluster->nodesets[cluster->resources.nodes[node].nodeset];
    *known = (struct alike_vacancy){nodeset->first_node + nodeset->node_count, selection_vacancy(selection, node)};
}

/* For a node of the view, which is known to have some. */
static inline uint32_t selection_room(const struct selection *selection, uint32_t node)
{
    return selection->layout->distinct ? 1 : selection_vacancy(selection, node).tasks;
}

#endif
