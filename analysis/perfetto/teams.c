/* A team is two counters: what its jobs hold, and what its waiting jobs ask for. */
#include "analysis/perfetto/events.h"

enum counter { COUNTER_RUNNING, COUNTER_WAITING, COUNTERS };

struct step {
    sim_time at;
    int64_t amount;
    uint32_t track; /* team * COUNTERS + counter */
};

struct steps {
    struct events *events;
    VECTOR(struct step) list;
};

static void add_stretch(struct steps *steps, sim_job job, enum counter counter, sim_time from, sim_time to)
{
    const struct finished_run *run = steps->events->run;
    const struct window window = steps->events->window;
    if (from >= to || !in_window(window, from, to))
        return;
    const struct request_record *request = &run->records->requests[run->trace->jobs.items[job].request];
    const int64_t amount = request->demand[run->records->accounts->resource];
    const uint32_t track = request->team * COUNTERS + counter;
    if (!VECTOR_PUSH(steps->list, (struct step){cut_to_window(window, from), amount, track}) ||
        !VECTOR_PUSH(steps->list, (struct step){cut_to_window(window, to), -amount, track}))
        steps->events->failed = true;
}

/* `queued_at` has room for every job. */
static void add_jobs(struct steps *steps, sim_time *queued_at)
{
    const struct finished_run *run = steps->events->run;
    for (sim_job job = 0; job < run->records->job_count; job++)
        queued_at[job] = run->trace->jobs.items[job].submit;
    for (size_t i = 0; i < run->records->attempts.count; i++) {
        const struct attempt_record *attempt = &run->records->attempts.items[i];
        add_stretch(steps, attempt->job, COUNTER_WAITING, queued_at[attempt->job], attempt->start);
        queued_at[attempt->job] = attempt_end(run, attempt);
        add_stretch(steps, attempt->job, COUNTER_RUNNING, attempt->start, queued_at[attempt->job]);
    }
    for (sim_job job = 0; job < run->records->job_count; job++)
        if (run->records->jobs[job].state == SIM_JOB_UNFINISHED)
            add_stretch(steps, job, COUNTER_WAITING, queued_at[job], run->records->end);
}

/* By track, then time. Steps that tie are summed, so their order does not matter. */
static int compare_steps(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    return (a->at > b->at) - (a->at < b->at);
}

static void put_counters(struct events *events, const struct step *steps, size_t count)
{
    const struct finished_run *run = events->run;
    const char *unit = run->records->accounts->resource == SIM_GPU ? "GPUs" : "CPUs";
    int64_t level = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t team = steps[i].track / COUNTERS, process = 1 + run->variant->nodeset_count + team;
        if (!i || steps[i - 1].track / COUNTERS != team)
            name_process(events, process, "team", run_team_name(run, team));
        level += steps[i].amount;
        if (i + 1 == count || compare_steps(&steps[i], &steps[i + 1]))
            put_event(events, json_pack("{ss ss si sI s{sf}}", "ph", "C", "name",
                                        steps[i].track % COUNTERS == COUNTER_RUNNING ? "running" : "waiting", "pid",
                                        (int)process, "ts", microseconds(steps[i].at), "args", unit,
                                        (double)level / SIM_WHOLE));
    }
}

void put_teams(struct events *events)
{
    struct steps steps = {.events = events};
    sim_time *queued_at = calloc(events->run->trace->jobs.count + 1, sizeof *queued_at);
    events->failed |= !queued_at;
    if (queued_at)
        add_jobs(&steps, queued_at);
    if (!events->failed && steps.list.count) {
        qsort(steps.list.items, steps.list.count, sizeof *steps.list.items, compare_steps);
        put_counters(events, steps.list.items, steps.list.count);
    }
    free(queued_at);
    VECTOR_FREE(steps.list);
}
