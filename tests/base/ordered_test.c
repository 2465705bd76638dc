#include "base/ordered.h"
#include "base/random.h"

#include <criterion/criterion.h>

enum { KEYS = 200 };

Test(ordered, finds_what_a_scan_finds)
{
    gsl_rng *random = random_open((struct random_source){1, 1, "test", "ordered", 0});
    struct ordered_pool pool = {0};
    uint32_t set = ORDERED_EMPTY, items[KEYS] = {0};
    int64_t values[KEYS] = {0};
    for (int step = 0; step < 20000; step++) {
        const uint32_t key = (uint32_t)gsl_rng_uniform_int(random, KEYS);
        if (items[key])
            ordered_remove(&pool, &set, items[key]);
        values[key] = (int64_t)gsl_rng_uniform_int(random, 30);
        items[key] =
            items[key] ? ORDERED_EMPTY : ordered_insert(&pool, &set, (struct ordered_key){.major = key}, values[key]);

        const int64_t least = (int64_t)gsl_rng_uniform_int(random, 32);
        const uint32_t from = (uint32_t)gsl_rng_uniform_int(random, KEYS);
        uint32_t found = ordered_first_from(&pool, set, (struct ordered_key){.major = from}, least);
        bool same = true;
        for (uint32_t scanned = from; same && scanned < KEYS; scanned++) {
            if (!items[scanned] || values[scanned] < least)
                continue;
            same = found == items[scanned];
            found = ordered_next(&pool, items[scanned], least);
        }
        if (!same || found)
            cr_assert_fail("step %d", step);
    }
    cr_expect_leq(pool.items.count, KEYS + 1);
    ordered_pool_free(&pool);
    gsl_rng_free(random);
}
