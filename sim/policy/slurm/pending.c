#include "policy/slurm/pending.h"

enum { TAG_FREE, TAG_NOT_ELIGIBLE, TAGS_FIXED };

void pending_count_submission(struct controller *controller, sim_job id, const struct submission *submission)
{
    if (submission->fate == SUBMISSION_REFUSED ||
        !pending_counts_add(&controller->pending_counts, id, submission->limits))
        return;
    if (submission->fate == SUBMISSION_PENDING_FOR_GOOD &&
        !pending_counts_accrues_at_once(&controller->pending_counts, id))
        pass_timers_note_change(&controller->pass_timers, controller->now);
    /* The engine tells of a cancellation only if the job is in our queue. */
    const sim_time cancelled = sim_job_cancel_time(controller->sim, id);
    if (cancelled != SIM_NEVER)
        controller_set_timer(controller, id, cancelled);
}

/* Jobs of one tag are held by the same limits at the same times. */
static uint32_t tag_of(struct controller *controller, const struct slurm_job *job)
{
    if (!job->queued)
        return TAG_NOT_ELIGIBLE;
    const bool by_minutes = acct_list_has(job->limits, LIMIT_RUN_MINUTES),
               throttled = job->array != SIM_NONE && controller->jobs.arrays[job->array].limit;
    const bool several = job->limits && job->next_entry != jobs_slot(&controller->jobs, job);
    if (job->running_at_start || !(acct_list_has(job->limits, LIMIT_RUNNING) || by_minutes || throttled || several))
        return TAG_FREE;
    const int64_t key[] = {job->limits ? job->limits->number : 0, throttled ? job->array : SIM_NONE,
                           by_minutes || several ? job->span : 0};
    const uint32_t tag = names_intern(&controller->tags, key, sizeof key);
    if (tag == NO_NAME)
        sim_out_of_memory(controller->sim);
    return tag + TAGS_FIXED;
}

/* Once its limit reaches into a window, an entry holds up other jobs no more. No other event marks that moment. */
static void set_window_timer(struct controller *controller, struct slurm_job *entry)
{
    const sim_time at = windows_next_overlap(&controller->windows, entry, controller->now);
    controller_cancel_timer(controller, entry->window_timer);
    entry->window_timer = at == SIM_NEVER ? ORDERED_EMPTY : controller_set_timer(controller, entry->id, at);
}

static void begin_topology_waits(struct controller *controller, struct slurm_job *entry)
{
    entry->insists_until = sim_job_topology(controller->sim, entry->id).insists_until;
    entry->switches_until =
        entry->details->most_switches && !entry->running_at_start ? controller->now + entry->details->switch_wait : 0;
    if (entry->insists_until > controller->now)
        controller_set_timer(controller, entry->id, entry->insists_until);
    if (entry->switches_until > controller->now)
        controller_set_timer(controller, entry->id, entry->switches_until);
}

static void add_to_queue(struct controller *controller, struct slurm_job *entry)
{
    entry->queued = job_queue_add(&controller->queue, entry);
    if (!entry->queued)
        sim_out_of_memory(controller->sim);
}

static void enqueue(struct controller *controller, struct slurm_job *job, bool is_new)
{
    const bool accrues = pending_counts_accrues_at_once(&controller->pending_counts, job->id);
    FOR_EACH_ENTRY(entry, &controller->jobs, job)
    {
        entry->accrues_from = controller->config.accrue_always ? entry->submit : accrues ? entry->eligible : SIM_NEVER;
        if (is_new && controller->config.multifactor)
            entry->priority = priority_of(&controller->tree, entry);
        else
            priority_refresh(&controller->tree, entry);
        if (controller->config.has_topology)
            begin_topology_waits(controller, entry);
        add_to_queue(controller, entry);
        if (controller->windows.count > 0)
            set_window_timer(controller, entry);
    }
}

void pending_dequeue(struct controller *controller, struct slurm_job *job, job_queue_cursor cursor)
{
    pending_counts_stop_accruing(&controller->pending_counts, job->id);
    FOR_EACH_ENTRY(entry, &controller->jobs, job)
    {
        if (entry->queued)
            job_queue_remove(&controller->queue, entry, cursor);
        controller_cancel_timer(controller, entry->window_timer);
        entry->window_timer = ORDERED_EMPTY;
        entry->queued = false;
    }
}

static void requeue(struct controller *controller, struct slurm_job *job)
{
    const struct sim_job_info info = sim_job_info(controller->sim, job->id);
    FOR_EACH_ENTRY(entry, &controller->jobs, job)
    {
        entry->running_at_start = false;
        jobs_read_times(&controller->jobs, &info, entry);
        entry->requeued = true;
        entry->submit = controller->now;
        entry->eligible = controller->now + controller->config.requeue_delay;
    }
    controller_set_timer(controller, job->id, job->eligible);
}

