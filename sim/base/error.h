/* Failures and warnings as values: the library never prints or exits. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* The values are the command's exit statuses. */
enum error_kind { ERROR_NONE = 0, ERROR_SYSTEM = 1, ERROR_INPUT = 2 };

struct error {
    enum error_kind kind;
    char message[1024];
};

/* A place in a user's file. `file` is borrowed; line 0 means the file as a whole, and no file means no place. */
struct where {
    const char *file;
    uint32_t line;
};

/* Each fills *error and returns false. Control characters in the message are shown as '?'. */
bool error_at(struct error *error, struct where where, const char *format, ...) PRINTF_LIKE(3);
bool error_input(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_system(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_no_memory(struct error *error);

/* Warnings for the user, in order and without repeats. Starts zeroed; not shared between threads. */
struct warnings {
    char **lines;
    size_t count;
    size_t left_out; /* beyond the hundred that are kept, too like another, or for lack of memory */
};

/* Does nothing when `warnings` is NULL. */
void warn_at(struct warnings *warnings, struct where where, const char *format, ...) PRINTF_LIKE(3);
void warnings_free(struct warnings *warnings);

#endif
