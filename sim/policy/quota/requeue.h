/* When inadmissible workloads become active again (pkg/cache/queue/inadmissible_workloads.go). Kueue requeues those of
 * a whole cohort tree when a workload in it gives up its quota. An arrival or an admission requeues nothing.
 *
 * Invariant: a team with an active class is in quota_run.active, unless it skips all its classes (see skip.h). A team
 * with waiting jobs is in one of its tree's two lists, unless its own limits rule all of them out. */
#ifndef POLICY_QUOTA_REQUEUE_H
#define POLICY_QUOTA_REQUEUE_H

#include "policy/quota/state.h"

/* At once. */
void requeue_inadmissible(struct quota_run *run, struct cohort_tree *tree);
void requeue_all_inadmissible(struct quota_run *run);

/* A job of the team has given up its quota. Under real timing the requeue comes a second later. */
void requeue_after_release(struct quota_run *run, struct cluster_queue *team);

/* Puts a job into its team's queue, or takes it out without admitting it. */
void enqueue_job(struct quota_run *run, struct queued_job job);
void dequeue_job(struct quota_run *run, sim_job job);

/* Has the next cycle look at the team, and each requeue after that. */
void team_activate(struct quota_run *run, struct cluster_queue *team);

/* Moves the team to its tree's list of watched teams, or takes it off both lists. */
void team_watch(struct quota_run *run, struct cluster_queue *team);
void team_unlist(struct cluster_queue *team);

/* No team has anything left to try. */
void note_settled(struct quota_run *run);

static inline struct cycle_stamp cycle_stamp_now(const struct quota_run *run)
{
    return (struct cycle_stamp){run->settlements, run->cycle};
}

#endif
