#include "study/axis.h"

#include <criterion/criterion.h>
#include <string.h>

/* The values joined by `;`, or the error. */
static void read_axis(const char *value, struct text *out)
{
    struct arena arena = {0};
    struct axis axis;
    struct error error;
    if (axis_parse(&(struct override){"key", value, {"s.ini", 7}}, &arena, &axis, &error))
        for (uint32_t i = 0; i < axis.count; i++)
            text_printf(out, "%s%s", i ? ";" : "", axis.values[i]);
    else
        text_printf(out, "%s", error.message);
    arena_free(&arena);
}

Test(axis, lists_and_ranges)
{
    static const char *const cases[][2] = {
        {"0 | 50|unlimited", "0;50;unlimited"},
        {"4..12 step 4", "4;8;12"},
        {"4..11 step 4", "4;8"},
        {"-1..1 | 9", "-1;0;1;9"},
        {"0.8..1.1", "0.8;0.9;1;1.1"},
        {"0..0.3 step 0.1", "0;0.1;0.2;0.3"},
        {"58m..1h", "58m;59m;1h"},
        {"30m..2h step 45m", "30m;1h15m;2h"},
        {"8..24 gpus step 8", "8 gpus;16 gpus;24 gpus"},
        {"a, b | b, a", "a, b;b, a"},
        {"(1..4) | (a|b)", "1..4;a|b"},
        {"../a.csv | 1/../b.csv", "../a.csv;1/../b.csv"},
        {"poisson(2/h) | choice(a|b: 1)", "poisson(2/h);choice(a|b: 1)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text got = {0};
        read_axis(cases[i][0], &got);
        cr_expect_str_eq(text_string(&got), cases[i][1]);
        text_free(&got);
    }
}

Test(axis, mistakes_name_the_line)
{
    static const char *const cases[][2] = {
        {"1 | | 2", "a value is missing"},  {"1..3 | 2", "2 is given twice"}, {"9..1", "from low to high"},
        {"1..9 step 0", "a step above 0"},  {"1..many", "is not a range"},    {"1 gpus..4 cpus", "is not a range"},
        {"0..1e14", "more than the limit"}, {"0..1e300", "is not a range"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text got = {0};
        read_axis(cases[i][0], &got);
        cr_expect(strstr(text_string(&got), "s.ini:7: key: ") && strstr(text_string(&got), cases[i][1]), "%s gave %s",
                  cases[i][0], text_string(&got));
        text_free(&got);
    }
}
