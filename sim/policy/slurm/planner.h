/* Backfill's search for the time and nodes that it reserves for one job. */
#ifndef POLICY_SLURM_PLANNER_H
#define POLICY_SLURM_PLANNER_H

#include "policy/slurm/controller.h"
#include "policy/slurm/plan.h"

struct planner {
    struct controller *controller;
    struct plan plan;
    uint32_t *reservations; /* by partition */
    node_word *allowed;
};

/* Its nodes are the chooser's latest choice. */
struct reservation {
    sim_time start; /* SIM_NEVER if the job got none */
    sim_time from;  /* the same, as rounded in the plan */
};

/* Both give false once the run has failed. */
bool planner_init(struct planner *planner, struct controller *controller);
bool planner_begin(struct planner *planner);

void planner_free(struct planner *planner);

/* The nodes on which the job could run from now to its limit without meeting a reservation. */
void planner_allowed_now(struct planner *planner, const struct view *view, const struct slurm_job *job,
                         node_word *allowed);

/* Whether the job's partition has had all the reservations that bf_job_part_count_reserve allows. */
bool planner_is_full(const struct planner *planner, const struct slurm_job *job);

struct reservation planner_reserve(struct planner *planner, const struct slurm_job *job);

#endif
