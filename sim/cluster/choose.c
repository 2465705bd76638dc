#include "cluster/choose.h"

/* The end of the sites, from `from` on, that have one weight. */
static uint32_t end_of_weight(const struct cluster *cluster, const struct layout *layout, uint32_t from)
{
    const uint32_t weight = cluster->groups[layout->sites[from].group].weight;
    while (from < layout->site_count && cluster->groups[layout->sites[from].group].weight == weight)
        from++;
    return from;
}

/* The next partly used node with room; not one that the job is on already, if its tasks must be apart. */
static uint32_t next_partial(const struct placer *placer, const struct layout *layout, const struct site *site,
                             uint32_t part, uint32_t state, uint32_t item)
{
    const struct cluster *cluster = placer->cluster;
    do
        item = cluster_next_partial(cluster, layout, site, part, &cluster->groups[site->group].shelves[state], item);
    while (item && layout->distinct && placer->used_in[ordered_key_of(&cluster->index, item).id] == placer->choices);
    return item;
}

/* A job that takes nodes whole leaves nothing free of any. */
static struct ordered_key idle_rank(const struct cluster *cluster, const struct layout *layout,
                                    const struct group *group, uint32_t offset)
{
    const uint32_t node = group->first_node + offset;
    if (layout->exclusive)
        return (struct ordered_key){.id = node};
    return cluster_rank(cluster, group->size, node);
}

/* ---- By sweep ---- */

struct candidate {
    struct ordered_key rank;
    uint32_t site; /* SIM_NONE if there is none */
    bool idle;
};

static void consider(struct candidate *best, struct candidate other)
{
    if (best->site == SIM_NONE || ordered_before(other.rank, best->rank))
        *best = other;
}

static struct candidate first_in_order(struct placer *placer, const struct layout *layout, uint32_t state,
                                       uint32_t from, uint32_t to)
{
    const struct cluster *cluster = placer->cluster;
    struct candidate best = {.site = SIM_NONE};
    for (uint32_t site = from; site < to; site++) {
        const struct group *group = &cluster->groups[layout->sites[site].group];
        struct cursor *cursor = &placer->cursors[site];
        if (cursor->partial)
            consider(&best, (struct candidate){ordered_key_of(&cluster->index, cursor->partial), site, false});
        if (!group->shelves[state].idle.count || cursor->idle[state] == BITSET_END)
            continue;
        cursor->idle[state] = bitset_next(&group->shelves[state].idle, cursor->idle[state]);
        if (cursor->idle[state] != BITSET_END)
            consider(&best, (struct candidate){idle_rank(cluster, layout, group, cursor->idle[state]), site, true});
    }
    return best;
}

uint32_t choose_by_sweep(struct placer *placer, const struct layout *layout, uint32_t part, uint32_t state,
                         uint32_t tasks)
{
    const struct cluster *cluster = placer->cluster;
    for (uint32_t from = 0, to; tasks && from < layout->site_count; from = to) {
        to = end_of_weight(cluster, layout, from);
        for (uint32_t site = from; site < to; site++)
            placer->cursors[site].partial = next_partial(placer, layout, &layout->sites[site], part, state, 0);
        while (tasks) {
            const struct candidate best = first_in_order(placer, layout, state, from, to);
            if (best.site == SIM_NONE)
                break;
            const struct site *site = &layout->sites[best.site];
            struct cursor *cursor = &placer->cursors[best.site];
            const uint32_t node = best.rank.id, room = stock_room(&cluster->stock, node, layout, site, part);
            struct piece piece = {node, 1, room < tasks ? room : tasks, ANY_DEVICE, (uint8_t)part, false, site};
            if (best.idle && tasks > room)
                piece.count =
                    bitset_run(&cluster->groups[site->group].shelves[state].idle, cursor->idle[state], tasks / room);
            tasks -= piece.count * piece.tasks;
            choose_piece(placer, piece);
            if (best.idle) {
                cursor->idle[state] += piece.count;
                continue;
            }
            placer->used_in[node] = placer->choices;
            cursor->partial = tasks ? next_partial(placer, layout, site, part, state, cursor->partial) : ORDERED_EMPTY;
        }
    }
    return tasks;
}

/* ---- One by one ---- */

