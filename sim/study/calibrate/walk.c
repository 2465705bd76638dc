/* Plays the recorded schedule, as a policy. A record may hold more than the modelled nodes do, so a job that finds no
 * room starts as soon as there is some, and still stops at its recorded end. */
#include "study/calibrate/walker.h"

#include <math.h>
#include <string.h>

enum { MOST_SAMPLES = 20000000 };

sim_time recorded_start(const struct trace *trace, sim_job job)
{
    if (job < trace->running_at_start)
        return 0;
    const sim_time wait = trace->recorded_waits.count ? trace->recorded_waits.items[job] : -1;
    return wait < 0 ? SIM_NEVER : trace->jobs.items[job].submit + wait;
}

sim_time walker_start_of(const struct walker *walker, sim_job job)
{
    const sim_time recorded = recorded_start(walker->trace, job), replayed = walker->replay->jobs[job].start;
    return recorded != SIM_NEVER || replayed < 0 ? recorded : replayed;
}

static sim_time end_of(const struct walker *walker, sim_job job)
{
    return walker_start_of(walker, job) + walker->trace->jobs.items[job].runtime;
}

static uint32_t pool_of(const struct walker *walker, sim_job job)
{
    return walker->walk->pools.of_shape[sim_job_info(walker->sim, job).shape];
}

/* NULL once the walk is past the last recorded start. */
static struct walk_sample *present_sample(const struct walker *walker, uint32_t pool)
{
    const size_t step = (size_t)(sim_now(walker->sim) / WALK_STEP);
    return step < walker->walk->steps ? &walker->walk->samples[pool * walker->walk->steps + step] : NULL;
}

static void *create(struct sim *sim)
{
    struct walker *walker = run_context(sim);
    struct walk *walk = walker->walk;
    walker->sim = sim;
    if (!node_pools_find(&walk->pools, sim, walker->variant, &walk->arena) ||
        !user_limits_create(&walker->limits, sim)) {
        sim_out_of_memory(sim);
        return NULL;
    }
    const size_t samples = walk->steps * walk->pools.count;
    if (samples > MOST_SAMPLES) {
        sim_refuse_setting(sim, "trace", NULL, "file",
                           "calibrate looks at each separate part of the cluster every 5 minutes, which here is past "
                           "the limit of %d times; cut the history with `from` and `to`",
                           MOST_SAMPLES);
        return NULL;
    }
    walker->pools = sim_allocate(sim, walk->pools.count, sizeof *walker->pools);
    walker->jobs = sim_allocate(sim, sim_job_count(sim), sizeof *walker->jobs);
    walk->samples = arena_array(&walk->arena, samples, sizeof *walk->samples);
    if (!walk->samples)
        sim_out_of_memory(sim);
    for (size_t i = 0; walk->samples && i < samples; i++)
        walk->samples[i].first_start = SIM_NEVER;
    return walker;
}

static void add_due(struct walker *walker, sim_time at, sim_job job)
{
    if (!ordered_insert(&walker->sets, &walker->due, (struct ordered_key){.major = at, .id = job}, 0))
        sim_out_of_memory(walker->sim);
}

static void submit(void *state, sim_job job)
{
    struct walker *walker = state;
    const struct sim_job_info info = sim_job_info(walker->sim, job);
    const sim_time start = walker_start_of(walker, job);
    const struct waiting_job waiting = {job,  pool_of(walker, job), info.user, info.submit, info.estimate, info.size,
                                        false};
    if (waiting.pool == SIM_NONE)
        return;
    if (start > sim_now(walker->sim) && !VECTOR_PUSH(walker->waiting, waiting))
        sim_out_of_memory(walker->sim);
    /* A job that comes back after a failure has had its recorded start. */
    if (start != SIM_NEVER && !walker->jobs[job].entry)
        add_due(walker, start, job);
}

static void count_use(struct walker *walker, sim_job job, int sign)
{
    struct pool_state *pool = &walker->pools[pool_of(walker, job)];
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        pool->used[resource] += sign * walker->jobs[job].holds[resource];
    user_limits_count(&walker->limits, job, sign);
}

static void release(void *state, sim_job job)
{
    struct walker *walker = state;
    ordered_remove(&walker->sets, &walker->running, walker->jobs[job].entry);
    count_use(walker, job, -1);
}

static void note_recorded_start(struct walker *walker, sim_job job)
{
    const uint32_t pool = pool_of(walker, job);
    const sim_time now = sim_now(walker->sim);
    const struct sim_job_total total = sim_job_total(walker->sim, job);
    const struct walk_start start = {now, now + sim_job_info(walker->sim, job).estimate,
                                     (float)node_pool_share(&walker->walk->pools.all[pool], total.amounts), pool};
    struct walk_sample *sample = present_sample(walker, pool);
    if (sample && sample->first_start == SIM_NEVER)
        sample->first_start = now;
    if (!VECTOR_PUSH(walker->walk->starts, start) || !VECTOR_PUSH(walker->overdue, job))
        sim_out_of_memory(walker->sim);
}

