/* A set of small numbers that finds its next member quickly, however sparse it is. */
#ifndef BASE_BITSET_H
#define BASE_BITSET_H

#include "base/arena.h"

#define BITSET_END UINT32_MAX

struct bitset {
    uint64_t *words;
    uint64_t *occupied; /* a bit for each word that is not 0 */
    uint32_t size, count;
};

/* An empty set for the numbers below `size`, owned by the arena. False when out of memory. */
bool bitset_create(struct bitset *set, uint32_t size, struct arena *arena);

/* `count` numbers from `first`, which must all be absent, or all be present. */
void bitset_add(struct bitset *set, uint32_t first, uint32_t count);
void bitset_remove(struct bitset *set, uint32_t first, uint32_t count);

/* The lowest member from `from` on, or BITSET_END. */
uint32_t bitset_next(const struct bitset *set, uint32_t from);

/* How many members follow one another from `first`, up to `most`. */
uint32_t bitset_run(const struct bitset *set, uint32_t first, uint32_t most);

#endif
