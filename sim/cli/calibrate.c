#include "study/calibrate/calibrate.h"
#include "cli/commands.h"

static int run_calibrate(const struct invocation *invocation)
{
    struct error error;
    if (option_value(invocation, "variant")) {
        error_input(&error, "calibrate works on the scenario as written, and its variants get the findings too; "
                            "leave out --variant");
        return print_error(&error);
    }
    struct warnings warnings = {0};
    struct calibrated calibrated = {0};
    const bool done = calibrate(&invocation->source, &calibrated, &warnings, &error);
    print_warnings(&warnings);
    warnings_free(&warnings);
    if (done)
        fputs(text_string(&calibrated.account), stderr);
    const int status = done ? print_text(&calibrated.scenario) : print_error(&error);
    calibrated_free(&calibrated);
    return status;
}

const struct command calibrate_command = {
    .name = "calibrate",
    .operands = "SCENARIO.ini",
    .summary = "infer outages, limits and the queue's order from the recorded starts",
    .help = "Prints a scenario that includes this one and adds what the history suggests: outages, announced\n"
            "maintenance, lost capacity, a limit for each user, and the order of the queue. Each finding has\n"
            "a comment with its evidence; check it, and delete it if it is wrong. What the scenario states is\n"
            "kept. Standard error tells how well the result fits the half of the history that the fit did not\n"
            "see, and how much of the wait stays unexplained.\n"
            "\n"
            "examples:\n"
            "  simcluster calibrate site.ini > calibrated.ini\n"
            "  simcluster validate calibrated.ini\n",
    .least_operands = 1,
    .most_operands = 1,
    .scenario_operand = 1,
    .run = run_calibrate,
};
