/* Acting on the plans of one tree's heads, one after another. */
#ifndef POLICY_QUOTA_HANDLE_H
#define POLICY_QUOTA_HANDLE_H

#include "policy/quota/state.h"

/* Takes sorted heads, and adds to the cycle's bookings, admissions and evictions. Returns whether any was parked. */
bool handle_tree(struct quota_run *run, struct head *heads, uint32_t count);

/* The head does not start. Returns whether that parks its class. */
bool handle_failure(struct quota_run *run, const struct head *head);

#endif
