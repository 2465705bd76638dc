#include "tests/fuzz/support.h"

#include "analysis/trace_summary.h"
#include "input/trace/read.h"
#include "input/trace/write.h"
#include "model/limits.h"

#include <string.h>
#include <unistd.h>

void require(bool claim, const char *what)
{
    if (claim)
        return;
    fprintf(stderr, "broken: %s\n", what);
    abort();
}

void require_clear(const struct error *error)
{
    require(error->kind == ERROR_INPUT && error->message[0], error->message[0] ? error->message : "no message");
}

char *confined_text(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    if (!text)
        abort();
    for (size_t at = 0; at < size; at++) {
        const bool after_word = at && (is_digit(text[at - 1]) || (text[at - 1] >= 'a' && text[at - 1] <= 'z'));
        const int next = at + 1 < size ? data[at + 1] : 0;
        const bool may_leave =
            (data[at] == '/' && !after_word) || (data[at] == '.' && next == '/') || (data[at] == '%' && next == 'c');
        text[at] = (char)(may_leave ? '_' : data[at]);
    }
    return text;
}

struct scratch scratch_open(void)
{
    struct scratch scratch = {0};
    char *pattern = arena_string(&scratch.arena, P_tmpdir "/simcluster-fuzz-XXXXXX");
    scratch.folder = pattern ? mkdtemp(pattern) : NULL;
    require(scratch.folder, "a scratch folder is made");
    return scratch;
}

const char *scratch_write(struct scratch *scratch, const char *name, struct slice content)
{
    const char *path = arena_printf(&scratch->arena, "%s/%s", scratch->folder, name);
    FILE *file = path && VECTOR_PUSH(scratch->paths, path) ? fopen(path, "wbe") : NULL;
    require(file && fwrite(content.text, 1, content.length, file) == content.length && fclose(file) == 0,
            "a scratch file is written");
    return path;
}

void scratch_close(struct scratch *scratch)
{
    for (size_t i = 0; i < scratch->paths.count; i++)
        unlink(scratch->paths.items[i]);
    rmdir(scratch->folder);
    VECTOR_FREE(scratch->paths);
    arena_free(&scratch->arena);
}

static void check_jobs(const struct trace *trace)
{
    for (size_t i = 0; i < trace->jobs.count; i++) {
        const struct job *job = &trace->jobs.items[i];
        require(job->submit >= (i ? job[-1].submit : 0) && job->submit <= MOST_TIME,
                "submits rise from 0 to the limit");
        require(job->runtime >= 0 && job->runtime <= MOST_TIME && job->time_limit > 0, "durations are in range");
        require(job->request < trace->requests.texts.count, "each job has a request");
    }
}

static void check_round_trip(const struct trace *trace)
{
    char *csv = NULL;
    size_t length = 0;
    struct error error = {0};
    FILE *file = open_memstream(&csv, &length);
    require(trace_write_csv(trace, true, file, &error), "CSV is written");
    fflush(file);
    struct read_options options = {.format = FORMAT_CSV, .fields[FIELD_SUBMIT].unit = SIM_SECOND};
    struct trace *again = trace_read_with(&options, (struct slice){csv, length}, false, NULL, &error);
    require(again && again->jobs.count == trace->jobs.count, again ? "as many jobs come back" : error.message);
    for (size_t i = 0; again && i < trace->jobs.count; i++) {
        const struct job *a = &trace->jobs.items[i], *b = &again->jobs.items[i];
        require(a->runtime == b->runtime && a->time_limit == b->time_limit &&
                    a->submit - trace->jobs.items[0].submit == b->submit - again->jobs.items[0].submit,
                "times come back");
        for (enum sim_resource resource = 0; resource < SIM_MIG; resource++)
            require(request_total(trace_request(trace, a->request), resource) ==
                        request_total(trace_request(again, b->request), resource),
                    "sizes come back");
    }
    trace_write_swf(trace, false, file, NULL);
    trace_destroy(again);
    fclose(file);
    free(csv);
}

void fuzz_trace(enum trace_format format, const uint8_t *data, size_t size)
{
    static const struct setting zone = {.text = "Europe/Berlin"}, start = {.text = "100"};
    struct read_options options = {.format = size & 1 ? format : FORMAT_AUTO,
                                   .timezone = size % 5 == 0 ? &zone : NULL,
                                   .history_start = size % 7 == 0 ? &start : NULL,
                                   .skip_running = size % 3 == 0};
    struct error error = {0};
    struct warnings warnings = {0};
    struct trace *trace =
        trace_read_with(&options, (struct slice){size ? (const char *)data : "", size}, size & 2, &warnings, &error);
    warnings_free(&warnings);
    if (!trace) {
        require_clear(&error);
        return;
    }
    struct text summary = {0};
    check_jobs(trace);
    check_round_trip(trace);
    trace_summary_write(trace, &summary);
    text_free(&summary);
    trace_destroy(trace);
}
