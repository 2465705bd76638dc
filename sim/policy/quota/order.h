/* The order in which a cycle handles its heads. */
#ifndef POLICY_QUOTA_ORDER_H
#define POLICY_QUOTA_ORDER_H

#include "policy/quota/state.h"

/* Memory is the run's. Returns false when out of it. */
bool heads_open(struct quota_run *run);

/* By tree; then those within their quota; the lower share, or without fair share the lower level; the higher priority;
 * the older. That is final unless heads_compete(). */
void heads_sort(struct quota_run *run, struct head *heads, uint32_t count);

/* Whether, in the team's tree, each head has to be picked anew because bookings change the shares of cohorts. */
static inline bool heads_compete(const struct quota_run *run, const struct team_state *team)
{
    return run->options.fair_share && has_nested_cohorts(team);
}

/* Moves the next one to the front of heads of one such tree. */
void heads_pick(struct quota_run *run, struct head *heads, uint32_t count);

#endif
