#include "study/merge.h"
#include "cli/commands.h"
#include "cli/studies.h"

static int write_merged(const struct invocation *invocation, struct merge *merge)
{
    const char *folder = result_folder(invocation, merge->study.plan.compared.scenario_name, "", &merge->arena);
    struct error error;
    enum comparison_format format;
    if (!read_format(invocation, &format, &error) ||
        !(folder ? merge_write(merge, folder, &error) : error_no_memory(&error)))
        return print_error(&error);
    print_warnings(&merge->study.warnings);
    return print_findings(&merge->study, format, folder, option_value(invocation, "quiet"));
}

static int run(const struct invocation *invocation)
{
    struct merge merge;
    struct error error;
    const int status = merge_prepare(&merge, invocation->operands, (size_t)invocation->operand_count,
                                     invocation->source.plugins, &error)
                           ? write_merged(invocation, &merge)
                           : print_error(&error);
    merge_free(&merge);
    return status;
}

static const struct command_option options[] = {
    {.name = "output", .letter = 'o', .value = "DIR", .help = "where the reports go; default results/NAME"},
    FORMAT_OPTION,
    {.name = "plugin", .value = "FILE.so", .help = "a plug-in that the shards were run with", .repeatable = true},
    QUIET_OPTION,
    {0},
};

const struct command merge_command = {
    .name = "merge",
    .operands = "DIR...",
    .summary = "join the shards of a study",
    .help = "The reports are, byte for byte, those of one run of the whole study. Neither the scenario nor\n"
            "its trace is needed. A missing, repeated or foreign shard is an error.\n"
            "\n"
            "examples:\n"
            "  simcluster sweep.ini --shard 0/2 -o first\n"
            "  simcluster sweep.ini --shard 1/2 -o second\n"
            "  simcluster merge first second -o results/sweep\n",
    .options = options,
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
