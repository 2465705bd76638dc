#include "policy/slurm/node_timeline.h"

static int compare_timed_nodes(const void *left, const void *right)
{
    const struct timed_node *a = left, *b = right;
    return (a->when > b->when) - (a->when < b->when);
}

/* Most updates are of a few nodes, for which calling qsort costs more than sorting. */
static void sort_by_time(struct timed_node *items, size_t count)
{
    enum { FEW = 24 };
    if (count > FEW) {
        qsort(items, count, sizeof *items, compare_timed_nodes);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const struct timed_node own = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].when > own.when; at--)
            items[at] = items[at - 1];
        items[at] = own;
    }
}

bool timeline_update(struct node_timeline *timeline, struct timeline_update *update, size_t words)
{
    size_t fresh = update->list.count, kept = 0;
    if (!VECTOR_RESERVE(timeline->list, timeline->list.count + fresh))
        return false;
    struct timed_node *items = timeline->list.items;
    for (size_t i = 0, count = timeline->list.count; i < count; i++) {
        const struct timed_node old = items[i];
        items[kept] = old;
        kept += !sim_set_has(update->nodes, old.node);
    }
    sort_by_time(update->list.items, fresh);
    timeline->list.count = kept + fresh;
    for (; fresh > 0; fresh--) {
        const struct timed_node latest = update->list.items[fresh - 1];
        for (; kept > 0 && items[kept - 1].when > latest.when; kept--)
            items[kept - 1 + fresh] = items[kept - 1];
        items[kept - 1 + fresh] = latest;
    }
    update->list.count = 0;
    sim_set_clear(update->nodes, words);
    return true;
}

size_t timeline_count_by(const struct node_timeline *timeline, end_key when)
{
    const struct timed_node *items = timeline->list.items;
    size_t low = 0, count = timeline->list.count;
    if (count == 0)
        return 0;
    while (count > 1) {
        const size_t half = count / 2;
        low += items[low + half - 1].when <= when ? half : 0;
        count -= half;
    }
    return low + (items[low].when <= when);
}
