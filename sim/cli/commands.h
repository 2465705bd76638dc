/* The commands, each defined in the file of its name. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

extern const struct command run_command; /* the one with no name; the others are its subcommands */
extern const struct command check_command, explain_command, validate_command, tune_command, init_command;
extern const struct command calibrate_command, diff_command, keys_command, perfetto_command;
extern const struct command import_command, export_command, trace_command, sbatch_command, merge_command;
extern const struct command trace_generate_command;

/* In the order of --help, ended by NULL. */
extern const struct command *const all_commands[];

#endif
