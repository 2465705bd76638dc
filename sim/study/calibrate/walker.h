/* What walk.c, which plays the record, shares with sampling.c, which looks at it. */
#ifndef STUDY_CALIBRATE_WALKER_H
#define STUDY_CALIBRATE_WALKER_H

#include "base/ordered.h"
#include "policy/batch/user_limits.h"
#include "study/calibrate/walk.h"

struct waiting_job {
    sim_job job;
    uint32_t pool, user;
    sim_time submit, estimate;
    double size;
    bool fits; /* at the latest sample, where it is evidence */
};

/* The users of some jobs, as far as telling one from several needs. */
struct witnesses {
    uint32_t jobs, first_user;
    bool several_users;
};

struct pool_state {
    int64_t used[SIM_BASIC_RESOURCES];
    bool overfull; /* the record has a job running that the modelled nodes have no room for */

    /* Of the sample that is being taken. */
    const struct waiting_job *smallest_without_room;
    struct witnesses fitting, startable, released;
    sim_time shadow;
};

struct walked_job {
    uint32_t entry; /* in the walker's `running` */
    int64_t holds[SIM_BASIC_RESOURCES];
};

struct walker {
    struct sim *sim;
    struct walk *walk;
    const struct variant *variant;
    const struct trace *trace;
    const struct records *replay;
    struct user_limits limits;
    struct pool_state *pools;
    VECTOR(struct waiting_job) waiting; /* sampling drops those whose recorded start has come */

    struct ordered_pool sets;
    uint32_t running; /* an ordered set, by expected end */
    struct walked_job *jobs;
    uint32_t due;            /* an ordered set of recorded starts, and of the recorded ends of jobs that began late */
    VECTOR(sim_job) overdue; /* they have started in the record, and found no room yet */
};

/* Fills in the samples of the step that begins now. */
void walker_sample(struct walker *walker);

/* When the job starts in the walk: as recorded, else as in the replay, else SIM_NEVER. */
sim_time walker_start_of(const struct walker *walker, sim_job job);

#endif
