/* The one sort of the policy's hot paths. Its lists are mostly in order already, which qsort cannot use. */
#ifndef POLICY_SLURM_SORT_H
#define POLICY_SLURM_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Ordered by major, minor and id; `item` is carried along. */
struct sortable {
    int64_t major, minor;
    uint32_t id, item;
};

static inline bool sortable_before(const struct sortable *a, const struct sortable *b)
{
    return a->major != b->major ? a->major < b->major : a->minor != b->minor ? a->minor < b->minor : a->id < b->id;
}

/* `spare` has room for as many. */
void sortables_sort(struct sortable *items, struct sortable *spare, size_t count);

/* How many of the sorted items come before `key`. */
size_t sortables_rank(const struct sortable *items, size_t count, const struct sortable *key);

#endif
