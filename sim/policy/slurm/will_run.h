/* The will-run test: when a job would start on some nodes, as cons_tres tells backfill. It is _will_run_test() in
 * src/plugins/select/cons_common/job_test.c, which removes running jobs in batches that grow.
 *
 * Invariant: the answer is the end of a batch, so it is never before the earliest time at which the job fits. */
#ifndef POLICY_SLURM_WILL_RUN_H
#define POLICY_SLURM_WILL_RUN_H

#include "policy/slurm/controller.h"

struct will_run_result {
    sim_time start; /* SIM_NEVER if there is none */
    end_key gone;
};

/* One that is after `deadline` may be given as none. The entry's openings must be up to date. controller->usable
 * receives the nodes that have room. */
struct will_run_result will_run_test(struct controller *controller, const struct avail_bitmaps *avail,
                                     const struct slurm_job *job, const sim_node_word *allowed, sim_time deadline);

#endif
