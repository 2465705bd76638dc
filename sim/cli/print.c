#include "cli/command.h"

#include <string.h>
#include <unistd.h>

bool wants_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
}

int print_error(const struct error *error)
{
    fflush(stdout);
    fprintf(stderr, "%s\n", error->message);
    return error->kind == ERROR_INPUT ? EXIT_BAD_INPUT : EXIT_FAILED;
}

void print_warnings(const struct warnings *warnings)
{
    const char *label = wants_colour(stderr) ? "\033[33mwarning:\033[0m" : "warning:";
    for (size_t i = 0; i < warnings->count; i++)
        fprintf(stderr, "%s %s\n", label, warnings->lines[i]);
    if (warnings->left_out)
        fprintf(stderr, "%s and %zu more\n", label, warnings->left_out);
}

int print_text(const struct text *text)
{
    if (text->failed) {
        struct error error;
        error_no_memory(&error);
        return print_error(&error);
    }
    fputs(text_string(text), stdout);
    return EXIT_DONE;
}
