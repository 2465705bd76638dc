#include "base/random.h"
#include "engine/timers.h"

#include <criterion/criterion.h>

TestSuite(timers, .timeout = 600);

enum { MOST_TIMERS = 40000, ROUNDS = 12 };

static int latest_first(const void *left, const void *right)
{
    const struct timer *a = left, *b = right;
    return a->at != b->at ? (a->at < b->at) - (a->at > b->at) : (a->what < b->what) - (a->what > b->what);
}

Test(timers, fire_in_the_order_of_a_sorted_list)
{
    static const unsigned long SPREADS[] = {1, 5, 1000, 100000000};
    gsl_rng *random = random_open((struct random_source){1, 0, "test", "timers", 0});
    struct timers timers = {0};
    struct timer *plain = calloc(MOST_TIMERS, sizeof *plain);
    size_t count = 0, wrong = 0;
    sim_time now = 0;
    for (unsigned round = 0; round < ROUNDS * COUNT_OF(SPREADS); round++) {
        const unsigned long spread = SPREADS[gsl_rng_uniform_int(random, COUNT_OF(SPREADS))];
        for (size_t adds = gsl_rng_uniform_int(random, MOST_TIMERS + 1 - count); adds; adds--) {
            const sim_time at = now + (sim_time)gsl_rng_uniform_int(random, spread);
            const uint32_t subject = (uint32_t)gsl_rng_uniform_int(random, MOST_TIMERS);
            plain[count++] = (struct timer){at, (uint64_t)TIMER_IDLE << 32 | subject};
            wrong += !timers_add(&timers, at, TIMER_IDLE, subject);
        }
        qsort(plain, count, sizeof *plain, latest_first);
        for (size_t takes = round % 4 == 3 ? count : gsl_rng_uniform_int(random, count + 1); takes; takes--) {
            now = timers_next(&timers);
            const struct timer taken = timers_take(&timers);
            wrong += now != taken.at || latest_first(&taken, &plain[--count]) != 0;
        }
    }
    cr_expect_eq(wrong, 0);
    cr_expect_eq(timers_next(&timers), SIM_NEVER);
    VECTOR_FREE(timers.all);
    free(plain);
    gsl_rng_free(random);
}
