#include "cluster/domain_choice.h"

#include <assert.h>

typedef __typeof__(((struct domain_state *)NULL)->lists[0]) share_list;

struct domain_search {
    const struct selection *selection;
    const struct domain_tree *tree;
    const int64_t *room, *slices, *sooner;
    uint32_t slice_size, need;
    bool scraps_first; /* Kueue's LeastFreeCapacity, for unconstrained jobs; else its BestFit */
    share_list *chosen, *spare;
};

static void list_vertex(const struct domain_search *search, share_list *list, uint32_t vertex)
{
    const struct tree_vertex *own = &search->tree->vertices[vertex];
    list->items[list->count++] = (struct domain_share){.vertex = vertex,
                                                       .first_node = own->first_node,
                                                       .weight = own->weight,
                                                       .slices = search->slices[vertex],
                                                       .room = search->room[vertex],
                                                       .sooner = search->sooner ? search->sooner[vertex] : 0};
}

/* Lists those of the vertices that have room for at least so many slices. */
static void list_vertices(const struct domain_search *search, share_list *list, struct vertex_list vertices,
                          uint32_t least)
{
    const int64_t tasks = (int64_t)least * search->slice_size;
    for (const uint32_t *vertex = vertices.items; vertex < vertices.items + vertices.count; vertex++)
        if (search->room[*vertex] >= tasks && search->slices[*vertex] >= least)
            list_vertex(search, list, *vertex);
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* Fewest slices, then least room, then the lowest index. */
static int by_tightness(const struct domain_share *a, const struct domain_share *b)
{
    if (a->slices != b->slices)
        return compare(a->slices, b->slices);
    return a->room != b->room ? compare(a->room, b->room) : compare(a->first_node, b->first_node);
}

static bool is_better(const struct domain_search *search, const struct domain_share *a, const struct domain_share *b,
                      uint32_t need)
{
    const int64_t tasks = (int64_t)need * search->slice_size;
    if (a->sooner != b->sooner && (a->sooner < tasks || b->sooner < tasks))
        return a->sooner > b->sooner;
    if (a->weight != b->weight)
        return a->weight < b->weight;
    const enum node_order order = search->selection->rule->order;
    if (order == ORDER_FULLEST_FIRST)
        return by_tightness(a, b) < 0;
    return order == ORDER_EMPTIEST_FIRST && a->room != b->room ? a->room > b->room : a->first_node < b->first_node;
}

/* Of those that can take `need` slices, the one that the rule likes best; NULL if there is none. */
static struct domain_share *best_of(const struct domain_search *search, struct domain_share *first,
                                    const struct domain_share *end, uint32_t need)
{
    struct domain_share *best = NULL;
    for (; first < end; first++)
        if (first->slices >= need && (!best || is_better(search, first, best, need)))
            best = first;
    return best;
}

static bool keep_best(const struct domain_search *search, share_list *list)
{
    const struct domain_share *best = best_of(search, list->items, list->items + list->count, search->need);
    if (!best)
        return false;
    list->items[0] = *best;
    list->items[0].given = search->need;
    list->count = 1;
    return true;
}

static int by_turn(const void *left, const void *right, void *context)
{
    const struct domain_share *a = left, *b = right;
    const bool scraps_first = *(const bool *)context;
    if (a->sooner != b->sooner)
        return compare(b->sooner, a->sooner);
    if (a->weight != b->weight)
        return compare(a->weight, b->weight);
    return scraps_first || a->slices == b->slices ? by_tightness(a, b) : compare(b->slices, a->slices);
}

static bool differ_in_turn(const share_list *list)
{
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i].weight != list->items[0].weight || list->items[i].sooner != list->items[0].sooner)
            return true;
    return false;
}

/* Shares the whole job out over the list, and keeps those that get some. False if they have too little room. */
static bool share_out(const struct domain_search *search, share_list *list)
{
    bool scraps_first = search->scraps_first;
    /* Where the roomiest comes first and could take it all, the order does not matter. */
    if (!scraps_first && !differ_in_turn(list) && keep_best(search, list))
        return true;
    qsort_r(list->items, list->count, sizeof *list->items, by_turn, &scraps_first);
    uint32_t left = search->need;
    for (struct domain_share *share = list->items, *end = share + list->count; share < end; share++) {
        if (share->slices < left) {
            share->given = (uint32_t)share->slices;
            left -= share->given;
            continue;
        }
        if (!scraps_first)
            *share = *best_of(search, share, end, left);
        share->given = left;
        list->count = (size_t)(share - list->items) + 1;
        return true;
    }
    return false;
}

/* ---- Step 1 ---- */

static void swap_lists(struct domain_search *search)
{
    share_list *const chosen = search->spare;
    search->spare = search->chosen;
    search->chosen = chosen;
}

/* Replaces each domain of the list by its parent, each once. False if all are at the top already. */
static bool go_up(struct domain_search *search)
{
    const struct domain_tree *tree = search->tree;
    sim_node_word *seen = search->selection->selector->cluster->domains->within;
    bool moved = false;
    search->spare->count = 0;
    for (const struct domain_share *share = search->chosen->items;
         share < search->chosen->items + search->chosen->count; share++) {
        const uint32_t parent = tree->vertices[share->vertex].parent;
        if (parent == tree->root || sim_set_has(seen, tree->vertices[parent].first_node))
            continue;
        sim_set_add(seen, tree->vertices[parent].first_node);
        list_vertex(search, search->spare, parent);
        moved = true;
    }
    swap_lists(search);
    for (size_t i = 0; i < search->chosen->count; i++)
        sim_set_put(seen, search->chosen->items[i].first_node, false);
    return moved;
}

