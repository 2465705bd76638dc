/* Which teams take part in a cycle.
 *
 * Whenever a job gives up its quota, Kueue tries every parked job of the tree again. A team whose jobs all fail on
 * its own limits, and without effect on others, sleeps through that until something changes within it. */
#ifndef POLICY_QUOTA_WAKE_H
#define POLICY_QUOTA_WAKE_H

#include "policy/quota/state.h"

/* Makes the tree's parked jobs active. */
void wake_tree(struct quota_run *run, struct tree *tree);
void wake_all_trees(struct quota_run *run);

/* Ends the team's sleep, if it sleeps. Call this before its queue changes, and when its jobs may have come to fit. */
void wake_team(struct quota_run *run, struct team_state *team);

/* A job has joined the team's queue. */
void wake_note_job(struct quota_run *run, struct team_state *team);

/* The team has no head. The caller takes it off the active list. */
void wake_note_idle(struct quota_run *run, struct team_state *team);

/* Whether a sleeping team would have parked a class in the current cycle. */
bool wake_sleeper_parks(const struct quota_run *run);

#endif
