#include "base/names.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct name_entry {
    UT_hash_handle hh;
    uint32_t index;
};

uint32_t names_find(const struct names *names, const void *bytes, size_t length)
{
    struct name_entry *entry = NULL;
    HASH_FIND(hh, names->table, bytes, (unsigned)length, entry);
    return entry ? entry->index : NO_NAME;
}

uint32_t names_intern(struct names *names, const void *bytes, size_t length)
{
    const uint32_t known = names_find(names, bytes, length);
    if (known != NO_NAME)
        return known;
    struct name_entry *entry = arena_array(&names->arena, 1, sizeof *entry);
    const char *text = arena_text(&names->arena, bytes, length);
    if (!entry || !text || !VECTOR_RESERVE(names->texts, names->texts.count + 1))
        return NO_NAME;
    entry->index = (uint32_t)names->texts.count;
    HASH_ADD_KEYPTR(hh, names->table, text, (unsigned)length, entry);
    if (!entry->hh.tbl)
        return NO_NAME;
    names->texts.items[names->texts.count++] = text;
    return entry->index;
}

void names_free(struct names *names)
{
    HASH_CLEAR(hh, names->table);
    VECTOR_FREE(names->texts);
    arena_free(&names->arena);
}
