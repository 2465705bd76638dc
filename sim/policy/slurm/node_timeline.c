#include "policy/slurm/node_timeline.h"

#include "base/processor.h"

enum { LEAST_STRIDE_BITS = 4 };

void timeline_free(struct node_timeline *timeline)
{
    VECTOR_FREE(timeline->list);
    VECTOR_FREE(timeline->sums);
}

/* ---- Updating ---- */

static inline bool comes_before(const struct timed_nodes *a, const struct timed_nodes *b)
{
    return a->when < b->when || (a->when == b->when && a->word < b->word);
}

static int compare_timed_nodes(const void *left, const void *right)
{
    return comes_before(right, left) - comes_before(left, right);
}

/* Most updates are small, and calling qsort would cost more than sorting them. */
static void sort_by_time(struct timed_nodes *items, size_t count)
{
    enum { FEW = 256 };
    static const size_t gaps[] = {57, 23, 10, 4, 1};
    if (count > FEW) {
        qsort(items, count, sizeof *items, compare_timed_nodes);
        return;
    }
    for (const size_t *gap = gaps; gap < gaps + COUNT_OF(gaps); gap++) {
        for (size_t i = *gap; i < count; i++) {
            const struct timed_nodes own = items[i];
            size_t at = i;
            for (; at >= *gap && comes_before(&own, &items[at - *gap]); at -= *gap)
                items[at] = items[at - *gap];
            items[at] = own;
        }
    }
}

/* Joins the item to the list's last, if they agree in key and word. */
static inline bool join_to_last(timed_nodes_list *list, struct timed_nodes item)
{
    struct timed_nodes *last = list->count ? &list->items[list->count - 1] : NULL;
    if (!last || last->when != item.when || last->word != item.word)
        return false;
    last->nodes |= item.nodes;
    return true;
}

bool timeline_add(struct timeline_update *update, end_key when, uint32_t node)
{
    const struct timed_nodes item = {when, (sim_node_word)1 << node % SIM_WORD_NODES, node / SIM_WORD_NODES};
    return join_to_last(&update->list, item) || VECTOR_PUSH(update->list, item);
}

/* Moves the old items from `first` on to the merged ones, without the update's nodes, until one comes after `last`.
 * Returns that one. */
static inline size_t keep_unchanged(struct timeline_update *update, const timed_nodes_list *old, size_t first,
                                    struct timed_nodes last)
{
    const sim_node_word *changed = update->nodes;
    const struct timed_nodes *items = old->items;
    struct timed_nodes *next = update->merged.items + update->merged.count;
    size_t i = first;
    for (const size_t count = old->count; i < count && !comes_before(&last, &items[i]); i++) {
        const sim_node_word nodes = items[i].nodes & ~changed[items[i].word];
        *next = (struct timed_nodes){items[i].when, nodes, items[i].word};
        next += nodes != 0;
    }
    update->merged.count = (size_t)(next - update->merged.items);
    return i;
}

bool timeline_update(struct node_timeline *timeline, struct timeline_update *update, size_t words)
{
    const timed_nodes_list old = timeline->list;
    if (!VECTOR_RESERVE(update->merged, old.count + update->list.count + 1))
        return false;
    sort_by_time(update->list.items, update->list.count);
    update->merged.count = 0;
    size_t taken = 0;
    for (size_t i = 0; i < update->list.count; i++) {
        const struct timed_nodes fresh = update->list.items[i];
        taken = keep_unchanged(update, &old, taken, fresh);
        if (!join_to_last(&update->merged, fresh))
            update->merged.items[update->merged.count++] = fresh;
    }
    keep_unchanged(update, &old, taken, (struct timed_nodes){.when = NO_END_KEY});
    timeline->list = update->merged;
    update->merged = old;
    update->list.count = 0;
    sim_set_clear(update->nodes, words);
    return true;
}

/* The stride grows with the sets, so that the sums take about as much memory as the items. */
bool timeline_sum_up(struct node_timeline *timeline, size_t words)
{
    for (timeline->stride_bits = LEAST_STRIDE_BITS; (size_t)3 << timeline->stride_bits < words;)
        timeline->stride_bits++;
    const size_t stride = (size_t)1 << timeline->stride_bits, strides = timeline->list.count / stride;
    timeline->words = words;
    if (!VECTOR_RESERVE(timeline->sums, (strides + 1) * words + 1))
        return false;
    sim_node_word *sum = timeline->sums.items;
    sim_set_clear(sum, words);
    for (size_t i = 0; i < strides; i++) {
        sim_set_copy(sum + words, sum, words);
        sum += words;
        const struct timed_nodes *items = timeline->list.items + i * stride;
        for (size_t j = 0; j < stride; j++)
            sum[items[j].word] |= items[j].nodes;
    }
    return true;
}

/* ---- Asking ---- */

size_t timeline_count_by(const struct node_timeline *timeline, end_key when)
{
    const struct timed_nodes *items = timeline->list.items;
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

WITH_BIT_INSTRUCTIONS void timeline_first_nodes(const struct node_timeline *timeline, size_t count,
                                                const sim_node_word *among, sim_node_word *out)
{
    const struct timed_nodes *items = timeline->list.items;
    const size_t strides = count >> timeline->stride_bits;
    sim_set_both(out, among, timeline->sums.items + strides * timeline->words, timeline->words);
    for (size_t i = strides << timeline->stride_bits; i < count; i++)
        out[items[i].word] |= items[i].nodes & among[items[i].word];
}

WITH_BIT_INSTRUCTIONS end_key timeline_first_with(const struct node_timeline *timeline, const sim_node_word *among,
                                                  uint32_t count)
{
    const size_t words = timeline->words;
    size_t low = 0, high = timeline->list.count >> timeline->stride_bits;
    uint32_t found = 0;
    while (low < high) {
        const size_t middle = (low + high + 1) / 2;
        const uint32_t by_then = sim_set_count_both(among, timeline->sums.items + middle * words, words, count);
        if (by_then < count) {
            low = middle;
            found = by_then;
        } else {
            high = middle - 1;
        }
    }
    const struct timed_nodes *items = timeline->list.items;
    for (size_t i = low << timeline->stride_bits; i < timeline->list.count; i++) {
        found += (uint32_t)__builtin_popcountll(items[i].nodes & among[items[i].word]);
        if (found >= count)
            return items[i].when;
    }
    return NO_END_KEY;
}
