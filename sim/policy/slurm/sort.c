#include "policy/slurm/sort.h"

#include <string.h>

enum { SHORT_RUN = 16 };

static void insertion_sort(struct sortable *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct sortable moved = items[i];
        size_t at = i;
        for (; at > 0 && sortable_before(&moved, &items[at - 1]); at--)
            items[at] = items[at - 1];
        items[at] = moved;
    }
}

static void merge(struct sortable *items, struct sortable *spare, size_t middle, size_t count)
{
    const size_t settled = sortables_rank(items, middle, &items[middle]);
    const size_t left_count = middle - settled;
    memcpy(spare, items + settled, left_count * sizeof *items);
    size_t left = 0, right = middle, to = settled;
    while (left < left_count && right < count)
        items[to++] = sortable_before(&items[right], &spare[left]) ? items[right++] : spare[left++];
    memcpy(items + to, spare + left, (left_count - left) * sizeof *items);
}

void sortables_sort(struct sortable *items, struct sortable *spare, size_t count)
{
    for (size_t from = 0; from < count; from += SHORT_RUN)
        insertion_sort(items + from, count - from < SHORT_RUN ? count - from : SHORT_RUN);
    for (size_t run = SHORT_RUN; run < count; run *= 2)
        for (size_t from = 0; from + run < count; from += 2 * run)
            merge(items + from, spare, run, count - from < 2 * run ? count - from : 2 * run);
}

size_t sortables_rank(const struct sortable *items, size_t count, const struct sortable *key)
{
    size_t low = 0;
    while (count > 0) {
        const size_t half = count / 2;
        const bool beyond = sortable_before(&items[low + half], key);
        low = beyond ? low + half + 1 : low;
        count = beyond ? count - half - 1 : half;
    }
    return low;
}
