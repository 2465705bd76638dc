#include "policy/slurm/controller.h"

#include "policy/slurm/partitions.h"

bool controller_init(struct controller *controller, struct sim *sim)
{
    const struct slurm_config *config = &controller->config;
    controller->sim = sim;
    if (!slurm_config_read(&controller->config, sim) || !account_tree_build(&controller->accounts, sim, config))
        return false;
    acct_policy_init(&controller->limits, config, &controller->accounts);
    pass_timers_init(&controller->pass_timers, config);
    if (fair_tree_init(&controller->tree, sim, config, &controller->accounts) &&
        jobs_init(&controller->jobs, sim, config, &controller->accounts, &controller->limits) &&
        job_queue_init(&controller->queue, &controller->jobs) && nodes_init(&controller->nodes, &controller->jobs) &&
        avail_init(&controller->avail_cache, &controller->nodes) && power_init(&controller->power, &controller->nodes))
        controller->usable = nodes_new_set(&controller->nodes);
    if (!controller->usable)
        sim_out_of_memory(sim);
    return controller->usable;
}

void controller_free(struct controller *controller)
{
    ordered_pool_free(&controller->timer_pool);
    power_free(&controller->power);
    avail_free(&controller->avail_cache);

    job_queue_free(&controller->queue);
    jobs_free(&controller->jobs);
    acct_policy_free(&controller->limits);
    account_tree_free(&controller->accounts);
}

void controller_advance(struct controller *controller)
{
    const sim_time now = sim_now(controller->sim);
    if (now == controller->now)
        return;
    controller->now = now;
    fair_tree_advance(&controller->tree, now);
    pass_timers_advance(&controller->pass_timers, now,
                        controller->queue.count > 0 && priorities_move(&controller->config));
}

/* ---- Waiting ---- */

static void enqueue(struct controller *controller, struct slurm_job *job)
{
    job->queued = job_queue_add(&controller->queue, job);
    if (!job->queued)
        sim_out_of_memory(controller->sim);
}

/* Tag 0 is for jobs that no limit can hold, and 1 for those that are not eligible. */
static uint32_t tag_of(const struct slurm_job *job)
{
    return !job->queued ? 1 : job->caps.count > 0 && !job->running_at_start ? job->caps.number + 2 : 0;
}

static void requeue(struct controller *controller, struct slurm_job *job)
{
    job->running_at_start = false;
    job->requeued = true;
    job->submit = controller->now;
    job->eligible = controller->now + controller->config.requeue_delay;
    controller_set_timer(controller, job, job->eligible);
}

void controller_submit(struct controller *controller, sim_job id)
{
    struct slurm_job *job = jobs_find(&controller->jobs, id);
    if (job) {
        requeue(controller, job);
    } else {
        job = jobs_admit(&controller->jobs, id);
        if (!job)
            return;
        job->eligible = controller->now;
        job->priority = controller->config.multifactor ? priority_of(&controller->tree, job) : 0;
        enqueue(controller, job);
        /* A job that is running already must not hold the first submissions back by batch_sched_delay. */
        (job->running_at_start ? pass_timers_note_end : pass_timers_note_submission)(&controller->pass_timers,
                                                                                     controller->now);
    }
    if (tag_of(job) != 0)
        sim_tag(controller->sim, id, tag_of(job));
}

void controller_set_timer(struct controller *controller, const struct slurm_job *job, sim_time at)
{
    const struct ordered_key key = {.major = at, .minor = controller->timers_set++, .id = job->id};
    if (ordered_insert(&controller->timer_pool, &controller->timers, key, 0) == ORDERED_EMPTY)
        sim_out_of_memory(controller->sim);
}

sim_time controller_next_timer(const struct controller *controller)
{
    if (controller->timers == ORDERED_EMPTY)
        return SIM_NEVER;
    const struct ordered_pool *pool = &controller->timer_pool;
    return ordered_key_of(pool, ordered_first(pool, controller->timers, INT64_MIN)).major;
}

void controller_fire_timers(struct controller *controller)
{
    while (controller_next_timer(controller) <= controller->now) {
        const uint32_t item = ordered_first(&controller->timer_pool, controller->timers, INT64_MIN);
        struct slurm_job *job = jobs_find(&controller->jobs, ordered_key_of(&controller->timer_pool, item).id);
        ordered_remove(&controller->timer_pool, &controller->timers, item);
        if (!job || job->placed || job->eligible > controller->now)
            continue;
        pass_timers_note_change(&controller->pass_timers, controller->now);
        if (job->queued)
            continue;
        priority_refresh(&controller->tree, job);
        enqueue(controller, job);
        sim_tag(controller->sim, job->id, tag_of(job));
    }
}

bool controller_lacks_nodes(struct controller *controller, const struct avail_bitmaps *avail,
                            const struct slurm_job *job)
{
    const struct node_table *nodes = &controller->nodes;
    if (!nodes->elastic && nodes->unavailable == 0 && jobs_class(&controller->jobs, job)->plain)
        return false;
    /* Nodes that are powering down are about to return, and with no job running the engine has the last word. */
    if (sim_sets_meet(nodes->powering_down, nodes_of_partition(nodes, job->partition), nodes->words))
        return false;
    return !avail_fits(&controller->avail_cache, avail, job, avail->possible, GONE_ALL, controller->usable) ||
           (controller->placed == 0 && !sim_fits(controller->sim, job->id, SIM_NONE));
}

