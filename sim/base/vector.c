#include "base/vector.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { FIRST_ROOM = 2, PAGE_BYTES = 4096, HUGE_FROM_BYTES = 4 << 20 };

void prefer_huge_pages(void *memory, size_t bytes)
{
    if (bytes < HUGE_FROM_BYTES)
        return;
    /* From the start of the page: advice on part of a mapping would split it, and realloc could then not move it. */
    const size_t into_page = (uintptr_t)memory % PAGE_BYTES;
    madvise((char *)memory - into_page, bytes + into_page, MADV_HUGEPAGE);
}

bool vector_grow(void *items, size_t *room, size_t wanted, size_t size)
{
    size_t grown = *room ? *room * 2 : FIRST_ROOM;
    if (grown < wanted)
        grown = wanted;
    void *old;
    memcpy(&old, items, sizeof old);
    void *array = reallocarray(old, grown, size);
    if (!array)
        return false;
    prefer_huge_pages(array, grown * size);
    memcpy(items, &array, sizeof array);
    *room = grown;
    return true;
}
