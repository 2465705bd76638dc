#include "tests/cluster/topology_twins.h"

#include <assert.h>
#include <string.h>

static uint32_t domain_count(const struct twin_cluster *cluster, enum drawn_level level)
{
    return cluster->topology->domain_of[level][cluster->topology->node_count - 1] + 1;
}

static uint32_t room_of(const struct twin_cluster *cluster, enum drawn_level level, uint32_t domain)
{
    uint32_t room = 0;
    for (uint32_t node = 0; node < cluster->topology->node_count; node++)
        room += cluster->topology->domain_of[level][node] == domain ? cluster->room[node] : 0;
    return room;
}

/* The domain of level `upper` that holds this one. */
static uint32_t holder_of(const struct twin_cluster *cluster, enum drawn_level level, uint32_t domain,
                          enum drawn_level upper)
{
    uint32_t node = 0;
    while (cluster->topology->domain_of[level][node] != domain)
        node++;
    return cluster->topology->domain_of[upper][node];
}

/* ---- Kueue ---- */

struct twin_domain {
    uint32_t index, slices, room;
};

struct twin_line {
    struct twin_domain domains[DRAWN_MOST_NODES];
    uint32_t count;
};

/* The domains of the level, or with `given`, those whose parents have been given something. */
static struct twin_line line_of(const struct twin_cluster *cluster, struct drawn_constraint job, enum drawn_level level,
                                const uint32_t given[])
{
    struct twin_line line = {0};
    for (uint32_t index = 0; index < domain_count(cluster, level); index++) {
        if (given && !given[holder_of(cluster, level, index, level + 1)])
            continue;
        struct twin_domain *own = &line.domains[line.count++];
        *own = (struct twin_domain){index, 0, room_of(cluster, level, index)};
        for (uint32_t low = 0; level >= job.slice_level && low < domain_count(cluster, job.slice_level); low++)
            if (holder_of(cluster, job.slice_level, low, level) == index)
                own->slices += room_of(cluster, job.slice_level, low) / job.slice_size;
    }
    return line;
}

static int fewest_first(const void *left, const void *right)
{
    const struct twin_domain *a = left, *b = right;
    return a->slices != b->slices ? (int)(a->slices - b->slices)
           : a->room != b->room   ? (int)(a->room - b->room)
                                  : (int)(a->index - b->index);
}

static int most_first(const void *left, const void *right)
{
    const struct twin_domain *a = left, *b = right;
    return a->slices != b->slices ? (int)(b->slices - a->slices) : fewest_first(a, b);
}

static bool give_to_tightest(struct twin_line line, uint32_t from, uint32_t need, uint32_t given[])
{
    qsort(line.domains + from, line.count - from, sizeof *line.domains, fewest_first);
    while (from < line.count && line.domains[from].slices < need)
        from++;
    if (from < line.count)
        given[line.domains[from].index] = need;
    return from < line.count;
}

static bool deal(struct twin_line line, bool unconstrained, uint32_t need, uint32_t given[])
{
    qsort(line.domains, line.count, sizeof *line.domains, unconstrained ? fewest_first : most_first);
    for (uint32_t i = 0; i < line.count; i++) {
        if (line.domains[i].slices >= need)
            return give_to_tightest(line, i, need, given);
        given[line.domains[i].index] = line.domains[i].slices;
        need -= line.domains[i].slices;
    }
    return false;
}

static void pass_down(const struct twin_cluster *cluster, enum drawn_level level, uint32_t parent, uint32_t tasks,
                      uint32_t given[])
{
    uint32_t only[DRAWN_MOST_NODES] = {0};
    only[parent] = 1;
    struct twin_line line = line_of(cluster, (struct drawn_constraint){.slice_size = 1}, level, only);
    qsort(line.domains, line.count, sizeof *line.domains, fewest_first);
    for (uint32_t i = 0; i < line.count; i++) {
        given[line.domains[i].index] = line.domains[i].room < tasks ? line.domains[i].room : tasks;
        tasks -= given[line.domains[i].index];
    }
}

