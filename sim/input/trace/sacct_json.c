/* `sacct --json`. The library parses one job at a time, since a tree of the whole file takes ten times its size. */
#include "input/trace/columns.h"
#include "input/trace/sacct_record.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_WINDOW_BYTES = 1 << 16, MOST_RECORD_MIB = 16 };

/* Named as in sacct's tables, so that `column.*` works alike. */
enum item {
    ID,
    RAW_ID,
    USER,
    ACCOUNT,
    GROUP,
    PARTITION,
    QOS,
    CLUSTER,
    SUBMIT,
    ELIGIBLE,
    START,
    END,
    ELAPSED,
    LIMIT,
    PRIORITY,
    ALLOCATED,
    REQUESTED,
    ITEMS
};
#define ITEM_NAMES                                                                                                     \
    "JobID,JobIDRaw,User,Account,Group,Partition,QOS,Cluster,Submit,Eligible,Start,End,Elapsed,Timelimit,Priority,"    \
    "AllocTRES,ReqTRES"

static const struct format_column own_columns[] = {
    {FIELD_ID, "jobid", 0},
    {FIELD_USER, "user", 0},
    {FIELD_TEAM, "account", 0},
    {FIELD_PARTITION, "partition", 0},
    {FIELD_QOS, "qos", 0},
    {FIELD_SUBMIT, "submit", 0},
    {FIELD_RECORDED_START, "start", 0},
    {FIELD_RECORDED_END, "end", 0},
    {FIELD_RUNTIME, "elapsed", 0},
    {FIELD_TIME_LIMIT, "timelimit", 60 * SIM_SECOND},
    {0},
};

struct json_reader {
    struct sacct *sacct;
    struct reading *reading;
    struct column_map map;
    struct text items[ITEMS];
    bool found_jobs;
};

/* ---- A job ---- */

static const json_t *member(const json_t *object, const char *outer, const char *inner)
{
    return json_object_get(outer ? json_object_get(object, outer) : object, inner);
}

/* Newer versions give a state as a list, with its flags. */
static const char *text_of(const json_t *value)
{
    const char *text = json_string_value(json_is_array(value) ? json_array_get(value, 0) : value);
    return text ? text : "";
}

/* -1 if there is none. From Slurm 23.02 on, a number may be {"set": true, "infinite": false, "number": 5}. */
static double number_of(const json_t *value)
{
    if (json_is_object(value) && !json_is_false(member(value, NULL, "set")) &&
        !json_is_true(member(value, NULL, "infinite")))
        value = member(value, NULL, "number");
    double number = json_number_value(value);
    return json_is_number(value) || number_parse(slice_of(text_of(value)), &number) ? number : -1;
}

/* Text in a number's place, such as a date that a script put there, is read or refused as in a table. */
static bool is_given(const json_t *value, double least)
{
    double number;
    const char *text = text_of(value);
    return number_of(value) >= least || (*text && !number_parse(slice_of(text), &number));
}

static void put_number(struct text *out, const json_t *value, double least)
{
    if (number_of(value) >= least)
        text_printf(out, "%.0f", number_of(value));
    else if (is_given(value, least))
        text_printf(out, "%s", text_of(value));
}

static void put_tres(struct text *out, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *name = text_of(member(item, NULL, "name"));
        const json_t *count = member(item, NULL, "count");
        if (!is_given(count, 0))
            continue;
        text_printf(out, "%s%s%s%s=", out->bytes.count ? "," : "", text_of(member(item, NULL, "type")),
                    *name ? "/" : "", name);
        put_number(out, count, 0);
    }
}

