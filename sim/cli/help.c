#include "cli/help.h"

#include <stdarg.h>

enum { HELP_COLUMN = 26 };

static void print_invoked_name(FILE *stream, const struct command *command)
{
    fprintf(stream, "simcluster%s%s", *command->name ? " " : "", command->name);
}

static void print_from_column(FILE *stream, int used, const char *text)
{
    fprintf(stream, "%*s%s\n", used < HELP_COLUMN ? HELP_COLUMN - used : 2, "", text);
}

static void print_option(FILE *stream, const struct command_option *option)
{
    int used = option->letter ? fprintf(stream, "  -%c, ", option->letter) : fprintf(stream, "      ");
    used += fprintf(stream, "--%s%s%s", option->name, option->value ? " " : "", option->value ? option->value : "");
    print_from_column(stream, used, option->help);
}

void print_help(FILE *stream, const struct command *command, const struct command_option *options)
{
    fputs("usage: ", stream);
    print_invoked_name(stream, command);
    fprintf(stream, " %s [options]\n\n", command->operands ? command->operands : command->run ? "" : "COMMAND");
    fprintf(stream, "%s\n\noptions:\n", command->summary);
    for (const struct command_option *option = options; option->name; option++)
        print_option(stream, option);
    if (command->subcommands) {
        fputs("\ncommands, each with its own --help:\n", stream);
        for (const struct command *const *each = command->subcommands; *each; each++)
            print_from_column(stream, fprintf(stream, "  %s", (*each)->name), (*each)->summary);
    }
    if (command->help)
        fprintf(stream, "\n%s", command->help);
}

int print_usage_error(const struct command *command, const char *format, ...)
{
    print_invoked_name(stderr, command);
    fputs(": ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs("\nSee `", stderr);
    print_invoked_name(stderr, command);
    fputs(" --help`.\n", stderr);
    return EXIT_BAD_INPUT;
}
