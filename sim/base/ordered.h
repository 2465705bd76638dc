/* Ordered sets (treaps, augmented with the largest value of each subtree) that find the first item whose value is at
 * least a given one, in logarithmic time.
 *
 * Many sets share one pool of items. A set is the index of its root, or ORDERED_EMPTY. An item's index stays the same
 * until it is removed. */
#ifndef BASE_ORDERED_H
#define BASE_ORDERED_H

#include "base/vector.h"

#include <stdint.h>

#define ORDERED_EMPTY 0U

/* Ordered by major, then minor, then id; unique within a set. */
struct ordered_key {
    int64_t major;
    uint32_t minor, id;
};

struct ordered_item {
    struct ordered_key key;
    int64_t value, subtree_max; /* its own, and the largest in its subtree */
    uint32_t left, right, parent, rank;
};

/* Starts zeroed. */
struct ordered_pool {
    VECTOR(struct ordered_item) items;
    uint32_t unused;
    uint32_t shuffle;
};

static inline bool ordered_before(struct ordered_key a, struct ordered_key b)
{
    return a.major != b.major ? a.major < b.major : a.minor != b.minor ? a.minor < b.minor : a.id < b.id;
}

/* Returns the new item, or ORDERED_EMPTY when out of memory. */
uint32_t ordered_insert(struct ordered_pool *pool, uint32_t *set, struct ordered_key key, int64_t value);
void ordered_remove(struct ordered_pool *pool, uint32_t *set, uint32_t item);

/* Each returns an item whose value is at least `least` (INT64_MIN for any), or ORDERED_EMPTY. */
uint32_t ordered_first(const struct ordered_pool *pool, uint32_t set, int64_t least);
uint32_t ordered_first_from(const struct ordered_pool *pool, uint32_t set, struct ordered_key from, int64_t least);
uint32_t ordered_next(const struct ordered_pool *pool, uint32_t item, int64_t least);

static inline struct ordered_key ordered_key_of(const struct ordered_pool *pool, uint32_t item)
{
    return pool->items.items[item].key;
}

void ordered_pool_free(struct ordered_pool *pool);

#endif
