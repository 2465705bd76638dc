/* Jobs that are paused on their nodes.
 *
 * A suspended attempt has given its resources back, and is out of the ledger. When it goes on, its start and all its
 * other times move by the length of the pause, so that the rest of the engine sees an attempt that never paused. */
#ifndef ENGINE_SUSPENSION_H
#define ENGINE_SUSPENSION_H

#include "engine/state.h"

void suspension_close_record(struct sim *sim, struct attempt *attempt);

/* Ends the pause, if it is in one, of an attempt that is about to stop. It takes no resources again. */
static inline void suspension_end(struct sim *sim, struct attempt *attempt)
{
    if (attempt->suspension)
        suspension_close_record(sim, attempt);
}

#endif
