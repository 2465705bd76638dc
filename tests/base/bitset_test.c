#include "base/bitset.h"
#include "base/random.h"

#include <criterion/criterion.h>

enum { SIZE = 9000 };

static uint32_t run_of(const bool members[], uint32_t first, bool value, uint32_t most)
{
    uint32_t length = 0;
    while (length < most && first + length < SIZE && members[first + length] == value)
        length++;
    return length;
}

Test(bitset, agrees_with_an_array)
{
    gsl_rng *random = random_open((struct random_source){1, 1, "test", "bitset", 0});
    struct arena arena = {0};
    struct bitset set;
    bool members[SIZE] = {0};
    cr_assert(bitset_create(&set, SIZE, &arena));
    for (int step = 0; step < 3000; step++) {
        const uint32_t first = (uint32_t)gsl_rng_uniform_int(random, SIZE);
        const bool present = members[first];
        const uint32_t count =
            run_of(members, first, present, 1 + (uint32_t)gsl_rng_uniform_int(random, present ? SIZE : 300));
        (present ? bitset_remove : bitset_add)(&set, first, count);
        for (uint32_t i = 0; i < count; i++)
            members[first + i] = !present;

        const uint32_t from = (uint32_t)gsl_rng_uniform_int(random, SIZE);
        const uint32_t next = from + run_of(members, from, false, SIZE);
        cr_assert_eq(bitset_next(&set, from), next < SIZE ? next : BITSET_END);
        if (next < SIZE)
            cr_assert_eq(bitset_run(&set, next, 150), run_of(members, next, true, 150));
    }
    arena_free(&arena);
    gsl_rng_free(random);
}
