/* A walk through the recorded schedule, which notes every five minutes whether jobs waited although they could start.
 *
 * The engine plays the record: each job is placed at its recorded start, so partitions, types, fragmentation and the
 * scenario's own events and reservations all count. The run is only looked at. It is never a result.
 *
 * A job is *evidence* if it has waited a step, its user is under the limits, and the scenario's own policy would have
 * started it by now. Such a job *fits* if it could be placed. It is *startable* if it would also end, by its limit,
 * before the smallest waiting job that lacks room could start: backfilling in any order would have started it. */
#ifndef STUDY_CALIBRATE_WALK_H
#define STUDY_CALIBRATE_WALK_H

#include "engine/run.h"
#include "study/calibrate/pools.h"

#define WALK_STEP (300 * SIM_SECOND)
#define WALK_DAY (24 * SIM_HOUR)

/* One pool at the beginning of one step. "Shared" means by two users, where the trace tells users apart. */
struct walk_sample {
    sim_time first_start; /* the step's first recorded start, or SIM_NEVER */
    float busy, peak;     /* the share in use at its beginning, and the most during it */
    uint32_t startable;   /* jobs */
    uint32_t released;    /* those of them that are 30 minutes old, and start within 15 minutes of the step's end */
    bool fitting_shared, startable_shared, released_shared;
};

/* A recorded start, with the end that its limit allowed and its share of the pool. */
struct walk_start {
    sim_time start, limit_end;
    float share;
    uint32_t pool;
};

struct walk {
    struct node_pools pools;
    size_t steps;                     /* they reach past the last recorded start */
    struct walk_sample *samples;      /* by pool, then by step */
    VECTOR(struct walk_start) starts; /* by time */
    sim_time *last_startable;         /* by job; -1 if it never was */
    struct arena arena;
};

/* `replay` is a run of the same variant and trace, which must have recorded waits. Free it after a failure too. */
bool walk_record(struct walk *walk, const struct variant *variant, const struct trace *trace,
                 const struct records *replay, struct error *error);
void walk_free(struct walk *walk);

static inline const struct walk_sample *walk_samples(const struct walk *walk, uint32_t pool)
{
    return walk->samples + pool * walk->steps;
}

/* SIM_NEVER if the trace does not record one. */
sim_time recorded_start(const struct trace *trace, sim_job job);

#endif
