/* Choosing the victims of a job, and stopping them once the pass is over. */
#ifndef POLICY_SLURM_PREEMPT_H
#define POLICY_SLURM_PREEMPT_H

#include "policy/slurm/controller.h"

struct eviction {
    sim_job victim, by;
};

/* Starts zeroed. */
struct preemption {
    VECTOR(struct sortable) candidates, spare; /* the item is a slot */
    VECTOR(struct eviction) evictions;
};

void preemption_free(struct preemption *preemption);

/* Dooms jobs to make room within `allowed` for one that does not fit there, if that is possible and it is not
 * pausing after an earlier preemption. The victims keep their nodes for the rest of the pass. */
void preempt_for(struct preemption *preemption, struct controller *controller, const struct view *view,
                 struct slurm_job *job, const node_word *allowed);

/* Stops the doomed jobs. Returns whether the engine has a release to report. */
bool preempt_evict(struct preemption *preemption, struct controller *controller);

#endif
