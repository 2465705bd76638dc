#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS = 100 };

__attribute__((format(printf, 3, 0))) static void compose(struct error *out, struct where where, const char *format,
                                                          va_list arguments)
{
    int used = 0;
    if (where.file && where.line)
        used = snprintf(out->message, sizeof out->message, "%.400s:%u: ", where.file, where.line);
    else if (where.file)
        used = snprintf(out->message, sizeof out->message, "%.400s: ", where.file);
    vsnprintf(out->message + used, sizeof out->message - (size_t)used, format, arguments);
    /* Messages quote users' files, which must not be able to drive a terminal. */
    for (char *at = out->message; *at; at++)
        if (((unsigned char)*at < ' ' && *at != '\n' && *at != '\t') || *at == '\x7f')
            *at = '?';
}

bool error_at(struct error *error, struct where where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, where, format, arguments);
    va_end(arguments);
    error->kind = ERROR_INPUT;
    return false;
}

bool error_input(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, (struct where){0}, format, arguments);
    va_end(arguments);
    error->kind = ERROR_INPUT;
    return false;
}

bool error_system(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, (struct where){0}, format, arguments);
    va_end(arguments);
    error->kind = ERROR_SYSTEM;
    return false;
}

bool error_no_memory(struct error *error)
{
    return error_system(error, "out of memory");
}

void warn_at(struct warnings *warnings, struct where where, const char *format, ...)
{
    if (!warnings)
        return;
    struct error composed;
    va_list arguments;
    va_start(arguments, format);
    compose(&composed, where, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->lines[i], composed.message) == 0)
            return;
    if (!warnings->lines)
        warnings->lines = calloc(MOST_WARNINGS, sizeof *warnings->lines);
    char *line = warnings->lines && warnings->count < MOST_WARNINGS ? strdup(composed.message) : NULL;
    if (line)
        warnings->lines[warnings->count++] = line;
    else
        warnings->left_out++;
}

void warnings_free(struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        free(warnings->lines[i]);
    free(warnings->lines);
    *warnings = (struct warnings){0};
}
