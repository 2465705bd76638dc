/* A block of size B * 2^i is a run of 2^i base blocks that begins at a multiple of 2^i. A job stays within one outer
 * block, and touches as few inner blocks as its size allows. */
#include "cluster/slurm_topology.h"

#include <assert.h>
#include <string.h>

enum { DEFAULT_SIZE_COUNT = 5 };

/* The choice for one job, or one segment. Lengths are in base blocks. */
struct block_search {
    const struct domain_tree *tree;
    struct domain_state *state;
    int64_t *counts;
    struct vertex_list bases;
    uint32_t outer_length, inner_length, most_inner;
    bool whole_cluster;
    uint32_t tasks;

    int64_t *inner_counts; /* by inner block of the outer one, before any node was taken */
    int64_t *touched;      /* likewise: 1 once it has been taken from */
};

/* The job's nodes are all of one kind of block: the lowest level of its first nodeset that has any. */
static struct vertex_list base_blocks(const struct selection *selection)
{
    const struct cluster *cluster = selection->selector->cluster;
    for (uint32_t i = 0; i < selection->layout->eligible_count; i++) {
        const struct level_list *own =
            &cluster->variant->nodesets[cluster->groups[selection->layout->eligible[i].group].nodeset].levels;
        if (own->count)
            return cluster->domains->tree->levels[own->levels[own->count - 1]];
    }
    return (struct vertex_list){0};
}

static void choose_sizes(struct block_search *search, const struct sim_availability *view, uint32_t nodes)
{
    const uint64_t base =
        view->block_size_count ? view->block_sizes[0] : search->tree->vertices[search->bases.items[0]].leaf_count;
    assert(base);
    uint64_t inner = base, outer = 0;
    for (uint32_t i = 0; !outer && i < (view->block_size_count ? view->block_size_count : DEFAULT_SIZE_COUNT); i++) {
        const uint64_t size = view->block_size_count ? view->block_sizes[i] : base << i;
        *(size >= nodes ? &outer : &inner) = size;
    }
    search->whole_cluster = !outer;
    search->outer_length = outer ? (uint32_t)(outer / base) : search->bases.count;
    search->inner_length = (uint32_t)(inner / base);
    search->most_inner = (uint32_t)((nodes + inner - 1) / inner);
}

static int descending(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a < b) - (a > b);
}

static uint32_t end_of_outer(const struct block_search *search, uint32_t first)
{
    return search->bases.count - first < search->outer_length ? search->bases.count : first + search->outer_length;
}

/* Fills in `inner_counts` for the outer block that begins there, and returns its whole count. */
static int64_t count_inner_blocks(const struct block_search *search, uint32_t first)
{
    int64_t total = 0;
    for (uint32_t base = first; base < end_of_outer(search, first); base++) {
        int64_t *inner = &search->inner_counts[(base - first) / search->inner_length];
        *inner = ((base - first) % search->inner_length ? *inner : 0) + search->counts[search->bases.items[base]];
        total += search->counts[search->bases.items[base]];
    }
    return total;
}

/* The first base block of the qualifying outer block with the least room, the last among equals; or SIM_NONE. */
static uint32_t choose_outer(const struct block_search *search)
{
    uint32_t best = SIM_NONE;
    int64_t least = INT64_MAX;
    for (uint32_t first = 0; first < search->bases.count; first += search->outer_length) {
        const int64_t total = count_inner_blocks(search, first);
        if (total < search->tasks || total > least)
            continue;
        const uint32_t length = end_of_outer(search, first) - first;
        const uint32_t count = (length + (search->whole_cluster ? 0 : search->inner_length - 1)) / search->inner_length;
        int64_t fullest = 0;
        qsort(search->inner_counts, count, sizeof *search->inner_counts, descending);
        for (uint32_t i = 0; i < count && i < search->most_inner; i++)
            fullest += search->inner_counts[i];
        if (fullest >= search->tasks) {
            best = first;
            least = total;
        }
    }
    return best;
}

/* Higher is better: of those that are enough the smallest, else the largest. */
static int64_t fitness(int64_t count, uint32_t missing)
{
    return count >= missing ? INT64_MAX - count : count;
}

