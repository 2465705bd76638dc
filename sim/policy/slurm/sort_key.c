#include "policy/slurm/sort_key.h"

#include <stdlib.h>

static int compare_keys(const void *left, const void *right)
{
    return sort_key_before(left, right) ? -1 : sort_key_before(right, left);
}

void sort_keys_sort(struct sort_key *items, size_t count)
{
    if (count > 1)
        qsort(items, count, sizeof *items, compare_keys);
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
