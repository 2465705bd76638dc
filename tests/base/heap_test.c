#include "base/heap.h"
#include "base/random.h"

#include <criterion/criterion.h>

enum { ITEMS = 100 };

struct keyed_item {
    uint32_t key, id;
};

static bool smaller(struct keyed_item a, struct keyed_item b)
{
    return a.key < b.key;
}

static void note_index(void *owner, struct keyed_item item, size_t index)
{
    ((size_t *)owner)[item.id] = index;
}

DEFINE_HEAP(keyed_heap, struct keyed_item, smaller, note_index)

Test(heap, keeps_the_least_on_top_and_tells_where_items_are)
{
    gsl_rng *random = random_open((struct random_source){1, 1, "test", "heap", 0});
    struct keyed_item items[ITEMS] = {{0}};
    size_t count = 0, index_of[ITEMS] = {0};
    uint32_t keys[ITEMS] = {0}; /* 0: not in the heap */
    for (int step = 0; step < 20000; step++) {
        const struct keyed_item item = {1 + (uint32_t)gsl_rng_uniform_int(random, 40),
                                        (uint32_t)gsl_rng_uniform_int(random, ITEMS)};
        const unsigned long action = gsl_rng_uniform_int(random, 3);
        if (!keys[item.id] || action == 0) {
            if (keys[item.id])
                keyed_heap_set(items, count, index_of[item.id], item, index_of);
            else
                keyed_heap_push(items, count++, item, index_of);
            keys[item.id] = item.key;
        } else if (action == 1) {
            keys[keyed_heap_pop(items, count--, index_of).id] = 0;
        } else {
            if (index_of[item.id] < --count)
                keyed_heap_set(items, count, index_of[item.id], items[count], index_of);
            keys[item.id] = 0;
        }
        for (uint32_t id = 0; id < ITEMS; id++)
            if (keys[id] && (index_of[id] >= count || items[index_of[id]].id != id || items[0].key > keys[id]))
                cr_assert_fail("step %d, item %u", step, id);
    }
    cr_expect_gt(count, 10);
    gsl_rng_free(random);
}
