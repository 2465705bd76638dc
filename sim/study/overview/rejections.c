/* The jobs that can never run, by reason. */
#include "study/overview/overview.h"

#include "base/table.h"

enum { MOST_REASONS_SHOWN = 20, MOST_EXAMPLES = 3 };

struct rejection {
    const char *reason;
    size_t count;
    sim_job examples[MOST_EXAMPLES];
};

size_t overview_rejected_count(const struct trace *trace, const struct records *screened)
{
    size_t count = 0;
    for (size_t i = 0; i < trace->jobs.count; i++)
        count += screened->jobs[i].state == SIM_JOB_REJECTED;
    return count;
}

/* The commonest first, then by first job. */
static int commonest_first(const void *left, const void *right)
{
    const struct rejection *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->examples[0] > b->examples[0]) - (a->examples[0] < b->examples[0]);
}

static void add_row(struct table *table, const struct trace *trace, const struct rejection *rejection)
{
    struct text ids = {0};
    struct short_text scratch;
    for (size_t i = 0; i < rejection->count && i < MOST_EXAMPLES; i++)
        text_printf(&ids, "%s%s", i ? ", " : "", trace_job_id(trace, rejection->examples[i], &scratch));
    table_cell(table, "%zu", rejection->count);
    table_cell(table, "%s (%s %s%s)", rejection->reason, rejection->count > 1 ? "jobs" : "job", text_string(&ids),
               rejection->count > MOST_EXAMPLES ? ", ..." : "");
    table->failed |= ids.failed;
    text_free(&ids);
}

static void write_reasons(struct text *out, const struct trace *trace, const struct rejection *rejections,
                          size_t reason_count)
{
    struct table table = {.alignment = "rl"};
    size_t others = 0;
    for (size_t i = 0; i < reason_count && rejections[i].count; i++) {
        if (i < MOST_REASONS_SHOWN)
            add_row(&table, trace, &rejections[i]);
        else
            others += rejections[i].count;
    }
    if (others) {
        table_cell(&table, "%zu", others);
        table_cell(&table, "for other reasons, which a run's jobs.csv gives");
    }
    table_finish(&table, out);
}

void overview_rejections(struct text *out, const struct trace *trace, const struct records *screened)
{
    const size_t rejected = overview_rejected_count(trace, screened), reason_count = screened->reasons.texts.count;
    text_printf(out, "\nJobs that can never run: %zu\n", rejected);
    if (!rejected)
        return;
    struct rejection *rejections = calloc(reason_count, sizeof *rejections);
    if (!rejections) {
        out->failed = true;
        return;
    }
    for (sim_job job = 0; job < trace->jobs.count; job++) {
        if (screened->jobs[job].state != SIM_JOB_REJECTED)
            continue;
        struct rejection *rejection = &rejections[screened->jobs[job].reason];
        rejection->reason = screened->reasons.texts.items[screened->jobs[job].reason];
        if (rejection->count < MOST_EXAMPLES)
            rejection->examples[rejection->count] = job;
        rejection->count++;
    }
    qsort(rejections, reason_count, sizeof *rejections, commonest_first);
    write_reasons(out, trace, rejections, reason_count);
    free(rejections);
}
