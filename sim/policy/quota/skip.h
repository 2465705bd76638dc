/* A shortcut through the cycles; Kueue has nothing like it (compare pkg/scheduler/scheduler.go).
 *
 * After a requeue, Kueue tries one class of every team in each cycle, and on a full cluster nearly all of them fail. A
 * team whose next classes are sure to fail skips those cycles, and is told afterwards how many of its classes became
 * inadmissible. If every team skips, the cycle counter jumps. A team that would fail with all its classes even leaves
 * the list of active teams. It is then watched, or, if its own limits are the cause, left alone until it changes.
 *
 * Invariant: a skipping team has lost one active class in each cycle since it began to skip, or since the last
 * requeue. Its tree of classes does not show that until skip_end(). So every class that may succeed is still the head
 * in the same cycle as in Kueue, and meets the same heads of other teams. */
#ifndef POLICY_QUOTA_SKIP_H
#define POLICY_QUOTA_SKIP_H

#include "policy/quota/state.h"

#define NO_TURN UINT64_MAX

/* Brings the team's queue up to date, if it skips. Call this before the queue or what the team holds changes. */
void skip_end(struct quota_run *run, struct cluster_queue *team);

/* Before each cycle: makes the watched teams active in which a job may now succeed. */
void skip_review_watched(struct quota_run *run);

/* Before each cycle, for each active team: returns its head, or none if the team skips the cycle or has no head. This
 * may clear `team->active`; the caller then takes it off the list. The team need not look further ahead than `horizon`
 * cycles. */
struct queue_head skip_or_take_head(struct quota_run *run, struct cluster_queue *team, uint64_t horizon);

/* At least how many cycles an active team will skip before it has a head that may succeed, or NO_TURN. */
uint64_t skip_cycles_left(const struct quota_run *run, const struct cluster_queue *team);

/* Whether a class of some skipping team became inadmissible in the last cycle. */
bool skip_made_progress(const struct quota_run *run);

/* Whether a head that fails still changes the outcome for others: by a reservation, or by standing for its cohort. */
bool failure_affects_others(const struct quota_run *run, const struct cluster_queue *team);

#endif