bool controller_has_room(struct controller *controller, const struct avail_bitmaps *avail, const struct slurm_job *job,
                         const sim_node_word *allowed)
{
    const bool preempts = jobs_class(&controller->jobs, job)->preemptor != PREEMPTS_NOBODY;
    return avail_fits(&controller->avail_cache, avail, job, allowed, preempts ? GONE_PREEMPTABLE : GONE_NONE,
                      controller->usable);
}

/* ---- Holding nodes ---- */

/* SIM_NEVER leaves it to the engine: see end_key_of_job(). */
static sim_time end_if_started(const struct controller *controller, const struct slurm_job *job)
{
    return job->limited ? controller->now + job->span : SIM_NEVER;
}

static bool start_on(struct controller *controller, struct slurm_job *job, const struct sim_selection *chosen)
{
    struct minute_count resumed = {0};
    if (controller->nodes.elastic)
        job->nodes_up = power_plan_resume(&controller->power, chosen->nodes, controller->now, &resumed);
    job->end = end_if_started(controller, job);
    if (!sim_start_on(controller->sim, job->id, chosen->spans, chosen->span_count))
        return false;
    controller->power.resumed = resumed;
    job->spans = sim_job_nodes(controller->sim, job->id, &job->span_count);
    return !sim_has_failed(controller->sim);
}

static void take_nodes(struct controller *controller, struct slurm_job *job)
{
    struct node_table *nodes = &controller->nodes;
    job->held = (struct tres){.of[TRES_JOBS] = 1};
    memcpy(job->held.of, sim_job_attempt(controller->sim, job->id).holds, SIM_BASIC_RESOURCES * sizeof(int64_t));
    for (const struct sim_span *span = job->spans; span < job->spans + job->span_count; span++) {
        job->held.of[TRES_NODE] += (int64_t)span->count * SIM_WHOLE;
        for (uint32_t node = span->first; nodes->elastic && node < span->first + span->count; node++)
            if (sim_set_has(nodes->off, node))
                nodes_update(nodes, node);
    }
    job->held.of[TRES_BILLING] = billing_of(&controller->config, job->partition, &job->held);
    acct_policy_count(&controller->limits, job->caps, &job->held, 1);
    job->placed = true;
    controller->placed++;
    job->start = controller->now;
    nodes_log_job(nodes, job);
    power_note_change(&controller->power, controller->now);
    pass_timers_note_change(&controller->pass_timers, controller->now);
}

static void begin_usage(struct controller *controller, struct slurm_job *job)
{
    job->launched = true;
    job->start = controller->now;
    job->usage_rate = usage_rate_of(&controller->config, job->qos, job->held.of[TRES_BILLING]);
    fair_tree_begin(&controller->tree, job->association, job->usage_rate, controller->now);
}

bool controller_start(struct controller *controller, const struct avail_bitmaps *avail, struct slurm_job *job,
                      const sim_node_word *allowed, job_queue_cursor cursor)
{
    if (!avail_fits(&controller->avail_cache, avail, job, allowed, GONE_NONE, controller->usable) ||
        (controller->nodes.elastic && !sim_fits(controller->sim, job->id, SIM_NONE)))
        return false;
    for (;;) {
        const struct sim_selection *chosen =
            avail_select(&controller->avail_cache, avail, job, controller->usable, GONE_NONE);
        if (!chosen)
            return false;
        if (start_on(controller, job, chosen))
            break;
        const uint32_t contested = nodes_last_contested(&controller->nodes, chosen->nodes);
        if (contested == SIM_NONE)
            return false;
        sim_set_put(controller->usable, contested, false);
    }
    job_queue_take(&controller->queue, job, cursor);
    job->queued = false;
    take_nodes(controller, job);
    if (sim_job_state(controller->sim, job->id) != SIM_JOB_STARTING)
        begin_usage(controller, job);
    return true;
}

void controller_expect_end(struct controller *controller, struct slurm_job *job, sim_time end)
{
    job->end = end;
    sim_renew_end_key(controller->sim, job->id);
    nodes_log_job(&controller->nodes, job);
}

void controller_launch(struct controller *controller, struct slurm_job *job)
{
    if (job->launched)
        return;
    controller_expect_end(controller, job, end_if_started(controller, job));
    begin_usage(controller, job);
    pass_timers_note_change(&controller->pass_timers, controller->now);
}

void controller_release(struct controller *controller, struct slurm_job *job)
{
    nodes_log_job(&controller->nodes, job);
    acct_policy_count(&controller->limits, job->caps, &job->held, -1);
    if (job->launched)
        fair_tree_end(&controller->tree, job->association, job->usage_rate, job->start, controller->now);
    job->placed = job->launched = job->preempted = false;
    controller->placed--;
    if (sim_job_state(controller->sim, job->id) >= SIM_JOB_COMPLETED)
        jobs_forget(&controller->jobs, job);
    power_note_change(&controller->power, controller->now);
    pass_timers_note_end(&controller->pass_timers, controller->now);
}
