/* Which cause holds one waiting job back now. */
#ifndef ENGINE_DIAGNOSIS_H
#define ENGINE_DIAGNOSIS_H

#include "engine/state.h"

struct diagnosis {
    enum sim_cause cause;
    bool for_quota;   /* it would use idle GPUs if quotas let it */
    bool by_topology; /* with SIM_WAIT_FRAGMENTATION: there is room enough, but not in the domains that it needs */
    bool by_window;   /* with SIM_WAIT_CAPACITY: `window` holds it back */
    uint32_t window;
};

/* The job is waiting, admitted or starting. */
struct diagnosis diagnose(struct sim *sim, sim_job job);

/* The job is waiting, and in a family. Whether one diagnosis is sure to hold for all jobs that are like it but for the
 * sizes of their tasks, within that range; if so, it is put in *out. */
bool diagnose_sizes(struct sim *sim, sim_job job, struct task_sizes sizes, struct diagnosis *out);

#endif
