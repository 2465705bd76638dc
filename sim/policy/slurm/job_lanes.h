/* Lanes: lists of waiting entries that keep their order from tick to tick under multifactor priority. Slurm has none.
 *
 * Invariant: the entries of a lane agree in every term of their priority but age. None is older than the one ahead of
 * it, or would win a tie against it. */
#ifndef POLICY_SLURM_JOB_LANES_H
#define POLICY_SLURM_JOB_LANES_H

#include "policy/slurm/job_table.h"

/* Starts zeroed. Entries with the same terms have one number, but may need several lanes. */
struct job_lanes {
    struct names terms;
    VECTOR(uint32_t) last; /* by number: the slot of the last entry of the newest lane, or SIM_NONE */
};

void lanes_free(struct job_lanes *lanes);

/* Puts an entry at the end of a lane, perhaps a new one. Its priority must come from a tick after its submission, and
 * its key must be set. Entries should come in the order of their ties. False when out of memory. */
bool lanes_join(struct job_lanes *lanes, const struct job_table *jobs, struct slurm_job *job);

/* The entry may be in none. */
void lanes_leave(struct job_lanes *lanes, const struct job_table *jobs, struct slurm_job *job);

#endif
