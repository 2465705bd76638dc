#include "analysis/trace_summary.h"
#include "cli/commands.h"
#include "cli/trace_output.h"
#include "input/workload/fit.h"
#include "study/loaded_variant.h"

#include <string.h>

static bool is_scenario(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && same_word(dot, ".ini");
}

/* A trace alone is read as the scenario that names it, so that --set works alike for both. */
static bool load_jobs(const struct invocation *invocation, struct loaded_variant *loaded, struct warnings *warnings,
                      struct error *error)
{
    struct scenario_source source = invocation->source;
    struct variant_request request = {.with_recorded_waits = true};
    struct override *overrides = calloc(source.override_count + 1, sizeof *overrides);
    if (!overrides)
        return error_no_memory(error);
    source.machines_optional = true;
    if (!is_scenario(source.path)) {
        memcpy(overrides, source.overrides, source.override_count * sizeof *overrides);
        overrides[source.override_count++] = (struct override){.path = "trace.file", .value = source.path};
        source.overrides = overrides;
        source.path = "--set";
        source.text = "[trace]\n";
    }
    const bool done = option_one_variant(invocation, &request.variant, error) &&
                      load_variant(loaded, &source, request, warnings, error);
    free(overrides);
    return done;
}

static int with_trace(const struct invocation *invocation, int (*use)(const struct invocation *, const struct trace *))
{
    struct loaded_variant loaded = {0};
    struct warnings warnings = {0};
    struct error error;
    const bool ready = load_jobs(invocation, &loaded, &warnings, &error);
    print_warnings(&warnings);
    warnings_free(&warnings);
    const int status = ready ? use(invocation, loaded.trace) : print_error(&error);
    loaded_variant_free(&loaded);
    return status;
}

static int print_stats(const struct invocation *invocation, const struct trace *trace)
{
    struct text text = {0};
    struct error error;
    const bool fit = option_value(invocation, "fit");
    if (!fit)
        trace_summary_write(trace, &text);
    const int status = !fit || workload_fit(trace, &text, &error) ? print_text(&text) : print_error(&error);
    text_free(&text);
    return status;
}

static int run_stats(const struct invocation *invocation)
{
    return with_trace(invocation, print_stats);
}

static int run_convert(const struct invocation *invocation)
{
    return with_trace(invocation, output_trace);
}

static const struct command stats_command = {
    .name = "trace stats",
    .operands = "FILE",
    .summary = "show what a trace holds",
    .help = "Counts jobs, skipped rows and work, and shows the spread of times and sizes and the largest\n"
            "teams. FILE is a trace in any format, or a scenario (.ini), whose jobs are then described.\n"
            "\n"
            "examples:\n"
            "  simcluster trace stats history.psv --set trace.running_jobs=skip\n"
            "  simcluster trace stats log.csv.gz --set trace.column.runtime=Seconds\n"
            "  simcluster trace stats log.swf --fit > model.ini\n",
    .options =
        (const struct command_option[]){{.name = "fit", .help = "print [workload] sections that resemble it"}, {0}},
    .least_operands = 1,
    .most_operands = 1,
    .scenario_operand = 1,
    .run = run_stats,
};

static const struct command convert_command = {
    .name = "trace convert",
    .operands = "FILE",
    .summary = "write a trace as CSV or SWF",
    .help = "Writes the jobs in order of submission, without the rows that hold none. FILE is a trace in any\n"
            "format, or a scenario (.ini), whose jobs are then written.\n"
            "\n"
            "examples:\n"
            "  simcluster trace convert history.psv -o jobs.csv\n"
            "  simcluster trace convert history.psv --anonymize -o shared.swf\n",
    .options = (const struct command_option[]){TRACE_OUTPUT_OPTIONS, {0}},
    .least_operands = 1,
    .most_operands = 1,
    .scenario_operand = 1,
    .run = run_convert,
};

const struct command trace_command = {
    .name = "trace",
    .summary = "describe, convert or generate a job trace",
    .subcommands = (const struct command *const[]){&stats_command, &convert_command, &trace_generate_command, NULL},
};
