/* A simulated run with its summary, and its reports as text. */
#ifndef TESTS_ANALYSIS_ANALYSED_H
#define TESTS_ANALYSIS_ANALYSED_H

#include "analysis/reports.h"
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <math.h>

/* Eight GPUs and eight CPUs, at 8 an hour. */
#define TYPE_G "[instance g]\ncpus = 8\nmemory_gib = 64\ngpus = 8\nprice = 8\n"
#define NODES_OF_G(count) TYPE_G "[nodeset n]\ninstance_types = g\nstatic_node_count = " #count "\n"

struct analysed {
    struct simulated simulated;
    struct finished_run run;
    struct run_summary *summary;
    struct warnings warnings;
    char *text;
};

/* As for simulate. The summary has charts, and every kind of group. */
struct analysed analyse(const char *ini, const char *csv);
void analysed_free(struct analysed *analysed);

/* `team` is NULL for the whole run. */
double measured(const struct analysed *analysed, const char *team, enum measure measure);
double measured_in(const struct analysed *analysed, enum group_kind kind, const char *group, enum measure measure);

/* Without the header, or "base,1," before each row. Valid until the next call. */
const char *rows_of(struct analysed *analysed, enum report report);

#define EXPECT_CLOSE(actual, expected)                                                                                 \
    cr_expect(is_close(actual, expected), "%s is %.9g, not %.9g", #actual, (double)(actual), (double)(expected))
#define EXPECT_HOLDS(text, part) cr_expect(strstr(text, part), "no \"%s\" in:\n%s", part, text)
#define EXPECT_ROWS(analysed, report, expected)                                                                        \
    do {                                                                                                               \
        const char *rows = rows_of(analysed, report);                                                                  \
        cr_expect_str_eq(rows, expected, "got:\n%s", rows);                                                            \
    } while (0)

static inline bool is_close(double actual, double expected)
{
    return fabs(actual - expected) <= 1e-6 * (1 + fabs(expected));
}

#endif
