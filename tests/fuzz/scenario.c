/* A scenario, with its goals read, and its first variants resolved and set up under their policies. */
#include "tests/fuzz/support.h"

#include "engine/run.h"
#include "input/jobs.h"
#include "input/scenario/scenario.h"
#include "input/workload/workload.h"
#include "study/goals.h"

#include <string.h>

enum { VARIANTS_RESOLVED = 3, MOST_NODES_SET_UP = 1000 };

static bool read_workloads(const struct variant *variant, struct error *error)
{
    struct arena arena = {0};
    struct workload workload;
    bool valid = true;
    for (uint32_t i = 0; valid && i < variant->settings.section_count; i++)
        if (strcmp(variant->settings.sections[i].kind, "workload") == 0)
            valid = workload_read(&variant->settings.sections[i], 1, &arena, &workload, error);
    arena_free(&arena);
    return valid;
}

/* A policy reads its own keys only then. */
static bool set_up(struct variant *variant, struct error *error)
{
    uint64_t nodes = 0;
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        nodes += variant->nodesets[i].static_count + variant->nodesets[i].dynamic_count;
    if (nodes > MOST_NODES_SET_UP)
        return true;
    const char *jobs = "submit,runtime,team,user,nodes,gpus\n0,1,a,ann,1,1\n0,1,b,,2,\n";
    struct trace *trace = trace_read(NULL, jobs, false, NULL, error);
    const struct run_request request = {.variant = variant, .trace = trace, .replication = 1};
    struct records *records = trace && variant_adopt_teams(variant, trace, error) ? run_screen(&request, error) : NULL;
    const bool done = records != NULL;
    records_destroy(records);
    trace_destroy(trace);
    return done;
}

static void resolve(const struct scenario *scenario, size_t index)
{
    struct error error = {0};
    struct warnings warnings = {0};
    struct variant *variant = scenario_resolve(scenario, index, NULL, NULL, 0, &warnings, &error);
    struct read_options options;
    struct text written = {0};
    if (!variant || !read_options_from(settings_section(&variant->settings, "trace", NULL), &options, &error) ||
        !variant_write(variant, &written, &error) || !read_workloads(variant, &error) || !set_up(variant, &error))
        require_clear(&error);
    text_free(&written);
    warnings_free(&warnings);
    variant_destroy(variant);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = confined_text(data, size);
    struct error error = {0};
    struct arena arena = {0};
    struct goals goals;
    struct scenario *scenario =
        scenario_load(&(struct scenario_source){.path = "tests/fuzz/inputs/scenario/input.ini", .text = text}, &error);
    if (!scenario || !goals_parse(scenario, &arena, &goals, &error))
        require_clear(&error);
    for (size_t i = 0; scenario && i < scenario_variant_count(scenario) && i < VARIANTS_RESOLVED; i++)
        resolve(scenario, i);
    scenario_destroy(scenario);
    arena_free(&arena);
    free(text);
    return 0;
}
