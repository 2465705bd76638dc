/* The first steps of a cycle: take each team's head, and give it a flavor assignment (Heads in
 * pkg/cache/queue/manager.go, nominate in pkg/scheduler/scheduler.go). The shortcuts of skip.h enter the cycle here.
 *
 * Invariant: every assignment is made against the cache as it was when the cycle began. A head gets no entry only if it
 * is sure to fail without any effect on the others. */
#ifndef POLICY_QUOTA_NOMINATE_H
#define POLICY_QUOTA_NOMINATE_H

#include "policy/quota/state.h"

/* Fills run.entries and returns their number. *skippable is how many cycles the teams that skip this one will go on
 * skipping at least, this one included; or NO_TURN if none of them has a class that may succeed. With
 * `idling`, the last cycle did nothing, so the teams look far ahead even if there are heads. */
uint32_t take_heads(struct quota_run *run, bool idling, uint64_t *skippable);

/* Assigns flavors. Returns the number of entries, which may have grown; *hopeful of them may be admitted or preempt. */
uint32_t nominate(struct quota_run *run, uint32_t count, uint32_t *hopeful);

/* Whether the entry fails, and no other entry depends on when its turn comes. */
bool fails_out_of_turn(const struct quota_run *run, const struct cycle_entry *entry, uint32_t hopeful);

#endif