static void put_items(struct text *items, const json_t *job)
{
    static const char *const texts[ITEMS] = {[USER] = "user",           [ACCOUNT] = "account", [GROUP] = "group",
                                             [PARTITION] = "partition", [QOS] = "qos",         [CLUSTER] = "cluster"};
    static const char *const times[ITEMS] = {[SUBMIT] = "submission", [ELIGIBLE] = "eligible", [START] = "start",
                                             [END] = "end",           [ELAPSED] = "elapsed",   [LIMIT] = "limit"};
    for (enum item item = 0; item < ITEMS; item++) {
        text_clear(&items[item]);
        if (texts[item])
            text_printf(&items[item], "%s", text_of(member(job, NULL, texts[item])));
        if (times[item])
            put_number(&items[item], member(job, "time", times[item]), item != ELAPSED);
    }
    const double array = number_of(member(job, "array", "job_id")), task = number_of(member(job, "array", "task_id"));
    if (array > 0 && task >= 0)
        text_printf(&items[ID], "%.0f_%.0f", array, task);
    else
        put_number(&items[ID], member(job, NULL, "job_id"), 0);
    put_number(&items[RAW_ID], member(job, NULL, "job_id"), 0);
    put_number(&items[PRIORITY], member(job, NULL, "priority"), 0);
    put_tres(&items[ALLOCATED], member(job, "tres", "allocated"));
    put_tres(&items[REQUESTED], member(job, "tres", "requested"));
}

static bool add_job(struct json_reader *reader, const json_t *job)
{
    struct reading *reading = reader->reading;
    if (!member(job, "time", "submission"))
        return error_at(reading->error, reading->where, "this job has no time.submission; is it from sacct --json?");
    struct slice row[ITEMS];
    put_items(reader->items, job);
    for (enum item item = 0; item < ITEMS; item++) {
        if (reader->items[item].failed)
            return error_no_memory(reading->error);
        row[item] = slice_of(text_string(&reader->items[item]));
    }
    columns_fill(reading, &reader->map, row);
    struct slice *details = reader->sacct->details;
    details[SACCT_STATE] = slice_of(text_of(member(job, "state", "current")));
    details[SACCT_NODE_LIST] = slice_of(text_of(member(job, NULL, "nodes")));
    details[SACCT_ALLOCATED] = row[ALLOCATED];
    details[SACCT_REQUESTED] = row[REQUESTED];
    return sacct_add_record(reader->sacct);
}

/* ---- The file ---- */

/* Leaves the next character that is not blank in *next, or NUL at the end. */
static bool look_ahead(struct reading *reading, char *next)
{
    for (struct slice ahead; stream_peek(reading->stream, 1, &ahead, reading->error);) {
        size_t blanks = 0;
        while (blanks < ahead.length && strchr(" \t\n", ahead.text[blanks]))
            blanks++;
        stream_skip(reading->stream, blanks);
        reading->where.line = stream_where(reading->stream).line + 1;
        if (blanks < ahead.length || !ahead.length) {
            *next = (char)(ahead.length ? ahead.text[blanks] : '\0');
            return true;
        }
    }
    return false;
}

/* Takes one of the characters and returns it; NUL on failure. */
static char expect(struct reading *reading, const char *any_of)
{
    char next;
    if (!look_ahead(reading, &next))
        return '\0';
    if (next && strchr(any_of, next)) {
        stream_skip(reading->stream, 1);
        return next;
    }
    error_at(reading->error, reading->where, "this is not valid JSON: %s %s",
             next ? "expected one of" : "it is cut short before", any_of);
    return '\0';
}

/* sacct passes a job's name or command through as bytes, which jansson refuses unless they are UTF-8. So a value with
 * other bytes is parsed again from a copy in which those are question marks. */
static json_t *parse_value(struct slice text, json_error_t *fault)
{
    const size_t flags = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL;
    json_t *value = json_loadb(text.text, text.length, flags, fault);
    if (value || json_error_code(fault) != json_error_invalid_utf8)
        return value;
    char *copy = strndup(text.text, text.length);
    if (!copy) {
        fault->text[0] = '\0';
        return NULL;
    }
    unicode_mask_other_bytes(copy, text.length);
    value = json_loadb(copy, text.length, flags, fault);
    free(copy);
    return value;
}

