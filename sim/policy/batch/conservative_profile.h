/* A node's availability profile: what is reserved on it over time, and the room that this and its running jobs leave.
 *
 * Only reservations are stored here. The running jobs are read from the engine's table of occupants. */
#ifndef POLICY_BATCH_CONSERVATIVE_PROFILE_H
#define POLICY_BATCH_CONSERVATIVE_PROFILE_H

#include "policy/batch/conservative_plan.h"

struct reserved_load {
    int32_t of[SIM_RESOURCES];
    int32_t jobs, exclusive_jobs;
    uint32_t counted_jobs; /* the sum of the numbers of those that ask for countables, so that steps differ by them */
};

/* The part on one node of a reservation that asks for countables. */
struct counted_reservation {
    const struct booking *booking;
    int32_t tasks;
};

struct profile_step {
    sim_time from;
    struct reserved_load load;
};

/* Starts zeroed. Each step lasts until the next, from which it differs; the last has no load. */
struct node_profile {
    VECTOR(struct profile_step) steps;
    VECTOR(struct counted_reservation) counted;
};

/* Reserves room for `tasks` tasks of the job, or gives it up if that is negative. What lies before `now` is forgotten.
 * Returns false when out of memory. */
bool profile_reserve(struct node_profile *profile, const struct booking *booking, int32_t tasks, sim_time now);

/* One job's search for room. */
struct room_search {
    struct sim *sim;
    const struct sim_occupancy *occupancy; /* its end keys are times */
    const struct booking *booking;
    sim_time now, length;
    sim_time closes; /* the end of the window that the job names, which ends the job too; or SIM_NEVER */
};

/* When the job would end if it started then. */
static inline sim_time search_end(const struct room_search *search, sim_time start)
{
    return start + search->length < search->closes ? start + search->length : search->closes;
}

/* What a node could give that job. */
struct node_offer {
    const struct node_profile *profile;
    const int32_t *capacity; /* SIM_RESOURCES amounts */
    uint32_t most;           /* tasks, if the node were empty */
    uint32_t most_now;       /* tasks until the load next changes: sums do not show how GPUs are divided */
    uint32_t node;
    uint32_t room;   /* tasks, throughout the period last asked about */
    sim_time better; /* no period that begins before this has more room; SIM_NEVER if none has */
};

/* Sets `room` and `better` for the period that begins at `start`, which is not in the past. */
void offer_evaluate(struct node_offer *offer, const struct room_search *search, sim_time start);

/* Fills in the SIM_BASIC_RESOURCES amounts that are neither held nor reserved at that time. */
void offer_free_at(const struct node_offer *offer, const struct room_search *search, sim_time time, int32_t free[]);

/* When a node has enough of one resource for a task, as far as that tells whether a job of some length has room. */
struct gap_summary {
    sim_time first;     /* when the first gap begins */
    sim_time longest;   /* of the gaps that end */
    sim_time open_from; /* when the last one begins, which does not */
};

/* The resource that a task is most likely to lack, and how much of it the task needs. */
struct leading_need {
    enum sim_resource resource;
    int32_t amount; /* INT32_MAX for a task that needs an empty node */
};

static inline struct leading_need leading_need_of(const struct booking *booking)
{
    const enum sim_resource resource = booking->tasks.each[SIM_GPU] ? SIM_GPU : SIM_CPU;
    return (struct leading_need){resource, booking->tasks.exclusive ? INT32_MAX : booking->tasks.each[resource]};
}

/* The summary holds for every job with the leading need of the search's. It needs the offer's profile, capacity and
 * node. */
struct gap_summary offer_summarize(const struct node_offer *offer, const struct room_search *search);

/* No period of that length that begins earlier has room. */
static inline sim_time gap_earliest_start(const struct gap_summary *gaps, sim_time length)
{
    return gaps->longest >= length ? gaps->first : gaps->open_from;
}

#endif
