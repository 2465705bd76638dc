#include "export/export.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "export/onto/onto.h"
#include "input/scenario/no_effect.h"
#include "study/folder.h"
#include "study/loaded_variant.h"

#include <string.h>

static bool write_files(const char *path, const struct exported *exported, struct error *error)
{
    struct folder *folder = folder_open(path, error);
    bool done = folder;
    for (size_t i = 0; done && i < exported->files.count; i++) {
        const struct exported_file *file = &exported->files.items[i];
        done = folder_claim(folder, file->name, error) && folder_stage_text(folder, file->name, &file->content, error);
    }
    done = done && folder_publish(folder, error);
    folder_close(folder, false);
    return done;
}

/* A shell turns `--onto site/` and a star into one value and more operands. */
static bool list_site_files(const struct invocation *invocation, struct arena *arena, struct onto_request *request)
{
    const char **paths =
        arena_array(arena, invocation->options.count + (size_t)invocation->operand_count, sizeof *paths);
    for (size_t i = 0; paths && i < invocation->options.count; i++)
        if (strcmp(invocation->options.items[i].name, "onto") == 0)
            paths[request->path_count++] = invocation->options.items[i].value;
    for (int i = 2; paths && i < invocation->operand_count; i++)
        paths[request->path_count++] = invocation->operands[i];
    request->paths = paths;
    return paths;
}

static bool export_onto_site(const struct invocation *invocation, const struct loaded_variant *loaded,
                             struct exported *out, struct error *error)
{
    struct scenario_source source = invocation->source;
    struct loaded_variant as_written;
    source.override_count = 0;
    /* A scenario may be complete only with its --set. */
    const bool stands_alone =
        load_variant(&as_written, &source, (struct variant_request){.without_jobs = true}, NULL, error);
    struct onto_request request = {.target = invocation->operands[0],
                                   .scenario = loaded->scenario,
                                   .wanted = loaded->variant,
                                   .as_written = stands_alone ? as_written.variant : loaded->variant};
    const bool done = (list_site_files(invocation, &out->arena, &request) || error_no_memory(error)) &&
                      export_onto(&request, out, error);
    if (stands_alone)
        loaded_variant_free(&as_written);
    return done;
}

static bool make_export(const struct invocation *invocation, struct warnings *warnings, struct exported *out,
                        struct error *error)
{
    struct variant_request request = {.without_jobs = true};
    struct loaded_variant loaded;
    if (!option_one_variant(invocation, &request.variant, error) ||
        !load_variant(&loaded, &invocation->source, request, warnings, error))
        return false;
    const bool done =
        (effect_audit_one(loaded.scenario, loaded.variant, warnings) || error_no_memory(error)) &&
        (option_value(invocation, "onto") ? export_onto_site(invocation, &loaded, out, error)
                                          : export_variant(invocation->operands[0], loaded.variant, out, error));
    loaded_variant_free(&loaded);
    return done;
}

static int print_result(const struct invocation *invocation, struct exported *exported)
{
    const char *folder = option_value(invocation, "output");
    if (option_value(invocation, "onto") && folder) {
        text_printf(&exported->joined, "\nThe files are in %s\n", folder);
    } else if (option_value(invocation, "onto")) {
        text_printf(&exported->joined, "\nNothing was written; -o DIR writes the files\n");
    } else if (folder) {
        text_clear(&exported->joined);
        for (size_t i = 0; i < exported->files.count; i++)
            text_printf(&exported->joined, "%s/%s\n", folder, exported->files.items[i].name);
    }
    return print_text(&exported->joined);
}

static int run_export(const struct invocation *invocation)
{
    const char *folder = option_value(invocation, "output");
    struct warnings warnings = {0};
    struct exported exported = {0};
    struct error error;
    if (invocation->operand_count > 2 && !option_value(invocation, "onto"))
        return print_usage_error(invocation->command, "did not expect \"%s\"; a site's own files come after --onto",
                                 invocation->operands[2]);
    bool done = make_export(invocation, &warnings, &exported, &error);
    print_warnings(&warnings);
    fputs(text_string(&exported.notes), stderr);
    done = done && (!folder || write_files(folder, &exported, &error));
    const int status = done ? print_result(invocation, &exported) : print_error(&error);
    exported_free(&exported);
    warnings_free(&warnings);
    return status;
}

static const struct command_option options[] = {
    {.name = "onto",
     .value = "FILES",
     .help = "change these files or folders of your site, and write no new ones",
     .repeatable = true},
    {.name = "output", .letter = 'o', .value = "DIR", .help = "write separate files here, not one to standard output"},
    {0},
};

const struct command export_command = {
    .name = "export",
    .operands = "hyperpod|kueue|slurm SCENARIO.ini",
    .summary = "write a variant's settings for a real scheduler",
    .help = "Exports the variant `base`, or the one that --variant names.\n"
            "\n"
            "For a cluster that exists, use --onto. It gives your own files back in DIR with only the changed\n"
            "settings altered, prints them before and after, and refuses a change that it cannot place.\n"
            "\n"
            "Without --onto it writes the configuration of a new cluster. What the target cannot express, what\n"
            "the import did not keep, and any value out of range are listed on standard error.\n"
            "\n"
            "  hyperpod   inputs for `aws sagemaker ... --cli-input-json`: the policy, the quotas, the cluster\n"
            "  kueue      manifests for `kubectl apply`\n"
            "  slurm      lines for slurm.conf, and sacctmgr commands\n"
            "\n"
            "examples:\n"
            "  simcluster export kueue site.ini --variant fair-share --onto manifests -o new\n"
            "  simcluster export slurm site.ini --set slurm.PriorityWeightAge=2000 --onto slurm.conf -o new\n"
            "  simcluster export hyperpod scenario.ini --variant fair-share -o winner\n",
    .options = options,
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .scenario_operand = 2,
    .run = run_export,
};
