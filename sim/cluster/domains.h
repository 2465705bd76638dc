/* The cluster's nodes and domains as one tree, for walking up and down.
 *
 * Its vertices are the nodes, by their numbers; then the topology's domains; and last a root, whose children are the
 * top domains and the nodes that are in no domain. Children are in order of their first nodes, which breaks all ties.
 */
#ifndef CLUSTER_DOMAINS_H
#define CLUSTER_DOMAINS_H

#include "model/variant.h"

enum { LEVEL_ROOT = MOST_LEVELS };

struct tree_vertex {
    uint32_t parent; /* SIM_NONE for the root */
    uint32_t level;
    uint32_t first_child, child_count; /* in `children` */
    uint32_t first_leaf, leaf_count;   /* its nodes, in `leaves` */
    uint32_t first_node;               /* the lowest of them */
    uint32_t weight;                   /* that of the lightest */
};

struct vertex_list {
    const uint32_t *items;
    uint32_t count;
};

struct domain_tree {
    struct tree_vertex *vertices;
    uint32_t node_count,
        root; /* a parent's number is below those of its children that are domains, but for the root's */
    uint32_t *children, *leaves;
    struct vertex_list levels[MOST_LEVELS];
    struct vertex_list lowest; /* the domains that hold nodes directly */
};

/* The tree lives in the arena. NULL when out of memory. */
struct domain_tree *domain_tree_create(const struct variant *variant, uint32_t node_count, struct arena *arena);

static inline struct vertex_list domain_children(const struct domain_tree *tree, uint32_t vertex)
{
    return (struct vertex_list){tree->children + tree->vertices[vertex].first_child,
                                tree->vertices[vertex].child_count};
}

static inline struct vertex_list domain_nodes(const struct domain_tree *tree, uint32_t vertex)
{
    return (struct vertex_list){tree->leaves + tree->vertices[vertex].first_leaf, tree->vertices[vertex].leaf_count};
}

/* The domain of that level in which the vertex lies; the root if there is none. */
static inline uint32_t domain_at(const struct domain_tree *tree, uint32_t vertex, uint32_t level)
{
    while (vertex != tree->root && tree->vertices[vertex].level != level)
        vertex = tree->vertices[vertex].parent;
    return vertex;
}

static inline bool domain_holds(const struct domain_tree *tree, uint32_t domain, uint32_t vertex)
{
    return tree->vertices[vertex].first_leaf - tree->vertices[domain].first_leaf < tree->vertices[domain].leaf_count;
}

/* The smallest domain that holds both the vertex and the node. */
static inline uint32_t domain_widen(const struct domain_tree *tree, uint32_t vertex, uint32_t node)
{
    while (!domain_holds(tree, vertex, node))
        vertex = tree->vertices[vertex].parent;
    return vertex;
}

#endif
