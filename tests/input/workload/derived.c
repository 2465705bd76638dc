#include "tests/input/workload/derived.h"

#include "input/jobs.h"
#include "input/scenario/scenario.h"

#include <criterion/criterion.h>
#include <string.h>

static struct trace *try_derive(const char *ini, const char *csv, uint32_t replication, struct error *error)
{
    const struct override file = {.path = "trace.file", .value = "jobs.csv"};
    const struct scenario_source source = {
        .path = "model.ini", .text = ini, .overrides = &file, .override_count = csv ? 1 : 0, .machines_optional = true};
    struct scenario *scenario = scenario_load(&source, error);
    struct variant *variant = scenario ? scenario_resolve(scenario, 0, NULL, NULL, 0, NULL, error) : NULL;
    struct trace *read =
        variant ? trace_read(settings_section(&variant->settings, "trace", NULL), csv, false, NULL, error) : NULL;
    struct trace *trace = read ? jobs_derive(read, variant, replication, error) : NULL;
    trace_destroy(read);
    variant_destroy(variant);
    scenario_destroy(scenario);
    return trace;
}

struct trace *derived(const char *ini, const char *csv, uint32_t replication)
{
    struct error error = {0};
    struct trace *trace = try_derive(ini, csv, replication, &error);
    cr_assert_not_null(trace, "%s", error.message);
    return trace;
}

void expect_not_derived(const char *ini, const char *csv, const char *part)
{
    struct error error = {0};
    struct trace *trace = try_derive(ini, csv, 1, &error);
    cr_expect(!trace && error.kind == ERROR_INPUT && strstr(error.message, part), "wanted \"%s\", got \"%s\"", part,
              error.message);
    trace_destroy(trace);
}
