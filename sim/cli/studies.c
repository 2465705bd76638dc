#include "cli/studies.h"

#include <string.h>

bool read_study_request(const struct invocation *invocation, struct arena *arena, struct study_request *out,
                        struct error *error)
{
    const char **variants = arena_array(arena, invocation->options.count, sizeof *variants);
    if (!variants)
        return error_no_memory(error);
    *out = (struct study_request){.source = &invocation->source,
                                  .variants.names = variants,
                                  .outputs.every_run = option_value(invocation, "every-run")};
    for (size_t i = 0; i < invocation->options.count; i++)
        if (strcmp(invocation->options.items[i].name, "variant") == 0)
            variants[out->variants.count++] = invocation->options.items[i].value;
    return outputs_parse(option_value(invocation, "reports"), &out->outputs, error);
}

const char *result_folder(const struct invocation *invocation, const char *scenario_name, const char *suffix,
                          struct arena *arena)
{
    const char *given = option_value(invocation, "output");
    return given ? given : arena_printf(arena, "results/%s%s", scenario_name, suffix);
}

int print_findings(const struct study *study, const char *folder, bool quiet)
{
    const bool met = study_meets_goals(study);
    struct text text = {0};
    if (!quiet) {
        comparison_describe(study->comparison, &text);
        text_printf(&text, "%s", study->goals.count ? "\n" : "");
    }
    if (!quiet || !met)
        goals_describe(study->goals, &study->plan.compared, study->comparison, &text);
    int status = EXIT_DONE;
    if (quiet) {
        fputs(text_string(&text), stderr);
    } else {
        text_printf(&text, "\nReports are in %s\n", folder);
        status = print_text(&text);
    }
    text_free(&text);
    return status == EXIT_DONE && !met ? EXIT_GOAL_MISSED : status;
}
