#include "cluster/domains.h"

static void link_vertices(struct domain_tree *tree, const struct variant *variant)
{
    const struct topology *topology = &variant->topology;
    const struct tree_vertex blank = {.parent = tree->root, .first_node = SIM_NONE, .weight = UINT32_MAX};
    for (uint32_t vertex = 0; vertex <= tree->root; vertex++)
        tree->vertices[vertex] = blank;
    tree->vertices[tree->root].parent = SIM_NONE;
    tree->vertices[tree->root].level = LEVEL_ROOT;
    for (uint32_t i = 0; i < topology->domain_count; i++) {
        struct tree_vertex *own = &tree->vertices[tree->node_count + i];
        own->level = topology->domains[i].level;
        own->parent =
            topology->domains[i].parent == SIM_NONE ? tree->root : tree->node_count + topology->domains[i].parent;
    }
    for (const struct topology_run *run = topology->runs; run < topology->runs + topology->run_count; run++)
        for (uint32_t node = run->first; node < run->first + run->count; node++)
            tree->vertices[node].parent = tree->node_count + run->domain;
}

static void count_node(struct domain_tree *tree, uint32_t node, uint32_t weight)
{
    for (uint32_t vertex = node; vertex != SIM_NONE; vertex = tree->vertices[vertex].parent) {
        struct tree_vertex *own = &tree->vertices[vertex];
        own->first_node = own->leaf_count++ ? own->first_node : node;
        own->weight = weight < own->weight ? weight : own->weight;
        if (own->first_node == node && own->parent != SIM_NONE)
            tree->vertices[own->parent].child_count++;
    }
}

static void list_children(struct domain_tree *tree)
{
    uint32_t listed = 0;
    for (struct tree_vertex *own = tree->vertices + tree->node_count; own <= tree->vertices + tree->root; own++) {
        own->first_child = listed;
        listed += own->child_count;
        own->child_count = 0;
    }
    for (uint32_t node = 0; node < tree->node_count; node++)
        for (uint32_t vertex = node; vertex != tree->root && tree->vertices[vertex].first_node == node;) {
            struct tree_vertex *parent = &tree->vertices[tree->vertices[vertex].parent];
            tree->children[parent->first_child + parent->child_count++] = vertex;
            vertex = tree->vertices[vertex].parent;
        }
}

/* Shares a domain's stretch of `leaves` among its children. */
static void list_leaves(struct domain_tree *tree, uint32_t domain)
{
    const struct vertex_list children = domain_children(tree, domain);
    uint32_t listed = tree->vertices[domain].first_leaf;
    for (uint32_t i = 0; i < children.count; i++) {
        struct tree_vertex *child = &tree->vertices[children.items[i]];
        child->first_leaf = listed;
        if (child->level == LEVEL_NODE)
            tree->leaves[listed] = children.items[i];
        listed += child->leaf_count;
    }
}

static void list_levels(struct domain_tree *tree, uint32_t level_count, uint32_t *next)
{
    for (uint32_t level = 0; level < level_count; level++) {
        tree->levels[level].items = next;
        for (uint32_t vertex = level == LEVEL_NODE ? 0 : tree->node_count; vertex < tree->root; vertex++)
            if (tree->vertices[vertex].level == level)
                *next++ = vertex;
        tree->levels[level].count = (uint32_t)(next - tree->levels[level].items);
    }
}

static void list_lowest(struct domain_tree *tree, uint32_t *lowest)
{
    tree->lowest.items = lowest;
    for (uint32_t domain = tree->node_count; domain < tree->root; domain++) {
        const struct vertex_list children = domain_children(tree, domain);
        uint32_t i = 0;
        while (i < children.count && children.items[i] >= tree->node_count)
            i++;
        if (i < children.count)
            lowest[tree->lowest.count++] = domain;
    }
}

struct domain_tree *domain_tree_create(const struct variant *variant, uint32_t node_count, struct arena *arena)
{
    const uint32_t root = node_count + variant->topology.domain_count;
    struct domain_tree tree = {.vertices = arena_array(arena, root + 1, sizeof *tree.vertices),
                               .node_count = node_count,
                               .root = root,
                               .children = arena_array(arena, root, sizeof *tree.children),
                               .leaves = arena_array(arena, node_count, sizeof *tree.leaves)};
    uint32_t *by_level = arena_array(arena, root, sizeof *by_level);
    uint32_t *lowest = arena_array(arena, root - node_count, sizeof *lowest);
    if (!lowest || !tree.vertices || !tree.children || !tree.leaves || !by_level)
        return NULL;
    link_vertices(&tree, variant);
    uint32_t node = 0;
    for (const struct nodeset *set = variant->nodesets; set < variant->nodesets + variant->nodeset_count; set++)
        for (uint32_t i = 0; i < set->static_count + set->dynamic_count; i++)
            count_node(&tree, node++, set->weight);
    list_children(&tree);
    list_leaves(&tree, root);
    for (uint32_t domain = node_count; domain < root; domain++)
        list_leaves(&tree, domain);
    list_levels(&tree, variant->topology.level_count, by_level);
    list_lowest(&tree, lowest);
    return arena_copy(arena, &tree, 1, sizeof tree);
}
