/* Sets of nodes as plain bitmaps of `words` words, which the passes combine a word at a time. */
#ifndef POLICY_SLURM_NODE_SET_H
#define POLICY_SLURM_NODE_SET_H

#include "simcluster/types.h"

#include <string.h>

typedef uint64_t node_word;
enum { WORD_NODES = 64, STRIDE_WORDS = 16, STRIDE_NODES = STRIDE_WORDS * WORD_NODES };

static inline bool set_has(const node_word *set, uint32_t node)
{
    return set[node / WORD_NODES] >> (node % WORD_NODES) & 1;
}

static inline void set_add(node_word *set, uint32_t node)
{
    set[node / WORD_NODES] |= (node_word)1 << (node % WORD_NODES);
}

static inline void set_put(node_word *set, uint32_t node, bool member)
{
    node_word *word = &set[node / WORD_NODES];
    *word = (*word & ~((node_word)1 << (node % WORD_NODES))) | (node_word)member << (node % WORD_NODES);
}

static inline void set_clear(node_word *set, size_t words)
{
    memset(set, 0, words * sizeof *set);
}

static inline void set_copy(node_word *to, const node_word *from, size_t words)
{
    memcpy(to, from, words * sizeof *to);
}

/* `to` may be one of the operands. */
static inline void set_both(node_word *to, const node_word *a, const node_word *b, size_t words)
{
#pragma omp simd
    for (size_t i = 0; i < words; i++)
        to[i] = a[i] & b[i];
}

static inline void set_either(node_word *to, const node_word *a, const node_word *b, size_t words)
{
#pragma omp simd
    for (size_t i = 0; i < words; i++)
        to[i] = a[i] | b[i];
}

static inline void set_without(node_word *to, const node_word *a, const node_word *b, size_t words)
{
#pragma omp simd
    for (size_t i = 0; i < words; i++)
        to[i] = a[i] & ~b[i];
}

static inline bool set_is_empty(const node_word *set, size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (set[i])
            return false;
    return true;
}

/* The first word of the first stride in which the sets meet, or of the words that are left over. */
static inline size_t first_stride_in_both(const node_word *a, const node_word *b, size_t words)
{
    size_t first = 0;
    for (; first + STRIDE_WORDS <= words; first += STRIDE_WORDS) {
        node_word any = 0;
#pragma omp simd reduction(| : any)
        for (size_t i = 0; i < STRIDE_WORDS; i++)
            any |= a[first + i] & b[first + i];
        if (any)
            break;
    }
    return first;
}

static inline bool sets_meet(const node_word *a, const node_word *b, size_t words)
{
    for (size_t i = first_stride_in_both(a, b, words); i < words; i++)
        if (a[i] & b[i])
            return true;
    return false;
}

/* How many nodes are in both sets. It stops counting once there are `enough`. */
static inline uint32_t set_count_both(const node_word *a, const node_word *b, size_t words, uint32_t enough)
{
    if (enough == 1)
        return sets_meet(a, b, words);
    uint32_t count = 0;
    for (size_t i = first_stride_in_both(a, b, words); i < words && count < enough; i++)
        if (a[i] & b[i])
            count += (uint32_t)__builtin_popcountll(a[i] & b[i]);
    return count;
}

/* The first node from `from` that is in the set (or, with `member` false, is not); `end` if there is none before. */
static inline uint32_t set_next(const node_word *set, uint32_t from, uint32_t end, bool member)
{
    const node_word flip = member ? 0 : ~(node_word)0;
    while (from < end) {
        const node_word rest = (set[from / WORD_NODES] ^ flip) >> (from % WORD_NODES);
        if (rest) {
            from += (uint32_t)__builtin_ctzll(rest);
            break;
        }
        from += WORD_NODES - from % WORD_NODES;
        if (member && from % STRIDE_NODES == 0 && from < end) {
            const node_word *rest_of_set = &set[from / WORD_NODES];
            from += WORD_NODES * (uint32_t)first_stride_in_both(rest_of_set, rest_of_set, (end - from) / WORD_NODES);
        }
    }
    return from < end ? from : end;
}

#define FOR_EACH_NODE(node, set, end)                                                                                  \
    for (uint32_t node = set_next(set, 0, end, true); (node) < (end); (node) = set_next(set, (node) + 1, end, true))

#endif
