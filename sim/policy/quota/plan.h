/* Choosing a head's flavor, and its victims there. */
#ifndef POLICY_QUOTA_PLAN_H
#define POLICY_QUOTA_PLAN_H

#include "policy/quota/state.h"

/* Fills in the head's mode, flavor, level, cursor and victims. With `may_give_up`, a head that is sure to fail and to
 * try no other flavor may get PLAN_HOPELESS. */
void quota_plan_make(struct quota_run *run, struct head *head, bool may_give_up);

/* The same from the first flavor, with only the planned one allowed. */
void plan_again(struct quota_run *run, struct head *head);

/* Whether a scan can end early only at a flavor that fits. */
static inline bool plan_tries_all_before_evicting(const struct team_state *team)
{
    return team->rules->preempt_tries_next_type || team->flavor_count == 1;
}

static inline bool plan_fails(const struct head *head)
{
    return head->mode != PLAN_FIT && !head->victim_count;
}

#endif
