/* Backfill's search for the time and nodes that it reserves for one job: the TRY_LATER loop of _attempt_backfill() in
 * src/plugins/sched/backfill/backfill.c.
 *
 * Invariant: no node is in two reservations at one moment. */
#ifndef POLICY_SLURM_BACKFILL_PLAN_H
#define POLICY_SLURM_BACKFILL_PLAN_H

#include "policy/slurm/controller.h"
#include "policy/slurm/node_space.h"

/* What a try at one step of the plan has found: so few nodes have room for the class by the deadline and are
 * unreserved. More reservations only lower that, so later tries of the pass can often be ruled out at a glance. */
struct known_shortage {
    uint64_t pass, changes; /* those of the controller and of the nodes, when it was found */
    sim_time deadline;
    size_t openings; /* by then */
    struct unreserved_nodes nodes;
    uint32_t task_class;
};

/* It has no padding. */
struct failed_search {
    sim_time span;
    uint64_t changes; /* of the nodes */
    uint32_t task_class, tasks;
};

struct backfill_plan {
    struct controller *controller;
    struct node_space plan;
    VECTOR(struct known_shortage) shortages; /* a few for each record's number */
    struct failed_search failures[16];       /* some since the last reservation */
    uint32_t failure_count;
    uint32_t *reservations; /* by partition */
    sim_node_word *among, *allowed;
    bool overflowed; /* a reservation was due when node_space was full, which ends the pass */
};

struct backfill_reservation {
    sim_time start;             /* SIM_NEVER if the job got none */
    sim_time from;              /* the same, as rounded in the plan */
    const sim_node_word *nodes; /* valid until nodes are next selected */
};

/* Both give false once the run has failed. */
bool backfill_plan_init(struct backfill_plan *planner, struct controller *controller);
bool backfill_plan_begin(struct backfill_plan *planner);

void backfill_plan_free(struct backfill_plan *planner);

/* The nodes on which the job could run from now to its limit without meeting a reservation or a window. */
void backfill_plan_allowed_now(struct backfill_plan *planner, const struct avail_bitmaps *avail,
                               const struct slurm_job *job, sim_node_word *allowed);

/* Why an entry gets no reservation, whatever the nodes do. */
enum reservation_bar {
    RESERVATION_ALLOWED,
    RESERVATION_NO_RESERVE,
    RESERVATION_PARTITION_FULL,
    RESERVATION_ONE_PER_JOB,
    RESERVATION_ARRAY_FULL
};
enum reservation_bar backfill_plan_bar(const struct backfill_plan *planner, const struct slurm_job *job);

struct backfill_reservation backfill_plan_reserve(struct backfill_plan *planner, struct slurm_job *job);

#endif
