/* Which of the jobs that wait in the record fit, and which are startable; walk.h defines both. */
#include "study/calibrate/walker.h"

#define RELEASED_AGE (30 * SIM_SECOND * 60)
#define RELEASED_WITHIN (15 * SIM_SECOND * 60)

static void add_witness(struct witnesses *witnesses, uint32_t user)
{
    if (!witnesses->jobs++)
        witnesses->first_user = user;
    witnesses->several_users |= user != witnesses->first_user;
}

static bool is_shared(const struct walker *walker, const struct witnesses *witnesses, uint32_t jobs_without_users)
{
    return sim_user_count(walker->sim) > 1 ? witnesses->several_users : witnesses->jobs >= jobs_without_users;
}

static bool is_evidence(const struct walker *walker, const struct waiting_job *waiting)
{
    const sim_time now = sim_now(walker->sim), replayed = walker->replay->jobs[waiting->job].start;
    return now - waiting->submit >= WALK_STEP && replayed >= 0 && replayed <= now &&
           recorded_start(walker->trace, waiting->job) != SIM_NEVER;
}

static void try_fit(struct walker *walker, struct waiting_job *waiting)
{
    struct pool_state *pool = &walker->pools[waiting->pool];
    waiting->fits = false;
    if (pool->overfull || !user_limits_allow_job(&walker->limits, waiting->job))
        return;
    if (sim_fits(walker->sim, waiting->job, SIM_NONE))
        waiting->fits = is_evidence(walker, waiting);
    else if (!pool->smallest_without_room || waiting->size < pool->smallest_without_room->size)
        pool->smallest_without_room = waiting;
    if (waiting->fits)
        add_witness(&pool->fitting, waiting->user);
}

/* When the job could start, by the limits of the running jobs. */
static sim_time shadow_of(struct walker *walker, sim_job job)
{
    sim_forecast_begin(walker->sim, job, SIM_NONE);
    for (uint32_t entry = ordered_first(&walker->sets, walker->running, INT64_MIN); entry;
         entry = ordered_next(&walker->sets, entry, INT64_MIN))
        if (sim_forecast_without(walker->sim, ordered_key_of(&walker->sets, entry).id))
            return ordered_key_of(&walker->sets, entry).major;
    return SIM_NEVER;
}

static void note_if_startable(struct walker *walker, const struct waiting_job *waiting)
{
    struct pool_state *pool = &walker->pools[waiting->pool];
    const sim_time now = sim_now(walker->sim);
    if (!waiting->fits || now + waiting->estimate > pool->shadow)
        return;
    walker->walk->last_startable[waiting->job] = now;
    add_witness(&pool->startable, waiting->user);
    if (now - waiting->submit >= RELEASED_AGE &&
        walker_start_of(walker, waiting->job) < now + WALK_STEP + RELEASED_WITHIN)
        add_witness(&pool->released, waiting->user);
}

static void find_fitting(struct walker *walker)
{
    size_t kept = 0;
    for (size_t i = 0; i < walker->waiting.count; i++) {
        const sim_job job = walker->waiting.items[i].job;
        if (walker_start_of(walker, job) <= sim_now(walker->sim) || sim_job_state(walker->sim, job) != SIM_JOB_WAITING)
            continue;
        walker->waiting.items[kept] = walker->waiting.items[i];
        try_fit(walker, &walker->waiting.items[kept++]);
    }
    walker->waiting.count = kept;
}

void walker_sample(struct walker *walker)
{
    struct walk *walk = walker->walk;
    for (struct pool_state *pool = walker->pools; pool < walker->pools + walk->pools.count; pool++) {
        pool->smallest_without_room = NULL;
        pool->fitting = pool->startable = pool->released = (struct witnesses){0};
    }
    find_fitting(walker);
    for (struct pool_state *pool = walker->pools; pool < walker->pools + walk->pools.count; pool++)
        pool->shadow = pool->fitting.jobs && pool->smallest_without_room
                           ? shadow_of(walker, pool->smallest_without_room->job)
                           : SIM_NEVER;
    for (size_t i = 0; i < walker->waiting.count; i++)
        note_if_startable(walker, &walker->waiting.items[i]);
    for (uint32_t index = 0; index < walk->pools.count; index++) {
        const struct pool_state *pool = &walker->pools[index];
        struct walk_sample *sample = &walk->samples[index * walk->steps + (size_t)(sim_now(walker->sim) / WALK_STEP)];
        sample->startable = pool->startable.jobs;
        sample->released = pool->released.jobs;
        sample->fitting_shared = is_shared(walker, &pool->fitting, 1);
        sample->startable_shared = is_shared(walker, &pool->startable, 1);
        sample->released_shared = is_shared(walker, &pool->released, 2);
    }
}
