/* On a large cluster a job's records have left the cache by the time it ends. Fetching those of many jobs side by side
 * costs little more than waiting for one job's. Changes nothing in the run. */
#ifndef ENGINE_PREFETCH_H
#define ENGINE_PREFETCH_H

#include "base/prefetch.h"
#include "engine/state.h"

enum { PREFETCH_FROM_RUNNING = 4096, ARRIVALS_AHEAD = 8 };

/* Starts zeroed. */
struct prefetcher {
    sim_time until;  /* jobs that end before this have been fetched */
    sim_time window; /* how far it looks ahead */
};

void prefetch_next_batch(struct prefetcher *prefetcher, const struct sim *sim);

/* Call before each instant. */
static inline void prefetch_ending_jobs(struct prefetcher *prefetcher, const struct sim *sim)
{
    if (sim->running >= PREFETCH_FROM_RUNNING && sim->now >= prefetcher->until)
        prefetch_next_batch(prefetcher, sim);
}

/* Call before each arrival. */
ONLY_PREFETCHES void prefetch_arriving_job(const struct sim *sim)
{
    if (sim->running < PREFETCH_FROM_RUNNING || sim->job_count - sim->arrived <= ARRIVALS_AHEAD)
        return;
    const uint32_t request = sim->jobs[sim->arrived + ARRIVALS_AHEAD].request;
    __builtin_prefetch(&sim->requests[request]);
    __builtin_prefetch(&sim->records->requests[request]);
}

#endif
