#include "base/arena.h"

#include "base/vector.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* An arena that has filled many blocks goes on with ones that can have huge pages. */
enum { BLOCK_BYTES = 32 * 1024, LARGE_BLOCK_BYTES = 16 << 20, SMALL_BLOCKS = 128 };

/* Under ASan every allocation is its own block, so that an overrun is caught. */
#ifdef __SANITIZE_ADDRESS__
enum { SHARES_A_BLOCK_BELOW = 0 };
#else
enum { SHARES_A_BLOCK_BELOW = BLOCK_BYTES / 4 };
#endif

struct arena_block {
    struct arena_block *next;
    alignas(max_align_t) char bytes[];
};

static char *add_block(struct arena *arena, size_t bytes)
{
    struct arena_block *block = calloc(1, sizeof *block + bytes);
    if (!block)
        return NULL;
    prefer_huge_pages(block, bytes);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    if (bytes + 1 > SHARES_A_BLOCK_BELOW)
        return add_block(arena, bytes);
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->next || bytes > arena->left) {
        arena->left = arena->shared_blocks++ < SMALL_BLOCKS ? BLOCK_BYTES : LARGE_BLOCK_BYTES;
        arena->next = add_block(arena, arena->left);
        if (!arena->next)
            return NULL;
    }
    arena->next += bytes;
    arena->left -= bytes;
    return arena->next - bytes;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_array(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *arena_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_array(arena, length + 1, 1);
    return copy && length ? memcpy(copy, text, length) : copy;
}

char *arena_string(struct arena *arena, const char *text)
{
    return arena_text(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return NULL;
    char *copy = arena_text(arena, text, (size_t)length);
    free(text);
    return copy;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}
