#include "base/random.h"
#include "policy/slurm/node_set.h"

#include <criterion/criterion.h>

TestSuite(slurm_node_set, .timeout = 600);

enum { MOST_NODES = 5 * STRIDE_NODES };

Test(slurm_node_set, strides_pass_over_no_member)
{
    gsl_rng *random = random_open((struct random_source){1, 0, "test", "node sets", 0});
    unsigned wrong = 0;
    for (unsigned round = 0; round < 2000; round++) {
        const uint32_t count = 1 + (uint32_t)gsl_rng_uniform_int(random, MOST_NODES);
        const size_t words = (count + WORD_NODES - 1) / WORD_NODES;
        node_word *a = calloc(words, sizeof *a), *b = calloc(words, sizeof *b);
        for (unsigned member = 0; member < round % 5; member++) {
            const uint32_t node = (uint32_t)gsl_rng_uniform_int(random, count);
            set_add(a, node);
            set_put(b, node, gsl_rng_uniform_int(random, 2));
        }
        uint32_t both = 0;
        for (uint32_t node = 0; node < count; node++)
            both += set_has(a, node) && set_has(b, node);
        const uint32_t from = (uint32_t)gsl_rng_uniform_int(random, count);
        uint32_t next = from;
        while (next < count && !set_has(a, next))
            next++;
        wrong += set_next(a, from, count, true) != next || sets_meet(a, b, words) != (both > 0) ||
                 set_count_both(a, b, words, count + 1) != both;
        free(a);
        free(b);
    }
    cr_expect_eq(wrong, 0);
    gsl_rng_free(random);
}
