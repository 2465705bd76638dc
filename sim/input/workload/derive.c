#include "input/jobs.h"
#include "input/workload/replay.h"
#include "input/workload/workload.h"
#include "model/limits.h"

#include <string.h>

static const struct section *trace_options_of(const struct variant *variant)
{
    return settings_section(&variant->settings, "trace", NULL);
}

/* The workload after `previous`, or the first after NULL; NULL after the last. */
static const struct section *next_workload(const struct variant *variant, const struct section *previous)
{
    const struct section *const end = variant->settings.sections + variant->settings.section_count;
    for (const struct section *section = previous ? previous + 1 : variant->settings.sections; section < end; section++)
        if (strcmp(section->kind, "workload") == 0)
            return section;
    return NULL;
}

bool jobs_are_derived(const struct variant *variant)
{
    return next_workload(variant, NULL) || replay_changes_jobs(trace_options_of(variant));
}

/* Refuses too many jobs before any is drawn. */
static bool check_job_count(const struct variant *variant, size_t from_file, struct error *error)
{
    const double load = section_number(trace_options_of(variant), "load");
    double expected = (double)from_file;
    struct arena arena = {0};
    bool within = true;
    for (const struct section *section = NULL; within && (section = next_workload(variant, section));) {
        struct workload workload;
        within = workload_read(section, load, &arena, &workload, error);
        expected += within ? workload_expected_jobs(&workload) : 0;
        if (within && expected > MOST_JOBS)
            within = error_at(error, section->where,
                              "with workload %s there would be about %.2g jobs, and the limit is %d; lower the rate, "
                              "the duration or `jobs`",
                              section->name, expected, MOST_JOBS);
    }
    arena_free(&arena);
    return within;
}

static bool add_workloads(const struct variant *variant, struct random_source random, struct trace_builder *builder,
                          struct error *error)
{
    const double load = section_number(trace_options_of(variant), "load");
    struct arena arena = {0};
    bool added = true;
    for (const struct section *section = NULL; added && (section = next_workload(variant, section));) {
        struct workload workload;
        added = workload_read(section, load, &arena, &workload, error) &&
                workload_generate(&workload, random, builder, error);
    }
    arena_free(&arena);
    return added;
}

struct trace *jobs_derive(const struct trace *read, const struct variant *variant, uint32_t replication,
                          struct error *error)
{
    const struct random_source random = {.seed = variant->seed, .replication = replication};
    const struct trace_options options = {
        .file = read->file, .with_recorded_waits = read->recorded_waits.count > 0, .ids_may_repeat = true};
    struct trace_builder builder;
    if (!trace_builder_start(&builder, options, error))
        return NULL;
    if (replay_trace(read, trace_options_of(variant), random, &builder, error) &&
        check_job_count(variant, builder.trace->jobs.count, error) && add_workloads(variant, random, &builder, error))
        return trace_builder_finish(&builder, error);
    trace_builder_abandon(&builder);
    return NULL;
}
