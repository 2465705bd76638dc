#include "policy/slurm/node_timeline.h"

static int compare_timed_nodes(const void *left, const void *right)
{
    const struct timed_node *a = left, *b = right;
    return (a->when > b->when) - (a->when < b->when);
}

static void sort_timed_nodes(struct timed_node *items, size_t count)
{
    enum { FEW = 48 };
    if (count > FEW) {
        qsort(items, count, sizeof *items, compare_timed_nodes);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const struct timed_node moved = items[i];
        size_t at = i;
        for (; at > 0 && moved.when < items[at - 1].when; at--)
            items[at] = items[at - 1];
        items[at] = moved;
    }
}

bool timeline_update(struct node_timeline *timeline, struct timeline_update *update, size_t words)
{
    size_t fresh = update->items.count, kept = 0;
    if (!VECTOR_RESERVE(timeline->items, timeline->items.count + fresh))
        return false;
    struct timed_node *items = timeline->items.items;
    for (size_t i = 0, count = timeline->items.count; i < count; i++) {
        const struct timed_node old = items[i];
        items[kept] = old;
        kept += !sim_set_has(update->nodes, old.node);
    }
    sort_timed_nodes(update->items.items, fresh);
    timeline->items.count = kept + fresh;
    for (; fresh > 0; fresh--) {
        const struct timed_node latest = update->items.items[fresh - 1];
        for (; kept > 0 && items[kept - 1].when > latest.when; kept--)
            items[kept - 1 + fresh] = items[kept - 1];
        items[kept - 1 + fresh] = latest;
    }
    update->items.count = 0;
    sim_set_clear(update->nodes, words);
    return true;
}

size_t timeline_count_by(const struct node_timeline *timeline, end_key when)
{
    const struct timed_node *items = timeline->items.items;
    size_t low = 0, count = timeline->items.count;
    if (count == 0)
        return 0;
    while (count > 1) {
        const size_t half = count / 2;
        low += items[low + half - 1].when <= when ? half : 0;
        count -= half;
    }
    return low + (items[low].when <= when);
}
