#include "policy/slurm/sort_key.h"

#include <stdlib.h>
#include <string.h>

static int compare_keys(const void *left, const void *right)
{
    return sort_key_before(left, right) ? -1 : sort_key_before(right, left);
}

static size_t sorted_end(const struct sort_key *items, size_t first, size_t count)
{
    size_t end = first + (first < count);
    while (end < count && sort_key_before(&items[end - 1], &items[end]))
        end++;
    return end;
}

/* Merges each two neighbouring sorted stretches. Returns how many stretches that leaves. */
static size_t merge_pairs(const struct sort_key *from, struct sort_key *to, size_t count)
{
    size_t stretches = 0;
    for (size_t left = 0, end; left < count; left = end, stretches++) {
        const size_t middle = sorted_end(from, left, count);
        size_t right = middle;
        end = sorted_end(from, middle, count);
        while (left < middle && right < end)
            *to++ = sort_key_before(&from[right], &from[left]) ? from[right++] : from[left++];
        to = mempcpy(to, from + left, (middle - left) * sizeof *to);
        to = mempcpy(to, from + right, (end - right) * sizeof *to);
    }
    return stretches;
}

/* A queue is nearly in order from the last tick, which qsort cannot use. */
void sort_keys_sort(struct sort_key *items, size_t count)
{
    if (sorted_end(items, 0, count) == count)
        return;
    struct sort_key *spare = malloc(count * sizeof *spare), *from = items, *to = spare;
    if (!spare) {
        qsort(items, count, sizeof *items, compare_keys);
        return;
    }
    for (size_t stretches = count; stretches > 1; from = to, to = from == items ? spare : items)
        stretches = merge_pairs(from, to, count);
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
}

size_t sort_keys_rank(const struct sort_key *items, size_t count, const struct sort_key *key)
{
    size_t low = 0;
    while (count > 0) {
        const size_t half = count / 2;
        const bool beyond = sort_key_before(&items[low + half], key);
        low = beyond ? low + half + 1 : low;
        count = beyond ? count - half - 1 : half;
    }
    return low;
}
