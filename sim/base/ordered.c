/* A treap with parent links. Item 0 stands for "none", and its `subtree_max` is below every value. */
#include "base/ordered.h"

static void refresh(struct ordered_item *items, uint32_t at)
{
    struct ordered_item *item = &items[at];
    const int64_t left = items[item->left].subtree_max, right = items[item->right].subtree_max;
    const int64_t below = left > right ? left : right;
    item->subtree_max = below > item->value ? below : item->value;
}

static uint32_t *link_to(struct ordered_item *items, uint32_t *set, uint32_t at)
{
    const uint32_t parent = items[at].parent;
    return !parent ? set : items[parent].left == at ? &items[parent].left : &items[parent].right;
}

static void rotate_up(struct ordered_item *items, uint32_t *set, uint32_t child)
{
    const uint32_t parent = items[child].parent;
    *link_to(items, set, parent) = child;
    const bool on_left = items[parent].left == child;
    uint32_t *inner = on_left ? &items[child].right : &items[child].left;
    *(on_left ? &items[parent].left : &items[parent].right) = *inner;
    items[*inner].parent = parent;
    *inner = parent;
    items[child].parent = items[parent].parent;
    items[parent].parent = child;
    items[child].subtree_max = items[parent].subtree_max;
    refresh(items, parent);
}

static uint32_t take_item(struct ordered_pool *pool)
{
    const uint32_t reused = pool->unused;
    if (reused) {
        pool->unused = pool->items.items[reused].left;
        return reused;
    }
    if (!VECTOR_RESERVE(pool->items, pool->items.count + 2))
        return ORDERED_EMPTY;
    if (!pool->items.count)
        pool->items.items[pool->items.count++] = (struct ordered_item){.subtree_max = INT64_MIN};
    return (uint32_t)pool->items.count++;
}

uint32_t ordered_insert(struct ordered_pool *pool, uint32_t *set, struct ordered_key key, int64_t value)
{
    const uint32_t added = take_item(pool);
    if (!added)
        return ORDERED_EMPTY;
    struct ordered_item *items = pool->items.items;
    uint32_t parent = ORDERED_EMPTY, *link = set;
    while (*link) {
        parent = *link;
        if (items[parent].subtree_max < value)
            items[parent].subtree_max = value;
        link = ordered_before(key, items[parent].key) ? &items[parent].left : &items[parent].right;
    }
    *link = added;
    pool->shuffle = pool->shuffle * 1664525U + 1013904223U;
    items[added] = (struct ordered_item){
        .key = key, .value = value, .subtree_max = value, .parent = parent, .rank = pool->shuffle};
    while (items[added].parent && items[items[added].parent].rank < items[added].rank)
        rotate_up(items, set, added);
    return added;
}

void ordered_remove(struct ordered_pool *pool, uint32_t *set, uint32_t item)
{
    struct ordered_item *items = pool->items.items, *removed = &items[item];
    while (removed->left && removed->right)
        rotate_up(items, set, items[removed->left].rank > items[removed->right].rank ? removed->left : removed->right);
    const uint32_t child = removed->left | removed->right;
    *link_to(items, set, item) = child;
    items[child].parent = removed->parent;
    for (uint32_t at = removed->parent; at && items[at].subtree_max == removed->value; at = items[at].parent) {
        refresh(items, at);
        if (items[at].subtree_max == removed->value)
            break;
    }
    removed->left = pool->unused;
    pool->unused = item;
}

static inline uint32_t leftmost(const struct ordered_item *items, uint32_t at)
{
    while (items[at].left)
        at = items[at].left;
    return at;
}

inline uint32_t ordered_first(const struct ordered_pool *pool, uint32_t set, int64_t least)
{
    const struct ordered_item *items = pool->items.items;
    if (least == INT64_MIN)
        return set ? leftmost(items, set) : ORDERED_EMPTY;
    if (!set || items[set].subtree_max < least)
        return ORDERED_EMPTY;
    for (uint32_t at = set;;) {
        if (items[at].left && items[items[at].left].subtree_max >= least)
            at = items[at].left;
        else if (items[at].value >= least)
            return at;
        else
            at = items[at].right;
    }
}

inline uint32_t ordered_next(const struct ordered_pool *pool, uint32_t item, int64_t least)
{
    const struct ordered_item *items = pool->items.items;
    for (;;) {
        const uint32_t below = ordered_first(pool, items[item].right, least);
        if (below)
            return below;
        while (items[item].parent && items[items[item].parent].right == item)
            item = items[item].parent;
        item = items[item].parent;
        if (!item || items[item].value >= least)
            return item;
    }
}

uint32_t ordered_first_from(const struct ordered_pool *pool, uint32_t set, struct ordered_key from, int64_t least)
{
    const struct ordered_item *items = pool->items.items;
    if (!set || items[set].subtree_max < least)
        return ORDERED_EMPTY;
    uint32_t found = ORDERED_EMPTY;
    for (uint32_t at = set; at;) {
        const bool too_early = ordered_before(items[at].key, from);
        found = too_early ? found : at;
        at = too_early ? items[at].right : items[at].left;
    }
    return !found || items[found].value >= least ? found : ordered_next(pool, found, least);
}

void ordered_pool_free(struct ordered_pool *pool)
{
    VECTOR_FREE(pool->items);
    *pool = (struct ordered_pool){0};
}
