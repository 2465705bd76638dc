#include "base/names.h"

#include <string.h>

struct wanted_name {
    const struct names *names;
    const void *bytes;
    size_t length;
};

static bool is_wanted(const void *key, uint32_t index)
{
    const struct wanted_name *wanted = key;
    return wanted->names->lengths.items[index] == wanted->length &&
           (!wanted->length || memcmp(wanted->names->texts.items[index], wanted->bytes, wanted->length) == 0);
}

static struct hash_slot *slot_of(const struct names *names, const void *bytes, size_t length, uint32_t hash)
{
    return hash_table_slot(&names->table, hash, is_wanted, &(struct wanted_name){names, bytes, length});
}

uint32_t names_find(const struct names *names, const void *bytes, size_t length)
{
    const uint32_t number = names->table.size ? slot_of(names, bytes, length, hash_bytes(bytes, length))->number : 0;
    return number ? number - 1 : NO_NAME;
}

uint32_t names_intern(struct names *names, const void *bytes, size_t length)
{
    const uint32_t known = names_find(names, bytes, length);
    if (known != NO_NAME)
        return known;
    const size_t index = names->texts.count;
    const char *text = arena_text(&names->arena, bytes, length);
    if (!text || !hash_table_reserve(&names->table, index + 1) || !VECTOR_RESERVE(names->lengths, index + 1) ||
        !VECTOR_PUSH(names->texts, text))
        return NO_NAME;
    names->lengths.items[names->lengths.count++] = (uint32_t)length;
    const uint32_t hash = hash_bytes(bytes, length);
    *slot_of(names, bytes, length, hash) = (struct hash_slot){hash, (uint32_t)index + 1};
    return (uint32_t)index;
}

void names_free(struct names *names)
{
    hash_table_free(&names->table);
    VECTOR_FREE(names->texts);
    VECTOR_FREE(names->lengths);
    arena_free(&names->arena);
    *names = (struct names){0};
}
