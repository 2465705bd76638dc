/* Which teams take part in a cycle.
 *
 * Whenever a job gives up its quota, Kueue tries every parked job of the tree again. A team whose jobs would all fail,
 * and without effect on others, sleeps through that. If its own limits are the cause, it sleeps until something changes
 * within it. Otherwise it dozes: one look at the team as a whole stands for the trials of all its jobs. */
#ifndef POLICY_QUOTA_WAKE_H
#define POLICY_QUOTA_WAKE_H

#include "policy/quota/state.h"

/* Makes the tree's parked jobs active. */
void wake_tree(struct quota_run *run, struct tree *tree);
void wake_all_trees(struct quota_run *run);

/* Ends the team's sleep, if it sleeps. Call this before its queue changes, and when its jobs may have come to fit. */
void wake_team(struct quota_run *run, struct team_state *team);

/* Before each cycle: ends the sleep of the dozing teams in which a job may now succeed. */
void wake_hopeful_teams(struct quota_run *run);

/* No team has anything left to try. */
void wake_note_settled(struct quota_run *run);

/* A job has joined the team's queue. */
void wake_note_job(struct quota_run *run, struct team_state *team);

/* The team has no head. The caller takes it off the active list. */
void wake_note_idle(struct quota_run *run, struct team_state *team);

/* Puts an active team to sleep if all its jobs would fail now. The caller then takes it off the active list. */
bool wake_doze_off(struct quota_run *run, struct team_state *team);

/* Whether a sleeping team would have parked a class in the current cycle. */
bool wake_sleeper_parks(const struct quota_run *run);

#endif
