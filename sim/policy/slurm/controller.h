/* The state of slurmctld (src/slurmctld/controller.c), and the steps in a job's life that both passes share
 * (src/slurmctld/job_mgr.c, and select_nodes() in node_scheduler.c).
 *
 * Invariant: a job in the table is in exactly one state: not yet eligible, in the queue, or holding nodes. */
#ifndef POLICY_SLURM_CONTROLLER_H
#define POLICY_SLURM_CONTROLLER_H

#include "policy/slurm/avail.h"
#include "policy/slurm/job_queue.h"
#include "policy/slurm/pass_timers.h"
#include "policy/slurm/power_save.h"

/* Starts zeroed, and must not move. */
struct controller {
    struct sim *sim;
    sim_time now;
    struct slurm_config config;
    struct account_tree accounts;
    struct acct_policy limits;
    struct fair_tree tree;
    struct job_table jobs;
    struct job_queue queue;
    struct node_table nodes;
    struct avail_cache avail_cache;

    struct power_save power;
    struct pass_timers pass_timers;

    uint32_t placed; /* jobs that hold nodes */
    struct ordered_pool timer_pool;
    uint32_t timers;       /* an ordered set: when a job becomes eligible, or may preempt again */
    uint32_t timers_set;   /* keeps their keys apart */
    sim_node_word *usable; /* scratch for the functions below */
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
static inline const struct acct_limit *controller_limit(const struct controller *controller,
                                                        const struct slurm_job *job)
{
    return job->caps.count == 0 || job->running_at_start
               ? NULL
               : acct_policy_passed(&controller->limits, job->caps, &job->details->wanted);
}

/* Whether so many of its nodes are down or cannot be had that it would not fit even with no job running. */
bool controller_lacks_nodes(struct controller *controller, const struct avail_bitmaps *avail,
                            const struct slurm_job *job);

/* Whether it fits within `allowed` now, or would if it preempted. */
bool controller_has_room(struct controller *controller, const struct avail_bitmaps *avail, const struct slurm_job *job,
                         const sim_node_word *allowed);

/* Starts the job if it fits within `allowed`. The cursor is that of the pass, which has just given the job. */
bool controller_start(struct controller *controller, const struct avail_bitmaps *avail, struct slurm_job *job,
                      const sim_node_word *allowed, job_queue_cursor cursor);

#endif
