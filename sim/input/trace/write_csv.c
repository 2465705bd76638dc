#include "input/trace/write.h"

#include "base/csv_writer.h"
#include "input/trace/cells.h"
#include "model/limits.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The id of a row with no runtime, for jobs that wait for one that never completes. */
#define NEVER_ID "(never)"

struct writing {
    const struct trace *trace;
    bool anonymous;
    bool has[FIELD_COUNT];
    sim_time zero;    /* Unix time where that keeps the trace's dates */
    struct names ids; /* by job; empty if the trace's own are rising numbers */
    size_t next_link;
    struct text cell;
    struct csv_writer csv;
};

static uint32_t word_of(const struct request *request, enum field field)
{
    switch (field) {
    case FIELD_PRIORITY:
        return request->priority_class;
    case FIELD_MIG:
        return request->mig_profile;
    case FIELD_INSTANCE_TYPES:
        return request->instance_types;
    case FIELD_GPU_MODEL:
        return request->gpu_models;
    case FIELD_STORAGE:
        return request->storage;
    case FIELD_PARTITION:
        return request->partition;
    case FIELD_QOS:
        return request->qos;
    case FIELD_SPEED:
        return request->speeds;
    case FIELD_FEATURES:
        return request->features;
    case FIELD_RESERVATION:
        return request->reservation;
    case FIELD_TOPOLOGY:
        return request->topology;
    case FIELD_SLICE:
        return request->slice;
    case FIELD_SPAN_SPEED:
        return request->span_speeds;
    case FIELD_SWITCHES:
        return request->switches;
    case FIELD_TOLERATIONS:
        return request->tolerations;
    case FIELD_RESOURCES:
        return request->resources;
    default:
        return NO_NAME;
    }
}

/* In thousandths, or MiB; 0 for an empty cell. */
static int64_t amount_of(const struct request *request, enum field field)
{
    const bool has_total = request->total[SIM_CPU] || request->total[SIM_GPU] || request->total[SIM_MEMORY];
    const bool distinct = has_total || (request->flags & REQUEST_DISTINCT_NODES);
    switch (field) {
    case FIELD_PRIORITY:
        return (int64_t)request->priority * SIM_WHOLE;
    case FIELD_NODES:
        return distinct ? (int64_t)request->count * SIM_WHOLE : 0;
    case FIELD_TASKS:
        return distinct || request->count == 1 ? 0 : (int64_t)request->count * SIM_WHOLE;
    case FIELD_MIN_COUNT:
        return (int64_t)request->min_count * SIM_WHOLE;
    case FIELD_CPUS:
        return request->each[SIM_CPU];
    case FIELD_MEMORY:
        return request->each[SIM_MEMORY];
    case FIELD_GPUS:
        return request->each[SIM_GPU];
    case FIELD_TOTAL_CPUS:
        return request->total[SIM_CPU];
    case FIELD_TOTAL_MEMORY:
        return request->total[SIM_MEMORY];
    case FIELD_TOTAL_GPUS:
        return request->total[SIM_GPU];
    case FIELD_EXCLUSIVE:
        return request->flags & REQUEST_EXCLUSIVE ? SIM_WHOLE : 0;
    case FIELD_CHECKPOINT:
        return request->checkpoint;
    case FIELD_SEGMENT_SIZE:
        return (int64_t)request->segment_size * SIM_WHOLE;
    default:
        return 0;
    }
}

static void choose_columns(struct writing *writing)
{
    const struct trace *trace = writing->trace;
    bool *has = writing->has;
    has[FIELD_ID] = has[FIELD_SUBMIT] = has[FIELD_RUNTIME] = has[FIELD_TEAM] = true;
    has[FIELD_USER] = trace->users.texts.count != 0;
    has[FIELD_AFTER] = trace->dependencies.count != 0;
    for (size_t i = 0; i < trace->jobs.count; i++)
        has[FIELD_TIME_LIMIT] |= trace->jobs.items[i].time_limit != SIM_NEVER;
    for (size_t i = 0; i < trace->terms.count; i++) {
        has[FIELD_ELIGIBLE] |= trace->terms.items[i].begin_delay != 0;
        has[FIELD_CANCELLED] |= trace->terms.items[i].cancel_delay != SIM_NEVER;
        has[FIELD_ARRAY] |= trace->terms.items[i].array != NO_NAME;
        has[FIELD_ARRAY_LIMIT] |= trace->terms.items[i].array_limit != 0;
    }
    for (size_t i = 0; i < trace->recorded_waits.count; i++)
        has[FIELD_RECORDED_START] |= trace->recorded_waits.items[i] >= 0;
    for (uint32_t i = 0; i < trace->requests.texts.count; i++)
        for (enum field field = FIRST_REQUEST_FIELD; field < FIELD_COUNT; field++)
            has[field] |=
                word_of(trace_request(trace, i), field) != NO_NAME || amount_of(trace_request(trace, i), field);
}

