#include "policy/slurm/timeline.h"

#include "model/limits.h"

#include <gsl/gsl_sort_ulong.h>

_Static_assert(MOST_NODES <= 1 << MOMENT_NODE_BITS, "a moment must hold any node");

static void sort_moments(moment *moments, size_t count)
{
    enum { FEW = 48 };
    if (count > FEW) {
        gsl_sort_ulong(moments, 1, count);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const moment moved = moments[i];
        size_t at = i;
        for (; at > 0 && moved < moments[at - 1]; at--)
            moments[at] = moments[at - 1];
        moments[at] = moved;
    }
}

bool timeline_revise(struct timeline *timeline, struct revision *revision, size_t words)
{
    size_t fresh = revision->moments.count, kept = 0;
    if (!VECTOR_RESERVE(timeline->moments, timeline->moments.count + fresh))
        return false;
    moment *moments = timeline->moments.items;
    for (size_t i = 0, count = timeline->moments.count; i < count; i++) {
        const moment old = moments[i];
        moments[kept] = old;
        kept += !set_has(revision->nodes, moment_node(old));
    }
    sort_moments(revision->moments.items, fresh);
    timeline->moments.count = kept + fresh;
    for (; fresh > 0; fresh--) {
        const moment latest = revision->moments.items[fresh - 1];
        for (; kept > 0 && moments[kept - 1] > latest; kept--)
            moments[kept - 1 + fresh] = moments[kept - 1];
        moments[kept - 1 + fresh] = latest;
    }
    revision->moments.count = 0;
    set_clear(revision->nodes, words);
    return true;
}

size_t timeline_count_by(const struct timeline *timeline, sim_time time)
{
    const moment last = moment_of(time, (1U << MOMENT_NODE_BITS) - 1);
    const moment *moments = timeline->moments.items;
    size_t low = 0, count = timeline->moments.count;
    if (count == 0)
        return 0;
    while (count > 1) {
        const size_t half = count / 2;
        low += moments[low + half - 1] <= last ? half : 0;
        count -= half;
    }
    return low + (moments[low] <= last);
}
