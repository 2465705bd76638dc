#include "cli/commands.h"
#include "cli/studies.h"
#include "cli/watch.h"
#include "study/tune/findings.h"

static bool tune_into(struct tuning *tuning, const char *path, bool quiet, struct error *error)
{
    struct watch watch;
    tuning->folder = path;
    const struct progress_listener listener = watch_begin(&watch, quiet);
    struct folder *folder = folder_open(path, error);
    const bool done = folder && folder_check_free(folder, TRIALS_FILE, error) &&
                      folder_check_free(folder, TUNED_SCENARIO_FILE, error) &&
                      folder_check_free(folder, PLAN_PAGE_FILE, error) && tune_run(tuning, listener, error) &&
                      findings_publish(tuning, folder, error);
    folder_close(folder, false);
    watch_end(&watch);
    return done;
}

static int run_prepared(const struct invocation *invocation, struct tuning *tuning)
{
    struct evaluator *evaluator = &tuning->evaluator;
    const bool quiet = option_value(invocation, "quiet");
    const char *path = result_folder(invocation, evaluator->problem.scenario_name, "-tuned", &evaluator->arena);
    struct error error;
    const bool done = path ? tune_into(tuning, path, quiet, &error) : error_no_memory(&error);
    print_warnings(&evaluator->warnings);
    if (!done)
        return print_error(&error);
    struct text text = {0};
    findings_describe(tuning, &text);
    text_printf(&text, "\nEvery trial is in %s/%s, and a page to share is %s/%s\n", path, TRIALS_FILE, path,
                PLAN_PAGE_FILE);
    if (tuning->winner)
        text_printf(&text, "The winning scenario is %s/%s\n", path, TUNED_SCENARIO_FILE);
    const int status = quiet ? EXIT_DONE : print_text(&text);
    if (quiet && !tuning->winner)
        fputs(text_string(&text), stderr);
    text_free(&text);
    return status == EXIT_DONE && !tuning->winner ? EXIT_GOAL_MISSED : status;
}

static int run(const struct invocation *invocation)
{
    struct tune_request request = {.source = &invocation->source};
    struct error error;
    int64_t threads = 0, budget = 0;
    if (!option_integer(invocation, "threads", 1, MOST_THREADS, &threads, &error) ||
        !option_integer(invocation, "trials", 1, MOST_TRIALS, &budget, &error) ||
        !option_one_variant(invocation, &request.variant, &error))
        return print_error(&error);
    request.threads = (int)threads;
    request.budget = (size_t)budget;
    struct tuning tuning;
    const int status = tune_prepare(&tuning, request, &error) ? run_prepared(invocation, &tuning) : print_error(&error);
    tune_free(&tuning);
    watch_pass_signal_on();
    return status;
}

static const struct command_option options[] = {
    {.name = "output", .letter = 'o', .value = "DIR", .help = "where the results go; default results/NAME-tuned"},
    {.name = "trials", .value = "N", .help = "settings to try; default 8% of all, from 64 to 400"},
    THREADS_OPTION,
    QUIET_OPTION,
    {0},
};

const struct command tune_command = {
    .name = "tune",
    .operands = "SCENARIO.ini",
    .summary = "search for the best settings that meet the goals",
    .help = "[tune] names what to minimize or maximize, the values to search for each path, and the quotas to\n"
            "divide among the teams, as in `divide.TYPE = 1600 gpus step 8`. The winner is\n"
            "confirmed on fresh replications and written as tuned.ini. The exit status is 3 if there is none.\n"
            "\n"
            "examples:\n"
            "  simcluster tune capacity.ini\n"
            "  simcluster tune capacity.ini --trials 1000 --set scenario.replications=5\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .scenario_operand = 1,
    .run = run,
};