bool twin_kueue(const struct twin_cluster *cluster, struct drawn_constraint job, uint32_t tasks, uint32_t out[])
{
    const bool unconstrained = !job.required && !job.preferred;
    enum drawn_level level = !unconstrained ? job.level : job.slice_size ? DRAWN_BLOCK : DRAWN_NODE;
    job.slice_size = job.slice_size ? job.slice_size : 1;
    const uint32_t need = tasks / job.slice_size;
    uint32_t given[DRAWN_LEVELS][DRAWN_MOST_NODES] = {{0}};
    bool found = give_to_tightest(line_of(cluster, job, level, NULL), 0, need, given[level]);
    while (!found && job.preferred && level < DRAWN_BLOCK) {
        level++;
        found = give_to_tightest(line_of(cluster, job, level, NULL), 0, need, given[level]);
    }
    if (!found && (job.required || !deal(line_of(cluster, job, level, NULL), unconstrained, need, given[level])))
        return false;
    for (; level > job.slice_level; level--)
        deal(line_of(cluster, job, level - 1, given[level]), unconstrained, need, given[level - 1]);
    for (uint32_t i = 0; i < DRAWN_MOST_NODES; i++)
        given[level][i] *= job.slice_size;
    for (; level > DRAWN_NODE; level--)
        for (uint32_t parent = 0; parent < domain_count(cluster, level); parent++)
            pass_down(cluster, level - 1, parent, given[level][parent], given[level - 1]);
    memcpy(out, given[DRAWN_NODE], sizeof given[DRAWN_NODE]);
    return true;
}

/* ---- Slurm's tree ---- */

/* Returns how many nodes are still missing, and sets *last to the last one taken. */
static uint32_t take_rack(struct twin_cluster *left, uint32_t rack, uint32_t missing, uint32_t out[], uint32_t *last)
{
    for (uint32_t node = 0; missing && node < left->topology->node_count; node++)
        if (left->topology->domain_of[DRAWN_RACK][node] == rack && left->room[node]) {
            left->room[node] = 0;
            out[ *last = node] = 1;
            missing--;
        }
    return missing;
}

static bool replaces(const struct twin_cluster *left, uint32_t leaf, uint32_t held, uint32_t missing,
                     const uint32_t distance[])
{
    uint32_t own = room_of(left, DRAWN_RACK, leaf), other = room_of(left, DRAWN_RACK, held);
    const uint32_t own_parent = holder_of(left, DRAWN_RACK, leaf, DRAWN_BLOCK),
                   other_parent = holder_of(left, DRAWN_RACK, held, DRAWN_BLOCK);
    if (own < missing && other < missing && own_parent != other_parent) {
        own = room_of(left, DRAWN_BLOCK, own_parent);
        other = room_of(left, DRAWN_BLOCK, other_parent);
    }
    const bool better = own >= missing ? other < missing || own < other : other < missing && own > other;
    return distance[leaf] == distance[held] ? better : distance[leaf] < distance[held] && own >= missing;
}

bool twin_tree(const struct twin_cluster *cluster, uint32_t nodes, uint32_t out[])
{
    struct twin_cluster left = *cluster;
    uint32_t distance[DRAWN_MOST_NODES] = {0}, last;
    while (nodes) {
        uint32_t held = SIM_NONE;
        for (uint32_t leaf = 0; leaf < domain_count(cluster, DRAWN_RACK); leaf++)
            if (room_of(&left, DRAWN_RACK, leaf) && (held == SIM_NONE || replaces(&left, leaf, held, nodes, distance)))
                held = leaf;
        if (held == SIM_NONE)
            return false;
        nodes = take_rack(&left, held, nodes, out, &last);
        for (uint32_t leaf = 0; leaf < domain_count(cluster, DRAWN_RACK); leaf++)
            distance[leaf] +=
                holder_of(cluster, DRAWN_RACK, leaf, DRAWN_BLOCK) == holder_of(cluster, DRAWN_RACK, held, DRAWN_BLOCK)
                    ? 2
                    : 4;
    }
    return true;
}

/* ---- Slurm's blocks ---- */

/* Lengths are in base blocks. */
struct twin_sizes {
    uint32_t outer, inner, most, bases;
    bool whole;
};

static uint32_t usable_in(const struct twin_cluster *cluster, uint32_t first, uint32_t length)
{
    uint32_t usable = 0;
    for (uint32_t base = first; base < first + length; base++)
        usable += room_of(cluster, DRAWN_RACK, base);
    return usable;
}

