/* Choosing the jobs that another preempts, and stopping them: _run_now() in src/plugins/select/cons_common/job_test.c,
 * with src/slurmctld/preempt.c.
 *
 * Invariant: nobody is preempted unless that makes room, and preemptees keep their nodes until the pass is over. */
#ifndef POLICY_SLURM_PREEMPT_H
#define POLICY_SLURM_PREEMPT_H

#include "policy/slurm/controller.h"

struct preemptee {
    sim_job victim, by;
};

/* What a node lacks for one task, less all that the jobs removed in a round could have held of it. */
struct node_shortfall {
    uint64_t round;
    int64_t of[SIM_BASIC_RESOURCES];
};

/* Starts zeroed. */
struct preemption {
    VECTOR(struct sort_key) candidates; /* those that a search has looked at; the item is a slot */
    struct node_shortfall *shortfalls;  /* by node, in the run's memory; made on demand */
    uint64_t rounds;
    VECTOR(struct preemptee) preemptees;
};

void preemption_free(struct preemption *preemption);

/* Chooses jobs to make room within `allowed` for one that does not fit there, if that is possible and it is not
 * pausing after an earlier preemption. The victims keep their nodes for the rest of the pass. */
void preempt_for(struct preemption *preemption, struct controller *controller, const struct avail_bitmaps *avail,
                 struct slurm_job *job, const sim_node_word *allowed);

/* Stops the chosen jobs. Returns whether the engine has a release to report. */
bool preempt_signal_all(struct preemption *preemption, struct controller *controller);

#endif
