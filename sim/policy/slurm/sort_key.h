/* One key for all that the policy sorts: jobs, preemption candidates and siblings in the Fair Tree. Slurm has a
 * comparison for each, such as sort_job_queue2() in src/slurmctld/job_scheduler.c.
 *
 * Invariant: no two keys in a list are equal, so the order never depends on the sort. */
#ifndef POLICY_SLURM_SORT_KEY_H
#define POLICY_SLURM_SORT_KEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Ordered by major, minor, id and tie; `item` is carried along. */
struct sort_key {
    int64_t major, minor;
    uint64_t tie;
    uint32_t id, item;
};

static inline bool sort_key_before(const struct sort_key *a, const struct sort_key *b)
{
    if (a->major != b->major || a->minor != b->minor)
        return a->major != b->major ? a->major < b->major : a->minor < b->minor;
    return a->id != b->id ? a->id < b->id : a->tie < b->tie;
}

void sort_keys_sort(struct sort_key *items, size_t count);

/* How many of the sorted items come before `key`. */
size_t sort_keys_rank(const struct sort_key *items, size_t count, const struct sort_key *key);

#endif
