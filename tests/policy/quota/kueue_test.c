/* Schedules recorded from Kueue's own scheduler code, at commit ff69552e79. That of `loop` adds our way out of one. */
#include "tests/policy/quota/outcomes.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

TestSuite(kueue, .timeout = 600);

/* The caller frees the text. */
static char *read_fixture(const char *folder, const char *name)
{
    char path[256], *text = NULL;
    size_t room = 0;
    snprintf(path, sizeof path, "tests/policy/quota/fixtures/%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    cr_assert(file && getdelim(&text, &room, '\0', file) > 0, "cannot read %s", path);
    fclose(file);
    return text;
}

static struct simulated replay(const char *folder)
{
    char *ini = read_fixture(folder, "scenario.ini"), *csv = read_fixture(folder, "jobs.csv");
    char *expected = read_fixture(folder, "expected.runs.csv");
    struct simulated run = simulate(ini, csv);
    sort_attempts(run.records);
    struct text runs = {0};
    struct short_text scratch;
    text_printf(&runs, "id,start,end,instance_type,outcome\n");
    for (size_t i = 0; i < run.records->attempts.count; i++) {
        const struct attempt_record *attempt = &run.records->attempts.items[i];
        text_printf(&runs, "%s,%" PRId64 ",%" PRId64 ",%s,%s\n", trace_job_id(run.trace, attempt->job, &scratch),
                    attempt->start / SIM_SECOND, attempt->end / SIM_SECOND,
                    run.records->type_lists.texts.items[attempt->types],
                    attempt->outcome == OUTCOME_PREEMPTED ? "preempted" : "completed");
    }
    cr_expect_str_eq(text_string(&runs), expected, "%s gave:\n%s", folder, text_string(&runs));
    text_free(&runs);
    free(expected);
    free(csv);
    free(ini);
    return run;
}

Test(kueue, every_start_end_type_and_eviction_is_as_recorded)
{
    static const char *const folders[] = {"borrow",  "fair",   "flavors", "hyperpod", "mixed",
                                          "reclaim", "strict", "tree",    "within"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        struct simulated run = replay(folders[i]);
        cr_expect_eq(run.records->eviction_loops, 0);
        simulated_free(&run);
    }
}

Test(kueue, a_loop_is_broken_and_its_first_jobs_are_recorded)
{
    struct simulated run = replay("loop");
    const struct eviction_loop *loop = &run.records->first_loop;
    cr_expect_gt(run.records->eviction_loops, 0);
    cr_expect_eq(loop->at, (33 * 60 + 37) * SIM_SECOND);
    cr_expect_eq(&run.records->jobs[loop->victim], job_named(&run, "j16"));
    cr_expect_eq(&run.records->jobs[loop->by], job_named(&run, "j15"));
    expect_in_story(&run, "j16", "This is an eviction loop: it was evicted 3 times");
    simulated_free(&run);
}
