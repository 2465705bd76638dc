/* A command is a constant table. Its options are parsed, and its --help is printed, from that table. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/text.h"
#include "input/scenario/scenario.h"

#include <stdio.h>

enum exit_status { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_BAD_INPUT = 2, EXIT_GOAL_MISSED = 3 };
enum { ANY_NUMBER = INT32_MAX };

struct command_option {
    const char *name;  /* "output", for --output */
    const char *value; /* what --help calls its value, "DIR"; NULL if it takes none */
    const char *help;
    char letter;     /* 'o', or 0 */
    bool repeatable; /* otherwise giving it twice is an error */
};

struct given_option {
    const char *name, *value;
};

/* A parsed command line; valid while the command runs. */
struct invocation {
    const struct command *command;
    char **operands;
    int operand_count;
    VECTOR(struct given_option) options; /* in the order given */
    struct scenario_source source;       /* --set and --plugin, with the scenario operand as its path */
};

struct command {
    const char *name;                     /* "check"; a subcommand has its full name, "trace stats" */
    const char *operands;                 /* "SCENARIO.ini JOB" */
    const char *summary;                  /* one line, lower case, no full stop */
    const char *help;                     /* paragraphs, ending with examples and a newline */
    const struct command_option *options; /* ended by a row with no name; may be NULL; --help is added */
    int least_operands, most_operands;
    /* Which operand, from 1, is a scenario; 0 if none. With one, --set, --variant and --plugin are added. */
    int scenario_operand;
    const struct command *const *subcommands;        /* ended by NULL; then only name and summary are needed */
    int (*run)(const struct invocation *invocation); /* returns an exit status */
};

/* Parses the words after argv[0] and runs the command, or prints its help. Returns the exit status. */
int command_main(const struct command *command, int argc, char **argv);

/* The value of an option by its long name: "" if it takes none, NULL if it was not given. */
const char *option_value(const struct invocation *invocation, const char *name);

/* Leaves *out alone if the option was not given. Returns false with *error set if it is not a whole number in range. */
bool option_integer(const struct invocation *invocation, const char *name, int64_t low, int64_t high, int64_t *out,
                    struct error *error);

/* For commands that look at one variant: *name is that of --variant, or NULL. Naming several is an error. */
bool option_one_variant(const struct invocation *invocation, const char **name, struct error *error);

/* Both print on standard error. The first returns the exit status for the error. */
int print_error(const struct error *error);
void print_warnings(const struct warnings *warnings);

/* Writes the text to standard output and returns an exit status; a text that ran out of memory is an error. What is
 * printed in other ways is checked when the command ends. */
int print_text(const struct text *text);

/* True on a terminal, unless NO_COLOR is set or TERM is dumb. */
bool wants_colour(FILE *stream);

#endif
