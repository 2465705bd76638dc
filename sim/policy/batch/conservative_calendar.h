/* What is booked on one node over time. */
#ifndef POLICY_BATCH_CONSERVATIVE_CALENDAR_H
#define POLICY_BATCH_CONSERVATIVE_CALENDAR_H

#include "policy/batch/conservative_plan.h"

struct node_load {
    int32_t of[SIM_RESOURCES];
    int32_t jobs, exclusive_jobs;
};

struct calendar_entry {
    sim_time from;
    struct node_load load;
};

/* Starts zeroed. Each entry lasts until the next, from which it differs; the last has no load. */
struct calendar {
    VECTOR(struct calendar_entry) entries;
};

/* Books `tasks` tasks of the job, or takes them out if that is negative. What lies before `now` is forgotten. Returns
 * false when out of memory. */
bool calendar_book(struct calendar *calendar, const struct booking *booking, int32_t tasks, sim_time now);

/* What a node could give one job. */
struct node_offer {
    const struct calendar *calendar;
    int32_t capacity[SIM_RESOURCES];
    uint32_t most;     /* tasks, if the node were empty */
    uint32_t most_now; /* tasks until the load next changes: sums do not show how GPUs are divided */
    uint32_t node;
    uint32_t room;   /* tasks, throughout the period last asked about */
    sim_time better; /* no period that begins before this has more room; SIM_NEVER if none has */
};

/* Sets `room` and `better` for a period of `length` that begins at `start`, which is not before `now`. */
void offer_evaluate(struct node_offer *offer, const struct booking *booking, sim_time now, sim_time start,
                    sim_time length);

/* How much of the resource is not booked at that time. */
int32_t offer_left(const struct node_offer *offer, enum sim_resource resource, sim_time time);

#endif
