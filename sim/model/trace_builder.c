#include "model/trace_builder.h"

#include "model/limits.h"
#include "model/teams.h"
#include "model/trace_links.h"
#include "model/trace_past.h"

#include <string.h>

bool trace_builder_start(struct trace_builder *builder, struct trace_options options, struct error *error)
{
    *builder = (struct trace_builder){.trace = calloc(1, sizeof(struct trace)), .options = options};
    if (builder->trace && options.file)
        builder->trace->file = arena_string(&builder->trace->arena, options.file);
    if (builder->trace && (builder->trace->file || !options.file))
        return true;
    trace_builder_abandon(builder);
    return error_no_memory(error);
}

void trace_builder_abandon(struct trace_builder *builder)
{
    trace_destroy(builder->trace);
    builder->trace = NULL;
    VECTOR_FREE(builder->named_dependencies);
    VECTOR_FREE(builder->skipped_ids);
    text_free(&builder->scratch);
    VECTOR_FREE(builder->copied_requests);
    VECTOR_FREE(builder->copied_users);
}

/* ---- Names ---- */

struct request request_blank(void)
{
    return (struct request){.count = 1,
                            .priority_class = NO_NAME,
                            .partition = NO_NAME,
                            .qos = NO_NAME,
                            .instance_types = NO_NAME,
                            .gpu_models = NO_NAME,
                            .storage = NO_NAME,
                            .speeds = NO_NAME,
                            .mig_profile = NO_NAME,
                            .topology = NO_NAME,
                            .slice = NO_NAME,
                            .span_speeds = NO_NAME,
                            .switches = NO_NAME,
                            .features = NO_NAME,
                            .tolerations = NO_NAME,
                            .resources = NO_NAME,
                            .reservation = NO_NAME};
}

static uint32_t intern(struct trace_builder *builder, struct names *names, const void *bytes, size_t length)
{
    const uint32_t index = names_intern(names, bytes, length);
    builder->out_of_memory |= index == NO_NAME;
    return index;
}

static uint32_t intern_name(struct trace_builder *builder, struct names *names, struct slice name)
{
    name = unicode_composed(name, &builder->scratch);
    builder->out_of_memory |= builder->scratch.failed;
    return intern(builder, names, name.text, name.length);
}

uint32_t trace_builder_team(struct trace_builder *builder, struct slice name)
{
    if (!name.length)
        name = slice_of(DEFAULT_TEAM);
    return intern_name(builder, &builder->trace->teams, name);
}

uint32_t trace_builder_user(struct trace_builder *builder, struct slice name)
{
    return name.length ? intern_name(builder, &builder->trace->users, name) : NO_NAME;
}

uint32_t trace_builder_word(struct trace_builder *builder, struct slice word)
{
    return word.length ? intern_name(builder, &builder->trace->words, word) : NO_NAME;
}

uint32_t trace_builder_request(struct trace_builder *builder, const struct request *request)
{
    return intern(builder, &builder->trace->requests, request, sizeof *request);
}

/* Only the spelling that trace_id_text gives back counts as a number, so that 007 stays 007. */
static bool id_as_number(struct slice id, uint32_t *number)
{
    enum { MOST_DIGITS = 10 };
    if (!id.length || id.length > MOST_DIGITS || (id.text[0] == '0' && id.length > 1))
        return false;
    uint64_t value = 0;
    for (size_t at = 0; at < id.length; at++) {
        if (!is_digit(id.text[at]))
            return false;
        value = value * 10 + (uint64_t)(id.text[at] - '0');
    }
    *number = (uint32_t)value;
    return value < JOB_ID_TEXT;
}

uint32_t trace_builder_id(struct trace_builder *builder, struct slice id)
{
    uint32_t number;
    if (id_as_number(id, &number))
        return number;
    struct trace *trace = builder->trace;
    const size_t start = trace->id_text.count, end = start + id.length + 1;
    if (end >= JOB_ID_TEXT || !VECTOR_RESERVE(trace->id_text, end)) {
        builder->out_of_memory = true;
        return 0;
    }
    if (id.length)
        memcpy(trace->id_text.items + start, id.text, id.length);
    trace->id_text.items[end - 1] = '\0';
    trace->id_text.count = end;
    return JOB_ID_TEXT + (uint32_t)start;
}

