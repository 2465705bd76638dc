#include "tests/input/trace/reader.h"

#include "input/jobs.h"
#include "input/scenario/scenario.h"
#include "input/trace/write.h"

#include <string.h>

static struct trace *try_reading(const char *keys, const char *content, bool with_waits, struct warnings *warnings,
                                 struct error *error)
{
    struct text ini = {0};
    text_printf(&ini, "[trace]\n%s\n", keys);
    const struct scenario_source source = {.path = "test.ini", .text = text_string(&ini), .machines_optional = true};
    struct scenario *scenario = scenario_load(&source, error);
    struct variant *variant = scenario ? scenario_resolve(scenario, 0, NULL, NULL, 0, NULL, error) : NULL;
    struct trace *trace =
        variant ? trace_read(settings_section(&variant->settings, "trace", NULL), content, with_waits, warnings, error)
                : NULL;
    variant_destroy(variant);
    scenario_destroy(scenario);
    text_free(&ini);
    return trace;
}

struct trace *read_trace_text(const char *keys, const char *content, bool with_waits, struct warnings *warnings)
{
    struct error error = {0};
    struct trace *trace = try_reading(keys, content, with_waits, warnings, &error);
    cr_assert_not_null(trace, "%s\nin:\n%.500s", error.message, content);
    return trace;
}

char *as_csv(const struct trace *trace, bool anonymous)
{
    char *text = NULL;
    size_t length;
    struct error error;
    FILE *file = open_memstream(&text, &length);
    cr_assert(trace_write_csv(trace, anonymous, file, &error));
    fclose(file);
    return text;
}

void expect_jobs(const char *keys, const char *content, const char *csv)
{
    struct trace *trace = read_trace_text(keys, content, false, NULL);
    char *written = as_csv(trace, false);
    cr_expect(strcmp(written, csv) == 0, "read:\n%s\ngot:\n%s\nexpected:\n%s", content, written, csv);
    free(written);
    trace_destroy(trace);
}

void expect_trace_refusal(const char *keys, const char *content, const char *part)
{
    struct error error = {0};
    struct trace *trace = try_reading(keys, content, false, NULL, &error);
    cr_expect(!trace && error.kind == ERROR_INPUT && strstr(error.message, part), "expected \"%s\", got \"%s\"", part,
              trace ? "no error" : error.message);
    trace_destroy(trace);
}

void expect_trace_warning(const char *keys, const char *content, const char *part)
{
    struct warnings warnings = {0};
    trace_destroy(read_trace_text(keys, content, false, &warnings));
    bool found = false;
    for (size_t i = 0; i < warnings.count; i++)
        found |= strstr(warnings.lines[i], part) != NULL;
    cr_expect(found, "expected \"%s\", got \"%s\"", part, warnings.count ? warnings.lines[0] : "no warning");
    warnings_free(&warnings);
}

uint64_t skipped_as(const struct trace *trace, const char *reason)
{
    for (size_t i = 0; i < trace->skipped.count; i++)
        if (strcmp(trace->skipped.items[i].reason, reason) == 0)
            return trace->skipped.items[i].count;
    return 0;
}
