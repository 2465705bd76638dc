/* Which quicker ways of fitting and placing jobs the run may use. None of them changes a decision. */
#ifndef ENGINE_SHORTCUTS_H
#define ENGINE_SHORTCUTS_H

#include "engine/state.h"

/* After the requests are resolved, and before the policy is created. `details` is a sum of enum detail. */
void shortcuts_choose(struct sim *sim, unsigned details);

/* Before and after the event with that index. An outage needs each node's own record, and a count of places decides
 * again whenever all nodes are back. */
void shortcuts_prepare(struct sim *sim, uint32_t event);
void shortcuts_review(struct sim *sim, uint32_t event);

#endif
