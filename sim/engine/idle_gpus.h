/* Why GPUs stand idle, and what each window costs. The levels are set at the end of an instant, and hold until the
 * next. */
#ifndef ENGINE_IDLE_GPUS_H
#define ENGINE_IDLE_GPUS_H

#include "engine/diagnosis.h"

/* A window that holds jobs back or GPUs idle, now or since the last end of an attempt. */
struct window_tally {
    uint32_t window;
    uint32_t jobs;
    int64_t wanted, idle;      /* thousandths of a GPU */
    double wait_sum, idle_sum; /* not yet in the records */
};

struct idle_tally {
    int64_t wanted[IDLE_CAUSES], idle[IDLE_CAUSES]; /* thousandths of a GPU */
    double sums[IDLE_CAUSES];
    int64_t topology_wanted, topology_idle; /* parts of IDLE_FRAGMENTED */
    double topology_sum;
    sim_time since;
    VECTOR(struct window_tally) windows;
    sim_node_word *counted; /* scratch: the nodes of open windows so far */
};

void idle_tally_create(struct sim *sim, struct idle_tally *tally);
void idle_tally_free(struct idle_tally *tally);

/* At the end of an instant: begin, add each class of waiting jobs, and finish. */
void idle_tally_begin(struct sim *sim, struct idle_tally *tally);
void idle_tally_add(struct sim *sim, struct idle_tally *tally, struct diagnosis diagnosis, uint32_t jobs,
                    int64_t gpus_each);
void idle_tally_finish(struct sim *sim, struct idle_tally *tally);

#endif
