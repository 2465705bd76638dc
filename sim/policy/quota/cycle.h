/* Kueue's scheduling cycles: take each team's head, plan, handle the heads in order, then evict and admit. */
#ifndef POLICY_QUOTA_CYCLE_H
#define POLICY_QUOTA_CYCLE_H

#include "policy/quota/state.h"

/* Runs cycles until nothing more can happen, or until evicted jobs have to be queued again; then `unsettled` stays. */
void cycles_run(struct quota_run *run);

#endif
