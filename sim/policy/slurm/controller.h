/* The state of slurmctld (src/slurmctld/controller.c), and the questions that both passes ask of it.
 *
 * Invariant: a job in the table is in exactly one state: not yet eligible, in the queue, or holding nodes. */
#ifndef POLICY_SLURM_CONTROLLER_H
#define POLICY_SLURM_CONTROLLER_H

#include "policy/slurm/acct_policy.h"
#include "policy/slurm/avail.h"
#include "policy/slurm/job_queue.h"
#include "policy/slurm/pass_timers.h"
#include "policy/slurm/pending_counts.h"
#include "policy/slurm/power_save.h"
#include "policy/slurm/preempt_order.h"
#include "policy/slurm/windows.h"

/* Of the check that kills jobs past their limit or grace, and launches those whose nodes are up. */
#define CHECK_PERIOD (30 * SIM_SECOND)

/* Starts zeroed, and must not move. */
struct controller {
    struct sim *sim;
    sim_time now;
    struct slurm_config config;
    struct account_tree accounts;
    struct acct_limits limits;
    struct pending_counts pending_counts;
    struct fair_tree tree;
    struct job_table jobs;
    struct job_queue queue;
    struct node_table nodes;
    struct avail_cache avail_cache;
    struct slurm_windows windows;
    struct power_save power;
    struct pass_timers pass_timers;
    struct preempt_order preemptable;

    uint32_t placed;                   /* jobs that hold nodes */
    uint32_t in_windows;               /* of those, the ones that name a window */
    uint64_t passes;                   /* of both kinds, so far */
    sim_time last_pass;                /* that had a job to try */
    bool ticks_matter;                 /* a priority tick can change what starts */
    bool windows_changed;              /* since the last decision */
    bool may_resume;                   /* a job has ended since suspended jobs were last looked at */
    VECTOR(struct sort_key) suspended; /* the id is the job */
    struct names tags;                 /* for wait causes; see pending.c */

    struct ordered_pool timer_pool;
    uint32_t timers;       /* an ordered set: when a job has to be looked at again */
    uint32_t timers_set;   /* keeps their keys apart */
    sim_node_word *usable; /* scratch for the functions below */
};

/* False once the run has been refused or has failed. Free it then too. */
bool controller_init(struct controller *controller, struct sim *sim, uint32_t most_cache_entries);
void controller_free(struct controller *controller);

/* Brings `now`, usage, the windows and the passes' timers up to the engine's time. Every hook begins with it. */
void controller_advance(struct controller *controller);

/* Has the job looked at again at `at`, whatever has become of it by then. Returns the timer, or ORDERED_EMPTY. */
uint32_t controller_set_timer(struct controller *controller, sim_job job, sim_time at);
void controller_cancel_timer(struct controller *controller, uint32_t timer);
sim_time controller_next_timer(const struct controller *controller);

/* Removes the first timer and returns it. It can still be compared until another is set. */
uint32_t controller_take_timer(struct controller *controller, sim_job *job);

/* The limit that keeps the job from starting now, or NULL. */
static inline const struct acct_limit *controller_limit(const struct controller *controller,
                                                        const struct slurm_job *job)
{
    return !job->limits || job->running_at_start ? NULL : acct_policy_passed(&controller->limits, job);
}

/* Whether so many of its nodes are down or cannot be had that it would not fit even with no job running. */
bool controller_lacks_nodes(struct controller *controller, const struct avail_bitmaps *avail,
                            const struct slurm_job *job);

/* Whether it fits within `allowed` now, or would if it preempted. */
bool controller_has_room(struct controller *controller, const struct avail_bitmaps *avail, const struct slurm_job *job,
                         const sim_node_word *allowed);

/* Whether some entry from the cursor on has room, limits allowing but whatever the passes reserve. */
bool controller_any_has_room(struct controller *controller, const size_t *cursor);

/* Without bf_licenses, both passes skip such a job, and reserve nothing for it. */
static inline bool controller_lacks_licenses(const struct controller *controller, const struct slurm_job *job)
{
    return sim_countable_count(controller->sim) && sim_job_lacks_countable(controller->sim, job->id) != SIM_NONE;
}

#endif
