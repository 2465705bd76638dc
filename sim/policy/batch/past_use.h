/* Each user's share of the cluster's recent use. Use builds up while a job runs, by the job's size, and fades with a
 * half-life.
 *
 * Fading would touch every user at every instant. So new use is counted larger instead, by a scale that doubles in
 * each half-life. A user's use then has a closed form between one start or end of their jobs and the next. */
#ifndef POLICY_BATCH_PAST_USE_H
#define POLICY_BATCH_PAST_USE_H

#include "simcluster/policy.h"

struct scaled_use {
    double used, scale; /* up to the latest start or end, and the scale then */
    int64_t running;    /* the sizes of the running jobs, in steps that add up exactly */
};

struct past_use {
    struct sim *sim;
    struct scaled_use *by_user, total;
    sim_time half_life;
    sim_time origin, now; /* the scale is 1 at `origin`, and `scale` at `now` */
    double scale;
};

/* Its memory is the run's. Returns false if there is none. */
bool past_use_create(struct past_use *use, struct sim *sim, sim_time half_life);

/* Moves on to the run's present time. The calls below answer for the time of the latest such call. */
void past_use_advance(struct past_use *use);

/* A job begins to run (sign 1) or stops (-1). */
void past_use_count(struct past_use *use, const struct sim_job_info *job, int sign);

static inline double scaled_use_at(const struct scaled_use *own, double scale)
{
    return own->used + (double)own->running * (scale - own->scale);
}

/* From 0 to 1; 0 for SIM_NONE, and while nothing has run. */
static inline double past_use_share(const struct past_use *use, uint32_t user)
{
    const double total = scaled_use_at(&use->total, use->scale);
    return user != SIM_NONE && total > 0 ? scaled_use_at(&use->by_user[user], use->scale) / total : 0;
}

#endif