/* ---- Jobs of another trace ---- */

static uint32_t copy_request(struct trace_builder *builder, const struct trace *source, uint32_t index)
{
    struct request request = *trace_request(source, index);
    request.team = trace_builder_team(builder, slice_of(source->teams.texts.items[request.team]));
    uint32_t *const words[] = {
        &request.priority_class, &request.partition,   &request.qos,         &request.instance_types,
        &request.gpu_models,     &request.storage,     &request.speeds,      &request.mig_profile,
        &request.topology,       &request.slice,       &request.span_speeds, &request.switches,
        &request.features,       &request.reservation, &request.tolerations, &request.resources};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (*words[i] != NO_NAME)
            *words[i] = trace_builder_word(builder, slice_of(trace_word(source, *words[i])));
    return trace_builder_request(builder, &request);
}

static bool start_copying(struct trace_builder *builder, const struct trace *source)
{
    const size_t requests = source->requests.texts.count, users = source->users.texts.count;
    if (!VECTOR_RESERVE(builder->copied_requests, requests) || !VECTOR_RESERVE(builder->copied_users, users))
        return false;
    for (size_t i = 0; i < requests; i++)
        builder->copied_requests.items[i] = NO_NAME;
    for (size_t i = 0; i < users; i++)
        builder->copied_users.items[i] = NO_NAME;
    builder->copied = source;
    return true;
}

struct job trace_builder_copy(struct trace_builder *builder, const struct trace *source, sim_job job)
{
    struct job copy = source->jobs.items[job];
    if (builder->copied != source && !start_copying(builder, source)) {
        builder->out_of_memory = true;
        return copy;
    }
    uint32_t *request = &builder->copied_requests.items[copy.request];
    if (*request == NO_NAME)
        *request = copy_request(builder, source, copy.request);
    copy.request = *request;
    if (copy.user != NO_NAME) {
        uint32_t *user = &builder->copied_users.items[copy.user];
        if (*user == NO_NAME)
            *user = trace_builder_user(builder, slice_of(source->users.texts.items[copy.user]));
        copy.user = *user;
    }
    if (copy.id >= JOB_ID_TEXT)
        copy.id = trace_builder_id(builder, slice_of(source->id_text.items + (copy.id - JOB_ID_TEXT)));
    return copy;
}

/* ---- Jobs ---- */

bool trace_builder_add(struct trace_builder *builder, const struct job *job, sim_time recorded_wait,
                       struct error *error)
{
    struct trace *trace = builder->trace;
    const struct where where = {job->line ? trace->file : NULL, job->line};
    if (trace->jobs.count == MOST_JOBS)
        return error_at(error, where, "there are more than %d jobs; simulate a shorter period", MOST_JOBS);
    if (trace->teams.texts.count > MOST_TEAMS)
        return error_at(error, where, "there are more than %d teams; is the team column the right one?", MOST_TEAMS);
    if (builder->out_of_memory || !VECTOR_PUSH(trace->jobs, *job) ||
        (builder->options.with_recorded_waits && !VECTOR_PUSH(trace->recorded_waits, recorded_wait)))
        return error_no_memory(error);
    return true;
}

void trace_builder_after_id(struct trace_builder *builder, struct slice id)
{
    const struct named_dependency named = {(sim_job)builder->trace->jobs.count - 1, trace_builder_id(builder, id)};
    builder->out_of_memory |= !VECTOR_PUSH(builder->named_dependencies, named);
}

void trace_builder_after(struct trace_builder *builder, sim_job job, sim_job after)
{
    builder->out_of_memory |= !VECTOR_PUSH(builder->trace->dependencies, (struct dependency){job, after});
}

void trace_builder_skip(struct trace_builder *builder, const char *reason, uint64_t rows)
{
    struct trace *trace = builder->trace;
    for (size_t i = 0; i < trace->skipped.count; i++)
        if (strcmp(trace->skipped.items[i].reason, reason) == 0) {
            trace->skipped.items[i].count += rows;
            return;
        }
    if (rows)
        builder->out_of_memory |= !VECTOR_PUSH(trace->skipped, (struct skipped_rows){reason, rows});
}

