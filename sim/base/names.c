/* Open addressing with a word-wise hash, because readers look up two names for every row of a trace. */
#include "base/names.h"

#include <string.h>

enum { FIRST_SLOTS = 16 };

struct name_slot {
    uint32_t hash, length;
    uint32_t number; /* the index plus 1, or 0 if the slot is empty */
};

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
static uint32_t hash_of(const unsigned char *bytes, size_t length)
{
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

static uint32_t find(const struct names *names, const void *bytes, size_t length, uint32_t hash)
{
    for (size_t at = hash; names->slot_count; at++) {
        const struct name_slot slot = names->slots[at & (names->slot_count - 1)];
        if (!slot.number)
            break;
        if (slot.hash == hash && slot.length == length &&
            (!length || memcmp(names->texts.items[slot.number - 1], bytes, length) == 0))
            return slot.number - 1;
    }
    return NO_NAME;
}

uint32_t names_find(const struct names *names, const void *bytes, size_t length)
{
    return find(names, bytes, length, hash_of(bytes, length));
}

static void put(struct name_slot *slots, size_t count, struct name_slot slot)
{
    size_t at = slot.hash;
    while (slots[at & (count - 1)].number)
        at++;
    slots[at & (count - 1)] = slot;
}

static bool make_room(struct names *names)
{
    if (2 * names->texts.count < names->slot_count)
        return true;
    const size_t count = names->slot_count ? 2 * names->slot_count : FIRST_SLOTS;
    struct name_slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    prefer_huge_pages(slots, count * sizeof *slots);
    for (size_t i = 0; i < names->slot_count; i++)
        if (names->slots[i].number)
            put(slots, count, names->slots[i]);
    free(names->slots);
    names->slots = slots;
    names->slot_count = count;
    return true;
}

uint32_t names_intern(struct names *names, const void *bytes, size_t length)
{
    const uint32_t hash = hash_of(bytes, length), known = find(names, bytes, length, hash);
    if (known != NO_NAME)
        return known;
    const char *text = arena_text(&names->arena, bytes, length);
    if (!text || !make_room(names) || !VECTOR_PUSH(names->texts, text))
        return NO_NAME;
    put(names->slots, names->slot_count, (struct name_slot){hash, (uint32_t)length, (uint32_t)names->texts.count});
    return (uint32_t)names->texts.count - 1;
}

void names_free(struct names *names)
{
    free(names->slots);
    VECTOR_FREE(names->texts);
    arena_free(&names->arena);
    *names = (struct names){0};
}
