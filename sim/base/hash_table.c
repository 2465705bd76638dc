#include "base/hash_table.h"

#include "base/vector.h"

#include <string.h>

enum { FIRST_SLOTS = 16 };

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t word_at(const unsigned char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* The last word overlaps the one before, so that there is no loop over a tail. */
uint32_t hash_bytes(const void *key, size_t length)
{
    const unsigned char *bytes = key;
    uint64_t hash = mix(0, length);
    for (size_t at = 0; at + 8 < length; at += 8)
        hash = mix(hash, word_at(bytes + at, 8));
    if (length >= 8)
        hash = mix(hash, word_at(bytes + length - 8, 8));
    else if (length >= 4)
        hash = mix(hash, word_at(bytes, 4) << 32 | word_at(bytes + length - 4, 4));
    else if (length)
        hash = mix(hash, (uint64_t)bytes[0] << 16 | (uint64_t)bytes[length / 2] << 8 | bytes[length - 1]);
    return (uint32_t)mix(hash, 0);
}

bool hash_table_reserve(struct hash_table *table, size_t keys)
{
    size_t size = table->size ? table->size : FIRST_SLOTS;
    while (size <= keys + keys / 2)
        size *= 2;
    if (size == table->size)
        return true;
    struct hash_slot *slots = calloc(size, sizeof *slots);
    if (!slots)
        return false;
    prefer_huge_pages(slots, size * sizeof *slots);
    for (size_t i = 0; i < table->size; i++) {
        if (!table->slots[i].number)
            continue;
        size_t at = table->slots[i].hash;
        while (slots[at & (size - 1)].number)
            at++;
        slots[at & (size - 1)] = table->slots[i];
    }
    free(table->slots);
    *table = (struct hash_table){slots, size};
    return true;
}

void hash_table_free(struct hash_table *table)
{
    free(table->slots);
    *table = (struct hash_table){0};
}
