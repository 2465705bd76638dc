/* A binary heap in an array that the caller owns and counts. The first item in the heap's order is items[0].
 *
 *     DEFINE_HEAP(timer_heap, struct timer, earlier, HEAP_UNTRACKED)
 *
 * defines three static functions for one item type, so that the comparisons are inlined:
 *
 *     timer_heap_push(items, count, item, owner)        adds to `count` items; the array must have room for one more
 *     timer_heap_pop(items, count, owner)               removes and returns the first of `count` items
 *     timer_heap_set(items, count, index, item, owner)  replaces items[index] and restores the order
 *
 * To remove items[index], lower the count and, if index < count, set items[index] to items[count].
 * `before(a, b)` is a strict order on items. `moved(owner, item, index)` is told of every new index of an item, for a
 * caller who must find items again. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <stddef.h>

#define HEAP_UNTRACKED(owner, item, index) ((void)(owner))

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses */
#define DEFINE_HEAP(name, type, before, moved)                                                                         \
    static inline void name##_store(type *items, size_t index, type item, void *owner)                                 \
    {                                                                                                                  \
        items[index] = item;                                                                                           \
        moved(owner, item, index);                                                                                     \
    }                                                                                                                  \
                                                                                                                       \
    static inline size_t name##_raise_hole(type *items, size_t hole, type item, void *owner)                           \
    {                                                                                                                  \
        for (; hole && before(item, items[(hole - 1) / 2]); hole = (hole - 1) / 2)                                     \
            name##_store(items, hole, items[(hole - 1) / 2], owner);                                                   \
        return hole;                                                                                                   \
    }                                                                                                                  \
                                                                                                                       \
    __attribute__((unused)) static inline void name##_push(type *items, size_t count, type item, void *owner)          \
    {                                                                                                                  \
        name##_store(items, name##_raise_hole(items, count, item, owner), item, owner);                                \
    }                                                                                                                  \
                                                                                                                       \
    __attribute__((unused)) static inline void name##_set(type *items, size_t count, size_t index, type item,          \
                                                          void *owner)                                                 \
    {                                                                                                                  \
        size_t hole = name##_raise_hole(items, index, item, owner);                                                    \
        for (size_t child; (child = 2 * hole + 1) < count; hole = child) {                                             \
            child += child + 1 < count && before(items[child + 1], items[child]);                                      \
            if (!before(items[child], item))                                                                           \
                break;                                                                                                 \
            name##_store(items, hole, items[child], owner);                                                            \
        }                                                                                                              \
        name##_store(items, hole, item, owner);                                                                        \
    }                                                                                                                  \
                                                                                                                       \
    /* The hole sinks to a leaf and the last item rises from there: one comparison a level instead of two. */          \
    __attribute__((unused)) static inline type name##_pop(type *items, size_t count, void *owner)                      \
    {                                                                                                                  \
        const type first = items[0];                                                                                   \
        const size_t last = count - 1;                                                                                 \
        size_t hole = 0;                                                                                               \
        for (size_t child = 1; child < last; child = 2 * hole + 1) {                                                   \
            child += before(items[child + 1], items[child]);                                                           \
            if (child == last)                                                                                         \
                break;                                                                                                 \
            name##_store(items, hole, items[child], owner);                                                            \
            hole = child;                                                                                              \
        }                                                                                                              \
        name##_push(items, hole, items[last], owner);                                                                  \
        return first;                                                                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