void trace_builder_skip_id(struct trace_builder *builder, struct slice id)
{
    const uint32_t skipped = trace_builder_id(builder, id);
    builder->out_of_memory |= !VECTOR_PUSH(builder->skipped_ids, skipped);
}

/* ---- Order ---- */

struct submit_key {
    sim_time submit; /* before time 0 for a job that waits then, and earlier still for one that runs */
    uint32_t id;     /* 0 unless ids break ties */
    sim_job position;
};

static struct submit_key sort_key_of(const struct trace_builder *builder, size_t position)
{
    const struct job *job = &builder->trace->jobs.items[position];
    const sim_time submit = job->submit > 0   ? job->submit
                            : job->submit < 0 ? job->submit - SIM_NEVER / 2
                                              : -trace_past(builder->trace, (sim_job)position).waited;
    return (struct submit_key){submit, builder->options.ties_by_id ? job->id : 0, (sim_job)position};
}

static bool key_before(struct submit_key a, struct submit_key b)
{
    return a.submit != b.submit ? a.submit < b.submit : a.id != b.id ? a.id < b.id : a.position < b.position;
}

static int compare_keys(const void *a, const void *b)
{
    return key_before(*(const struct submit_key *)a, *(const struct submit_key *)b) ? -1 : 1;
}

static bool is_sorted(const struct trace_builder *builder)
{
    for (size_t i = 1; i < builder->trace->jobs.count; i++)
        if (key_before(sort_key_of(builder, i), sort_key_of(builder, i - 1)))
            return false;
    return true;
}

/* In place, since a second array of jobs would be the peak of a run's memory. Uses up `places`. */
static void move_jobs(struct trace *trace, sim_job *places)
{
    for (sim_job from = 0; from < trace->jobs.count; from++)
        for (sim_job to = places[from]; to != from; to = places[from]) {
            const struct job job = trace->jobs.items[to];
            trace->jobs.items[to] = trace->jobs.items[from];
            trace->jobs.items[from] = job;
            if (trace->recorded_waits.count) {
                const sim_time wait = trace->recorded_waits.items[to];
                trace->recorded_waits.items[to] = trace->recorded_waits.items[from];
                trace->recorded_waits.items[from] = wait;
            }
            if (trace->terms.count) {
                const struct job_terms terms = trace->terms.items[to];
                trace->terms.items[to] = trace->terms.items[from];
                trace->terms.items[from] = terms;
            }
            places[from] = places[to];
            places[to] = to;
        }
}

static bool sort_jobs(struct trace_builder *builder)
{
    struct trace *trace = builder->trace;
    const size_t count = trace->jobs.count;
    if (count < 2 || is_sorted(builder))
        return true;
    struct submit_key *keys = calloc(count, sizeof *keys);
    sim_job *places = calloc(count, sizeof *places);
    const bool have_memory = keys && places;
    if (have_memory) {
        for (size_t i = 0; i < count; i++)
            keys[i] = sort_key_of(builder, i);
        qsort(keys, count, sizeof *keys, compare_keys);
        for (sim_job i = 0; i < count; i++)
            places[keys[i].position] = i;
        for (size_t i = 0; i < trace->dependencies.count; i++) {
            struct dependency *link = &trace->dependencies.items[i];
            *link = (struct dependency){places[link->job], link->after == SIM_NONE ? SIM_NONE : places[link->after]};
        }
        move_jobs(trace, places);
    }
    free(keys);
    free(places);
    return have_memory;
}

static void gather_running_jobs(struct trace *trace)
{
    for (size_t i = 0; i < trace->jobs.count && trace->jobs.items[i].submit < 0; i++) {
        trace->jobs.items[i].submit = 0;
        trace->running_at_start++;
    }
}

struct trace *trace_builder_finish(struct trace_builder *builder, struct error *error)
{
    struct trace *trace = NULL;
    if (builder->trace->terms.count)
        trace_builder_fill_terms(builder);
    const bool linked = builder->out_of_memory ? error_no_memory(error) : trace_link_jobs(builder, error);
    if (linked && (sort_jobs(builder) || error_no_memory(error))) {
        trace = builder->trace;
        builder->trace = NULL;
        trace_order_dependencies(trace);
        gather_running_jobs(trace);
    }
    trace_builder_abandon(builder);
    return trace;
}