uint16_t choose_device(const struct cluster *cluster, uint32_t node, int32_t need)
{
    const uint16_t *used = stock_devices(&cluster->stock, node);
    const bool has_whole = stock_whole_gpus(&cluster->stock, node) > 0;
    const bool emptiest = cluster->variant->placement == PLACEMENT_SPREAD;
    uint16_t best = ANY_DEVICE;
    for (uint16_t i = 0; i < cluster->stock.devices; i++) {
        const bool has_room = used[i] ? SIM_WHOLE - used[i] >= need : has_whole;
        if (has_room && (best == ANY_DEVICE || (emptiest ? used[i] < used[best] : used[i] > used[best])))
            best = i;
    }
    return best;
}

struct weighed {
    int64_t harm; /* the rise in fragmentation */
    struct ordered_key rank;
    struct piece piece; /* with no site if there is none */
};

static void keep_better(struct weighed *best, const struct weighed *other)
{
    if (!best->piece.site || other->harm < best->harm ||
        (other->harm == best->harm && ordered_before(other->rank, best->rank)))
        *best = *other;
}

/* Whether a task could go on that GPU of the node, and no earlier GPU is just like it. */
static bool is_new_option(const struct stock *stock, uint32_t node, uint16_t device, int32_t need)
{
    const uint16_t *used = stock_devices(stock, node);
    for (uint16_t earlier = 0; earlier < device; earlier++)
        if (used[earlier] == used[device])
            return false;
    return used[device] ? SIM_WHOLE - used[device] >= need : stock_whole_gpus(stock, node) > 0;
}

static void weigh(struct placer *placer, const struct layout *layout, struct weighed option, struct weighed *best)
{
    struct cluster *cluster = placer->cluster;
    const uint32_t node = option.piece.first, group = option.piece.site->group;
    const int32_t need = layout->parts[option.piece.part].need[SIM_GPU];
    option.piece.repeat = placer->used_in[node] == placer->choices;
    if (cluster->variant->placement != PLACEMENT_LEAST_FRAGMENTATION) {
        option.piece.device = layout->fractional ? choose_device(cluster, node, need) : ANY_DEVICE;
        keep_better(best, &option);
        return;
    }
    const int64_t before = fragmentation_of(&placer->common, &cluster->stock, node, group);
    const struct portion portion = piece_portion(layout, &option.piece, cluster->groups[group].size);
    const uint16_t devices = layout->fractional ? (uint16_t)cluster->stock.devices : 1;
    for (uint16_t device = 0; device < devices; device++) {
        if (layout->fractional && !is_new_option(&cluster->stock, node, device, need))
            continue;
        option.piece.device = device;
        stock_charge(&cluster->stock, node, layout, &option.piece, &portion, 1);
        option.harm = fragmentation_of(&placer->common, &cluster->stock, node, group) - before;
        stock_charge(&cluster->stock, node, layout, &option.piece, &portion, -1);
        keep_better(best, &option);
    }
}

static void weigh_site(struct placer *placer, const struct layout *layout, const struct site *site, uint32_t part,
                       uint32_t state, struct weighed *best)
{
    const struct cluster *cluster = placer->cluster;
    const struct group *group = &cluster->groups[site->group];
    struct weighed option = {.piece = {.count = 1, .tasks = 1, .part = (uint8_t)part, .site = site}};
    for (uint32_t item = ORDERED_EMPTY; (item = next_partial(placer, layout, site, part, state, item));) {
        option.rank = ordered_key_of(&cluster->index, item);
        option.piece.first = option.rank.id;
        weigh(placer, layout, option, best);
        if (cluster->variant->placement != PLACEMENT_LEAST_FRAGMENTATION)
            break;
    }
    if (group->shelves[state].idle.count) {
        option.rank = idle_rank(cluster, layout, group, bitset_next(&group->shelves[state].idle, 0));
        option.piece.first = option.rank.id;
        weigh(placer, layout, option, best);
    }
}

uint32_t choose_one_by_one(struct placer *placer, const struct layout *layout, uint32_t part, uint32_t state,
                           uint32_t tasks)
{
    struct cluster *cluster = placer->cluster;
    for (uint32_t from = 0, to; tasks && from < layout->site_count; from = to) {
        to = end_of_weight(cluster, layout, from);
        for (; tasks; tasks--) {
            struct weighed best = {0};
            for (uint32_t site = from; site < to; site++)
                weigh_site(placer, layout, &layout->sites[site], part, state, &best);
            if (!best.piece.site)
                break;
            choose_piece(placer, best.piece);
            if (cluster->out_of_memory)
                return 0;
            placer->used_in[best.piece.first] = placer->choices;
            cluster_charge(cluster, layout, &best.piece, 1);
        }
    }
    return tasks;
}
