/* Ruling out a job from running totals. On a full cluster every waiting class is tried after every release, and nearly
 * all fail. What a class would need is therefore remembered until its team changes, and only compared with what the
 * other teams leave. */
#ifndef POLICY_QUOTA_PROSPECTS_H
#define POLICY_QUOTA_PROSPECTS_H

#include "policy/quota/state.h"

/* Memory is the run's. Returns false when out of it. */
bool prospects_open(struct quota_run *run);

/* Sums up the team's waiting classes. False if its own limits rule them all out, whatever other teams do. */
bool prospects_sum_up(struct quota_run *run, struct team_state *team);

/* False means that every class of that sum would fail now. The team has not gained or released a job since. */
bool prospects_exist_for_team(struct quota_run *run, const struct team_state *team);

/* False means that the class neither fits the flavor nor would find victims there. */
bool prospects_exist(struct quota_run *run, struct job_class *class, uint32_t flavor);

/* The same for all of its team's flavors. */
bool prospects_exist_anywhere(struct quota_run *run, struct job_class *class);

/* Whether asking about the class costs next to nothing now. */
static inline bool prospects_are_known(const struct quota_run *run, const struct job_class *class)
{
    return class->looked_in >= run->teams[class->team].changed_in && class->looked_in >= run->all_changed_in;
}

#endif
