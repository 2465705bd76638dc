/* The Standard Workload Format of the Parallel Workloads Archive. */
#include "input/trace/swf_row.h"

#include "input/trace/cells.h"
#include "input/trace/formats.h"
#include "model/limits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { CACHE_BITS = 12 };

/* The index last found for a number; key 0 is an empty slot. */
struct cached_index {
    uint64_t key;
    uint32_t index;
};

/* A job that was swapped out has a row for each part that ran, and in most logs one more for the whole. */
struct split_job {
    const char *first_part; /* its line */
    uint32_t line, parts;
    int64_t runtime;
    bool has_whole_row;
};

struct swf {
    struct reading *reading;
    struct header header;
    struct column_map map;
    bool by_cells; /* the scenario asks for more than the usual fields */
    struct swf_row row;
    struct names split_ids; /* of the jobs that have rows for their parts */
    VECTOR(struct split_job) split_jobs;
    struct cached_index users[1 << CACHE_BITS], requests[1 << CACHE_BITS];
};

static struct cached_index *slot_for(struct cached_index *slots, uint64_t key)
{
    return &slots[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CACHE_BITS)];
}

/* Empty for an unknown value. */
static struct slice number_text(int64_t number, struct short_text *scratch)
{
    return (struct slice){scratch->text,
                          number < 0 ? 0 : (size_t)snprintf(scratch->text, sizeof scratch->text, "%" PRId64, number)};
}

static uint32_t user_of(struct swf *swf, int64_t user)
{
    if (user < 0)
        return NO_NAME;
    const uint64_t key = (uint64_t)user + 1;
    struct cached_index *slot = slot_for(swf->users, key);
    struct short_text name;
    if (slot->key != key)
        *slot = (struct cached_index){key, trace_builder_user(&swf->reading->builder, number_text(user, &name))};
    return slot->index;
}

static uint32_t request_of(struct swf *swf, int64_t group, int64_t width)
{
    const uint64_t key = (uint64_t)(group < 0 ? 0 : group + 1) * (MOST_TASKS + 1) + (uint64_t)width;
    struct cached_index *slot = slot_for(swf->requests, key);
    if (slot->key != key || group > UINT32_MAX) {
        struct short_text name;
        struct request request = request_blank();
        request.count = (uint32_t)width;
        request.team = trace_builder_team(&swf->reading->builder, number_text(group, &name));
        *slot = (struct cached_index){group > UINT32_MAX ? 0 : key,
                                      trace_builder_request(&swf->reading->builder, &request)};
    }
    return slot->index;
}

static bool field_error(const struct swf *swf, enum swf_field field, const char *problem)
{
    const struct slice text = swf_text(&swf->row, field);
    return error_at(swf->reading->error, swf->reading->where, "field %d (%s), \"%.*s\", %s", (int)field + 1,
                    swf->header.names.items[field].text, text.length < 40 ? (int)text.length : 40, text.text, problem);
}

/* Leaves the job's width in SWF_REQUESTED. Returns why the row holds no job, or NULL. */
static const char *clean(int64_t *values)
{
    if (values[SWF_REQUESTED] < 1)
        values[SWF_REQUESTED] = values[SWF_ALLOCATED];
    if (values[SWF_LIMIT] < 1)
        values[SWF_LIMIT] = values[SWF_RUNTIME];
    if (values[SWF_RUNTIME] > values[SWF_LIMIT])
        values[SWF_RUNTIME] = values[SWF_LIMIT];
    return values[SWF_RUNTIME] < 1     ? SKIPPED_NO_RUNTIME
           : values[SWF_REQUESTED] < 1 ? "no processors"
           : values[SWF_SUBMIT] < 0    ? "no submit time"
                                       : NULL;
}