static bool choose_domains(struct domain_search *search)
{
    const struct topology_need *asked = &search->selection->layout->topology;
    const struct domain_tree *tree = search->tree;
    if (asked->mode != TOPOLOGY_UNCONSTRAINED) {
        list_vertices(search, search->chosen, tree->levels[asked->level], search->need);
        if (keep_best(search, search->chosen) || asked->mode == TOPOLOGY_REQUIRED)
            return search->chosen->count;
        list_vertices(search, search->chosen, tree->levels[asked->level], 1);
        while (go_up(search))
            if (keep_best(search, search->chosen))
                return true;
    }
    const bool by_nodes = asked->mode == TOPOLOGY_UNCONSTRAINED && !asked->slice_size;
    list_vertices(search, search->chosen, by_nodes ? tree->levels[LEVEL_NODE] : domain_children(tree, tree->root), 1);
    return keep_best(search, search->chosen) || share_out(search, search->chosen);
}

/* ---- Steps 2 and 3 ---- */

static bool is_above(const struct domain_search *search, const struct domain_share *share, uint32_t level)
{
    const uint32_t own = search->tree->vertices[share->vertex].level;
    return own != level && own != LEVEL_NODE;
}

static void go_down_to(struct domain_search *search, uint32_t level)
{
    for (;;) {
        bool moved = false;
        search->spare->count = 0;
        for (const struct domain_share *share = search->chosen->items;
             share < search->chosen->items + search->chosen->count; share++) {
            const bool above = is_above(search, share, level);
            list_vertices(
                search, search->spare,
                above ? domain_children(search->tree, share->vertex) : (struct vertex_list){&share->vertex, 1}, 1);
            moved |= above;
        }
        if (!moved)
            return;
        swap_lists(search);
        const bool shared = share_out(search, search->chosen);
        assert(shared);
    }
}

/* Each chosen domain passes its tasks to its children, least room first, and so on down. */
static void use_up_scraps(struct domain_search *search)
{
    share_list *const pending = search->chosen, *const children = search->spare;
    bool scraps_first = true;
    search->slices = search->room;
    search->slice_size = 1;
    while (pending->count) {
        const struct domain_share share = pending->items[--pending->count];
        if (share.vertex < search->tree->node_count) {
            selection_add(search->selection, share.vertex, 1, share.given);
            continue;
        }
        children->count = 0;
        list_vertices(search, children, domain_children(search->tree, share.vertex), 1);
        qsort_r(children->items, children->count, sizeof *children->items, by_turn, &scraps_first);
        uint32_t left = share.given;
        for (struct domain_share *child = children->items; left; child++) {
            child->given = child->room < left ? (uint32_t)child->room : left;
            left -= child->given;
            pending->items[pending->count++] = *child;
        }
    }
}

static bool take_by_rule(const struct domain_search *search, const struct domain_share *share)
{
    const struct selection *selection = search->selection;
    sim_node_word *within = selection->selector->cluster->domains->within;
    const struct vertex_list nodes = domain_nodes(search->tree, share->vertex);
    struct node_subset subset = {within, share->first_node, 0};
    for (const uint32_t *node = nodes.items; node < nodes.items + nodes.count; node++) {
        sim_set_put(within, *node, search->room[*node] > 0);
        subset.end = *node >= subset.end ? *node + 1 : subset.end;
    }
    const uint32_t left = selection->rule->take(selection, subset, share->given);
    sim_set_put_range(within, subset.first, subset.end - subset.first, false);
    return !left;
}

bool domain_choose(const struct selection *selection, const int64_t *room, const int64_t *sooner)
{
    struct cluster *cluster = selection->selector->cluster;
    struct domain_state *state = cluster->domains;
    const struct topology_need *asked = &selection->layout->topology;
    cluster->out_of_memory |=
        !VECTOR_RESERVE(state->lists[0], state->tree->root) || !VECTOR_RESERVE(state->lists[1], state->tree->root);
    if (cluster->out_of_memory || room[state->tree->root] < selection->layout->tasks)
        return false;
    struct domain_search search = {.selection = selection,
                                   .tree = state->tree,
                                   .room = room,
                                   .slices = room_slices(state, selection->layout, room),
                                   .sooner = sooner,
                                   .slice_size = asked->slice_size ? asked->slice_size : 1,
                                   .need = layout_slices(selection->layout),
                                   .scraps_first = asked->mode == TOPOLOGY_UNCONSTRAINED,
                                   .chosen = &state->lists[0],
                                   .spare = &state->lists[1]};
    search.chosen->count = 0;
    if (!choose_domains(&search))
        return false;
    const bool by_kueue = selection->rule->by_domains;
    go_down_to(&search, asked->slice_size ? asked->slice_level : by_kueue ? LEVEL_NODE : asked->level);
    bool taken = true;
    for (struct domain_share *share = search.chosen->items; share < search.chosen->items + search.chosen->count;
         share++) {
        share->given *= search.slice_size;
        taken = taken && (by_kueue || take_by_rule(&search, share));
    }
    if (by_kueue)
        use_up_scraps(&search);
    return taken;
}
