#include "tests/policy/slurm/cases.h"

#include "base/text.h"

static void put_nodes(const struct records *records, const struct attempt_record *attempt, struct text *out)
{
    char separator = ':';
    for (uint32_t i = 0; i < attempt->range_count; i++) {
        const struct node_range range = records->ranges.items[attempt->first_range + i];
        for (uint32_t node = range.first; node < range.first + range.count; node++, separator = '+')
            text_printf(out, "%c%u", separator, node);
    }
}

static void expect_attempts(const char *ini, const char *csv, bool nodes, const char *expected)
{
    struct simulated run = simulate(ini, csv);
    struct text actual = {0};
    for (size_t i = 0; i < run.records->attempts.count; i++) {
        const struct attempt_record *attempt = &run.records->attempts.items[i];
        struct short_text scratch;
        text_printf(&actual, "%s%s", i ? " " : "", trace_job_id(run.trace, attempt->job, &scratch));
        if (nodes)
            put_nodes(run.records, attempt, &actual);
        else
            text_printf(&actual, "@%g", (double)attempt->start / SIM_SECOND);
    }
    cr_expect_str_eq(text_string(&actual), expected, "got \"%s\", not \"%s\"", text_string(&actual), expected);
    text_free(&actual);
    simulated_free(&run);
}

void expect_starts(const char *ini, const char *csv, const char *expected)
{
    expect_attempts(ini, csv, false, expected);
}

void expect_nodes(const char *ini, const char *csv, const char *expected)
{
    expect_attempts(ini, csv, true, expected);
}
