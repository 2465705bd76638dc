/* The backfill pass: every waiting job that it reaches starts, or reserves whole nodes for later. It is
 * _attempt_backfill() in src/plugins/sched/backfill/backfill.c.
 *
 * Reservations matter only to jobs that could start, and the plan is thrown away after each pass. So they are made only
 * once such a job turns up behind them, and only until they have blocked it.
 * Invariant: a job starts only after every job ahead of it has had its reservation. */
#ifndef POLICY_SLURM_BACKFILL_H
#define POLICY_SLURM_BACKFILL_H

#include "policy/slurm/backfill_plan.h"
#include "policy/slurm/preempt.h"
#include "policy/slurm/refusals.h"

/* How many jobs of a user, partition or association a pass has tried. */
struct try_count {
    uint64_t pass;
    int64_t jobs;
};

struct backfill {
    struct controller *controller;
    struct preemption *preemption;
    struct backfill_plan planner;
    job_queue_cursor cursor;
    struct refusals refusals; /* since the pass last started a job */
    sim_node_word *allowed;

    int64_t tested;
    struct try_count *by_user, *by_partition, *by_association;
    struct try_count *by_user_and_partition; /* NULL without bf_max_job_user_part */
    VECTOR(struct slurm_job *) reached;      /* that do not start */
    size_t planned;                          /* of those */
    bool room_ahead; /* the pass goes on without asking whether any job further on could start */
};

/* False once the run has failed. */
bool backfill_init(struct backfill *backfill, struct controller *controller, struct preemption *preemption);
void backfill_free(struct backfill *backfill);

void backfill_run(struct backfill *backfill);

/* What a pass would make of a queued job if it ran now and started nothing. */
struct backfill_verdict {
    bool reached;

    bool fits;                          /* now, and clear of every reservation */
    sim_time start;                     /* of its reservation, or SIM_NEVER */
    const struct slurm_job *blocked_by; /* if it fits but for reservations: the job whose one leaves too few nodes */
    sim_time blocked_from;
};
struct backfill_verdict backfill_verdict(struct backfill *backfill, struct slurm_job *job);

#endif
