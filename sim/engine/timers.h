/* The things that are due, earliest first. A timer is never taken back: its owner ignores one that is out of date. */
#ifndef ENGINE_TIMERS_H
#define ENGINE_TIMERS_H

#include "base/vector.h"
#include "simcluster/types.h"

/* Within an instant they fire in this order, and then by subject. */
enum timer_kind {
    TIMER_JOB_END,
    TIMER_SERVICE,     /* of a nodeset: its start or end */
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
    TIMER_CANCEL, /* of a job */
    TIMER_WINDOW,
    TIMER_BEGIN,    /* of a job */
    TIMER_PATIENCE, /* of a job */
};

struct timer {
    sim_time at;
    uint64_t what; /* the kind, then the subject */
};

/* The soonest timers are a binary heap, which stays small enough for the cache; the others follow it unsorted. Starts
 * zeroed; free `all`. */
struct timers {
    VECTOR(struct timer) all;
    size_t soon;      /* how many are in the heap; 0 only if there are none at all */
    size_t crowded;   /* the heap's size at which it is split again */
    sim_time horizon; /* no timer in the heap is later, and every other is */
};

static inline enum timer_kind timer_kind(struct timer timer)
{
    return (enum timer_kind)(timer.what >> 32);
}

static inline uint32_t timer_subject(struct timer timer)
{
    return (uint32_t)timer.what;
}

static inline sim_time timers_next(const struct timers *timers)
{
    return timers->soon ? timers->all.items[0].at : SIM_NEVER;
}

/* False when out of memory. */
bool timers_add(struct timers *timers, sim_time at, enum timer_kind kind, uint32_t subject);

/* There must be one. */
struct timer timers_take(struct timers *timers);

#endif
