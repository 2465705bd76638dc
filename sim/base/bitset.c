#include "base/bitset.h"

enum { BITS = 64 };

bool bitset_create(struct bitset *set, uint32_t size, struct arena *arena)
{
    const size_t words = size / BITS + 1;
    *set = (struct bitset){.words = arena_array(arena, words, sizeof(uint64_t)),
                           .occupied = arena_array(arena, words / BITS + 1, sizeof(uint64_t)),
                           .size = size};
    return set->words && set->occupied;
}

static void flip(struct bitset *set, uint32_t first, uint32_t count)
{
    while (count) {
        const uint32_t word = first / BITS, offset = first % BITS;
        const uint32_t length = count < BITS - offset ? count : BITS - offset;
        set->words[word] ^= UINT64_MAX >> (BITS - length) % BITS << offset;
        uint64_t *occupied = &set->occupied[word / BITS];
        *occupied = (*occupied & ~(UINT64_C(1) << word % BITS)) | (uint64_t)(set->words[word] != 0) << word % BITS;
        first += length;
        count -= length;
    }
}

void bitset_add(struct bitset *set, uint32_t first, uint32_t count)
{
    flip(set, first, count);
    set->count += count;
}

void bitset_remove(struct bitset *set, uint32_t first, uint32_t count)
{
    flip(set, first, count);
    set->count -= count;
}

uint32_t bitset_next(const struct bitset *set, uint32_t from)
{
    if (from >= set->size || !set->count)
        return BITSET_END;
    const uint64_t rest = set->words[from / BITS] >> from % BITS;
    if (rest)
        return from + (uint32_t)__builtin_ctzll(rest);
    const uint32_t after = from / BITS + 1, last = set->size / BITS / BITS;
    for (uint32_t at = after / BITS, skipped = after % BITS; at <= last; at++, skipped = 0) {
        const uint64_t occupied = set->occupied[at] >> skipped << skipped;
        if (occupied) {
            const uint32_t word = at * BITS + (uint32_t)__builtin_ctzll(occupied);
            return word * BITS + (uint32_t)__builtin_ctzll(set->words[word]);
        }
    }
    return BITSET_END;
}

uint32_t bitset_run(const struct bitset *set, uint32_t first, uint32_t most)
{
    uint32_t length = 0;
    while (length < most) {
        const uint32_t at = first + length;
        const uint64_t gaps = ~set->words[at / BITS] >> at % BITS;
        if (gaps) {
            length += (uint32_t)__builtin_ctzll(gaps);
            break;
        }
        length += BITS - at % BITS;
    }
    return length < most ? length : most;
}
