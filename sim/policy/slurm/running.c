#include "policy/slurm/running.h"

#include "policy/slurm/partitions.h"
#include "policy/slurm/pending.h"
#include "policy/slurm/submission.h"
#include "policy/slurm/suspension.h"

/* ---- Starting ---- */

/* SIM_NEVER, for a job with no limit, leaves job->end to the engine: see end_key_of_job(). */
static void set_times(const struct controller *controller, struct slurm_job *job)
{
    job->start = controller->now;
    job->end = job->limit_end = job->limit != SIM_NEVER ? controller->now + job->span : SIM_NEVER;
}

static bool start_on(struct controller *controller, struct slurm_job *job, const struct sim_selection *chosen,
                     end_key gone)
{
    struct sim *sim = controller->sim;
    struct resume_count resumed = controller->power.resumed;
    if (controller->nodes.elastic)
        job->nodes_up = power_plan_resume(&controller->power, chosen->nodes, controller->now, &resumed);
    job->spans = chosen->spans;
    job->span_count = chosen->span_count;
    if (controller->nodes.gang && !suspension_make_room(controller, job, gone))
        return false;
    set_times(controller, job);
    controller->jobs.slot_of[job->id] = jobs_slot(&controller->jobs, job) + 1;
    if (job->next_entry != jobs_slot(&controller->jobs, job))
        sim_set_time_limit(sim, job->id, job->limit);
    if (!sim_start_on(sim, job->id, chosen->spans, chosen->span_count)) {
        controller->may_resume = true;
        return false;
    }
    controller->power.resumed = resumed;
    job->spans = sim_job_nodes(sim, job->id, &job->span_count);
    return !sim_has_failed(sim);
}

/* The first check that is later than the end of the job's window. */
static sim_time window_check(const struct controller *controller, const struct slurm_job *job)
{
    return round_up(job->window_end + controller->config.resv_over_run + 1, CHECK_PERIOD);
}

static void enter_occurrence(struct controller *controller, struct slurm_job *job, sim_time at)
{
    const struct sim_window *window = sim_window(controller->sim, job->window);
    job->window_end = sim_window_start(window, at) + window->duration;
    if (window_check(controller, job) < SIM_NEVER)
        controller_set_timer(controller, job->id, later_of(window_check(controller, job), controller->now + 1));
}

static void note_woken_nodes(struct node_table *nodes, const struct slurm_job *job)
{
    FOR_EACH_NODE_OF(node, job)
    {
        if (sim_set_has(nodes->off, node))
            nodes_update(nodes, node);
    }
}

static void take_nodes(struct controller *controller, struct slurm_job *job)
{
    struct node_table *nodes = &controller->nodes;
    if (nodes->elastic)
        note_woken_nodes(nodes, job);
    jobs_measure_held(&controller->jobs, job);
    acct_policy_begin(&controller->limits, job);
    preempt_order_add(&controller->preemptable, &controller->jobs, job);
    job->placed = true;
    job->exempt = jobs_exempt_time(&controller->jobs, job) > 0;
    controller->placed++;
    if (job->array != SIM_NONE)
        controller->jobs.arrays[job->array].running++;
    if (job->window != SIM_NONE) {
        controller->in_windows++;
        enter_occurrence(controller, job, controller->now);
    }
    nodes_log_job(nodes, job);
    power_note_change(&controller->power, controller->now);
    pass_timers_note_change(&controller->pass_timers, controller->now);
}

static void begin_usage(struct controller *controller, struct slurm_job *job)
{
    job->launched = true;
    job->usage_rate = usage_rate_of(&controller->config, job->qos, job->held.of[TRES_BILLING]);
    fair_tree_begin(&controller->tree, job->association, job->usage_rate, controller->now);
    if (job->exempt)
        controller_set_timer(controller, job->id, controller->now + jobs_exempt_time(&controller->jobs, job));
}

/* Chooses among controller->usable. If a limit on nodes forbids the choice, it tries the nodes that are counted
 * already. */
static enum start_result choose(struct controller *controller, const struct avail_bitmaps *avail,
                                const struct slurm_job *job, end_key gone, const struct sim_selection **chosen)
{
    const size_t words = controller->nodes.words;
    *chosen = avail_select(&controller->avail_cache, avail, job, controller->usable, gone);
    if (!*chosen)
        return START_NO_ROOM;
    if (!job->limits || job->running_at_start ||
        acct_policy_allows_nodes(&controller->limits, job, (*chosen)->nodes, words))
        return START_DONE;
    acct_policy_keep_counted_nodes(&controller->limits, job, controller->usable, words);
    *chosen = avail_select(&controller->avail_cache, avail, job, controller->usable, gone);
    return *chosen && acct_policy_allows_nodes(&controller->limits, job, (*chosen)->nodes, words)
               ? START_DONE
               : START_OVER_NODE_LIMIT;
}

