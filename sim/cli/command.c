#include "cli/command.h"

#include "base/units.h"
#include "cli/help.h"
#include "study/plugin.h"

#include <assert.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_OPTIONS = 40, FIRST_LONG_CODE = 256 };

static const struct command_option scenario_options[] = {
    {.name = "set", .value = "PATH=VALUE", .help = "override one key of the scenario; repeatable", .repeatable = true},
    {.name = "variant", .value = "NAME", .help = "only this variant; a study takes several", .repeatable = true},
    {.name = "plugin",
     .value = "FILE.so",
     .help = "load a policy from a shared object; repeatable",
     .repeatable = true},
    {0},
};
static const struct command_option common_options[] = {
    {.name = "help", .letter = 'h', .help = "show this help", .repeatable = true},
    {0},
};

/* All options of one command, also in the two forms that getopt_long takes. */
struct option_table {
    struct command_option rows[MOST_OPTIONS + 1];
    struct option long_forms[MOST_OPTIONS + 1];
    char letters[2 * MOST_OPTIONS + 2];
    int count;
};

static void add_options(struct option_table *table, const struct command_option *options)
{
    for (; options && options->name; options++, table->count++) {
        assert(table->count < MOST_OPTIONS);
        table->rows[table->count] = *options;
        table->long_forms[table->count] =
            (struct option){.name = options->name,
                            .has_arg = options->value ? required_argument : no_argument,
                            .val = options->letter ? options->letter : FIRST_LONG_CODE + table->count};
        char *end = strchr(table->letters, '\0');
        if (options->letter) {
            end[0] = options->letter;
            end[1] = options->value ? ':' : '\0';
        }
    }
}

static const struct command_option *option_with_code(const struct option_table *table, int code)
{
    for (int i = 0; i < table->count; i++)
        if (table->long_forms[i].val == code)
            return &table->rows[i];
    return NULL;
}

static int refuse_option(const struct command *command, const struct option_table *table, const char *typed)
{
    const struct command_option *meant = option_with_code(table, optopt);
    if (meant)
        return print_usage_error(command, "--%s %s%s", meant->name, meant->value ? "needs a value, " : "takes no value",
                                 meant->value ? meant->value : "");
    if (optopt)
        return print_usage_error(command, "there is no option -%c", optopt);
    struct suggestion suggestion = {.typed = typed};
    for (int i = 0; i < table->count; i++)
        suggestion_offer(&suggestion, table->rows[i].name);
    if (suggestion.nearest)
        return print_usage_error(command, "there is no option %s; did you mean --%s?", typed, suggestion.nearest);
    return print_usage_error(command, "there is no option %s", typed);
}

static int print_no_memory(void)
{
    return print_text(&(const struct text){.failed = true});
}

static int parse_options(struct invocation *invocation, const struct option_table *table, int argc, char **argv)
{
    for (int code; (code = getopt_long(argc, argv, table->letters, table->long_forms, NULL)) != -1;) {
        const struct command_option *option = option_with_code(table, code);
        if (!option)
            return refuse_option(invocation->command, table, argv[optind - 1]);
        if (!option->repeatable && option_value(invocation, option->name))
            return print_usage_error(invocation->command, "--%s is given twice", option->name);
        if (!VECTOR_PUSH(invocation->options, (struct given_option){option->name, option->value ? optarg : ""}))
            return print_no_memory();
    }
    invocation->operands = argv + optind;
    invocation->operand_count = argc - optind;
    return EXIT_DONE;
}

static bool parse_override(const char *text, struct arena *arena, struct override *out, struct error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals)
        return error_input(error, "--set %s: write PATH=VALUE, such as scheduler.policy=easy", text);
    const struct slice path = slice_trim((struct slice){text, (size_t)(equals - text)});
    const struct slice value = slice_trim(slice_of(equals + 1));
    *out = (struct override){.path = arena_text(arena, path.text, path.length),
                             .value = arena_text(arena, value.text, value.length),
                             .where = {.file = "--set"}};
    return (out->path && out->value) || error_no_memory(error);
}

