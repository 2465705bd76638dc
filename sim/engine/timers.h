/* The things that are due, earliest first. A timer is never taken back: its owner ignores one that is out of date. */
#ifndef ENGINE_TIMERS_H
#define ENGINE_TIMERS_H

#include "base/vector.h"
#include "simcluster/types.h"

/* Within an instant they fire in this order, and then by subject. */
enum timer_kind {
    TIMER_JOB_END,
    TIMER_SUPPLY_STEP, /* of a type */
    TIMER_SHORTAGE,
    TIMER_REPAIR, /* of a node, as are the next four */
    TIMER_FAILURE,
    TIMER_INTERRUPTION,
    TIMER_NODE_END,
    TIMER_NODE_READY,
    TIMER_LAUNCH, /* of a job */
    TIMER_IDLE,
    TIMER_FALLBACK, /* of a nodeset */
    TIMER_EVENT,
};

struct timer {
    sim_time at;
    uint64_t what; /* the kind, then the subject */
};

/* A binary heap. Starts zeroed. */
typedef VECTOR(struct timer) timer_heap;

static inline enum timer_kind timer_kind(struct timer timer)
{
    return (enum timer_kind)(timer.what >> 32);
}

static inline uint32_t timer_subject(struct timer timer)
{
    return (uint32_t)timer.what;
}

static inline sim_time timers_next(const timer_heap *heap)
{
    return heap->count ? heap->items[0].at : SIM_NEVER;
}

/* False when out of memory. */
bool timers_add(timer_heap *heap, sim_time at, enum timer_kind kind, uint32_t subject);

/* There must be one. */
struct timer timers_take(timer_heap *heap);

#endif