static bool check_limits(const struct swf *swf)
{
    const int64_t *values = swf->row.numbers, most_seconds = MOST_TIME / SIM_SECOND;
    if (values[SWF_REQUESTED] > MOST_TASKS)
        return error_at(swf->reading->error, swf->reading->where, "the job has more than the limit of %d processors",
                        MOST_TASKS);
    if (values[SWF_SUBMIT] > most_seconds || values[SWF_LIMIT] > most_seconds || values[SWF_WAIT] > most_seconds)
        return error_at(swf->reading->error, swf->reading->where,
                        "a time is past the limit of 1,000 years; SWF counts seconds");
    return true;
}

static bool add_by_cells(struct swf *swf, const char *reason_to_skip)
{
    struct reading *reading = swf->reading;
    const int64_t *values = swf->row.numbers;
    struct slice row[SWF_FIELDS];
    struct short_text scratch[SWF_FIELDS];
    for (enum swf_field field = 0; field < SWF_FIELDS; field++) {
        const bool cleaned = field <= SWF_RUNTIME || field == SWF_REQUESTED || field == SWF_LIMIT ||
                             field == SWF_USER || field == SWF_GROUP;
        row[field] = cleaned ? number_text(values[field], &scratch[field]) : swf_text(&swf->row, field);
        if (row[field].length && row[field].text[0] == '-')
            row[field].length = 0;
    }
    columns_fill(reading, &swf->map, row);
    reading->cells[FIELD_RECORDED_START] =
        number_text(values[SWF_WAIT] < 0 ? -1 : values[SWF_SUBMIT] + values[SWF_WAIT], &scratch[SWF_WAIT]);
    if (reason_to_skip)
        reading_skip_row(reading, reason_to_skip);
    return reason_to_skip || reading_add_row(reading);
}

static bool check_row(struct swf *swf)
{
    if (swf->row.count != SWF_FIELDS)
        return error_at(swf->reading->error, swf->reading->where, "an SWF row has 18 fields, and this one has %s%zu",
                        swf->row.count > SWF_FIELDS ? "at least " : "", swf->row.count);
    const enum swf_field wrong = swf_read_numbers(&swf->row);
    if (wrong != SWF_FIELDS)
        return field_error(swf, wrong, "is not a number of up to 12 digits");
    const int64_t id = swf->row.numbers[SWF_ID];
    return (id >= 0 && id < JOB_ID_TEXT) || field_error(swf, SWF_ID, "must be from 0 to 2147483647");
}

static bool add_row(struct swf *swf)
{
    struct reading *reading = swf->reading;
    int64_t *values = swf->row.numbers;
    const char *reason_to_skip = clean(values);
    if (!reason_to_skip && !check_limits(swf))
        return false;
    if (swf->by_cells)
        return add_by_cells(swf, reason_to_skip);
    if (reason_to_skip) {
        reading_skip_row(reading, reason_to_skip);
        return true;
    }
    struct job job = {.submit = values[SWF_SUBMIT] * SIM_SECOND,
                      .runtime = values[SWF_RUNTIME] * SIM_SECOND,
                      .time_limit = values[SWF_LIMIT] * SIM_SECOND,
                      .request = request_of(swf, values[SWF_GROUP], values[SWF_REQUESTED]),
                      .user = user_of(swf, values[SWF_USER]),
                      .id = (uint32_t)values[SWF_ID]};
    return reading_add_job(reading, &job, values[SWF_WAIT] < 0 ? NO_TIME : job.submit + values[SWF_WAIT] * SIM_SECOND);
}

static bool is_part(const struct swf_row *row)
{
    enum { TO_BE_CONTINUED = 2, LAST_PART_FAILED = 4 };
    return row->numbers[SWF_STATUS] >= TO_BE_CONTINUED && row->numbers[SWF_STATUS] <= LAST_PART_FAILED;
}

static bool keep_part(struct swf *swf, struct slice line)
{
    struct reading *reading = swf->reading;
    const uint32_t id = (uint32_t)swf->row.numbers[SWF_ID], index = names_intern(&swf->split_ids, &id, sizeof id);
    if (index >= swf->split_jobs.count) {
        const struct split_job job = {.first_part = arena_text(&swf->split_ids.arena, line.text, line.length),
                                      .line = reading->where.line};
        if (index == NO_NAME || !job.first_part || !VECTOR_PUSH(swf->split_jobs, job))
            return error_no_memory(reading->error);
    }
    struct split_job *job = &swf->split_jobs.items[index];
    job->parts++;
    if (swf->row.numbers[SWF_RUNTIME] > 0 && job->runtime < MOST_TIME)
        job->runtime += swf->row.numbers[SWF_RUNTIME];
    return true;
}

