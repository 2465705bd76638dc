/* Telling the policy what has happened, and never from inside one of its hooks. */
#ifndef ENGINE_NOTICES_H
#define ENGINE_NOTICES_H

#include "engine/state.h"

/* Calls the hook at once, or queues the notice while the run is deferring. */
void notify(struct sim *sim, enum notice_kind kind, uint32_t subject);

/* Stops deferring, and delivers what was queued. */
void notices_deliver(struct sim *sim);

#endif
