#include "analysis/quantiles.h"
#include "base/random.h"
#include "tests/analysis/analysed.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

Test(quantiles, equal_those_of_the_sorted_values)
{
    enum { MOST = 4000 };
    static double values[MOST], sorted[2 * MOST];
    gsl_rng *random = random_open((struct random_source){.seed = 1, .purpose = "test", .name = "quantiles"});
    for (int round = 0; round < 300; round++) {
        const size_t count = 1 + gsl_rng_uniform_int(random, round % 2 ? MOST : 20);
        const size_t zeros = round % 3 ? gsl_rng_uniform_int(random, count) : 0;
        const double bits = 48 * gsl_rng_uniform(random); /* few bits give many ties */
        memset(sorted, 0, sizeof sorted);
        for (size_t i = 0; i < count; i++)
            sorted[i] = values[i] = floor(exp2(bits * gsl_rng_uniform(random)));
        gsl_sort(sorted, 1, count + zeros);
        double fast[QUANTILES];
        quantiles_of(values, count, zeros, fast);
        for (int q = 0; q < QUANTILES; q++)
            EXPECT_CLOSE(fast[q], gsl_stats_quantile_from_sorted_data(sorted, 1, count + zeros, QUANTILE_SHARES[q]));
    }
    gsl_rng_free(random);
}

Test(quantiles, of_only_zeros_are_zero_and_of_nothing_unknown)
{
    double out[QUANTILES];
    quantiles_of(NULL, 0, 3, out);
    cr_expect_eq(out[P99], 0);
    quantiles_of(NULL, 0, 0, out);
    cr_expect(isnan(out[P50]));
}
