#include "analysis/perfetto/perfetto.h"
#include "cli/chosen_run.h"
#include "cli/commands.h"

static bool read_time(const struct invocation *invocation, const char *name, sim_time *time, struct error *error)
{
    const char *text = option_value(invocation, name);
    return !text || duration_parse(slice_of(text), time) ||
           error_input(error, "--%s %s: write the time since the start of the run, such as 90m or 3d", name, text);
}

static bool read_window(const struct invocation *invocation, struct window *window, struct error *error)
{
    *window = (struct window){0, SIM_NEVER};
    return read_time(invocation, "from", &window->from, error) && read_time(invocation, "to", &window->to, error) &&
           (window->from < window->to || error_input(error, "--to must be later than --from"));
}

static bool write_timeline(const struct loaded_variant *loaded, struct window window, struct error *error)
{
    struct run_request request = loaded_variant_run_request(loaded);
    request.details = DETAIL_ATTEMPTS;
    struct records *records = run_simulate(&request, error);
    const struct finished_run run = {loaded->variant, loaded->trace, records, loaded->replication, NULL};
    const bool written = records && perfetto_write(&run, window, stdout, error);
    records_destroy(records);
    return written;
}

static int run_perfetto(const struct invocation *invocation)
{
    struct error error;
    struct window window;
    struct loaded_variant loaded;
    if (!read_window(invocation, &window, &error) || !load_chosen_run(invocation, &loaded, &error))
        return print_error(&error);
    const bool written = write_timeline(&loaded, window, &error);
    loaded_variant_free(&loaded);
    return written ? EXIT_DONE : print_error(&error);
}

const struct command perfetto_command = {
    .name = "perfetto",
    .operands = "SCENARIO.ini",
    .summary = "write a window of one run as a timeline for Perfetto",
    .help = "Runs one variant and prints JSON that ui.perfetto.dev opens: each node with its life and its jobs,\n"
            "and each team's running and waiting demand.\n"
            "\n"
            "examples:\n"
            "  simcluster perfetto scenarios/fairshare.ini --variant fair-share --from 3d --to 4d > day4.json\n",
    .options =
        (const struct command_option[]){
            {.name = "from", .value = "TIME", .help = "where the window begins; default: the start of the run"},
            {.name = "to", .value = "TIME", .help = "where it ends; default: the end of the run"},
            REPLICATION_OPTION,
            {0},
        },
    .least_operands = 1,
    .most_operands = 1,
    .scenario_operand = 1,
    .run = run_perfetto,
};
