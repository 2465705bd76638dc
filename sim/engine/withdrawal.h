/* Taking a pending job away from the policy.
 *
 * A policy with no withdraw() hook cannot be told, so the job stays in its queue as a stale entry. That entry always
 * fits. When the policy starts it, nothing runs, and release() follows at once. */
#ifndef ENGINE_WITHDRAWAL_H
#define ENGINE_WITHDRAWAL_H

#include "engine/state.h"

/* The job is waiting, admitted or starting. Afterwards it holds nothing and is blocked. The run must be deferring. */
void job_withdraw(struct sim *sim, sim_job job);

/* The policy starts or admits a stale entry. Returns true. */
bool stale_entry_start(struct sim *sim, sim_job job);

#endif
