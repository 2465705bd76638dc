#include "tests/study/sabotage.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <sys/types.h>

static enum sabotage planned;
static unsigned calls_left;
static bool has_struck;

void sabotage_begin(enum sabotage kind, unsigned spared)
{
    planned = kind;
    calls_left = spared;
    has_struck = false;
}

bool sabotage_end(void)
{
    planned = SABOTAGE_NONE;
    return has_struck;
}

static bool strikes(enum sabotage kind, int cause)
{
    if (planned != kind || (has_struck ? kind != SABOTAGE_NO_LINKS : calls_left-- > 0))
        return false;
    errno = cause;
    return has_struck = true;
}

static bool change_fails(void)
{
    if (strikes(SABOTAGE_KILL, 0))
        raise(SIGKILL);
    return strikes(SABOTAGE_SPACE, ENOSPC);
}

static bool link_fails(void)
{
    return change_fails() || strikes(SABOTAGE_NO_LINKS, EPERM);
}

static bool allocation_fails(void)
{
    return strikes(SABOTAGE_MEMORY, ENOMEM);
}

/* The linker's --wrap sends calls of `name` to __wrap_name, and those of __real_name to the C library. */
#define WRAP(type, name, parameters, arguments, fails, failure)                                                        \
    type real_##name parameters __asm__("__real_" #name);                                                              \
    type wrapped_##name parameters __asm__("__wrap_" #name);                                                           \
    type wrapped_##name parameters                                                                                     \
    {                                                                                                                  \
        return fails() ? (failure) : real_##name arguments;                                                            \
    }

WRAP(void *, malloc, (size_t size), (size), allocation_fails, NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), allocation_fails, NULL)
WRAP(void *, realloc, (void *memory, size_t size), (memory, size), allocation_fails, NULL)
WRAP(void *, reallocarray, (void *memory, size_t count, size_t size), (memory, count, size), allocation_fails, NULL)
WRAP(char *, strdup, (const char *text), (text), allocation_fails, NULL)
WRAP(int, mkdirat, (int at, const char *path, mode_t mode), (at, path, mode), change_fails, -1)
WRAP(int, unlinkat, (int at, const char *path, int flags), (at, path, flags), change_fails, -1)
WRAP(int, renameat, (int at, const char *from, int in, const char *to), (at, from, in, to), change_fails, -1)
WRAP(int, symlinkat, (const char *target, int at, const char *path), (target, at, path), link_fails, -1)
WRAP(int, linkat, (int at, const char *from, int in, const char *to, int flags), (at, from, in, to, flags), link_fails,
     -1)
