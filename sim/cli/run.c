#include "cli/commands.h"
#include "cli/help.h"
#include "cli/studies.h"
#include "cli/watch.h"
#include "model/limits.h"

#include <string.h>
#include <unistd.h>

static bool read_shard(const char *text, struct study_request *request, struct error *error)
{
    if (!text)
        return true;
    const char *slash = strchr(text, '/');
    int64_t index, count;
    if (!slash || !integer_parse((struct slice){text, (size_t)(slash - text)}, &index) ||
        !integer_parse(slice_of(slash + 1), &count) || index < 0 || index >= count || count > MOST_RUNS)
        return error_input(error, "--shard %s: write I/N, such as 0/4, with I from 0 to N - 1 and N at most %d", text,
                           MOST_RUNS);
    request->shard_index = (uint32_t)index;
    request->shard_count = (uint32_t)count;
    return true;
}

static int print_failure(const struct study *study, const struct error *error)
{
    const int status = print_error(error);
    if (study->can_resume && error->kind == ERROR_SYSTEM)
        fprintf(stderr, "%zu of %zu runs are done; the same command goes on from there\n", study->runs_done,
                study_run_count(study));
    return status;
}

static int print_success(const struct study *study, enum comparison_format format, const char *folder, bool quiet)
{
    if (study->runs_resumed && !quiet)
        fprintf(stderr, "%zu of %zu runs were already done\n", study->runs_resumed, study_run_count(study));
    if (!study->request.shard_count)
        return print_findings(study, format, folder, quiet);
    if (!quiet)
        printf("Shard %u/%u, %zu of the study's %zu runs, is in %s\n", study->share.index, study->share.count,
               study_run_count(study), study->plan.run_count, folder);
    return EXIT_DONE;
}

static int run_prepared(const struct invocation *invocation, struct study *study, enum comparison_format format,
                        int threads)
{
    const bool quiet = option_value(invocation, "quiet");
    char suffix[40] = "";
    if (study->request.shard_count)
        snprintf(suffix, sizeof suffix, "/shard-%u-of-%u", study->share.index, study->share.count);
    struct watch watch;
    const struct study_options options = {
        .folder = result_folder(invocation, study->plan.compared.scenario_name, suffix, &study->arena),
        .threads = threads,
        .listener = watch_begin(&watch, quiet)};
    struct error error;
    const bool done = options.folder ? study_run(study, &options, &error) : error_no_memory(&error);
    watch_end(&watch);
    print_warnings(&study->warnings);
    return done ? print_success(study, format, options.folder, quiet) : print_failure(study, &error);
}

/* A word that is no file, and is close to the name of a command, was meant as that command. */
static const char *command_meant(const char *word)
{
    struct suggestion suggestion = {.typed = word};
    for (const struct command *const *each = all_commands; *each; each++)
        suggestion_offer(&suggestion, (*each)->name);
    return access(word, F_OK) != 0 && !strpbrk(word, "./") ? suggestion.nearest : NULL;
}

static int check_operands(const struct invocation *invocation)
{
    if (!invocation->operand_count)
        return print_usage_error(&run_command, "needs a scenario file or a command");
    const char *word = invocation->operands[0], *meant = command_meant(word);
    if (meant && strcmp(meant, word) == 0)
        return print_usage_error(&run_command, "write the command \"%s\" before its options", word);
    if (meant)
        return print_usage_error(&run_command, "there is no file or command \"%s\"; did you mean \"%s\"?", word, meant);
    if (invocation->operand_count > 1 && access(word, F_OK) != 0)
        return print_usage_error(&run_command, "there is no command \"%s\"; a scenario is run by its name alone", word);
    if (invocation->operand_count > 1)
        return print_usage_error(&run_command, "takes one scenario, and did not expect \"%s\"",
                                 invocation->operands[1]);
    return EXIT_DONE;
}

static int run(const struct invocation *invocation)
{
    if (option_value(invocation, "version")) {
        printf("simcluster %s\n", simcluster_version());
        return EXIT_DONE;
    }
    int status = check_operands(invocation);
    if (status != EXIT_DONE)
        return status;
    struct arena arena = {0};
    struct study_request request;
    struct study study = {0};
    struct error error;
    int64_t threads = 0;
    enum comparison_format format = FORMAT_TEXT;
    const bool prepared =
        option_integer(invocation, "threads", 1, MOST_THREADS, &threads, &error) &&
        read_format(invocation, &format, &error) && read_study_request(invocation, &arena, &request, &error) &&
        read_shard(option_value(invocation, "shard"), &request, &error) && study_prepare(&study, request, &error);
    status = prepared ? run_prepared(invocation, &study, format, (int)threads) : print_error(&error);
    study_free(&study);
    arena_free(&arena);
    watch_pass_signal_on();
    return status;
}

static const struct command_option options[] = {
    {.name = "output", .letter = 'o', .value = "DIR", .help = "where the reports go; default results/NAME"},
    REPORTS_OPTION,
    EVERY_RUN_OPTION,
    FORMAT_OPTION,
    THREADS_OPTION,
    {.name = "shard", .value = "I/N", .help = "only this share of the runs, I from 0; see merge"},
    QUIET_OPTION,
    {.name = "version", .help = "show the version"},
    {0},
};

const struct command run_command = {
    .name = "",
    .operands = "SCENARIO.ini",
    .summary = "simulate every variant of a scenario, print the comparison and write the reports",
    .help = "Exit status: 0 done; 1 could not finish; 2 bad usage or input; 3 a variant missed a goal.\n"
            "\n"
            "examples:\n"
            "  simcluster init && simcluster scenario.ini\n"
            "  simcluster fairshare.ini --set 'team.*.borrow_limit=100' -o results/generous\n"
            "  simcluster fairshare.ini --variant base --variant no-lending --reports summary,teams\n"
            "  simcluster mine.ini --plugin ./my-policy.so\n",
    .options = options,
    .most_operands = ANY_NUMBER,
    .scenario_operand = 1,
    .subcommands = all_commands,
    .run = run,
};
