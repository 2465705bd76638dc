/* The table behind simcluster/occupancy.h. A job is in it from the commit of its attempt until it gives its nodes back.
 */
#ifndef ENGINE_OCCUPANCY_H
#define ENGINE_OCCUPANCY_H

#include "engine/state.h"

struct occupancy {
    struct sim_occupancy shown;
    uint32_t *first;
    int64_t *last_end;
    VECTOR(struct sim_occupant) occupants;
    uint32_t unused; /* the head of a list */
    sim_end_key_of *end_key;
    void *context;
    struct names task_shapes;
};

/* Only where sim->occupancy is set. */
void occupancy_add(struct sim *sim, const struct attempt *attempt);
void occupancy_remove(struct sim *sim, const struct attempt *attempt);

void occupancy_free(struct sim *sim);

static inline bool layout_is_plain(const struct job_layout *layout)
{
    return layout->task_group_count == 1 && !layout->fractional && !layout->mig_count && !layout->task_countables;
}

#endif
