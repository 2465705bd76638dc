#include "cli/chosen_run.h"
#include "cli/commands.h"
#include "cli/trace_output.h"
#include "study/loaded_variant.h"

static bool load_model(const struct invocation *invocation, struct loaded_variant *loaded, struct warnings *warnings,
                       struct error *error)
{
    struct scenario_source source = invocation->source;
    source.machines_optional = true;
    struct variant_request request = {0};
    int64_t replication = 1;
    if (!option_one_variant(invocation, &request.variant, error) ||
        !option_integer(invocation, "replication", 1, UINT32_MAX, &replication, error))
        return false;
    request.replication = (uint32_t)replication;
    return load_variant(loaded, &source, request, warnings, error);
}

static int run_generate(const struct invocation *invocation)
{
    struct loaded_variant loaded = {0};
    struct warnings warnings = {0};
    struct error error;
    const bool ready = load_model(invocation, &loaded, &warnings, &error);
    print_warnings(&warnings);
    warnings_free(&warnings);
    const int status = ready ? output_trace(invocation, loaded.trace) : print_error(&error);
    loaded_variant_free(&loaded);
    return status;
}

const struct command trace_generate_command = {
    .name = "trace generate",
    .operands = "MODEL.ini",
    .summary = "write the jobs of a scenario's workload models",
    .help = "Draws the jobs of the [workload] sections and writes them as a trace, together with those of the\n"
            "[trace] file if there is one. They are the jobs that a run would get. The model needs no machines.\n"
            "\n"
            "examples:\n"
            "  simcluster trace generate traces/ml-month.ini -o jobs.csv\n"
            "  simcluster trace generate model.ini --set scenario.seed=7 --set trace.load=1.2\n",
    .options =
        (const struct command_option[]){
            TRACE_OUTPUT_OPTIONS,
            REPLICATION_OPTION,
            {0},
        },
    .least_operands = 1,
    .most_operands = 1,
    .scenario_operand = 1,
    .run = run_generate,
};
