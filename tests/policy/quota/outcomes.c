#include "tests/policy/quota/outcomes.h"

#include <criterion/criterion.h>
#include <inttypes.h>

static int compare_attempts(const void *left, const void *right)
{
    const struct attempt_record *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->job != b->job ? (a->job > b->job) - (a->job < b->job) : (a->end > b->end) - (a->end < b->end);
}

void sort_attempts(struct records *records)
{
    cr_assert_gt(records->attempts.count, 0);
    qsort(records->attempts.items, records->attempts.count, sizeof(struct attempt_record), compare_attempts);
}

void expect_runs(const char *ini, const char *csv, const char *expected)
{
    struct simulated run = simulate(ini, csv);
    const struct records *records = run.records;
    sort_attempts(run.records);
    struct text text = {0};
    struct short_text scratch;
    for (size_t i = 0; i < records->attempts.count; i++) {
        const struct attempt_record *attempt = &records->attempts.items[i];
        text_printf(&text, "%s%s %" PRId64 "-%" PRId64, i ? ", " : "", trace_job_id(run.trace, attempt->job, &scratch),
                    attempt->start / SIM_SECOND, attempt->end / SIM_SECOND);
        if (run.variant->type_count > 1)
            text_printf(&text, " on %s", records->type_lists.texts.items[attempt->types]);
        if (attempt->preempted_by != SIM_NONE)
            text_printf(&text, " by %s", trace_job_id(run.trace, attempt->preempted_by, &scratch));
    }
    cr_expect_str_eq(text_string(&text), expected, "expected \"%s\", got \"%s\"", expected, text_string(&text));
    text_free(&text);
    simulated_free(&run);
}

int64_t wait_for(const struct simulated *run, const char *id, enum sim_cause cause)
{
    return run->records->waits[job_named(run, id) - run->records->jobs][cause] / SIM_SECOND;
}
