#include "engine/timers.h"

enum {
    ALL_SOON_UP_TO = 8192, /* timers */
    SAMPLES = 256,
    SOON_SAMPLES = 16, /* that share of the timers goes into the heap */
};

/* Without branches, since which of two timers comes first cannot be predicted. */
static bool earlier(struct timer a, struct timer b)
{
    return a.at < b.at + (a.what < b.what);
}

static void sift_up(struct timer *items, size_t hole, struct timer timer)
{
    for (; hole && earlier(timer, items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        items[hole] = items[(hole - 1) / 2];
    items[hole] = timer;
}

static int by_time(const void *left, const void *right)
{
    const sim_time a = *(const sim_time *)left, b = *(const sim_time *)right;
    return (a > b) - (a < b);
}

static sim_time choose_horizon(const struct timers *timers)
{
    if (timers->all.count <= ALL_SOON_UP_TO)
        return INT64_MAX;
    sim_time samples[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        samples[i] = timers->all.items[i * timers->all.count / SAMPLES].at;
    qsort(samples, SAMPLES, sizeof *samples, by_time);
    return samples[SOON_SAMPLES];
}

/* Moves a timer from behind the heap into it, if it is soon. */
static void admit(struct timers *timers, size_t place)
{
    struct timer *items = timers->all.items;
    const struct timer timer = items[place];
    if (timer.at > timers->horizon)
        return;
    items[place] = items[timers->soon];
    sift_up(items, timers->soon++, timer);
}

static void split(struct timers *timers)
{
    timers->horizon = choose_horizon(timers);
    timers->soon = 0;
    for (size_t place = 0; place < timers->all.count; place++)
        admit(timers, place);
    timers->crowded = ALL_SOON_UP_TO + 2 * timers->soon;
}

bool timers_add(struct timers *timers, sim_time at, enum timer_kind kind, uint32_t subject)
{
    if (!VECTOR_PUSH(timers->all, (struct timer){at, (uint64_t)kind << 32 | subject}))
        return false;
    if (timers->soon < timers->crowded)
        admit(timers, timers->all.count - 1);
    else
        split(timers);
    return true;
}

struct timer timers_take(struct timers *timers)
{
    struct timer *items = timers->all.items;
    const struct timer first = items[0];
    const size_t count = --timers->soon;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += earlier(items[child + 1], items[child]);
        if (child == count)
            break;
        items[hole] = items[child];
        hole = child;
    }
    sift_up(items, hole, items[count]);
    items[count] = items[--timers->all.count];
    if (!count)
        split(timers);
    return first;
}
