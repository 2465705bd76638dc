/* Dependencies and array throttles. Slurm shows both as a late Eligible time. Where the cause is known, the cause is
 * replayed and that time is dropped, so that a job moves with the jobs that it waited for. */
#include "input/trace/sacct_record.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Slurm notices within this time that a dependency is met. */
#define NOTICE_TIME (60 * SIM_SECOND)

/* A job that waits for a larger array waits for its last tasks. */
enum { MOST_AWAITED_TASKS = 64 };

struct job_end {
    uint32_t user;
    sim_job job;
    sim_time end;
};

struct linking {
    struct reading *reading;
    struct trace *trace;
    const struct sacct_run *runs;
    struct names ids;       /* of the jobs so far, and of their arrays */
    VECTOR(sim_job) latest; /* by id */
    sim_job *previous_task; /* by job: of the same array, or SIM_NONE */
    struct job_end *ends;   /* by user, then time; NULL until needed */
    sim_job job;            /* being linked */
    sim_time met_at;        /* when the last job that it waits for ended */
    uint64_t not_understood;
};

/* Returns the job that had the id before. */
static sim_job enter_id(struct linking *linking, const char *id)
{
    const uint32_t index = names_intern(&linking->ids, id, strlen(id));
    if (index == NO_NAME || (index == linking->latest.count && !VECTOR_PUSH(linking->latest, SIM_NONE))) {
        linking->reading->builder.out_of_memory = true;
        return SIM_NONE;
    }
    const sim_job before = linking->latest.items[index];
    linking->latest.items[index] = linking->job;
    return before;
}

/* A job can only wait for one that was submitted before it, which also rules out a cycle. */
static void await(struct linking *linking, sim_job earlier)
{
    const struct trace *trace = linking->trace;
    const sim_time submit = trace->jobs.items[linking->job].submit - trace_past(trace, linking->job).waited;
    const sim_time other = trace->jobs.items[earlier].submit - trace_past(trace, earlier).waited;
    const bool is_before = other < submit || (other == submit && earlier < linking->job);
    if (!linking->reading->is_queue && (linking->runs[earlier].ending == RUN_NONE || !is_before))
        return;
    if (!is_before && !trace_past(trace, earlier).elapsed) {
        linking->not_understood++;
        return;
    }
    trace_builder_after(&linking->reading->builder, linking->job, earlier);
    linking->met_at = linking->runs[earlier].end > linking->met_at ? linking->runs[earlier].end : linking->met_at;
}

/* 7, 8_3, 8_* or 7(unfulfilled). A job that the file lacks has ended before. */
static void await_id(struct linking *linking, struct slice id, const char *task)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", SLICE_ARGUMENTS(id));
    name[strcspn(name, "(")] = '\0';
    char *end = strstr(name, "_*") ? strstr(name, "_*") : name + strlen(name);
    snprintf(end, sizeof name - (size_t)(end - name), "%s", task);
    const uint32_t known = names_find(&linking->ids, name, strlen(name));
    sim_job job = known == NO_NAME ? SIM_NONE : linking->latest.items[known];
    for (int tasks = 0; job != SIM_NONE && tasks < MOST_AWAITED_TASKS; tasks++) {
        await(linking, job);
        job = strchr(name, '_') ? SIM_NONE : linking->previous_task[job];
    }
}

/* Conditions on a start or a failure, alternatives and singletons stay with the Eligible time. */
static void await_named(struct linking *linking, const char *dependency)
{
    struct short_text scratch;
    const char *task = strchr(trace_job_id(linking->trace, linking->job, &scratch), '_');
    for (struct slice rest = slice_of(dependency), ids, kind;
         slice_next(&rest, ',', &ids) && slice_next(&ids, ':', &kind);) {
        const bool by_task = slice_equals(kind, "aftercorr");
        if (strchr(dependency, '?') || !(by_task || slice_equals(kind, "afterok") || slice_equals(kind, "afterany"))) {
            linking->not_understood++;
            continue;
        }
        for (struct slice id; slice_next(&ids, ':', &id);)
            await_id(linking, id, by_task && task ? task : "");
    }
}

static int by_user_and_end(const void *left, const void *right)
{
    const struct job_end *a = left, *b = right;
    if (a->user != b->user)
        return a->user < b->user ? -1 : 1;
    return a->end != b->end ? (a->end < b->end ? -1 : 1) : (a->job > b->job) - (a->job < b->job);
}

static bool sort_ends(struct linking *linking)
{
    const struct trace *trace = linking->trace;
    linking->ends = calloc(trace->jobs.count, sizeof *linking->ends);
    linking->reading->builder.out_of_memory |= !linking->ends;
    for (sim_job job = 0; linking->ends && job < trace->jobs.count; job++)
        linking->ends[job] = (struct job_end){trace->jobs.items[job].user, job, linking->runs[job].end};
    if (linking->ends)
        qsort(linking->ends, trace->jobs.count, sizeof *linking->ends, by_user_and_end);
    return linking->ends;
}

