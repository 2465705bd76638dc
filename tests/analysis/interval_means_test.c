#include "analysis/interval_means.h"
#include "base/random.h"
#include "tests/analysis/analysed.h"

Test(interval_means, equals_a_count_at_every_moment)
{
    const struct time_axis axis = {.start = 20, .step = 7, .end = 87, .count = 10};
    gsl_rng *random = random_open((struct random_source){.seed = 1, .purpose = "test", .name = "sums"});
    struct interval_sums sums = {0};
    double expected[10] = {0}, means[MOST_INTERVALS];
    for (int amount = 1; amount < 500; amount++) {
        const sim_time from = (sim_time)gsl_rng_uniform_int(random, 100);
        const sim_time to = from + (sim_time)gsl_rng_uniform_int(random, 40);
        interval_sums_add(&sums, &axis, from, to, amount);
        for (sim_time now = axis.start; now < axis.end; now++)
            expected[(now - axis.start) / axis.step] += from <= now && now < to ? amount : 0;
    }
    interval_means(&sums, &axis, means);
    for (uint32_t i = 0; i < axis.count; i++)
        EXPECT_CLOSE(means[i], expected[i] / (i == 9 ? 4 : 7));
    gsl_rng_free(random);
}
