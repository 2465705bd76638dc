/* With many teams, a team's state has left the cache by the time its next job comes. Changes nothing in the run. */
#ifndef POLICY_QUOTA_PREFETCH_H
#define POLICY_QUOTA_PREFETCH_H

#include "base/prefetch.h"
#include "policy/quota/state.h"

enum { PREFETCH_FROM_TEAMS = 256, PREFETCHED_BANDS = 4, JOBS_AHEAD = 4 };

/* Call at each arrival. The nearer a coming job is, the more pointers are followed for it. */
ONLY_PREFETCHES void prefetch_coming_jobs(const struct quota_run *run, sim_job job)
{
    if (run->hierarchy->team_count < PREFETCH_FROM_TEAMS || sim_job_count(run->sim) - job <= JOBS_AHEAD)
        return;
    const struct job *jobs = &run->jobs[job];
    __builtin_prefetch(&run->classes[jobs[JOBS_AHEAD].request]);
    const struct job_class *far = run->classes[jobs[3].request], *near = run->classes[jobs[2].request],
                           *next = run->classes[jobs[1].request];
    if (far)
        prefetch_bytes(far, sizeof *far + CACHE_LINE_BYTES);
    if (near) {
        prefetch_bytes(&run->teams[near->team], sizeof(struct team_state));
        __builtin_prefetch(shelf_at(run, near->team, 0));
        __builtin_prefetch(near->jobs.items);
    }
    if (next && run->books.flavor_count) {
        const struct shelf *shelf = shelf_at(run, next->team, 0);
        const size_t bands = shelf->bands.count < PREFETCHED_BANDS ? shelf->bands.count : PREFETCHED_BANDS;
        prefetch_bytes(shelf->bands.items, bands * sizeof(struct band));
        __builtin_prefetch(run->teams[next->team].member);
        __builtin_prefetch(&run->teams[next->team].rules->preempt_tries_next_type);
    }
}

#endif
