#include "export/export.h"
#include "cli/commands.h"
#include "study/folder.h"
#include "study/loaded_variant.h"

static bool write_files(const char *path, const struct exported *exported, struct error *error)
{
    struct folder *folder = folder_open(path, error);
    bool done = folder;
    for (size_t i = 0; done && i < exported->files.count; i++) {
        const struct exported_file *file = &exported->files.items[i];
        done = folder_claim(folder, file->name, error) && folder_stage_text(folder, file->name, &file->content, error);
    }
    done = done && folder_publish(folder, error);
    for (size_t i = 0; done && i < exported->files.count; i++)
        printf("%s/%s\n", folder_path(folder), exported->files.items[i].name);
    folder_close(folder, false);
    return done;
}

static int run_export(const struct invocation *invocation)
{
    const char *folder = option_value(invocation, "output");
    struct variant_request request = {.without_jobs = true};
    struct loaded_variant loaded;
    struct warnings warnings = {0};
    struct exported exported = {0};
    struct error error;
    bool done = option_one_variant(invocation, &request.variant, &error) &&
                load_variant(&loaded, &invocation->source, request, &warnings, &error);
    if (done) {
        done = export_variant(invocation->operands[0], loaded.variant, &exported, &error);
        loaded_variant_free(&loaded);
    }
    print_warnings(&warnings);
    fputs(text_string(&exported.notes), stderr);
    done = done && (!folder || write_files(folder, &exported, &error));
    const int status = !done ? print_error(&error) : folder ? EXIT_DONE : print_text(&exported.joined);
    exported_free(&exported);
    warnings_free(&warnings);
    return status;
}

static const struct command_option options[] = {
    {.name = "output", .letter = 'o', .value = "DIR", .help = "write separate files here, not one to standard output"},
    {0},
};

const struct command export_command = {
    .name = "export",
    .operands = "hyperpod|kueue|slurm SCENARIO.ini",
    .summary = "write a variant's settings for a real scheduler",
    .help = "Writes the variant `base`, or the one that --variant names. What the target cannot express, and\n"
            "any value outside its range, is listed on standard error.\n"
            "\n"
            "  hyperpod   inputs for `aws sagemaker ... --cli-input-json`: the policy, the quotas, the cluster\n"
            "  kueue      manifests for `kubectl apply`\n"
            "  slurm      lines for slurm.conf, and sacctmgr commands\n"
            "\n"
            "examples:\n"
            "  simcluster export hyperpod scenario.ini --variant fair-share -o winner\n"
            "  simcluster export kueue scenario.ini > queues.yaml\n"
            "  simcluster export slurm scenario.ini --set slurm.PriorityWeightAge=2000 -o winner\n",
    .options = options,
    .least_operands = 2,
    .most_operands = 2,
    .scenario_operand = 2,
    .run = run_export,
};