/* NULL on failure. */
static json_t *next_value(struct reading *reading)
{
    /* A fault this near the window's end may only be a token that the window cut. */
    enum { LONGEST_TOKEN = 32 };
    const size_t most_bytes = (size_t)MOST_RECORD_MIB << 20;
    char next;
    struct slice ahead;
    if (!look_ahead(reading, &next))
        return NULL;
    for (size_t window = FIRST_WINDOW_BYTES; stream_peek(reading->stream, window, &ahead, reading->error);) {
        json_error_t fault;
        ahead.length = ahead.length < most_bytes ? ahead.length : most_bytes;
        json_t *value = parse_value(ahead, &fault);
        if (value) {
            stream_skip(reading->stream, (size_t)fault.position);
            return value;
        }
        if (!fault.text[0] || json_error_code(&fault) == json_error_out_of_memory) {
            error_no_memory(reading->error);
            break;
        }
        if (ahead.length < window || (size_t)fault.position + LONGEST_TOKEN < ahead.length) {
            reading->where.line += fault.line > 0 ? (uint32_t)fault.line - 1 : 0;
            error_at(reading->error, reading->where, "this is not valid JSON: %s", fault.text);
            break;
        }
        if (ahead.length == most_bytes) {
            error_at(reading->error, reading->where,
                     "this record is larger than the limit of %d MiB; export with sacct -X, which leaves out steps",
                     MOST_RECORD_MIB);
            break;
        }
        window = 2 * ahead.length < most_bytes ? 2 * ahead.length : most_bytes;
    }
    return NULL;
}

/* Calls `read_item` for each item of the list or object ahead. `marks` is its opening, a comma and its closing. */
static bool read_items(struct json_reader *reader, const char *marks, bool (*read_item)(struct json_reader *reader))
{
    char next;
    if (!expect(reader->reading, (const char[]){marks[0], '\0'}) || !look_ahead(reader->reading, &next))
        return false;
    if (next == marks[2])
        return expect(reader->reading, marks + 2);
    do
        if (!read_item(reader))
            return false;
    while ((next = expect(reader->reading, marks + 1)) == ',');
    return next;
}

static bool read_job(struct json_reader *reader)
{
    json_t *job = next_value(reader->reading);
    const bool done = job && add_job(reader, job);
    json_decref(job);
    return done;
}

static bool read_member(struct json_reader *reader)
{
    struct reading *reading = reader->reading;
    json_t *key = next_value(reading);
    if (!key)
        return false;
    const bool is_jobs = strcmp(text_of(key), "jobs") == 0, is_errors = strcmp(text_of(key), "errors") == 0;
    json_decref(key);
    if (!expect(reading, ":"))
        return false;
    reader->found_jobs |= is_jobs;
    if (is_jobs)
        return read_items(reader, "[,]", read_job);
    json_t *value = next_value(reading);
    if (!value)
        return false;
    if (is_errors && json_array_size(value))
        warn_at(reading->warnings, reading->where, "sacct reported errors here, so jobs may be missing");
    json_decref(value);
    return true;
}

static bool read_file(struct json_reader *reader)
{
    struct reading *reading = reader->reading;
    char next;
    if (!read_items(reader, "{,}", read_member) || !look_ahead(reading, &next))
        return false;
    if (next)
        return error_at(reading->error, reading->where,
                        "more follows the JSON document; export the whole period at once");
    return reader->found_jobs || error_at(reading->error, (struct where){reading->where.file, 1},
                                          "there is no list of \"jobs\"; is this from sacct --json?");
}

bool sacct_read_json(struct sacct *sacct)
{
    struct json_reader reader = {.sacct = sacct, .reading = sacct->reading};
    struct header header = {0};
    const bool done = header_from_list(&header, ITEM_NAMES, ',', sacct->reading->error) &&
                      columns_map(sacct->reading, &header, own_columns, &reader.map) && read_file(&reader);
    header_free(&header);
    for (enum item item = 0; item < ITEMS; item++)
        text_free(&reader.items[item]);
    return done;
}
