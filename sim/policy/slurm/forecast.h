/* When a job would start on some nodes, as cons_tres tells backfill: running jobs are taken away in growing batches. */
#ifndef POLICY_SLURM_FORECAST_H
#define POLICY_SLURM_FORECAST_H

#include "policy/slurm/controller.h"

struct start_forecast {
    sim_time start; /* SIM_NEVER if there is none */
    departure gone;
};

/* One that is after `deadline` may be given as none. controller->usable receives the nodes that have room. */
struct start_forecast forecast_start(struct controller *controller, struct view *view, const struct slurm_job *job,
                                     const node_word *allowed, sim_time deadline);

#endif
