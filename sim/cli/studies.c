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

bool read_format(const struct invocation *invocation, enum comparison_format *out, struct error *error)
{
    static const char *const NAMES[] = {[FORMAT_TEXT] = "text", [FORMAT_MARKDOWN] = "markdown", [FORMAT_JSON] = "json"};
    const char *name = option_value(invocation, "format");
    for (*out = FORMAT_TEXT; *out < COUNT_OF(NAMES); ++*out)
        if (!name || same_word(name, NAMES[*out]))
            return true;
    return error_input(error, "--format %s: write text, markdown or json", name);
}

int print_findings(const struct study *study, enum comparison_format format, const char *folder, bool quiet)
{
    const bool met = study_meets_goals(study);
    struct text text = {0};
    int status = EXIT_DONE;
    if (format != FORMAT_TEXT || !quiet) {
        comparison_describe(study->comparison, format, &text);
        if (format == FORMAT_TEXT)
            text_printf(&text, "\nReports are in %s\n", folder);
        status = print_text(&text);
    } else if (!met) {
        goals_describe(study->goals, &study->plan.compared, study->comparison, &text);
        fputs(text_string(&text), stderr);
    }
    text_free(&text);
    return status == EXIT_DONE && !met ? EXIT_GOAL_MISSED : status;
}
