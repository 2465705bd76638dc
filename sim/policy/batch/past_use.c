#include "policy/batch/past_use.h"

#include <math.h>

static const double SIZE_STEPS = 0x1p36;

/* The origin moves after this many half-lives, long before the scale could overflow. */
enum { HALF_LIVES_PER_ORIGIN = 32 };

bool past_use_create(struct past_use *use, struct sim *sim, sim_time half_life)
{
    *use = (struct past_use){.sim = sim,
                             .by_user = sim_allocate(sim, sim_user_count(sim), sizeof *use->by_user),
                             .half_life = half_life,
                             .scale = 1};
    return use->by_user;
}

static void shrink(struct scaled_use *own, double factor)
{
    own->used *= factor;
    own->scale *= factor;
}

static void move_origin(struct past_use *use, int64_t half_lives)
{
    const double factor = exp2(-(double)half_lives);
    for (uint32_t user = 0; user < sim_user_count(use->sim); user++)
        shrink(&use->by_user[user], factor);
    shrink(&use->total, factor);
    use->origin += half_lives * use->half_life;
}

void past_use_advance(struct past_use *use)
{
    if (use->now == sim_now(use->sim))
        return;
    use->now = sim_now(use->sim);
    if (use->now - use->origin >= HALF_LIVES_PER_ORIGIN * use->half_life)
        move_origin(use, (use->now - use->origin) / use->half_life);
    use->scale = exp2((double)(use->now - use->origin) / (double)use->half_life);
}

static void add_running(struct scaled_use *own, int64_t steps, double scale)
{
    *own = (struct scaled_use){scaled_use_at(own, scale), scale, own->running + steps};
}

void past_use_count(struct past_use *use, const struct sim_job_info *job, int sign)
{
    past_use_advance(use);
    const int64_t steps = sign * (int64_t)(job->size * SIZE_STEPS);
    add_running(&use->total, steps, use->scale);
    if (job->user != SIM_NONE)
        add_running(&use->by_user[job->user], steps, use->scale);
}
