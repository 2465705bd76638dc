#include "tests/support/simulate.h"

#include "base/text.h"
#include "input/jobs.h"

#include <criterion/criterion.h>
#include <string.h>

static bool load_jobs(struct simulated *run, const char *csv, struct error *error)
{
    run->trace = trace_read(settings_section(&run->variant->settings, "trace", NULL), csv, false, NULL, error);
    if (run->trace && jobs_are_derived(run->variant)) {
        struct trace *read = run->trace;
        run->trace = jobs_derive(read, run->variant, 1, error);
        trace_destroy(read);
    }
    return run->trace && variant_adopt_teams(run->variant, run->trace, error);
}

static bool try_simulate(const struct sim_policy *plugin, unsigned details, const char *ini, const char *csv,
                         struct simulated *run, struct error *error)
{
    const struct sim_policy *const plugins[] = {plugin, NULL};
    const struct override file = {.path = "trace.file", .value = "jobs.csv"};
    const struct scenario_source source = {
        .path = "scenario.ini", .text = ini, .overrides = &file, .override_count = csv ? 1 : 0, .plugins = plugins};
    run->scenario = scenario_load(&source, error);
    run->variant = run->scenario ? scenario_resolve(run->scenario, 0, NULL, NULL, 0, NULL, error) : NULL;
    if (!run->variant || !load_jobs(run, csv, error))
        return false;
    const struct run_request request = {
        .variant = run->variant, .trace = run->trace, .replication = 1, .details = details};
    run->records = run_simulate(&request, error);
    return run->records;
}

struct simulated simulate_with(const struct sim_policy *plugin, unsigned details, const char *ini, const char *csv)
{
    struct simulated run = {0};
    struct error error = {0};
    if (!try_simulate(plugin, details, ini, csv, &run, &error))
        cr_assert_fail("%s", error.message);
    return run;
}

struct simulated simulate(const char *ini, const char *csv)
{
    return simulate_with(NULL, ALL_DETAILS, ini, csv);
}

struct error simulate_refusal(const struct sim_policy *plugin, const char *ini, const char *csv)
{
    struct simulated run = {0};
    struct error error = {0};
    const bool ran = try_simulate(plugin, ALL_DETAILS, ini, csv, &run, &error);
    simulated_free(&run);
    cr_assert_not(ran, "expected a refusal");
    return error;
}

void simulated_free(struct simulated *run)
{
    records_destroy(run->records);
    trace_destroy(run->trace);
    variant_destroy(run->variant);
    scenario_destroy(run->scenario);
    *run = (struct simulated){0};
}

const struct job_record *job_named(const struct simulated *run, const char *id)
{
    struct short_text scratch;
    sim_job job = 0;
    while (job < run->trace->jobs.count && strcmp(trace_job_id(run->trace, job, &scratch), id) != 0)
        job++;
    cr_assert_lt(job, run->trace->jobs.count, "no job %s", id);
    return &run->records->jobs[job];
}

static int64_t in_seconds(sim_time time)
{
    return time < 0 ? -1 : time / SIM_SECOND;
}

int64_t start_of(const struct simulated *run, const char *id)
{
    return in_seconds(job_named(run, id)->start);
}

int64_t end_of(const struct simulated *run, const char *id)
{
    return in_seconds(job_named(run, id)->end);
}

static bool same_attempt(const struct records *a, const struct records *b, size_t index)
{
    const struct attempt_record *x = &a->attempts.items[index], *y = &b->attempts.items[index];
    return x->job == y->job && x->start == y->start && x->end == y->end && x->outcome == y->outcome &&
           x->preempted_by == y->preempted_by && x->types == y->types && x->range_count == y->range_count &&
           memcmp(a->ranges.items + x->first_range, b->ranges.items + y->first_range,
                  x->range_count * sizeof(struct node_range)) == 0;
}

bool same_schedule(const struct simulated *a, const struct simulated *b)
{
    if (a->trace->jobs.count != b->trace->jobs.count)
        return false;
    for (size_t i = 0; i < a->trace->jobs.count; i++) {
        const struct job_record *x = &a->records->jobs[i], *y = &b->records->jobs[i];
        if (x->start != y->start || x->end != y->end || x->wait != y->wait || x->state != y->state ||
            x->preemptions != y->preemptions)
            return false;
    }
    if (!a->records->attempts.count || !b->records->attempts.count)
        return true;
    if (a->records->attempts.count != b->records->attempts.count)
        return false;
    for (size_t i = 0; i < a->records->attempts.count; i++)
        if (!same_attempt(a->records, b->records, i))
            return false;
    return true;
}

void expect_in_story(const struct simulated *run, const char *id, const char *words)
{
    const sim_job job = (sim_job)(job_named(run, id) - run->records->jobs);
    const struct run_request request = {
        .variant = run->variant, .trace = run->trace, .replication = 1, .details = DETAIL_CAUSES, .watched = &job};
    struct error error = {0};
    struct records *watched = run_simulate(&request, &error);
    cr_assert(watched, "%s", error.message);
    struct text story = {0};
    for (size_t i = 0; i < watched->story.count; i++)
        text_printf(&story, "%s\n", watched->story.items[i].text);
    cr_expect(strstr(text_string(&story), words), "\"%s\" is not in: %s", words, text_string(&story));
    cr_expect(same_schedule(run, &(struct simulated){.trace = run->trace, .records = watched}));
    text_free(&story);
    records_destroy(watched);
}

struct error first_difference(const struct simulated *a, const struct simulated *b)
{
    struct error said = {.message = "no attempt differs"};
    for (size_t i = 0; i < a->records->attempts.count && i < b->records->attempts.count; i++) {
        const struct attempt_record *x = &a->records->attempts.items[i], *y = &b->records->attempts.items[i];
        if (x->job == y->job && x->start == y->start &&
            a->records->ranges.items[x->first_range].first == b->records->ranges.items[y->first_range].first)
            continue;
        error_input(&said, "job %u starts at %lld on node %u, and job %u at %lld on node %u", x->job,
                    (long long)x->start, a->records->ranges.items[x->first_range].first, y->job, (long long)y->start,
                    b->records->ranges.items[y->first_range].first);
        break;
    }
    return said;
}
