#include "analysis/html/validation_page.h"
#include "cli/commands.h"
#include "cli/studies.h"
#include "study/folder.h"
#include "study/loaded_variant.h"

static const char PAGE_FILE[] = "validation.html";

static bool publish_page(const char *path, const struct loaded_variant *loaded, const struct records *records,
                         const struct validation *validation, struct error *error)
{
    struct folder *folder = folder_open(path, error);
    FILE *file = folder && folder_claim(folder, PAGE_FILE, error) ? folder_begin_file(folder, PAGE_FILE, error) : NULL;
    const bool done =
        file &&
        folder_end_file(folder, PAGE_FILE, file,
                        validation_write_html(validation, loaded->variant, loaded->trace, records, file), error) &&
        folder_publish(folder, error);
    folder_close(folder, false);
    return done;
}

/* A page that nobody asked for by name must not fail the command, which also runs in read-only folders. */
static int write_validation_page(const struct invocation *invocation, const struct loaded_variant *loaded,
                                 const struct records *records, const struct validation *validation)
{
    const bool is_asked_for = option_value(invocation, "output"), is_csv = option_value(invocation, "csv");
    if (is_csv && !is_asked_for)
        return EXIT_DONE;
    struct arena arena = {0};
    struct error error;
    const char *path = result_folder(invocation, loaded->variant->scenario_name, "-validation", &arena);
    const bool done = path ? publish_page(path, loaded, records, validation, &error) : error_no_memory(&error);
    if (done && !is_csv)
        printf("\nThe waits over time are in %s/%s\n", path, PAGE_FILE);
    if (!done && !is_asked_for)
        fprintf(stderr, "warning: no page was written: %s\n", error.message);
    arena_free(&arena);
    return done || !is_asked_for ? EXIT_DONE : print_error(&error);
}

static int print_validation(const struct invocation *invocation, const struct loaded_variant *loaded,
                            const struct validation *validation)
{
    if (option_value(invocation, "csv")) {
        validation_write_csv(validation, stdout);
        return EXIT_DONE;
    }
    struct text text = {0};
    text_printf(&text, "%s, variant %s, policy %s: simulated waits against recorded ones\n",
                loaded->variant->scenario_name, loaded->variant->name, loaded->variant->policy->name);
    validation_describe(validation, &text);
    const int status = print_text(&text);
    text_free(&text);
    return status;
}

static int validate_subject(const struct invocation *invocation, const struct loaded_variant *loaded)
{
    struct error error;
    const struct run_request request = loaded_variant_run_request(loaded);
    struct records *records = run_simulate(&request, &error);
    if (!records)
        return print_error(&error);
    print_warnings(&records->warnings);
    struct validation validation;
    int status = validation_compute(&validation, loaded->variant, loaded->trace, records, &error)
                     ? print_validation(invocation, loaded, &validation)
                     : print_error(&error);
    if (status == EXIT_DONE)
        status = write_validation_page(invocation, loaded, records, &validation);
    validation_free(&validation);
    records_destroy(records);
    return status;
}

static void warn_of_other_jobs(const struct variant *variant, struct warnings *warnings)
{
    const struct section *options = settings_section(&variant->settings, "trace", NULL);
    const struct setting *load = section_setting(options, "load"), *resample = section_setting(options, "resample");
    if (load->number != 1 || resample->number != 0)
        warn_at(warnings, (load->number != 1 ? load : resample)->where,
                "`load` and `resample` move arrivals, so these are not the jobs whose waits were recorded");
}

static int run_validate(const struct invocation *invocation)
{
    struct error error;
    struct warnings warnings = {0};
    struct loaded_variant loaded;
    struct variant_request request = {.with_recorded_waits = true};
    const bool ready = option_one_variant(invocation, &request.variant, &error) &&
                       load_variant(&loaded, &invocation->source, request, &warnings, &error);
    if (ready)
        warn_of_other_jobs(loaded.variant, &warnings);
    print_warnings(&warnings);
    warnings_free(&warnings);
    if (!ready)
        return print_error(&error);
    const int status = validate_subject(invocation, &loaded);
    loaded_variant_free(&loaded);
    return status;
}

const struct command validate_command = {
    .name = "validate",
    .operands = "SCENARIO.ini",
    .summary = "compare simulated waits with those that the trace recorded",
    .help = "Replays the trace, and sets the simulated waits beside the recorded ones: overall, and by team,\n"
            "partition and job size. Ends with a verdict on which comparisons the model can be trusted for.\n"
            "Also writes validation.html, with the recorded and simulated waits and backlogs over time.\n"
            "\n"
            "examples:\n"
            "  simcluster validate site.ini\n"
            "  simcluster validate site.ini --set scheduler.policy=easy --csv > validation.csv\n",
    .options =
        (const struct command_option[]){
            {.name = "csv", .help = "print every group as CSV instead; writes the page only with -o"},
            {.name = "output",
             .letter = 'o',
             .value = "DIR",
             .help = "where the page goes; default results/NAME-validation"},
            {0}},
    .least_operands = 1,
    .most_operands = 1,
    .scenario_operand = 1,
    .run = run_validate,
};
