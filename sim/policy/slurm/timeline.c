#include "policy/slurm/timeline.h"

static int compare_moments(const void *left, const void *right)
{
    const struct moment *a = left, *b = right;
    return (a->when > b->when) - (a->when < b->when);
}

static void sort_moments(struct moment *moments, size_t count)
{
    enum { FEW = 48 };
    if (count > FEW) {
        qsort(moments, count, sizeof *moments, compare_moments);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const struct moment moved = moments[i];
        size_t at = i;
        for (; at > 0 && moved.when < moments[at - 1].when; at--)
            moments[at] = moments[at - 1];
        moments[at] = moved;
    }
}

bool timeline_revise(struct timeline *timeline, struct revision *revision, size_t words)
{
    size_t fresh = revision->moments.count, kept = 0;
    if (!VECTOR_RESERVE(timeline->moments, timeline->moments.count + fresh))
        return false;
    struct moment *moments = timeline->moments.items;
    for (size_t i = 0, count = timeline->moments.count; i < count; i++) {
        const struct moment old = moments[i];
        moments[kept] = old;
        kept += !set_has(revision->nodes, old.node);
    }
    sort_moments(revision->moments.items, fresh);
    timeline->moments.count = kept + fresh;
    for (; fresh > 0; fresh--) {
        const struct moment latest = revision->moments.items[fresh - 1];
        for (; kept > 0 && moments[kept - 1].when > latest.when; kept--)
            moments[kept - 1 + fresh] = moments[kept - 1];
        moments[kept - 1 + fresh] = latest;
    }
    revision->moments.count = 0;
    set_clear(revision->nodes, words);
    return true;
}

size_t timeline_count_by(const struct timeline *timeline, departure when)
{
    const struct moment *moments = timeline->moments.items;
    size_t low = 0, count = timeline->moments.count;
    if (count == 0)
        return 0;
    while (count > 1) {
        const size_t half = count / 2;
        low += moments[low + half - 1].when <= when ? half : 0;
        count -= half;
    }
    return low + (moments[low].when <= when);
}
