#include "cluster/slurm_topology.h"

#include <string.h>

uint64_t count_usable(const struct selection *selection, struct node_subset nodes, uint32_t top, uint64_t low,
                      uint64_t high)
{
    const struct cluster *cluster = selection->selector->cluster;
    const struct domain_tree *tree = cluster->domains->tree;
    int64_t *counts = cluster->domains->counts;
    uint64_t next = UINT64_MAX;
    memset(counts, 0, tree->node_count * sizeof *counts);
    for (uint32_t node = nodes.first; (node = sim_set_next(nodes.set, node, nodes.end, true)) < nodes.end; node++) {
        const uint64_t tier = node_tier(cluster, node);
        if (tree->vertices[node].parent == tree->root || !domain_holds(tree, top, node) || tier < low)
            continue;
        if (tier <= high)
            counts[node] = selection_room(selection, node);
        else if (tier < next)
            next = tier;
    }
    room_sum_up(tree, counts);
    return next;
}

/* Top domains with names are top switches, as in topology.conf. Those without hang from one switch that is implied. */
static bool has_implied_top(const struct cluster *cluster)
{
    const struct topology *topology = &cluster->variant->topology;
    return topology->domain_count && !topology->domains[0].named;
}

bool slurm_tree_may_refuse(const struct selection *selection)
{
    const struct cluster *cluster = selection->selector->cluster;
    const struct domain_tree *tree = cluster->domains->tree;
    const struct vertex_list tops = domain_children(tree, tree->root);
    for (uint32_t i = 0; i < tops.count; i++)
        if (tops.items[i] < tree->node_count)
            return true;
    return selection->view->most_switches || (tops.count > 1 && !has_implied_top(cluster));
}

static uint32_t hops_up(const struct domain_tree *tree, uint32_t from, uint32_t to)
{
    uint32_t hops = 0;
    for (; from != to; from = tree->vertices[from].parent)
        hops++;
    return hops;
}

/* Of the top switches with room enough, that with the lightest node, then the highest, then the last. */
static uint32_t choose_top(const struct selection *selection, struct node_subset nodes, uint32_t tasks)
{
    const struct cluster *cluster = selection->selector->cluster;
    const struct domain_tree *tree = cluster->domains->tree;
    const int64_t *counts = cluster->domains->counts;
    count_usable(selection, nodes, tree->root, 0, UINT64_MAX);
    if (has_implied_top(cluster))
        return counts[tree->root] >= tasks ? tree->root : SIM_NONE;
    const struct vertex_list tops = domain_children(tree, tree->root);
    uint32_t best = SIM_NONE, best_height = 0;
    uint64_t best_tier = UINT64_MAX;
    for (const uint32_t *top = tops.items; top < tops.items + tops.count; top++) {
        const struct vertex_list below = domain_nodes(tree, *top);
        const uint32_t height = hops_up(tree, below.items[0], *top);
        uint64_t tier = UINT64_MAX;
        for (const uint32_t *node = below.items; counts[*top] >= tasks && node < below.items + below.count; node++)
            tier = counts[*node] && node_tier(cluster, *node) < tier ? node_tier(cluster, *node) : tier;
        if (counts[*top] >= tasks && (tier < best_tier || (tier == best_tier && height >= best_height))) {
            best = *top;
            best_tier = tier;
            best_height = height;
        }
    }
    return best;
}

struct leaf_search {
    const struct selection *selection;
    const struct domain_tree *tree;
    int64_t *counts;
    int64_t *distances; /* by leaf switch: the sum of its hops to those picked so far */
    struct vertex_list leaves;
    uint32_t missing;
};