static bool try_start(struct walker *walker, sim_job job)
{
    if (!sim_start(walker->sim, job))
        return false;
    const struct sim_attempt attempt = sim_job_attempt(walker->sim, job);
    const struct ordered_key key = {.major = attempt.expected_end, .id = job};
    walker->jobs[job].entry = ordered_insert(&walker->sets, &walker->running, key, 0);
    if (!walker->jobs[job].entry)
        sim_out_of_memory(walker->sim);
    memcpy(walker->jobs[job].holds, attempt.holds, sizeof attempt.holds);
    count_use(walker, job, 1);
    if (sim_now(walker->sim) > walker_start_of(walker, job))
        add_due(walker, end_of(walker, job), job);
    return true;
}

/* Returns whether a job was stopped, after which the engine calls schedule() again. */
static bool take_due(struct walker *walker)
{
    bool stopped = false;
    for (uint32_t entry; (entry = ordered_first(&walker->sets, walker->due, INT64_MIN)) &&
                         ordered_key_of(&walker->sets, entry).major <= sim_now(walker->sim);) {
        const sim_job job = ordered_key_of(&walker->sets, entry).id;
        const enum sim_job_state state = sim_job_state(walker->sim, job);
        ordered_remove(&walker->sets, &walker->due, entry);
        if (state == SIM_JOB_WAITING && !walker->jobs[job].entry) {
            note_recorded_start(walker, job);
        } else if (state == SIM_JOB_STARTING || state == SIM_JOB_RUNNING) {
            sim_cancel(walker->sim, job, SIM_NONE);
            stopped = true;
        }
    }
    return stopped;
}

static void start_overdue(struct walker *walker)
{
    for (uint32_t pool = 0; pool < walker->walk->pools.count; pool++)
        walker->pools[pool].overfull = false;
    size_t kept = 0;
    for (size_t i = 0; i < walker->overdue.count; i++) {
        const sim_job job = walker->overdue.items[i];
        if (sim_now(walker->sim) >= end_of(walker, job) || sim_job_state(walker->sim, job) != SIM_JOB_WAITING ||
            try_start(walker, job))
            continue;
        walker->overdue.items[kept++] = job;
        walker->pools[pool_of(walker, job)].overfull = true;
    }
    walker->overdue.count = kept;
}

static void note_use(const struct walker *walker)
{
    for (uint32_t pool = 0; pool < walker->walk->pools.count; pool++) {
        struct walk_sample *sample = present_sample(walker, pool);
        const struct pool_state *own = &walker->pools[pool];
        const float use = own->overfull ? 1 : (float)node_pool_share(&walker->walk->pools.all[pool], own->used);
        if (sim_now(walker->sim) % WALK_STEP == 0)
            sample->busy = use;
        sample->peak = fmaxf(sample->peak, use);
    }
}

static void schedule(void *state)
{
    struct walker *walker = state;
    const sim_time now = sim_now(walker->sim);
    if (take_due(walker) || !present_sample(walker, 0))
        return;
    start_overdue(walker);
    note_use(walker);
    if (now % WALK_STEP == 0)
        walker_sample(walker);
    const uint32_t entry = ordered_first(&walker->sets, walker->due, INT64_MIN);
    const sim_time due = entry ? ordered_key_of(&walker->sets, entry).major : SIM_NEVER;
    const sim_time step = (now / WALK_STEP + 1) * WALK_STEP;
    sim_wake_at(walker->sim, due < step ? due : step);
}

static const struct sim_policy RECORD = {.version = SIM_POLICY_VERSION,
                                         .name = "record",
                                         .counts_places = true,
                                         .create = create,
                                         .submit = submit,
                                         .release = release,
                                         .schedule = schedule};

bool walk_record(struct walk *walk, const struct variant *variant, const struct trace *trace,
                 const struct records *replay, struct error *error)
{
    *walk = (struct walk){0};
    walk->last_startable = arena_array(&walk->arena, trace->jobs.count, sizeof *walk->last_startable);
    if (!walk->last_startable)
        return error_no_memory(error);
    sim_time last_start = 0;
    for (sim_job job = 0; job < trace->jobs.count; job++) {
        const sim_time start = recorded_start(trace, job);
        last_start = start != SIM_NEVER && start > last_start ? start : last_start;
        walk->last_startable[job] = -1;
    }
    walk->steps = (size_t)(last_start / WALK_STEP) + 1;

    struct variant played = *variant;
    played.policy = &RECORD;
    played.order = NULL;
    played.uses_quotas = false;
    played.preemption_grace = 0;
    played.until = (sim_time)walk->steps * WALK_STEP;
    struct walker walker = {.walk = walk, .variant = variant, .trace = trace, .replay = replay};
    const struct run_request request = {.variant = &played, .trace = trace, .replication = 1, .context = &walker};
    struct records *records = run_simulate(&request, error);
    const bool walked = records;
    records_destroy(records);
    ordered_pool_free(&walker.sets);
    VECTOR_FREE(walker.waiting);
    VECTOR_FREE(walker.overdue);
    return walked;
}

void walk_free(struct walk *walk)
{
    VECTOR_FREE(walk->starts);
    arena_free(&walk->arena);
}
