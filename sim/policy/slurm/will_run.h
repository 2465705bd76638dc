/* When a job would start on some nodes, as cons_tres tells backfill: running jobs are taken away in growing batches. */
#ifndef POLICY_SLURM_WILL_RUN_H
#define POLICY_SLURM_WILL_RUN_H

#include "policy/slurm/controller.h"

struct will_run_result {
    sim_time start; /* SIM_NEVER if there is none */
    end_key gone;
};

/* One that is after `deadline` may be given as none. controller->usable receives the nodes that have room. */
struct will_run_result will_run_test(struct controller *controller, struct avail_bitmaps *avail,
                                     const struct slurm_job *job, const node_word *allowed, sim_time deadline);

#endif
