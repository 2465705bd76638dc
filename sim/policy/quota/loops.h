/* Eviction loops and storms. In Kueue a preemptor has no claim on the room that it frees (pkg/scheduler/scheduler.go),
 * so the same jobs can be admitted and evicted without end.
 *
 * A span is the time from one arrival or completion to the next. A job that is evicted three times in one span makes a
 * loop, and is shielded from preemption for the rest of the span, so that the instant can end. Under real timing the
 * shield counts and lasts only while the clock stands still.
 *
 * Invariant: the shield is the only decision made here. A storm changes none; it ends the run. */
#ifndef POLICY_QUOTA_LOOPS_H
#define POLICY_QUOTA_LOOPS_H

#include "base/vector.h"
#include "simcluster/types.h"

enum { LOOP_EVICTIONS = 3 };

struct eviction_counts {
    uint8_t *by_job;         /* up to LOOP_EVICTIONS */
    VECTOR(sim_job) victims; /* those whose count is not 0 */
};

struct eviction_loops {
    struct eviction_counts in_span;
    struct eviction_counts in_instant; /* kept only under real timing */
    const uint8_t *shielding;          /* the counts of one of those */
    bool looped;                       /* in this span */
    uint64_t storm_meter;
};

struct quota_run;

/* Memory is the run's. Returns false when out of it. */
bool loops_open(struct quota_run *run);

/* Counts the eviction, and reports a loop or a storm if it makes one. */
void loops_note_eviction(struct quota_run *run, sim_job victim, sim_job by);

/* A job has arrived or completed. */
void loops_end_span(struct quota_run *run);

/* The clock has moved. */
void loops_end_instant(struct quota_run *run);

static inline bool loops_shield(const struct eviction_loops *loops, sim_job job)
{
    return loops->looped && loops->shielding[job] >= LOOP_EVICTIONS;
}

#endif
