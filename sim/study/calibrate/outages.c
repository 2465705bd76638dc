/* An outage is a stretch with no start in which jobs were startable, and which ended by letting several of them go at
 * once. Without that last test, jobs that their owners held would pass for outages. */
#include "study/calibrate/downtime.h"

enum { FEWEST_STARTABLE_STEPS = 6, FEWEST_EMPTY_STEPS = 6 };

/* A pool with no more than this share in use counts as empty. */
static const double EMPTY_SHARE = 0.05;

static size_t starts_before(const struct walk *walk, sim_time time)
{
    size_t low = 0, high = walk->starts.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (walk->starts.items[middle].start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Whether the scheduler seems to have known of a stop at that time: hardly a recent job's limit reached past it. */
static bool limits_respect(const struct walk *walk, uint32_t pool, sim_time time)
{
    double reaching = 0;
    for (size_t i = starts_before(walk, time - MAINTENANCE_NOTICE); i < walk->starts.count; i++) {
        const struct walk_start *start = &walk->starts.items[i];
        if (start->start >= time || reaching > EMPTY_SHARE)
            break;
        reaching += start->pool == pool && start->limit_end > time ? start->share : 0;
    }
    return reaching <= EMPTY_SHARE;
}

static sim_time find_announcement(const struct walk *walk, const struct inferred_outage *outage, size_t first,
                                  size_t end)
{
    const struct walk_sample *samples = walk_samples(walk, outage->pool);
    size_t empty = 0;
    for (size_t step = first; step < end; step++)
        empty += samples[step].busy <= EMPTY_SHARE;
    for (size_t step = first; empty >= FEWEST_EMPTY_STEPS && step < end; step++)
        if (samples[step].busy <= EMPTY_SHARE && limits_respect(walk, outage->pool, (sim_time)step * WALK_STEP))
            return (sim_time)step * WALK_STEP;
    return outage->to;
}

/* The steps from `first` to before `end` have no start, and `end` has one. */
static bool judge_stretch(struct downtime *downtime, const struct walk *walk, uint32_t pool, size_t first, size_t end)
{
    const struct walk_sample *samples = walk_samples(walk, pool);
    while (first < end && !samples[first].startable)
        first++;
    struct inferred_outage outage = {.pool = pool, .from = (sim_time)first * WALK_STEP, .to = samples[end].first_start};
    size_t startable_steps = 0;
    for (size_t step = first; step < end; step++) {
        startable_steps += samples[step].startable > 0;
        outage.startable = samples[step].startable > outage.startable ? samples[step].startable : outage.startable;
    }
    if (startable_steps < FEWEST_STARTABLE_STEPS || !samples[end - 1].released_shared)
        return true;
    outage.released = samples[end - 1].released;
    outage.announced_from = find_announcement(walk, &outage, first, end);
    return VECTOR_PUSH(downtime->outages, outage);
}

bool find_outages(struct downtime *downtime, const struct walk *walk, uint32_t pool)
{
    const struct walk_sample *samples = walk_samples(walk, pool);
    for (size_t first = 0, step = 0; step < walk->steps; step++) {
        if (samples[step].first_start == SIM_NEVER)
            continue;
        if (!judge_stretch(downtime, walk, pool, first, step))
            return false;
        first = step + 1;
    }
    return true;
}
