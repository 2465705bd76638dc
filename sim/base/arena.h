/* Memory that is freed all at once. An arena starts zeroed and is not shared between threads. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/error.h"

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left, shared_blocks;
};

/* Zeroed and aligned for any type. Each returns NULL only when out of memory, also for a count of 0. */
void *arena_array(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);
char *arena_text(struct arena *arena, const char *text, size_t length);
char *arena_string(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);

#endif
