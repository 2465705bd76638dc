/* The way out of eviction loops. A span is the time from one arrival or completion to the next; a job that is evicted
 * three times in one is shielded for the rest of it.
 *
 * On a large cluster that is not enough. A loop then goes through every borrowed job, the work that they lose keeps the
 * cluster full, and so each span brings the next loop. After such a storm, one eviction shields a job for good. */
#ifndef POLICY_QUOTA_LOOPS_H
#define POLICY_QUOTA_LOOPS_H

#include "policy/quota/holdings.h"

struct sim;

struct past_eviction {
    sim_job victim, by;
};

struct loops {
    uint8_t *counts;                        /* by job: its evictions in this span */
    VECTOR(struct past_eviction) evictions; /* in this span */
    bool looped;                            /* in this span */
    uint64_t excess;      /* the most by which evictions outnumber spans over any stretch that ends now */
    uint64_t storm_limit; /* the excess at which a loop is a storm; 0 if none is */
};

enum { LOOP_EVICTIONS = 3 };

/* Counts and reports a loop or a storm if this eviction makes one. Returns false when out of memory. */
bool loops_note_eviction(struct loops *loops, struct sim *sim, sim_job victim, sim_job by);

static inline bool loops_shield(const struct loops *loops, sim_job job)
{
    return loops->looped && loops->counts[job] >= LOOP_EVICTIONS;
}

/* `holdings` is by job. */
static inline void loops_end_span(struct loops *loops, struct holding *const *holdings)
{
    while (loops->evictions.count) {
        const sim_job victim = loops->evictions.items[--loops->evictions.count].victim;
        loops->counts[victim] = 0;
        if (holdings[victim])
            holdings[victim]->shielded = false;
    }
    loops->looped = false;
    loops->excess -= loops->excess > 0;
}

/* At the end of a run, tells of the loops that were not reported one by one. */
void loops_sum_up(struct sim *sim);

#endif