/* Only the reason is recorded, so the job waited for its user's job that ended just before it became eligible. */
static void await_unnamed(struct linking *linking, sim_time eligible)
{
    const struct job_end own = {linking->trace->jobs.items[linking->job].user, SIM_NONE, eligible};
    if (own.user == NO_NAME || (!linking->ends && !sort_ends(linking)))
        return;
    size_t low = 0;
    for (size_t high = linking->trace->jobs.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (by_user_and_end(&linking->ends[middle], &own) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low && linking->ends[low - 1].user == own.user && linking->ends[low - 1].end >= eligible - NOTICE_TIME)
        await(linking, linking->ends[low - 1].job);
}

static void link_job(struct linking *linking)
{
    const struct sacct_run *run = &linking->runs[linking->job];
    struct job_terms *terms = &linking->trace->terms.items[linking->job];
    const sim_time eligible = linking->trace->jobs.items[linking->job].submit + terms->begin_delay;
    linking->met_at = NO_TIME;
    if (trace_past_at(linking->trace, terms->past).elapsed || (run->ending == RUN_NONE && !linking->reading->is_queue))
        return;
    if (run->dependency)
        await_named(linking, run->dependency);
    else if (run->waited_for_dependency && terms->begin_delay && !linking->reading->is_queue)
        await_unnamed(linking, eligible);
    if (linking->met_at != NO_TIME && eligible <= linking->met_at + NOTICE_TIME)
        terms->begin_delay = 0;
}

static void link_all(struct linking *linking)
{
    const struct trace *trace = linking->trace;
    const bool *out_of_memory = &linking->reading->builder.out_of_memory;
    struct short_text scratch;
    for (linking->job = 0; linking->job < trace->jobs.count && !*out_of_memory; linking->job++) {
        const uint32_t array = trace->terms.items[linking->job].array;
        enter_id(linking, trace_job_id(trace, linking->job, &scratch));
        linking->previous_task[linking->job] =
            array == NO_NAME ? SIM_NONE : enter_id(linking, trace->arrays.texts.items[array]);
    }
    for (linking->job = 0; linking->job < trace->jobs.count && !*out_of_memory; linking->job++)
        link_job(linking);
    if (linking->not_understood && linking->reading->is_queue)
        warn_at(linking->reading->warnings, (struct where){linking->reading->where.file, 0},
                "dependencies other than afterok, afterany and aftercorr on earlier jobs (%" PRIu64 ") count as met",
                linking->not_understood);
}

/* An array's limit may be shown for only some of its tasks. With it, all are eligible when the first is. */
static bool apply_throttles(struct trace *trace)
{
    struct job_terms *arrays = calloc(trace->arrays.texts.count + 1, sizeof *arrays);
    for (size_t i = 0; arrays && i < trace->arrays.texts.count; i++)
        arrays[i].begin_delay = SIM_NEVER;
    for (int pass = 0; arrays && pass < 2; pass++)
        for (struct job_terms *task = trace->terms.items; task < trace->terms.items + trace->terms.count; task++) {
            struct job_terms *array = task->array == NO_NAME ? NULL : &arrays[task->array];
            if (array && !pass) {
                array->array_limit = task->array_limit ? task->array_limit : array->array_limit;
                array->begin_delay = task->begin_delay < array->begin_delay ? task->begin_delay : array->begin_delay;
            } else if (array && array->array_limit) {
                task->array_limit = array->array_limit;
                task->begin_delay = array->begin_delay;
            }
        }
    const bool done = arrays;
    free(arrays);
    return done;
}

bool sacct_link_jobs(struct sacct *sacct)
{
    struct trace_builder *builder = &sacct->reading->builder;
    struct linking linking = {.reading = sacct->reading, .trace = builder->trace, .runs = sacct->runs.items};
    bool any = false;
    for (size_t i = 0; i < sacct->runs.count; i++)
        any |= linking.runs[i].dependency || linking.runs[i].waited_for_dependency;
    if (any && !sacct->reading->options->fields[FIELD_AFTER].dropped) {
        trace_builder_fill_terms(builder);
        linking.previous_task = calloc(sacct->runs.count, sizeof *linking.previous_task);
        builder->out_of_memory |= !linking.previous_task;
        link_all(&linking);
    }
    names_free(&linking.ids);
    VECTOR_FREE(linking.latest);
    free(linking.previous_task);
    free(linking.ends);
    return (!builder->out_of_memory && apply_throttles(builder->trace)) || error_no_memory(sacct->reading->error);
}
