#include "input/import/import.h"
#include "cli/commands.h"
#include "cli/help.h"

#include <string.h>

static const unsigned char COLLECT_SCRIPT[] = {
#include "sim/cli/collect-site.sh.inc"
};

static bool read_settings(const struct invocation *invocation, struct arena *arena, struct import_request *request,
                          struct error *error)
{
    struct override *settings = arena_array(arena, invocation->options.count, sizeof *settings);
    if (!settings)
        return error_no_memory(error);
    for (size_t i = 0; i < invocation->options.count; i++) {
        if (strcmp(invocation->options.items[i].name, "set") != 0)
            continue;
        struct override *setting = &settings[request->setting_count++];
        const char *given = invocation->options.items[i].value, *equals = strchr(given, '=');
        if (!equals || equals == given || !equals[1])
            return error_input(error, "--set \"%s\" should be PATH=VALUE, as in --set trace.timezone=UTC", given);
        const struct slice path = slice_trim((struct slice){given, (size_t)(equals - given)});
        *setting = (struct override){.path = arena_text(arena, path.text, path.length),
                                     .value = equals + 1 + strspn(equals + 1, " "),
                                     .where = {.file = "--set"}};
        if (!setting->path)
            return error_no_memory(error);
    }
    request->settings = settings;
    return true;
}

static int print_script(const struct invocation *invocation)
{
    if (invocation->operand_count || invocation->options.count > 1)
        return print_usage_error(invocation->command, "--script takes no file and no other option");
    struct text script = {0};
    text_append(&script, (const char *)COLLECT_SCRIPT, sizeof COLLECT_SCRIPT);
    const int status = print_text(&script);
    text_free(&script);
    return status;
}

static int run_import(const struct invocation *invocation)
{
    if (option_value(invocation, "script"))
        return print_script(invocation);
    if (!invocation->operand_count)
        return print_usage_error(invocation->command, "needs %s", invocation->command->operands);
    struct import_request request = {.paths = (const char *const *)invocation->operands,
                                     .path_count = (size_t)invocation->operand_count,
                                     .from_now = option_value(invocation, "now")};
    struct arena arena = {0};
    struct imported imported = {0};
    struct error error;
    const bool done = read_settings(invocation, &arena, &request, &error) && import_files(&request, &imported, &error);
    fputs(text_string(&imported.notes), stderr);
    const int status = done ? print_text(&imported.scenario) : print_error(&error);
    imported_free(&imported);
    arena_free(&arena);
    return status;
}

static const struct command_option options[] = {
    {.name = "set",
     .value = "PATH=VALUE",
     .help = "answer a question, or set any other key of the scenario; repeatable",
     .repeatable = true},
    {.name = "now", .help = "start from the jobs that run and wait now, not from the history"},
    {.name = "script", .help = "only print a script that collects a Slurm cluster's files"},
    {0},
};

const struct command import_command = {
    .name = "import",
    .operands = "FILE...",
    .summary = "turn a real cluster's configuration, or a trace, into a scenario",
    .help = "Recognises each file by its content, joins them, and prints a scenario that runs. What is\n"
            "assumed or not modelled is listed on standard error and in the scenario's first comment. A\n"
            "folder stands for its files.\n"
            "\n"
            "  HyperPod   the cluster, scheduler config and compute quotas, as `aws` prints or takes them\n"
            "  Kueue      manifests or `kubectl get` output, with Nodes and Workloads\n"
            "  Slurm      slurm.conf, gres.conf, `scontrol show`, `sacctmgr dump` and `show`, sshare, sinfo\n"
            "  Queues     `scontrol show job`, `squeue -o %all` or `squeue --json`; with --now, Workloads\n"
            "  Others     a Cluster Director cluster, Deadline Cloud fleets, a CSV list of nodes\n"
            "  Traces     CSV, SWF, sacct output, Philly, Alibaba openb and NREL Eagle\n"
            "\n"
            "examples:\n"
            "  simcluster import --script > collect.sh; sh collect.sh 2025-01-01 site\n"
            "  simcluster import site > history.ini; simcluster import site --now > now.ini\n"
            "  simcluster import slurm.conf accounts.cfg qos.psv jobs.psv > site.ini\n"
            "  simcluster import cluster.json policy.json quotas.json workloads.json > hyperpod.ini\n"
            "  simcluster import gcp.json --set compute.reserved.instance_types=a4-highgpu-8g > gcp.ini\n",
    .options = options,
    .most_operands = ANY_NUMBER,
    .run = run_import,
};