static bool qualifies(const struct twin_cluster *cluster, struct twin_sizes sizes, uint32_t first, uint32_t nodes)
{
    struct twin_domain inner[DRAWN_MOST_NODES];
    uint32_t count = 0, usable = 0;
    for (uint32_t base = first; base < first + sizes.outer && base < sizes.bases; base += sizes.inner)
        if (!sizes.whole || base + sizes.inner <= sizes.bases)
            inner[count++] = (struct twin_domain){.slices = usable_in(cluster, base, sizes.inner)};
    qsort(inner, count, sizeof *inner, most_first);
    for (uint32_t i = 0; i < count && i < sizes.most; i++)
        usable += inner[i].slices;
    return usable >= nodes;
}

/* Above 0 if `a` usable nodes are better for `k` than `b`. */
static int best_for(uint32_t k, uint32_t a, uint32_t b)
{
    return a >= k && b >= k ? (int)(b - a) : (int)(a - b);
}

static uint32_t pick(const struct twin_cluster *before, const struct twin_cluster *left, struct twin_sizes sizes,
                     uint32_t first, uint32_t k, const bool touched[])
{
    uint32_t best = SIM_NONE;
    for (uint32_t base = first; base < first + sizes.outer && base < sizes.bases; base++) {
        if (!usable_in(left, base, 1))
            continue;
        int order = best == SIM_NONE;
        const uint32_t own = base / sizes.inner, other = best / sizes.inner;
        if (!order && sizes.outer != sizes.most * sizes.inner)
            order = touched[own] != touched[other] ? touched[own] - touched[other]
                                                   : best_for(k, usable_in(before, own * sizes.inner, sizes.inner),
                                                              usable_in(before, other * sizes.inner, sizes.inner));
        order = order ? order : best_for(k, usable_in(left, base, 1), usable_in(left, best, 1));
        best = order >= 0 ? base : best;
    }
    return best;
}

static uint32_t choose_outer(const struct twin_cluster *cluster, struct twin_sizes sizes, uint32_t nodes)
{
    uint32_t outer = SIM_NONE;
    for (uint32_t first = 0; first < sizes.bases; first += sizes.outer)
        if (qualifies(cluster, sizes, first, nodes) &&
            (outer == SIM_NONE || usable_in(cluster, first, sizes.outer) <= usable_in(cluster, outer, sizes.outer)))
            outer = first;
    return outer;
}

static bool place_segment(struct twin_cluster *cluster, struct twin_sizes sizes, uint32_t nodes, uint32_t out[])
{
    for (uint32_t outer; (outer = choose_outer(cluster, sizes, nodes)) != SIM_NONE;) {
        struct twin_cluster left = *cluster;
        uint32_t taken[DRAWN_MOST_NODES] = {0}, k = nodes, count = 0, last = 0;
        bool touched[DRAWN_MOST_NODES] = {0};
        for (uint32_t base; k && (base = pick(cluster, &left, sizes, outer, k, touched)) != SIM_NONE;) {
            count += !touched[base / sizes.inner];
            if (count > sizes.most)
                break;
            touched[base / sizes.inner] = true;
            k = take_rack(&left, base, k, taken, &last);
        }
        if (!k) {
            *cluster = left;
            for (uint32_t node = 0; node < DRAWN_MOST_NODES; node++)
                out[node] += taken[node];
            return true;
        }
        cluster->room[last] = 0;
    }
    return false;
}

bool twin_block(const struct twin_cluster *cluster, const uint32_t sizes[], uint32_t nodes, uint32_t segment,
                uint32_t out[])
{
    assert(sizes[0]);
    const uint32_t each = segment && segment < nodes ? segment : nodes;
    uint32_t below = 0;
    while (sizes[below] && sizes[below] < each)
        below++;
    const uint32_t inner = sizes[below ? below - 1 : 0], bases = domain_count(cluster, DRAWN_RACK);
    const struct twin_sizes lengths = {sizes[below] ? sizes[below] / sizes[0] : bases, inner / sizes[0],
                                       (each + inner - 1) / inner, bases, !sizes[below]};
    struct twin_cluster left = *cluster;
    bool fits = nodes % each == 0;
    for (uint32_t placed = 0; fits && placed < nodes; placed += each)
        fits = place_segment(&left, lengths, each, out);
    return fits;
}
