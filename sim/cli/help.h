/* --help, from a command's table. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/command.h"

/* `options` are all that the command accepts, ended by a row with no name. */
void print_help(FILE *stream, const struct command *command, const struct command_option *options);

/* Says what is wrong with the command line and where help is. Returns EXIT_BAD_INPUT. */
int print_usage_error(const struct command *command, const char *format, ...) PRINTF_LIKE(2);

#endif
