#include "engine/timers.h"

/* Without branches, since which of two timers comes first cannot be predicted. */
static bool earlier(struct timer a, struct timer b)
{
    return a.at < b.at + (a.what < b.what);
}

static void sift_up(struct timer *items, size_t hole, struct timer timer)
{
    for (; hole && earlier(timer, items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        items[hole] = items[(hole - 1) / 2];
    items[hole] = timer;
}

bool timers_add(timer_heap *heap, sim_time at, enum timer_kind kind, uint32_t subject)
{
    if (!VECTOR_RESERVE(*heap, heap->count + 1))
        return false;
    sift_up(heap->items, heap->count++, (struct timer){at, (uint64_t)kind << 32 | subject});
    return true;
}

struct timer timers_take(timer_heap *heap)
{
    struct timer *items = heap->items;
    const struct timer first = items[0];
    const size_t count = --heap->count;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        if (4 * child + 10 < count) { /* the grandchildren of both */
            __builtin_prefetch(&items[4 * child + 3]);
            __builtin_prefetch(&items[4 * child + 7]);
            __builtin_prefetch(&items[4 * child + 10]);
        }
        child += earlier(items[child + 1], items[child]);
        if (child == count)
            break;
        items[hole] = items[child];
        hole = child;
    }
    sift_up(items, hole, items[count]);
    return first;
}
