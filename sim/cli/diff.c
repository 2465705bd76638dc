#include "cli/commands.h"

#include "cli/help.h"
#include "cli/studies.h"
#include "cli/watch.h"
#include "study/site_diff.h"

#include <stdio.h>
#include <string.h>

/* In Markdown, lines that are indented by four blanks stay text, whatever they hold. */
static void put_block(struct text *out, const char *title, const struct text *lines, bool markdown)
{
    text_printf(out, markdown ? "### %s\n\n" : "%s:\n", title);
    for (const char *line = text_string(lines); *line; line += strcspn(line, "\n") + 1)
        text_printf(out, "%s%.*s\n", markdown ? "  " : "", (int)strcspn(line, "\n"), line);
    text_printf(out, "\n");
}

static int print_changes(const struct site_diff *diff, enum comparison_format format, bool quiet)
{
    struct text text = {0};
    if (diff->changes.bytes.count)
        put_block(&text, "Settings that changed", &diff->changes, format == FORMAT_MARKDOWN);
    else
        text_printf(&text, "No setting that is simulated has changed.\n\n");
    if (diff->new_notes.bytes.count)
        put_block(&text, "New notes from the import", &diff->new_notes, format == FORMAT_MARKDOWN);
    int status = EXIT_DONE;
    if (format == FORMAT_MARKDOWN || (format == FORMAT_TEXT && !quiet))
        status = print_text(&text);
    else if (!quiet)
        fputs(text_string(&text), stderr);
    text_free(&text);
    return status;
}

/* A change that mends a missed goal must pass, so `before` is not judged. */
static bool after_meets_goals(const struct study *study)
{
    const struct comparison_plan *plan = &study->plan.compared;
    for (uint32_t i = 0; i < plan->variant_count; i++)
        if (strncmp(plan->variants[i].name, AFTER_VARIANT, strlen(AFTER_VARIANT)) == 0 &&
            !goals_are_met(study->goals, study->comparison, i))
            return false;
    return true;
}

static int compare(const struct invocation *invocation, const struct site_diff *diff, struct study_request request,
                   enum comparison_format format, int threads)
{
    static const char *const VARIANTS[] = {BEFORE_VARIANT, AFTER_VARIANT};
    const bool quiet = option_value(invocation, "quiet");
    struct scenario_source source = invocation->source;
    source.path = "diff";
    source.text = text_string(&diff->scenario);
    request.source = &source;
    request.variants = (struct variant_choice){VARIANTS, COUNT_OF(VARIANTS)};
    struct study study = {0};
    struct error error;
    struct watch watch;
    const struct study_options options = {
        .folder = option_value(invocation, "output") ? option_value(invocation, "output") : "results/diff",
        .threads = threads,
        .listener = watch_begin(&watch, quiet)};
    const bool done = study_prepare(&study, request, &error) && study_run(&study, &options, &error);
    watch_end(&watch);
    print_warnings(&study.warnings);
    int status = done ? print_changes(diff, format, quiet) : print_error(&error);
    if (status == EXIT_DONE)
        status = print_findings(&study, format, options.folder, quiet);
    if (status == EXIT_GOAL_MISSED && after_meets_goals(&study))
        status = EXIT_DONE;
    study_free(&study);
    return status;
}

static int run_diff(const struct invocation *invocation)
{
    if (option_value(invocation, "variant"))
        return print_usage_error(invocation->command,
                                 "compares its own variants, before and after; leave out --variant");
    const struct site_diff_request files = {invocation->operands[0], invocation->operands[1],
                                            (const char *const *)invocation->operands + 2,
                                            (size_t)invocation->operand_count - 2, &invocation->source};
    struct arena arena = {0};
    struct site_diff diff = {0};
    struct study_request request;
    struct error error;
    int64_t threads = 0;
    enum comparison_format format = FORMAT_TEXT;
    const bool made = option_integer(invocation, "threads", 1, MOST_THREADS, &threads, &error) &&
                      read_format(invocation, &format, &error) &&
                      read_study_request(invocation, &arena, &request, &error) && site_diff_make(&files, &diff, &error);
    fputs(text_string(&diff.notes), stderr);
    const int status = made ? compare(invocation, &diff, request, format, (int)threads) : print_error(&error);
    site_diff_free(&diff);
    arena_free(&arena);
    watch_pass_signal_on();
    return status;
}

static const struct command_option options[] = {
    {.name = "output", .letter = 'o', .value = "DIR", .help = "where the reports go; default results/diff"},
    REPORTS_OPTION,
    EVERY_RUN_OPTION,
    FORMAT_OPTION,
    THREADS_OPTION,
    QUIET_OPTION,
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .operands = "OLD NEW [FILE...]",
    .summary = "simulate a site's configuration before and after a change",
    .help = "OLD and NEW are files or folders that `import` reads. The other files serve both: a history, a list\n"
            "of nodes, or a scenario (*.ini) with goals. Lists the settings that changed, and compares the\n"
            "variants `before` and `after`. The exit status is 3 if `after` misses a goal.\n"
            "\n"
            "examples:\n"
            "  simcluster diff old/slurm.conf slurm.conf jobs.psv\n"
            "  simcluster diff main/kueue kueue nodes.yaml workloads.json goals.ini --format markdown\n",
    .options = options,
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .scenario_operand = 1,
    .run = run_diff,
};
