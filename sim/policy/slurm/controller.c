#include "policy/slurm/controller.h"
#include "policy/slurm/refusals.h"

bool controller_init(struct controller *controller, struct sim *sim, uint32_t most_cache_entries)
{
    const struct slurm_config *config = &controller->config;
    controller->sim = sim;
    if (!slurm_config_read(&controller->config, sim) || !account_tree_build(&controller->accounts, sim, config))
        return false;
    acct_limits_init(&controller->limits, sim, config, &controller->accounts);
    pass_timers_init(&controller->pass_timers, config);
    controller->ticks_matter =
        priorities_move(config) || (config->multifactor && controller->limits.has[LIMIT_RUN_MINUTES]);
    if (pending_counts_init(&controller->pending_counts, &controller->limits) &&
        fair_tree_init(&controller->tree, sim, config, &controller->accounts) &&
        jobs_init(&controller->jobs, sim, config, &controller->accounts, &controller->limits) &&
        job_queue_init(&controller->queue, &controller->jobs, &controller->tree) &&
        nodes_init(&controller->nodes, &controller->jobs) &&
        avail_init(&controller->avail_cache, &controller->nodes, most_cache_entries) &&
        windows_init(&controller->windows, &controller->nodes) && power_init(&controller->power, &controller->nodes))
        controller->usable = nodes_new_set(&controller->nodes);
    if (!controller->usable)
        sim_out_of_memory(sim);
    return controller->usable;
}

void controller_free(struct controller *controller)
{
    ordered_pool_free(&controller->timer_pool);
    ordered_pool_free(&controller->preemptable.pool);
    names_free(&controller->tags);
    VECTOR_FREE(controller->suspended);
    power_free(&controller->power);
    avail_free(&controller->avail_cache);
    job_queue_free(&controller->queue);
    jobs_free(&controller->jobs);
    pending_counts_free(&controller->pending_counts);
    acct_limits_free(&controller->limits);
    account_tree_free(&controller->accounts);
}

static void drain_run_minutes(struct controller *controller)
{
    for (size_t i = 0; i < controller->jobs.slots.count; i++)
        acct_policy_tick(&controller->limits, &controller->jobs.slots.items[i], controller->tree.tick);
}

void controller_advance(struct controller *controller)
{
    const sim_time now = sim_now(controller->sim), tick = controller->tree.tick;
    if (now == controller->now)
        return;
    controller->now = now;
    fair_tree_advance(&controller->tree, now);
    if (controller->limits.has[LIMIT_RUN_MINUTES] && controller->config.multifactor && controller->tree.tick != tick)
        drain_run_minutes(controller);
    pass_timers_advance(&controller->pass_timers, now, controller->queue.count > 0 && controller->ticks_matter);
    if (now >= controller->windows.valid_until)
        controller->windows_changed = windows_advance(&controller->windows, now);
}

uint32_t controller_set_timer(struct controller *controller, sim_job job, sim_time at)
{
    const struct ordered_key key = {.major = at, .minor = controller->timers_set++, .id = job};
    const uint32_t timer = ordered_insert(&controller->timer_pool, &controller->timers, key, 0);
    if (timer == ORDERED_EMPTY)
        sim_out_of_memory(controller->sim);
    return timer;
}

void controller_cancel_timer(struct controller *controller, uint32_t timer)
{
    if (timer != ORDERED_EMPTY)
        ordered_remove(&controller->timer_pool, &controller->timers, timer);
}

sim_time controller_next_timer(const struct controller *controller)
{
    if (controller->timers == ORDERED_EMPTY)
        return SIM_NEVER;
    const struct ordered_pool *pool = &controller->timer_pool;
    return ordered_key_of(pool, ordered_first(pool, controller->timers, INT64_MIN)).major;
}

uint32_t controller_take_timer(struct controller *controller, sim_job *job)
{
    const uint32_t timer = ordered_first(&controller->timer_pool, controller->timers, INT64_MIN);
    *job = ordered_key_of(&controller->timer_pool, timer).id;
    controller_cancel_timer(controller, timer);
    return timer;
}

bool controller_lacks_nodes(struct controller *controller, const struct avail_bitmaps *avail,
                            const struct slurm_job *job)
{
    const struct node_table *nodes = &controller->nodes;
    if (!nodes->elastic && nodes->unavailable == 0 && jobs_class(&controller->jobs, job)->plain)
        return false;
    /* Nodes that are powering down are about to return. With no job running and no window, the engine has the last
     * word. */
    if (sim_sets_meet(nodes->powering_down, nodes_of_partition(nodes, job->partition), nodes->words))
        return false;
    return !avail_fits(&controller->avail_cache, avail, job, avail->possible, GONE_ALL, controller->usable) ||
           (controller->placed == 0 && controller->windows.count == 0 && !sim_fits(controller->sim, job->id, SIM_NONE));
}

bool controller_has_room(struct controller *controller, const struct avail_bitmaps *avail, const struct slurm_job *job,
                         const sim_node_word *allowed)
{
    const bool preempts = jobs_class(&controller->jobs, job)->preemptor != PREEMPTS_NOBODY;
    return avail_fits(&controller->avail_cache, avail, job, allowed, preempts ? GONE_PREEMPTABLE : GONE_NONE,
                      controller->usable);
}

/* A balance of running minutes falls with no job ending, and a limit on nodes may let a job share them. */
static bool is_held_until_an_end(const struct controller *controller, const struct slurm_job *job)
{
    const struct acct_limit *limit = controller_limit(controller, job);
    return jobs_throttled(&controller->jobs, job) ||
           (limit && limit->measure == LIMIT_RUNNING && !acct_limit_is_on_nodes(limit));
}

struct room_scan {
    struct controller *controller;
    struct refusals refusals;
};

static bool has_room_somewhere(void *context, const struct slurm_job *job)
{
    struct room_scan *scan = context;
    struct controller *controller = scan->controller;
    if (refusals_cover(&scan->refusals, job) || is_held_until_an_end(controller, job))
        return false;
    const struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, job);
    if (avail && controller_has_room(controller, avail, job, avail->possible))
        return true;
    refusals_add(&scan->refusals, &controller->jobs, job, 0);
    return false;
}

bool controller_any_has_room(struct controller *controller, const size_t *cursor)
{
    struct room_scan scan = {.controller = controller};
    return job_queue_any(&controller->queue, cursor, has_room_somewhere, &scan);
}