static struct slurm_job *admit(struct controller *controller, sim_job id)
{
    struct slurm_job *job = submission_admit(&controller->jobs, id);
    if (!job)
        return NULL;
    FOR_EACH_ENTRY(entry, &controller->jobs, job)
    {
        entry->eligible = controller->now - (controller->now ? 0 : sim_job_age_at_start(controller->sim, id));
    }
    enqueue(controller, job, true);
    /* No main pass follows a begin time or the opening of a window. Jobs that run already have a pass of their own. */
    const enum sim_block block = sim_job_block(controller->sim, id);
    if (block == SIM_BLOCK_BEGIN || block == SIM_BLOCK_WINDOW || job->running_at_start)
        pass_timers_note_change(&controller->pass_timers, controller->now);
    else
        pass_timers_ask_for_main(&controller->pass_timers, controller->now);
    return job;
}

void pending_submit(struct controller *controller, sim_job id)
{
    struct slurm_job *job = jobs_find(&controller->jobs, id);
    if (job)
        requeue(controller, job);
    else
        job = admit(controller, id);
    const uint32_t tag = job ? tag_of(controller, job) : TAG_FREE;
    if (tag != TAG_FREE)
        sim_tag(controller->sim, id, tag);
}

void pending_withdraw(struct controller *controller, sim_job id)
{
    struct slurm_job *job = jobs_find(&controller->jobs, id);
    pending_dequeue(controller, job, NULL);
    jobs_forget(&controller->jobs, job);
    if (sim_job_state(controller->sim, id) == SIM_JOB_CANCELLED)
        pending_counts_remove(&controller->pending_counts, id);
    pass_timers_note_change(&controller->pass_timers, controller->now);
}

/* Returns false if the timer is not of that kind. */
static bool renew_window_timer(struct controller *controller, const struct slurm_job *job, uint32_t timer)
{
    FOR_EACH_ENTRY(entry, &controller->jobs, job)
    {
        if (entry->window_timer != timer)
            continue;
        entry->window_timer = ORDERED_EMPTY;
        set_window_timer(controller, entry);
        return true;
    }
    return false;
}

void pending_on_timer(struct controller *controller, sim_job id, uint32_t timer)
{
    struct slurm_job *job = jobs_find(&controller->jobs, id);
    bool changed = job && job->queued &&
                   (job->preempts_from == controller->now || job->insists_until == controller->now ||
                    job->switches_until == controller->now);
    if (!job) {
        changed = sim_job_cancel_time(controller->sim, id) == controller->now &&
                  sim_job_state(controller->sim, id) >= SIM_JOB_COMPLETED &&
                  pending_counts_remove(&controller->pending_counts, id);
    } else if (!job->queued && job->eligible <= controller->now) {
        enqueue(controller, job, false);
        sim_tag(controller->sim, id, tag_of(controller, job));
        changed = true;
    } else {
        changed |= renew_window_timer(controller, job, timer);
    }
    if (changed)
        pass_timers_note_change(&controller->pass_timers, controller->now);
}

void pending_on_windows(struct controller *controller)
{
    controller->windows_changed = false;
    pass_timers_note_change(&controller->pass_timers, controller->now);
    for (size_t i = 0; i < controller->jobs.slots.count; i++)
        if (controller->jobs.slots.items[i].queued)
            set_window_timer(controller, &controller->jobs.slots.items[i]);
}

static void begin_to_accrue(void *context, sim_job id)
{
    struct controller *controller = context;
    const struct slurm_job *job = jobs_find(&controller->jobs, id);
    if (!job)
        return;
    FOR_EACH_ENTRY(entry, &controller->jobs, job)
    {
        if (entry->queued)
            job_queue_remove(&controller->queue, entry, NULL);
        entry->accrues_from = controller->now;
        if (entry->queued)
            add_to_queue(controller, entry);
    }
}

void pending_begin_pass(struct controller *controller)
{
    controller->last_pass = controller->now;
    pending_counts_give_places(&controller->pending_counts, begin_to_accrue, controller);
    job_queue_reprioritize(&controller->queue);
}

bool pending_is_held(const struct controller *controller, const struct slurm_job *job)
{
    if (!job->queued || jobs_throttled(&controller->jobs, job))
        return true;
    FOR_EACH_ENTRY(entry, &controller->jobs, job)
    {
        if (!controller_limit(controller, entry))
            return false;
    }
    return true;
}

bool pending_may_meet_a_limit(const struct controller *controller, const struct slurm_job *job)
{
    FOR_EACH_ENTRY(entry, &controller->jobs, job)
    {
        if (acct_list_has(entry->limits, LIMIT_RUNNING) || acct_list_has(entry->limits, LIMIT_RUN_MINUTES))
            return true;
    }
    return false;
}
