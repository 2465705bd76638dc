/* Sets of nodes as plain bitmaps. A set of a cluster's nodes is an array of sim_set_words(sim_node_count(sim)) words,
 * owned by the caller. Bits past the last node are 0. */
#ifndef SIMCLUSTER_NODE_SET_H
#define SIMCLUSTER_NODE_SET_H

#include "types.h"

#include <string.h>

typedef uint64_t sim_node_word;
enum { SIM_WORD_NODES = 64, SIM_STRIDE_WORDS = 16, SIM_STRIDE_NODES = SIM_STRIDE_WORDS * SIM_WORD_NODES };

static inline size_t sim_set_words(uint32_t node_count)
{
    return ((size_t)node_count + SIM_WORD_NODES - 1) / SIM_WORD_NODES;
}

static inline bool sim_set_has(const sim_node_word *set, uint32_t node)
{
    return set[node / SIM_WORD_NODES] >> (node % SIM_WORD_NODES) & 1;
}

static inline void sim_set_add(sim_node_word *set, uint32_t node)
{
    set[node / SIM_WORD_NODES] |= (sim_node_word)1 << (node % SIM_WORD_NODES);
}

static inline void sim_set_put(sim_node_word *set, uint32_t node, bool member)
{
    sim_node_word *word = &set[node / SIM_WORD_NODES];
    *word = (*word & ~((sim_node_word)1 << (node % SIM_WORD_NODES))) | (sim_node_word)member << (node % SIM_WORD_NODES);
}

/* The same for `count` nodes in a row. */
static inline void sim_set_put_range(sim_node_word *set, uint32_t first, uint32_t count, bool member)
{
    while (count) {
        const uint32_t offset = first % SIM_WORD_NODES, left = SIM_WORD_NODES - offset;
        const uint32_t here = count < left ? count : left;
        const sim_node_word bits = (here < SIM_WORD_NODES ? ((sim_node_word)1 << here) - 1 : ~(sim_node_word)0)
                                   << offset;
        sim_node_word *word = &set[first / SIM_WORD_NODES];
        *word = member ? *word | bits : *word & ~bits;
        first += here;
        count -= here;
    }
}

static inline void sim_set_clear(sim_node_word *set, size_t words)
{
    memset(set, 0, words * sizeof *set);
}

static inline void sim_set_copy(sim_node_word *to, const sim_node_word *from, size_t words)
{
    memcpy(to, from, words * sizeof *to);
}

/* `to` may be one of the operands. */
static inline void sim_set_both(sim_node_word *to, const sim_node_word *a, const sim_node_word *b, size_t words)
{
#ifdef _OPENMP
#pragma omp simd
#endif
    for (size_t i = 0; i < words; i++)
        to[i] = a[i] & b[i];
}

static inline void sim_set_either(sim_node_word *to, const sim_node_word *a, const sim_node_word *b, size_t words)
{
#ifdef _OPENMP
#pragma omp simd
#endif
    for (size_t i = 0; i < words; i++)
        to[i] = a[i] | b[i];
}

static inline void sim_set_without(sim_node_word *to, const sim_node_word *a, const sim_node_word *b, size_t words)
{
#ifdef _OPENMP
#pragma omp simd
#endif
    for (size_t i = 0; i < words; i++)
        to[i] = a[i] & ~b[i];
}

static inline bool sim_set_is_empty(const sim_node_word *set, size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (set[i])
            return false;
    return true;
}

/* The first word of the first stride in which the sets meet, or of the words that are left over. */
static inline __attribute__((always_inline)) size_t sim_set_skip_apart(const sim_node_word *a, const sim_node_word *b,
                                                                       size_t words)
{
    size_t first = 0;
    for (; first + SIM_STRIDE_WORDS <= words; first += SIM_STRIDE_WORDS) {
        sim_node_word any = 0;
#ifdef _OPENMP
#pragma omp simd reduction(| : any)
#endif
        for (size_t i = 0; i < SIM_STRIDE_WORDS; i++)
            any |= a[first + i] & b[first + i];
        if (any)
            break;
    }
    return first;
}

static inline bool sim_sets_meet(const sim_node_word *a, const sim_node_word *b, size_t words)
{
    for (size_t i = sim_set_skip_apart(a, b, words); i < words; i++)
        if (a[i] & b[i])
            return true;
    return false;
}

/* How many nodes are in both sets. It may stop counting once there are `enough`. It is always inlined, so that it uses
 * the instructions that its caller was compiled for. */
static inline __attribute__((always_inline)) uint32_t sim_set_count_both(const sim_node_word *a, const sim_node_word *b,
                                                                         size_t words, uint32_t enough)
{
    if (enough == 1)
        return sim_sets_meet(a, b, words);
    uint32_t count = 0;
    size_t i = 0;
    while (count < enough && i + SIM_STRIDE_WORDS <= words) {
        const uint32_t before = count;
#pragma GCC unroll 16
        for (size_t j = 0; j < SIM_STRIDE_WORDS; j++)
            count += (uint32_t)__builtin_popcountll(a[i + j] & b[i + j]);
        i += SIM_STRIDE_WORDS;
        i += count == before ? sim_set_skip_apart(a + i, b + i, words - i) : 0;
    }
    for (const size_t end = count < enough ? words : 0; i < end; i++)
        count += (uint32_t)__builtin_popcountll(a[i] & b[i]);
    return count;
}

/* The first node from `from` that is in the set (or, with `member` false, is not); `end` if there is none before. */
static inline uint32_t sim_set_next(const sim_node_word *set, uint32_t from, uint32_t end, bool member)
{
    const sim_node_word flip = member ? 0 : ~(sim_node_word)0;
    while (from < end) {
        const sim_node_word rest = (set[from / SIM_WORD_NODES] ^ flip) >> (from % SIM_WORD_NODES);
        if (rest) {
            from += (uint32_t)__builtin_ctzll(rest);
            break;
        }
        from += SIM_WORD_NODES - from % SIM_WORD_NODES;
        if (member && from % SIM_STRIDE_NODES == 0 && from < end) {
            const sim_node_word *rest_of_set = &set[from / SIM_WORD_NODES];
            from +=
                SIM_WORD_NODES * (uint32_t)sim_set_skip_apart(rest_of_set, rest_of_set, (end - from) / SIM_WORD_NODES);
        }
    }
    return from < end ? from : end;
}

#define SIM_FOR_EACH_NODE(node, set, end)                                                                              \
    for (uint32_t node = sim_set_next(set, 0, end, true); (node) < (end);                                              \
         (node) = sim_set_next(set, (node) + 1, end, true))

#endif