static bool make_ids_distinct(struct writing *writing)
{
    const struct trace *trace = writing->trace;
    bool rising = true;
    for (size_t i = 1; i < trace->jobs.count; i++)
        rising &= trace->jobs.items[i].id > trace->jobs.items[i - 1].id && trace->jobs.items[i].id < JOB_ID_TEXT;
    if (rising || writing->anonymous)
        return true;
    uint32_t *repeats = calloc(trace->jobs.count, sizeof *repeats);
    bool have_memory = repeats != NULL;
    for (sim_job job = 0; have_memory && job < trace->jobs.count; job++) {
        struct short_text scratch;
        const char *id = trace_job_id(trace, job, &scratch);
        const uint32_t first = names_intern(&writing->ids, id, strlen(id));
        uint32_t index = first;
        while (index < job && !writing->cell.failed) {
            text_clear(&writing->cell);
            text_printf(&writing->cell, "%s#%" PRIu32, id, ++repeats[first] + 1);
            index = names_intern(&writing->ids, text_string(&writing->cell), writing->cell.bytes.count);
        }
        have_memory = index == job;
    }
    free(repeats);
    return have_memory;
}

static const char *id_of(const struct writing *writing, sim_job job, struct short_text *scratch)
{
    if (job == SIM_NONE)
        return NEVER_ID;
    if (writing->ids.texts.count)
        return writing->ids.texts.items[job];
    return trace_id_text(writing->trace, writing->anonymous ? job + 1 : writing->trace->jobs.items[job].id, scratch);
}

static void put_name(struct writing *writing, const struct names *names, uint32_t index)
{
    if (index == NO_NAME)
        csv_put_empty(&writing->csv);
    else if (writing->anonymous)
        csv_put_integer(&writing->csv, index + 1);
    else
        csv_put_text(&writing->csv, names->texts.items[index]);
}

static void put_dependencies(struct writing *writing, sim_job job)
{
    const struct trace *trace = writing->trace;
    struct short_text scratch;
    text_clear(&writing->cell);
    for (; writing->next_link < trace->dependencies.count && trace->dependencies.items[writing->next_link].job == job;
         writing->next_link++)
        text_printf(&writing->cell, "%s%s", writing->cell.bytes.count ? "|" : "",
                    id_of(writing, trace->dependencies.items[writing->next_link].after, &scratch));
    csv_put_text(&writing->csv, text_string(&writing->cell));
}

static void put_request_cell(struct writing *writing, const struct request *request, enum field field)
{
    const char *word = trace_word(writing->trace, word_of(request, field));
    const int64_t amount = amount_of(request, field);
    if (word && field == FIELD_MIG) {
        text_clear(&writing->cell);
        text_printf(&writing->cell, "%s: %" PRIu32, word, request->mig_count);
        csv_put_text(&writing->csv, text_string(&writing->cell));
    } else if (word || !amount) {
        csv_put_text(&writing->csv, word);
    } else if (field_quantity(field) != QUANTITY_MEMORY) {
        csv_put_thousandths(&writing->csv, amount);
    } else {
        /* Cut, not rounded, since reading rounds up to a MiB. */
        csv_put_number(&writing->csv, floor((double)amount / 1024 * 1e4) / 1e4);
    }
}

static void put_time(struct writing *writing, bool known, sim_time time)
{
    if (known)
        csv_put_thousandths(&writing->csv, time);
    else
        csv_put_empty(&writing->csv);
}

