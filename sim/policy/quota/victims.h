/* The search for jobs whose eviction lets a request in. */
#ifndef POLICY_QUOTA_VICTIMS_H
#define POLICY_QUOTA_VICTIMS_H

#include "policy/quota/state.h"

struct search {
    struct quota_run *run;
    struct team_state *team;
    sim_job job;
    int32_t priority;
    uint32_t flavor;
    const int64_t *amounts;
    unsigned lacking; /* a bit for each resource that is short */
    bool needs_room;  /* the job must also fit on the nodes */

    /* Filled in by the search. */
    size_t first_victim;
    bool has_room;
    bool borrows; /* with the request, the team is over its quota in a resource that is short */
};

/* Memory is the run's. Returns false when out of it. */
bool victims_open(struct quota_run *run);

/* Appends the victims to run.victims and returns how many there are. They are off the books until victims_restore(). */
uint32_t victims_find(struct search *search);
void victims_restore(struct search *search);

/* The same for a caller that wants neither list nor books changed. */
bool victims_exist(struct search *search);

#endif
