/* Makes one job of the runs that a history records under one id. A run that a preemption ended is dropped, since the
 * simulated scheduler decides on preemptions itself. Any other run that was cut short is replayed as it was. */
#include "input/trace/sacct_record.h"

#include <string.h>

/* A requeued job is submitted again when its run ends. An id that returns much later belongs to another job. */
#define LONGEST_REQUEUE SIM_HOUR

struct keyed_run {
    uint32_t id; /* in joining.ids */
    sim_job job;
    sim_time submit;
};

struct joining {
    struct sacct *sacct;
    struct trace *trace;
    struct names ids; /* those that have a run that was cut short */
    VECTOR(struct keyed_run) keyed;
    VECTOR(struct interrupted_run) interrupted;
    bool *dropped; /* by job */
};

static int by_id_and_time(const void *left, const void *right)
{
    const struct keyed_run *a = left, *b = right;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return a->submit != b->submit ? (a->submit < b->submit ? -1 : 1) : (a->job > b->job) - (a->job < b->job);
}

static bool was_cut_short(const struct sacct_run *run)
{
    return run->ending != RUN_FINAL && run->ending != RUN_NONE;
}

static bool gather_runs(struct joining *joining)
{
    const struct trace *trace = joining->trace;
    struct short_text scratch;
    for (sim_job job = 0; job < trace->jobs.count; job++) {
        const char *id = was_cut_short(&joining->sacct->runs.items[job]) ? trace_job_id(trace, job, &scratch) : NULL;
        if (id && names_intern(&joining->ids, id, strlen(id)) == NO_NAME)
            return false;
    }
    for (sim_job job = 0; joining->ids.texts.count && job < trace->jobs.count; job++) {
        const char *id = trace_job_id(trace, job, &scratch);
        const struct keyed_run run = {names_find(&joining->ids, id, strlen(id)), job, trace->jobs.items[job].submit};
        if (run.id != NO_NAME && !VECTOR_PUSH(joining->keyed, run))
            return false;
    }
    if (joining->keyed.count)
        qsort(joining->keyed.items, joining->keyed.count, sizeof *joining->keyed.items, by_id_and_time);
    return true;
}

static bool continues(const struct joining *joining, const struct keyed_run *earlier, const struct keyed_run *later)
{
    const struct sacct_run *run = &joining->sacct->runs.items[earlier->job];
    const struct job *jobs = joining->trace->jobs.items;
    return earlier->id == later->id && was_cut_short(run) && jobs[earlier->job].user == jobs[later->job].user &&
           (run->end == NO_TIME || later->submit <= run->end + LONGEST_REQUEUE);
}

/* Lists the runs before the last that are replayed, and returns the work that checkpoints saved of the others. */
static sim_time list_interrupted(struct joining *joining, const struct keyed_run *first, const struct keyed_run *last)
{
    const struct trace *trace = joining->trace;
    const sim_time checkpoint = trace_request(trace, trace->jobs.items[last->job].request)->checkpoint;
    sim_time saved = 0;
    joining->interrupted.count = 0;
    for (const struct keyed_run *run = first; run < last; run++) {
        const enum run_ending ending = joining->sacct->runs.items[run->job].ending;
        const struct interrupted_run replayed = {.length = trace->jobs.items[run->job].runtime,
                                                 .hold = trace->terms.items[run[1].job].begin_delay,
                                                 .node_lost = ending == RUN_NODE_FAILED};
        saved += checkpoint ? replayed.length - replayed.length % checkpoint : 0;
        if (ending != RUN_PREEMPTED)
            joining->sacct->reading->builder.out_of_memory |= !VECTOR_PUSH(joining->interrupted, replayed);
    }
    return saved;
}

/* The job keeps the first run's submit and state at time 0, and takes the last run's request, runtime and limit. */
static void join(struct joining *joining, const struct keyed_run *first, const struct keyed_run *last)
{
    struct trace *trace = joining->trace;
    struct sacct_run *runs = joining->sacct->runs.items;
    for (const struct keyed_run *run = first + 1; run <= last; run++)
        joining->dropped[run->job] = true;
    last -= runs[last->job].ending == RUN_NONE;
    if (first == last)
        return;
    struct job *job = &trace->jobs.items[first->job];
    const struct job *final = &trace->jobs.items[last->job];
    struct job_past past = trace_past(trace, first->job);
    const sim_time runtime = final->runtime + list_interrupted(joining, first, last) - past.elapsed;
    job->runtime = runtime > 0 ? runtime : 0;
    job->request = final->request;
    if (!past.elapsed)
        job->time_limit = final->time_limit;
    past.runs = joining->interrupted.items;
    past.run_count = (uint32_t)joining->interrupted.count;
    trace->terms.items[first->job].past = trace_builder_past(&joining->sacct->reading->builder, &past);
    runs[first->job].end = runs[last->job].end;
}

static void close_gaps(struct joining *joining)
{
    struct trace *trace = joining->trace;
    struct trace_builder *builder = &joining->sacct->reading->builder;
    struct named_dependency *named = builder->named_dependencies.items;
    size_t kept = 0, link = 0;
    for (size_t job = 0; job < trace->jobs.count; job++) {
        if (!joining->dropped[job]) {
            trace->jobs.items[kept] = trace->jobs.items[job];
            trace->terms.items[kept] = trace->terms.items[job];
            if (trace->recorded_waits.count)
                trace->recorded_waits.items[kept] = trace->recorded_waits.items[job];
            joining->sacct->runs.items[kept++] = joining->sacct->runs.items[job];
        }
        for (; link < builder->named_dependencies.count && named[link].job == job; link++)
            named[link].job = joining->dropped[job] ? SIM_NONE : (sim_job)kept - 1;
    }
    trace_builder_skip(builder, "another attempt of a job", trace->jobs.count - kept);
    trace->jobs.count = trace->terms.count = joining->sacct->runs.count = kept;
    trace->recorded_waits.count = trace->recorded_waits.count ? kept : 0;
    builder->named_dependencies.count = 0;
    for (size_t i = 0; i < link; i++)
        if (named[i].job != SIM_NONE)
            named[builder->named_dependencies.count++] = named[i];
}

static bool join_all(struct joining *joining)
{
    struct trace_builder *builder = &joining->sacct->reading->builder;
    trace_builder_fill_terms(builder);
    joining->dropped = calloc(joining->trace->jobs.count, sizeof *joining->dropped);
    if (!joining->dropped || builder->out_of_memory)
        return false;
    const struct keyed_run *end = joining->keyed.items + joining->keyed.count;
    for (const struct keyed_run *first = joining->keyed.items, *last; first < end; first = last + 1) {
        for (last = first; last + 1 < end && continues(joining, last, last + 1);)
            last++;
        if (last > first)
            join(joining, first, last);
    }
    close_gaps(joining);
    return true;
}

bool sacct_join_runs(struct sacct *sacct)
{
    struct joining joining = {.sacct = sacct, .trace = sacct->reading->builder.trace};
    const bool done = gather_runs(&joining) && (!joining.keyed.count || join_all(&joining));
    names_free(&joining.ids);
    VECTOR_FREE(joining.keyed);
    VECTOR_FREE(joining.interrupted);
    free(joining.dropped);
    return done || error_no_memory(sacct->reading->error);
}