/* Leaves out one node after another, for as long as the provider cannot supply the choice. */
static enum start_result start_among_usable(struct controller *controller, const struct avail_bitmaps *avail,
                                            struct slurm_job *job, end_key gone)
{
    for (;;) {
        const struct sim_selection *chosen = NULL;
        const enum start_result result = choose(controller, avail, job, gone, &chosen);
        if (result != START_DONE || start_on(controller, job, chosen, gone))
            return result;
        const uint32_t contested = nodes_last_contested(&controller->nodes, chosen->nodes);
        if (contested == SIM_NONE)
            return START_NO_ROOM;
        sim_set_put(controller->usable, contested, false);
    }
}

enum start_result running_start(struct controller *controller, const struct avail_bitmaps *avail, struct slurm_job *job,
                                const sim_node_word *allowed, job_queue_cursor cursor)
{
    enum start_result result = START_NO_ROOM;
    if (avail_fits(&controller->avail_cache, avail, job, allowed, GONE_NONE, controller->usable)) {
        if (!controller->nodes.elastic || controller->windows.count > 0 || sim_fits(controller->sim, job->id, SIM_NONE))
            result = start_among_usable(controller, avail, job, GONE_NONE);
    } else if (controller->nodes.gang && suspension_begin_trial(controller, avail, job, allowed)) {
        result = start_among_usable(controller, avail, job, GONE_SUSPENDABLE);
        suspension_end_trial(controller);
    }
    if (result != START_DONE)
        return result;
    pending_dequeue(controller, job, cursor);
    take_nodes(controller, job);
    if (sim_job_state(controller->sim, job->id) != SIM_JOB_STARTING)
        begin_usage(controller, job);
    return START_DONE;
}

void running_expect_end(struct controller *controller, struct slurm_job *job, sim_time end)
{
    job->end = end;
    sim_renew_end_key(controller->sim, job->id);
    nodes_log_job(&controller->nodes, job);
}

/* Of a job in several partitions, the first entry whose partition has its nodes. */
static struct slurm_job *entry_on_nodes(const struct controller *controller, struct slurm_job *job, uint32_t node)
{
    FOR_EACH_ENTRY(entry, &controller->jobs, job)
    {
        if (sim_set_has(nodes_of_partition(&controller->nodes, entry->partition), node))
            return entry;
    }
    return job;
}

void running_restore(struct controller *controller, sim_job id)
{
    uint32_t span_count = 0;
    const struct sim_span *spans = sim_job_nodes(controller->sim, id, &span_count);
    struct slurm_job *job = spans ? submission_admit(&controller->jobs, id) : NULL;
    if (!job)
        return;
    job = entry_on_nodes(controller, job, spans->first);
    controller->jobs.slot_of[id] = jobs_slot(&controller->jobs, job) + 1;
    job->spans = spans;
    job->span_count = span_count;
    if (controller->nodes.gang && !gang_assign_cores(controller->nodes.gang, job, GONE_NONE))
        sim_out_of_memory(controller->sim);
    set_times(controller, job);
    running_expect_end(controller, job, job->end);
    take_nodes(controller, job);
    begin_usage(controller, job);
}

void running_launch(struct controller *controller, struct slurm_job *job)
{
    if (job->launched)
        return;
    preempt_order_remove(&controller->preemptable, job);
    set_times(controller, job);
    preempt_order_add(&controller->preemptable, &controller->jobs, job);
    running_expect_end(controller, job, job->end);
    begin_usage(controller, job);
    pass_timers_note_change(&controller->pass_timers, controller->now);
}

/* ---- Ending ---- */

bool running_on_timer(struct controller *controller, struct slurm_job *job)
{
    if (job->exempt && job->launched && controller->now >= job->start + jobs_exempt_time(&controller->jobs, job)) {
        nodes_log_job(&controller->nodes, job);
        job->exempt = false;
        pass_timers_note_change(&controller->pass_timers, controller->now);
    }
    if (job->window == SIM_NONE || !job->launched || controller->now < window_check(controller, job))
        return false;
    /* A pass that tries any job moves a repeating window on, and the check then sees the next end. */
    if (sim_window(controller->sim, job->window)->every && controller->last_pass >= job->window_end) {
        enter_occurrence(controller, job, job->window_end);
        return false;
    }
    job->window_end = SIM_NEVER;
    sim_time_out(controller->sim, job->id);
    return true;
}

void running_release(struct controller *controller, struct slurm_job *job)
{
    nodes_log_job(&controller->nodes, job);
    preempt_order_remove(&controller->preemptable, job);
    acct_policy_end(&controller->jobs, controller->nodes.occupancy, job);
    if (job->launched)
        fair_tree_end(&controller->tree, job->association, job->usage_rate, job->start, controller->now);
    if (controller->nodes.gang)
        suspension_release(controller, job);
    job->placed = job->launched = job->preempted = job->exempt = false;
    controller->placed--;
    controller->in_windows -= job->window != SIM_NONE;
    if (job->array != SIM_NONE)
        controller->jobs.arrays[job->array].running--;
    const enum sim_job_state state = sim_job_state(controller->sim, job->id);
    if (state >= SIM_JOB_COMPLETED)
        pending_counts_remove(&controller->pending_counts, job->id);
    if (state != SIM_JOB_WAITING)
        jobs_forget(&controller->jobs, job);
    power_note_change(&controller->power, controller->now);
    pass_timers_ask_for_main(&controller->pass_timers, controller->now);
}