static void put_term(struct writing *writing, sim_job job, enum field field)
{
    const struct job_terms terms = trace_terms(writing->trace, job);
    const sim_time submit = writing->zero + writing->trace->jobs.items[job].submit;
    if (field == FIELD_ELIGIBLE)
        put_time(writing, terms.begin_delay != 0, submit + terms.begin_delay);
    else if (field == FIELD_CANCELLED)
        put_time(writing, terms.cancel_delay != SIM_NEVER, submit + terms.cancel_delay);
    else if (field == FIELD_ARRAY)
        put_name(writing, &writing->trace->arrays, terms.array);
    else if (terms.array_limit)
        csv_put_integer(&writing->csv, terms.array_limit);
    else
        csv_put_empty(&writing->csv);
}

static void put_cell(struct writing *writing, sim_job index, enum field field)
{
    const struct trace *trace = writing->trace;
    const struct job *job = &trace->jobs.items[index];
    const struct request *request = trace_request(trace, job->request);
    struct short_text scratch;
    switch (field) {
    case FIELD_ID:
        csv_put_text(&writing->csv, id_of(writing, index, &scratch));
        break;
    case FIELD_SUBMIT:
        put_time(writing, true, writing->zero + job->submit);
        break;
    case FIELD_RUNTIME:
        put_time(writing, true, job->runtime);
        break;
    case FIELD_TIME_LIMIT:
        put_time(writing, job->time_limit != SIM_NEVER, job->time_limit);
        break;
    case FIELD_RECORDED_START:
        put_time(writing, trace->recorded_waits.items[index] >= 0,
                 writing->zero + job->submit + trace->recorded_waits.items[index]);
        break;
    case FIELD_USER:
        put_name(writing, &trace->users, job->user);
        break;
    case FIELD_TEAM:
        put_name(writing, &trace->teams, request->team);
        break;
    case FIELD_AFTER:
        put_dependencies(writing, index);
        break;
    case FIELD_ELIGIBLE:
    case FIELD_CANCELLED:
    case FIELD_ARRAY:
    case FIELD_ARRAY_LIMIT:
        put_term(writing, index, field);
        break;
    default:
        put_request_cell(writing, request, field);
    }
}

static void put_row_that_never_runs(struct writing *writing)
{
    csv_put_text(&writing->csv, NEVER_ID);
    put_time(writing, true, writing->zero);
    for (enum field field = FIELD_SUBMIT + 1; field < FIELD_COUNT; field++)
        if (writing->has[field])
            csv_put_empty(&writing->csv);
    csv_end_row(&writing->csv);
}

static void put_rows(struct writing *writing)
{
    const struct trace *trace = writing->trace;
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (writing->has[field])
            csv_put_text(&writing->csv, field_name(field));
    csv_end_row(&writing->csv);
    for (sim_job job = 0; job < trace->jobs.count && !ferror_unlocked(writing->csv.file); job++) {
        for (enum field field = 0; field < FIELD_COUNT; field++)
            if (writing->has[field])
                put_cell(writing, job, field);
        csv_end_row(&writing->csv);
    }
    bool waits_forever = false;
    for (size_t i = 0; i < trace->dependencies.count; i++)
        waits_forever |= trace->dependencies.items[i].after == SIM_NONE;
    if (waits_forever)
        put_row_that_never_runs(writing);
    csv_flush(&writing->csv);
}

/* Unix times count from the first submit when they are read, and are known by their range. */
static bool can_keep_dates(const struct trace *trace)
{
    const sim_time zero = trace->epoch * SIM_SECOND;
    return trace->jobs.count && !trace->jobs.items[0].submit && zero >= FIRST_UNIX_TIME &&
           zero + trace->jobs.items[trace->jobs.count - 1].submit <= MOST_TIME;
}

bool trace_write_csv(const struct trace *trace, bool anonymous, FILE *file, struct error *error)
{
    struct writing writing = {.trace = trace, .anonymous = anonymous, .csv.file = file};
    if (can_keep_dates(trace))
        writing.zero = trace->epoch * SIM_SECOND;
    choose_columns(&writing);
    const bool named = make_ids_distinct(&writing);
    if (named)
        put_rows(&writing);
    const bool done = named && !writing.cell.failed;
    names_free(&writing.ids);
    text_free(&writing.cell);
    return done || error_no_memory(error);
}