static uint32_t pick_base(const struct block_search *search, uint32_t first, uint32_t missing)
{
    const bool minds_inner = search->outer_length != search->most_inner * search->inner_length;
    uint32_t best = SIM_NONE;
    int64_t best_key[3] = {0};
    for (uint32_t base = first; base < end_of_outer(search, first); base++) {
        const uint32_t inner = (base - first) / search->inner_length;
        const int64_t count = search->counts[search->bases.items[base]];
        const int64_t key[] = {minds_inner && search->touched[inner],
                               minds_inner ? fitness(search->inner_counts[inner], missing) : 0,
                               fitness(count, missing)};
        const int differs = key[0] != best_key[0] ? 0 : key[1] != best_key[1] ? 1 : 2;
        if (count && key[differs] >= best_key[differs]) {
            best = base;
            memcpy(best_key, key, sizeof key);
        }
    }
    return best;
}

/* Returns the tasks that are still missing. What it takes leaves `counts`, and goes on the list of picks. */
static uint32_t take_base(const struct block_search *search, uint32_t base, uint32_t missing)
{
    const struct vertex_list nodes = domain_nodes(search->tree, search->bases.items[base]);
    for (const uint32_t *node = nodes.items; missing && node < nodes.items + nodes.count; node++) {
        const int64_t room = search->counts[*node];
        if (!room)
            continue;
        const uint32_t tasks = room < missing ? (uint32_t)room : missing;
        search->state->picks[search->state->pick_count++] = (struct sim_span){*node, (uint32_t)room, tasks};
        room_add(search->tree, search->counts, *node, -room);
        missing -= tasks;
    }
    return missing;
}

static bool take_from_outer(const struct block_search *search, uint32_t first)
{
    count_inner_blocks(search, first);
    memset(search->touched, 0, search->bases.count * sizeof *search->touched);
    for (uint32_t missing = search->tasks, touched = 0; missing;) {
        const uint32_t base = pick_base(search, first, missing);
        if (base == SIM_NONE)
            return false;
        int64_t *inner = &search->touched[(base - first) / search->inner_length];
        if (!*inner && touched++ == search->most_inner)
            return false;
        *inner = 1;
        missing = take_base(search, base, missing);
    }
    return true;
}

/* If the picks lead to one inner block too many, it does without the last node picked and tries again. */
static bool take_segment(const struct block_search *search)
{
    struct domain_state *state = search->state;
    const uint32_t before = state->pick_count;
    for (uint32_t first; (first = choose_outer(search)) != SIM_NONE;) {
        if (take_from_outer(search, first))
            return true;
        for (uint32_t i = before; i + 1 < state->pick_count; i++)
            room_add(search->tree, search->counts, state->picks[i].first, state->picks[i].count);
        state->pick_count = before;
    }
    return false;
}

/* Heavier nodes, and those that are off, are tried only when the lighter ones do not suffice. */
uint32_t slurm_block_take(const struct selection *selection, struct node_subset nodes, uint32_t tasks)
{
    const struct job_layout *layout = selection->layout;
    struct domain_state *state = selection->selector->cluster->domains;
    struct block_search search = {.tree = state->tree,
                                  .state = state,
                                  .counts = state->counts,
                                  .bases = base_blocks(selection),
                                  .inner_counts = state->distances,
                                  .touched = state->slices};
    const uint32_t segments = layout_segments(layout);
    if (!search.bases.count || !segments)
        return tasks;
    search.tasks = tasks / segments;
    choose_sizes(&search, selection->view, layout->nodes / segments);
    for (uint64_t tier = state->tree->vertices[state->tree->root].weight; tier != UINT64_MAX;) {
        tier = count_usable(selection, nodes, state->tree->root, 0, tier);
        uint32_t placed = state->pick_count = 0;
        while (placed < segments && take_segment(&search))
            placed++;
        if (placed < segments)
            continue;
        for (uint32_t i = 0; i < state->pick_count; i++)
            selection_add(selection, state->picks[i].first, 1, state->picks[i].tasks);
        return 0;
    }
    return tasks;
}
