#include "base/vector.h"
#include "input/workload/distribution.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static struct arena arena;

static void free_arena(void)
{
    arena_free(&arena);
}

TestSuite(distribution, .fini = free_arena, .timeout = 600);

static const struct distribution *parsed(const char *text, enum draw_kind kind)
{
    struct error error = {0};
    const struct distribution *distribution = distribution_parse(slice_of(text), kind, &arena, &error);
    cr_assert_not_null(distribution, "%s: %s", text, error.message);
    return distribution;
}

Test(distribution, has_the_textbook_median_and_mean)
{
    const struct {
        const char *text;
        double median, mean;
    } cases[] = {
        {"exponential(10)", 10 * M_LN2, 10},
        {"lognormal(10, 0.5)", 10, 10 * exp(0.125)},
        {"uniform(2, 10)", 6, 6},
        {"loguniform(1, 100)", 10, 99 / log(100)},
        {"normal(10, 1)", 10, 10},
        {"normal(0, 1)", 0.67449, sqrt(2 / M_PI)},
        {"gamma(10, 2)", 8.3917, 10},
        {"weibull(10, 2)", 10 * sqrt(M_LN2), 5 * sqrt(M_PI)},
        {"pareto(10, 4)", 10 * pow(2, 0.25), 40.0 / 3},
        {"choice(1: 60, 2: 20, 8: 20)", 1, 2.6},
        {"choice(uniform(0, 2): 3, 11: 1)", 4.0 / 3, 3.5},
        {"empirical(0: 0, 1: 0.5, 11: 1)", 1, 3.25},
        {"clamp(uniform(0, 10), 0, 4)", 4, 3.2},
        {"Constant( 7 )", 7, 7},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct distribution *values = parsed(cases[i].text, DRAW_FACTOR);
        cr_expect_float_eq(distribution_at(values, 0.5).number, cases[i].median, 1e-4, "%s", cases[i].text);
        cr_expect_float_eq(distribution_mean(values), cases[i].mean, cases[i].mean / 200, "%s", cases[i].text);
    }
}

Test(distribution, extreme_shapes_give_finite_rising_draws)
{
    static const char *const texts[] = {"gamma(1h, 0.01)",  "gamma(1h, 0.2)",     "gamma(1h, 100)", "weibull(1h, 0.01)",
                                        "pareto(1h, 0.01)", "lognormal(1h, 100)", "normal(0, 1h)"};
    static const double shares[] = {1e-12, 1e-9, 1e-4, 0.04, 0.06, 0.3, 0.5, 0.9, 0.96, 1 - 1e-9, 1 - 1e-12};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const struct distribution *values = parsed(texts[i], DRAW_DURATION);
        double last = 0;
        for (size_t j = 0; j < COUNT_OF(shares); j++) {
            const double value = distribution_at(values, shares[j]).number;
            cr_expect(isfinite(value) && value >= last - 1e-6, "%s at %g is %g", texts[i], shares[j], value);
            last = value;
        }
    }
}

Test(distribution, whole_numbers_are_equally_likely_at_both_ends)
{
    const struct distribution *values = parsed("uniform(1, 4)", DRAW_AMOUNT);
    for (int i = 0; i < 40; i++)
        cr_expect_eq((int)distribution_at(values, (i + 0.5) / 40).number, 1 + i / 10);
}

Test(distribution, a_clock_time_is_a_value_and_not_a_weight)
{
    const struct distribution *values = parsed("choice(1:30:00, 0:10:00: 3)", DRAW_DURATION);
    cr_expect_float_eq(distribution_mean(values), (5400 + 3 * 600) * 1000.0 / 4, 1e-6);
}

Test(distribution, mistakes_say_what_would_be_right)
{
    static const char *const cases[][2] = {
        {"lognormal(40m)", "lognormal(median, sigma)"},
        {"lognormal(40m, 1h)", "plain number"},
        {"lognorm(40m, 1)", "there is no distribution"},
        {"exponential(0)", "above 0"},
        {"exponential(1h", "closing bracket"},
        {"exponential(1h) * 2", "nothing may follow"},
        {"uniform(2h, 1h)", "low must not be above high"},
        {"choice()", "weight above 0"},
        {"choice(1h: -1)", "not a weight"},
        {"empirical(1h: 0, 5m: 1)", "rising values"},
        {"soon", "not a duration"},
        {"choice(choice(choice(choice(choice(choice(choice(choice(choice(1)))))))))", "nested"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error = {0};
        cr_expect_null(distribution_parse(slice_of(cases[i][0]), DRAW_DURATION, &arena, &error), "%s", cases[i][0]);
        cr_expect(strstr(error.message, cases[i][1]), "%s: %s", cases[i][0], error.message);
    }
}
