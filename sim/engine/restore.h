/* Putting the jobs that were running at time 0 back on their recorded nodes. */
#ifndef ENGINE_RESTORE_H
#define ENGINE_RESTORE_H

#include "engine/state.h"

/* Whether the run has such jobs, and its policy can take them over. */
bool restore_is_wanted(const struct sim *sim);

/* Adds the shapes that those jobs may need. The requests must be resolved, and nothing placed. */
void restore_prepare(struct sim *sim);

/* Has all jobs that were running arrive. Returns how many did not fit on their recorded nodes, and were submitted. */
uint32_t restore_running_jobs(struct sim *sim);

/* Once the policy has decided on those. */
void restore_warn(struct sim *sim, uint32_t displaced);

#endif
