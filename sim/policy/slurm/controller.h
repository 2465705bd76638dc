/* The controller's state, and the steps in a job's life that both passes share. */
#ifndef POLICY_SLURM_CONTROLLER_H
#define POLICY_SLURM_CONTROLLER_H

#include "policy/slurm/choice.h"
#include "policy/slurm/clock.h"
#include "policy/slurm/power.h"
#include "policy/slurm/queue.h"

/* Starts zeroed, and must not move. */
struct controller {
    struct sim *sim;
    sim_time now;
    struct slurm_config config;
    struct account_tree accounts;
    struct limits limits;
    struct fair_tree tree;
    struct jobs jobs;
    struct queue queue;
    struct nodes nodes;
    struct outlook outlook;
    struct chooser chooser;
    struct power power;
    struct clock clock;

    uint32_t placed; /* jobs that hold nodes */
    struct ordered_pool timer_pool;
    uint32_t timers;     /* an ordered set: when a job becomes eligible, or may preempt again */
    uint32_t timers_set; /* keeps their keys apart */
    node_word *usable;   /* scratch for the functions below */
};

/* False once the run has been refused or has failed. Free it then too. */
bool controller_init(struct controller *controller, struct sim *sim);
void controller_free(struct controller *controller);

/* Brings `now`, usage and the clock up to the engine's time. Every hook begins with it. */
void controller_advance(struct controller *controller);

void controller_submit(struct controller *controller, sim_job id);
void controller_launch(struct controller *controller, struct slurm_job *job);
void controller_release(struct controller *controller, struct slurm_job *job);

/* Tells backfill when a job that holds nodes is now expected to end. */
void controller_expect_end(struct controller *controller, struct slurm_job *job, sim_time end);

/* Has the passes look at a waiting job again at `at`. */
void controller_set_timer(struct controller *controller, const struct slurm_job *job, sim_time at);
void controller_fire_timers(struct controller *controller);
sim_time controller_next_timer(const struct controller *controller);

/* The cap that keeps the job from starting now, or NULL. */
static inline const struct cap *controller_limit(const struct controller *controller, const struct slurm_job *job)
{
    return job->caps.count == 0 || job->inherited
               ? NULL
               : limits_passed(&controller->limits, job->caps, &job->profile->wanted);
}

/* Whether so many of its nodes are down or cannot be had that it would not fit even with no job running. */
bool controller_lacks_nodes(struct controller *controller, const struct view *view, const struct slurm_job *job);

/* Whether it fits within `allowed` now, or would if it preempted. */
bool controller_has_room(struct controller *controller, const struct view *view, const struct slurm_job *job,
                         const node_word *allowed);

/* Starts the job if it fits within `allowed`. The cursor is that of the pass, which has just given the job. */
bool controller_start(struct controller *controller, const struct view *view, struct slurm_job *job,
                      const node_word *allowed, queue_cursor cursor);

#endif