static bool is_better(const struct leaf_search *search, uint32_t leaf, uint32_t held)
{
    const struct tree_vertex *vertices = search->tree->vertices;
    const int64_t *counts = search->counts;
    uint32_t own = leaf, other = held;
    while (counts[own] < search->missing && counts[other] < search->missing &&
           vertices[own].parent != vertices[other].parent) {
        const uint32_t own_parent = vertices[own].parent, other_parent = vertices[other].parent;
        own = own_parent == search->tree->root ? own : own_parent;
        other = other_parent == search->tree->root ? other : other_parent;
    }
    const bool fits = counts[own] >= search->missing;
    const bool better =
        fits && counts[other] >= search->missing ? counts[own] < counts[other] : counts[own] > counts[other];
    if (search->distances[leaf] >= search->distances[held])
        return search->distances[leaf] == search->distances[held] && better;
    return search->selection->view->tree_of_22_05 ? better || counts[own] == counts[other] : fits;
}

static void take_leaf(struct leaf_search *search, uint32_t picked)
{
    const struct domain_tree *tree = search->tree;
    const struct vertex_list nodes = domain_children(tree, picked);
    for (const uint32_t *node = nodes.items; search->missing && node < nodes.items + nodes.count; node++) {
        const int64_t room = *node < tree->node_count ? search->counts[*node] : 0;
        const uint32_t tasks = room < search->missing ? (uint32_t)room : search->missing;
        if (!tasks)
            continue;
        selection_add(search->selection, *node, 1, tasks);
        /* Slurm 22.05 goes on counting taken nodes in the switches above the leaves. */
        if (search->selection->view->tree_of_22_05) {
            search->counts[*node] = 0;
            search->counts[picked] -= room;
        } else {
            room_add(tree, search->counts, *node, -room);
        }
        search->missing -= tasks;
    }
    for (const uint32_t *leaf = search->leaves.items;
         search->missing && leaf < search->leaves.items + search->leaves.count; leaf++) {
        const uint32_t common = domain_widen(tree, picked, tree->vertices[*leaf].first_node);
        if (domain_holds(tree, common, *leaf))
            search->distances[*leaf] += hops_up(tree, picked, common) + hops_up(tree, *leaf, common);
    }
}

static bool has_usable_node(const struct leaf_search *search, uint32_t leaf)
{
    const struct vertex_list nodes = domain_children(search->tree, leaf);
    for (uint32_t i = 0; search->counts[leaf] && i < nodes.count; i++)
        if (nodes.items[i] < search->tree->node_count && search->counts[nodes.items[i]])
            return true;
    return false;
}

static void take_leaves(struct leaf_search *search)
{
    while (search->missing) {
        uint32_t held = SIM_NONE;
        for (const uint32_t *leaf = search->leaves.items; leaf < search->leaves.items + search->leaves.count; leaf++)
            if (has_usable_node(search, *leaf) && (held == SIM_NONE || is_better(search, *leaf, held)))
                held = *leaf;
        if (held == SIM_NONE)
            return;
        take_leaf(search, held);
    }
}

static uint32_t count_chosen_leaves(const struct leaf_search *search)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < search->leaves.count; i++) {
        const struct vertex_list nodes = domain_children(search->tree, search->leaves.items[i]);
        bool used = false;
        for (const uint32_t *node = nodes.items; !used && node < nodes.items + nodes.count; node++)
            used = *node < search->tree->node_count && sim_set_has(search->selection->choice->nodes, *node);
        count += used;
    }
    return count;
}

uint32_t slurm_tree_take(const struct selection *selection, struct node_subset nodes, uint32_t tasks)
{
    const struct domain_state *state = selection->selector->cluster->domains;
    const struct domain_tree *tree = state->tree;
    struct leaf_search search = {selection, tree, state->counts, state->distances, tree->lowest, tasks};
    const uint32_t top = choose_top(selection, nodes, tasks);
    if (top == SIM_NONE)
        return tasks;
    memset(search.distances + tree->node_count, 0, (tree->root - tree->node_count) * sizeof *search.distances);
    for (uint64_t tier = tree->vertices[top].weight; search.missing && tier != UINT64_MAX;) {
        tier = count_usable(selection, nodes, top, tier, tier);
        take_leaves(&search);
    }
    const uint32_t most = selection->view->most_switches;
    return most && count_chosen_leaves(&search) > most ? tasks : search.missing;
}
