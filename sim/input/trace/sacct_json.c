/* `sacct --json` and `squeue --json`. The library parses one job at a time, since a tree of the whole file takes ten
 * times its size. */
#include "input/trace/sacct_json_job.h"

#include <string.h>

enum { FIRST_WINDOW_BYTES = 1 << 16, MOST_RECORD_MIB = 16 };

struct json_reader {
    struct reading *reading;
    struct json_jobs jobs;
    bool found_jobs;
};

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
    const bool done = job && json_jobs_add(&reader->jobs, job);
    json_decref(job);
    return done;
}

static bool read_member(struct json_reader *reader)
{
    struct reading *reading = reader->reading;
    json_t *key = next_value(reading);
    if (!key)
        return false;
    const bool is_jobs = strcmp(json_text_of(key), "jobs") == 0, is_errors = strcmp(json_text_of(key), "errors") == 0;
    const bool is_instant = strcmp(json_text_of(key), "last_update") == 0;
    json_decref(key);
    if (!expect(reading, ":"))
        return false;
    reader->found_jobs |= is_jobs;
    if (is_jobs)
        return read_items(reader, "[,]", read_job);
    json_t *value = next_value(reading);
    if (!value)
        return false;
    const double seconds = is_instant ? json_number_of(value) : 0;
    if (seconds < (double)UINT32_MAX && seconds * SIM_SECOND > (double)reader->jobs.sacct->latest_seen)
        reader->jobs.sacct->latest_seen = (sim_time)seconds * SIM_SECOND;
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
    struct json_reader reader = {.reading = sacct->reading, .jobs.sacct = sacct};
    const bool done = json_jobs_begin(&reader.jobs) && read_file(&reader);
    json_jobs_free(&reader.jobs);
    return done;
}