static bool describe_source(struct invocation *invocation, struct arena *arena, struct plugins *plugins,
                            struct error *error)
{
    struct scenario_source *source = &invocation->source;
    struct override *overrides = arena_array(arena, invocation->options.count, sizeof *overrides);
    if (!overrides)
        return error_no_memory(error);
    for (size_t i = 0; i < invocation->options.count; i++) {
        const struct given_option option = invocation->options.items[i];
        if (strcmp(option.name, "set") == 0 &&
            !parse_override(option.value, arena, &overrides[source->override_count++], error))
            return false;
        if (strcmp(option.name, "plugin") == 0 && !plugins_load(plugins, option.value, error))
            return false;
    }
    if (invocation->command->scenario_operand && invocation->command->scenario_operand <= invocation->operand_count)
        source->path = invocation->operands[invocation->command->scenario_operand - 1];
    source->overrides = overrides;
    source->plugins = plugins->policies.items;
    return true;
}

static int run_with_scenario(struct invocation *invocation)
{
    struct arena arena = {0};
    struct plugins plugins = {0};
    struct error error;
    const int status = describe_source(invocation, &arena, &plugins, &error) ? invocation->command->run(invocation)
                                                                             : print_error(&error);
    plugins_free(&plugins);
    arena_free(&arena);
    return status;
}

static int run_invocation(struct invocation *invocation, const struct option_table *table)
{
    const struct command *command = invocation->command;
    if (option_value(invocation, "help")) {
        print_help(stdout, command, table->rows);
        return EXIT_DONE;
    }
    if (!command->run && invocation->operand_count)
        return print_usage_error(command, "there is no command \"%s\"", invocation->operands[0]);
    if (!command->run || (command->subcommands && !invocation->operand_count && !invocation->options.count)) {
        print_help(stderr, command, table->rows);
        return EXIT_BAD_INPUT;
    }
    if (invocation->operand_count < command->least_operands)
        return print_usage_error(command, "needs %s", command->operands);
    if (invocation->operand_count > command->most_operands)
        return print_usage_error(command, "did not expect \"%s\"", invocation->operands[command->most_operands]);
    return command->scenario_operand || option_value(invocation, "plugin") ? run_with_scenario(invocation)
                                                                           : command->run(invocation);
}

static const struct command *find_subcommand(const struct command *command, const char *word)
{
    for (const struct command *const *each = command->subcommands; each && *each; each++) {
        const char *blank = strrchr((*each)->name, ' ');
        if (strcmp(blank ? blank + 1 : (*each)->name, word) == 0)
            return *each;
    }
    return NULL;
}

int command_main(const struct command *command, int argc, char **argv)
{
    const struct command *subcommand = argc > 1 ? find_subcommand(command, argv[1]) : NULL;
    if (subcommand)
        return command_main(subcommand, argc - 1, argv + 1);

    struct option_table table = {.letters = ":"};
    add_options(&table, command->options);
    if (command->scenario_operand)
        add_options(&table, scenario_options);
    add_options(&table, common_options);

    struct invocation invocation = {.command = command, .operands = argv};
    int status = parse_options(&invocation, &table, argc, argv);
    if (status == EXIT_DONE)
        status = run_invocation(&invocation, &table);
    VECTOR_FREE(invocation.options);
    return status;
}

const char *option_value(const struct invocation *invocation, const char *name)
{
    for (size_t i = 0; i < invocation->options.count; i++)
        if (strcmp(invocation->options.items[i].name, name) == 0)
            return invocation->options.items[i].value;
    return NULL;
}

bool option_integer(const struct invocation *invocation, const char *name, int64_t low, int64_t high, int64_t *out,
                    struct error *error)
{
    const char *text = option_value(invocation, name);
    int64_t value;
    if (!text)
        return true;
    if (!integer_parse(slice_trim(slice_of(text)), &value) || value < low || value > high)
        return error_input(error, "--%s %s: give a whole number from %" PRId64 " to %" PRId64, name, text, low, high);
    *out = value;
    return true;
}

bool option_one_variant(const struct invocation *invocation, const char **name, struct error *error)
{
    *name = NULL;
    for (size_t i = 0; i < invocation->options.count; i++) {
        if (strcmp(invocation->options.items[i].name, "variant") != 0)
            continue;
        if (*name)
            return error_input(error, "%s takes one --variant at a time", invocation->command->name);
        *name = invocation->options.items[i].value;
    }
    return true;
}
