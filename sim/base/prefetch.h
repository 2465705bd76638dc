/* Asking for memory ahead of its use. GCC drops a call that does nothing but prefetch, unless it is inlined. */
#ifndef BASE_PREFETCH_H
#define BASE_PREFETCH_H

#include <stddef.h>

#define ONLY_PREFETCHES __attribute__((always_inline)) static inline

enum { CACHE_LINE_BYTES = 64 };

ONLY_PREFETCHES void prefetch_bytes(const void *memory, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)memory + offset);
}

#endif
