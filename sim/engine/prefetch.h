/* On a large cluster a job's records have left the cache by the time it ends. Each call fetches one more link of the
 * chain from the next timers to their jobs' nodes, so make them in this order, with other work in between. */
#ifndef ENGINE_PREFETCH_H
#define ENGINE_PREFETCH_H

#include "engine/state.h"

enum { PREFETCH_FROM_RUNNING = 4096, CACHE_LINE_BYTES = 64 };

/* The job that the timer at that place in the heap would end, if it is worth fetching; else SIM_NONE. */
static inline sim_job job_to_prefetch(const struct sim *sim, size_t place)
{
    if (sim->running < PREFETCH_FROM_RUNNING || place >= sim->timers.count)
        return SIM_NONE;
    const struct timer timer = sim->timers.items[place];
    return timer_kind(timer) == TIMER_JOB_END ? timer_subject(timer) : SIM_NONE;
}

static inline const struct attempt *attempt_to_prefetch(const struct sim *sim)
{
    const sim_job job = job_to_prefetch(sim, 0);
    return job == SIM_NONE ? NULL : attempt_of(sim, job);
}

/* Always inlined, since GCC drops a call that does nothing but prefetch. */
__attribute__((always_inline)) static inline void prefetch_attempts(const struct sim *sim)
{
    const char *attempt = (const char *)attempt_to_prefetch(sim);
    for (size_t offset = 0; attempt && offset < sizeof(struct attempt); offset += CACHE_LINE_BYTES)
        __builtin_prefetch(attempt + offset);
    for (size_t place = 1; place <= 2; place++) {
        const sim_job job = job_to_prefetch(sim, place);
        if (job == SIM_NONE)
            continue;
        __builtin_prefetch(&sim->attempt_of[job]);
        __builtin_prefetch(&sim->fates[job]);
        __builtin_prefetch(&sim->jobs[job]);
    }
}

__attribute__((always_inline)) static inline void prefetch_holdings(const struct sim *sim)
{
    const struct attempt *attempt = attempt_to_prefetch(sim);
    if (!attempt)
        return;
    __builtin_prefetch(attempt->held.items);
    __builtin_prefetch(attempt->uses.items);
}

__attribute__((always_inline)) static inline void prefetch_nodes(const struct sim *sim)
{
    const struct attempt *attempt = attempt_to_prefetch(sim);
    if (!attempt || !attempt->held.count)
        return;
    __builtin_prefetch(&sim->cluster.stock.nodes[attempt->held.items[0].first]);
    __builtin_prefetch(&sim->cluster.item_of[attempt->held.items[0].first]);
}

#endif