/* The parts of a job that has no row for the whole become one job. */
static bool add_split_jobs(struct swf *swf)
{
    struct reading *reading = swf->reading;
    const struct trace *trace = reading->builder.trace;
    for (size_t i = 0; swf->split_jobs.count && i < trace->jobs.count; i++) {
        const uint32_t index = names_find(&swf->split_ids, &trace->jobs.items[i].id, sizeof(uint32_t));
        if (index != NO_NAME)
            swf->split_jobs.items[index].has_whole_row = true;
    }
    for (size_t i = 0; i < swf->split_jobs.count; i++) {
        const struct split_job *job = &swf->split_jobs.items[i];
        trace_builder_skip(&reading->builder, "part of a job", job->parts - !job->has_whole_row);
        if (job->has_whole_row)
            continue;
        reading->where.line = job->line;
        swf_split(job->first_part, &swf->row);
        swf_read_numbers(&swf->row);
        swf->row.numbers[SWF_RUNTIME] = job->runtime;
        if (!add_row(swf))
            return false;
    }
    return true;
}

static void read_comment(struct reading *reading, const char *comment)
{
    struct slice value = slice_of(comment), key;
    int64_t seconds;
    if (slice_next(&value, ':', &key) && slice_is_word(key, "UnixStartTime") && integer_parse(value, &seconds) &&
        seconds > 0 && seconds < MOST_TIME / SIM_SECOND)
        reading->builder.trace->epoch = seconds;
}

static bool read_lines(struct swf *swf)
{
    struct reading *reading = swf->reading;
    for (struct slice line; stream_next_line(reading->stream, &line, reading->error);) {
        reading->where.line++;
        swf_split(line.text, &swf->row);
        if (swf->row.count && *swf->row.starts[0] == ';')
            read_comment(reading, swf->row.starts[0] + 1);
        else if (swf->row.count && !(check_row(swf) && (is_part(&swf->row) ? keep_part(swf, line) : add_row(swf))))
            return false;
    }
    return reading->error->kind == ERROR_NONE && add_split_jobs(swf);
}

static bool map_columns(struct swf *swf)
{
    static const struct format_column own[] = {
        {FIELD_ID, "id", 0},
        {FIELD_SUBMIT, "submit", 0},
        {FIELD_RUNTIME, "runtime", 0},
        {FIELD_TIME_LIMIT, "requested_time", 0},
        {FIELD_TASKS, "requested_processors", 0},
        {FIELD_USER, "user", 0},
        {FIELD_TEAM, "group", 0},
        {0},
    };
    struct reading *reading = swf->reading;
    /* SWF counts KB for each processor. */
    if (reading->options->fields[FIELD_MEMORY].column && reading->options->fields[FIELD_MEMORY].unit == 0)
        reading->units[FIELD_MEMORY] = 0x1p-10;
    return header_from_list(&swf->header, SWF_FIELD_NAMES, ',', reading->error) &&
           columns_map(reading, &swf->header, own, &swf->map);
}

bool read_swf(struct reading *reading)
{
    struct swf *swf = calloc(1, sizeof *swf);
    if (!swf)
        return error_no_memory(reading->error);
    swf->reading = reading;
    swf->by_cells = reading->options->changes_fields || reading->late_facts.history_start != NO_TIME;
    reading->late_facts.decimal_mark.notation = DECIMAL_POINT;
    reading->builder.options.ids_may_repeat = reading->builder.options.ties_by_id = true;
    reading->tasks_take_a_cpu = true;
    const bool done = map_columns(swf) && read_lines(swf);
    header_free(&swf->header);
    names_free(&swf->split_ids);
    VECTOR_FREE(swf->split_jobs);
    free(swf);
    return done;
}
