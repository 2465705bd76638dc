#include "policy/slurm/describe.h"

#include "base/units.h"
#include "policy/slurm/main_pass.h"

static void describe_priority(struct controller *controller, const struct slurm_job *job, struct text *out)
{
    static const char *const names[FACTORS] = {"age",       "association", "fair share", "job size",
                                               "partition", "QOS",         "TRES"};
    text_printf(out, " Its priority is %u", job->priority);
    if (job->requeued && controller->tree.tick <= job->submit) {
        text_printf(out, ", as before it was requeued.");
        return;
    }
    double terms[FACTORS];
    priority_terms(&controller->tree, job, terms);
    const char *separator = ":";
    for (int factor = 0; factor < FACTORS; factor++) {
        if (factor == FACTOR_TRES ? terms[factor] == 0 : controller->config.weights[factor] == 0)
            continue;
        text_printf(out, "%s %s %.0f", separator, names[factor], terms[factor]);
        separator = ",";
    }
    if (job->details->boost != 0)
        text_printf(out, "%s nice %lld", separator, -(long long)job->details->boost);
    text_printf(out, ".");
    const struct acct_limit *limit = pending_counts_age_limit(&controller->pending_counts, job->id);
    if (!limit)
        return;
    char name[256];
    acct_limit_name(&controller->limits, limit, name, sizeof name);
    text_printf(out, " It gains no age yet, because of the limit %s.", name);
}

static void describe_limit(const struct controller *controller, const struct slurm_job *job,
                           const struct acct_limit *limit, struct text *out)
{
    char name[256];
    acct_limit_name(&controller->limits, limit, name, sizeof name);
    const char *unit = limit->kind == SIM_MEMORY ? "M" : "";
    const double shown = tres_shown(limit->kind, SIM_WHOLE) / SIM_WHOLE;
    text_printf(out, "The limit %s holds it: %.12g%s in use, and it would add %.12g%s.", name,
                acct_policy_used(&controller->limits, limit) * shown, unit, acct_policy_added(limit, job) * shown,
                unit);
}

/* Whether the main pass, as things stand, would get no further than `ahead` for the job. */
static bool holds_up(struct backfill *backfill, const struct slurm_job *ahead, const struct slurm_job *job)
{
    struct controller *controller = backfill->controller;
    const struct node_table *nodes = &controller->nodes;
    const sim_node_word *partition = nodes_of_partition(nodes, ahead->partition);
    if (ahead->id == job->id || jobs_throttled(&controller->jobs, ahead) ||
        !sim_sets_meet(partition, nodes_of_partition(nodes, job->partition), nodes->words))
        return false;
    if (controller_limit(controller, ahead))
        return controller->config.parameters.of[ASSOC_LIMIT_STOP] && ahead->window == job->window;
    if (sim_set_count_both(nodes->available, partition, nodes->words, ahead->details->nodes) < ahead->details->nodes)
        return true;
    const struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, ahead);
    if (!avail || ahead->window != job->window)
        return false;
    sim_set_copy(backfill->allowed, avail->possible, nodes->words);
    windows_narrow(&controller->windows, ahead, controller->now, backfill->allowed);
    return !avail_fits(&controller->avail_cache, avail, ahead, backfill->allowed, GONE_NONE, controller->usable) &&
           main_pass_waits_for_busy_nodes(controller, avail, ahead, backfill->allowed);
}

static void describe_place(struct backfill *backfill, const struct slurm_job *job, struct text *out)
{
    struct controller *controller = backfill->controller;
    const struct slurm_job *blocker = NULL;
    size_t place = 1;
    job_queue_rewind(&controller->queue, backfill->cursor);
    for (const struct slurm_job *ahead; (ahead = job_queue_next(&controller->queue, backfill->cursor)) != job; place++)
        if (!blocker && holds_up(backfill, ahead, job))
            blocker = ahead;
    if (place == 1)
        text_printf(out, "It is first in the queue.");
    else
        text_printf(out, "It is number %zu in the queue.", place);
    if (blocker)
        text_printf(out, " The main pass stops at job %s.", sim_job_name(controller->sim, blocker->id));
}

/* What the jobs on its nodes do to it, beyond holding them. */
static void describe_occupants(const struct controller *controller, const struct slurm_job *job, struct text *out)
{
    const struct job_table *jobs = &controller->jobs;
    const sim_node_word *partition = nodes_of_partition(&controller->nodes, job->partition);
    uint32_t exempt = 0, in_grace = 0, suspended = 0;
    for (size_t i = 0; i < jobs->slots.count; i++) {
        struct slurm_job other = jobs->slots.items[i];
        if (!other.placed || !jobs_nodes_among(&other, partition))
            continue;
        const bool was_exempt = other.exempt;
        other.exempt = false;
        const bool is_candidate = jobs_may_preempt(jobs, jobs_class(jobs, job)->preemptor, &other);
        exempt += is_candidate && was_exempt;
        in_grace += is_candidate && other.preempted;
        suspended += other.suspended;
    }
    if (exempt)
        text_printf(out, " PreemptExemptTime still protects %u of the jobs that it could preempt.", exempt);
    if (in_grace)
        text_printf(out, " Preempted jobs that are still in their grace time: %u.", in_grace);
    if (suspended)
        text_printf(out, " Suspended jobs that keep their memory and cores on its nodes: %u.", suspended);
}

static const char *why_no_reservation(const struct backfill *backfill, const struct slurm_job *job)
{
    static const char *const reasons[] = {
        [RESERVATION_ALLOWED] = "backfill sees no start within bf_window",
        [RESERVATION_NO_RESERVE] = "its QOS has the flag NoReserve",
        [RESERVATION_PARTITION_FULL] = "jobs ahead have used up bf_job_part_count_reserve",
        [RESERVATION_ONE_PER_JOB] = "it has one in another partition, and bf_one_resv_per_job is set",
        [RESERVATION_ARRAY_FULL] = "bf_max_job_array_resv is 0",
    };
    return backfill->planner.overflowed ? "the plan has reached bf_node_space_size"
                                        : reasons[backfill_plan_bar(&backfill->planner, job)];
}

static const char *why_not_reached(const struct backfill *backfill, const struct slurm_job *job)
{
    const struct slurm_array *array =
        jobs_array_in_pass(&backfill->controller->jobs, job, backfill->controller->passes);
    if (array && array->skipped && array->reservations > 0)
        return "earlier tasks of its array have all the reservations that it can get, at most bf_max_job_array_resv";
    if (array && array->skipped && array->first - 1 != job->id)
        return "an earlier task of its array cannot start";
    return backfill->planner.overflowed ? "the plan has reached bf_node_space_size" : NULL;
}

static void describe_backfill(struct backfill *backfill, struct slurm_job *job, struct text *out)
{
    struct controller *controller = backfill->controller;
    const struct backfill_verdict verdict = backfill_verdict(backfill, job);
    const char *why = verdict.reached ? NULL : why_not_reached(backfill, job);
    if (why)
        text_printf(out, " Backfill does not try it: %s.", why);
    else if (!verdict.reached)
        text_printf(out, " Backfill stops short of it, at bf_max_job_test or another bf_max_job limit.");
    else if (verdict.fits)
        text_printf(out, " It delays no reservation, and waits for the next pass.");
    if (!verdict.reached || verdict.fits)
        return;
    if (verdict.blocked_by)
        text_printf(out, " Within its %s of %s, nodes that it needs are reserved for job %s.",
                    job->limit != SIM_NEVER ? "limit" : "runtime", duration_describe(job->plan_span).text,
                    sim_job_name(controller->sim, verdict.blocked_by->id));
    if (verdict.start != SIM_NEVER)
        text_printf(out, " Backfill plans to start it in %s.", duration_describe(verdict.start - controller->now).text);
    else
        text_printf(out, " It gets no reservation: %s.", why_no_reservation(backfill, job));
}

static void describe_queued(struct backfill *backfill, struct slurm_job *job, struct text *out)
{
    struct controller *controller = backfill->controller;
    const struct node_table *nodes = &controller->nodes;
    const sim_node_word *partition = nodes_of_partition(nodes, job->partition);
    const struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, job);
    if (!avail || controller_lacks_nodes(controller, avail, job)) {
        const bool closes =
            sim_set_count_both(nodes->available, partition, nodes->words, job->details->nodes) < job->details->nodes;
        text_printf(out, "Too many of its nodes are down or cannot be had, so it %s.",
                    closes ? "holds up its partition in the main pass, but gets no reservation"
                           : "gets no reservation");
        return;
    }
    sim_set_copy(backfill->allowed, avail->possible, nodes->words);
    const struct window_occurrence *window =
        windows_narrow(&controller->windows, job, controller->now, backfill->allowed);
    describe_place(backfill, job, out);
    if (window)
        text_printf(out, " Both passes keep it off the nodes of reservation %s.", window->window->name);
    const uint32_t powering_down = sim_set_count_both(nodes->powering_down, partition, nodes->words, nodes->count);
    if (powering_down > 0)
        text_printf(out, " SuspendTimeout keeps %u of its partition's nodes from being woken.", powering_down);
    describe_occupants(controller, job, out);
    avail = avail_for_job(&controller->avail_cache, job);
    if (controller->config.backfill && avail &&
        avail_fits(&controller->avail_cache, avail, job, avail->possible, GONE_ALL, controller->usable))
        describe_backfill(backfill, job, out);
}

static void describe_entry(struct backfill *backfill, struct slurm_job *job, struct text *out)
{
    struct controller *controller = backfill->controller;
    const struct acct_limit *limit = controller_limit(controller, job);
    if (limit)
        describe_limit(controller, job, limit, out);
    else
        describe_queued(backfill, job, out);
    if (controller->config.multifactor)
        describe_priority(controller, job, out);
}

void describe_wait(struct backfill *backfill, struct slurm_job *job, struct text *out)
{
    struct controller *controller = backfill->controller;
    if (!job->queued) {
        text_printf(out, "After a requeue it is not eligible for %s.",
                    duration_describe(controller->config.requeue_delay).text);
        return;
    }
    if (jobs_throttled(&controller->jobs, job)) {
        text_printf(out, "Its array is at its limit: %u of its tasks may run at once.",
                    controller->jobs.arrays[job->array].limit);
        return;
    }
    job_queue_reprioritize(&controller->queue);
    FOR_EACH_ENTRY(entry, &controller->jobs, job)
    {
        if (job->next_entry != jobs_slot(&controller->jobs, job))
            text_printf(out, "%sIn partition %s: ", entry == job ? "" : " ",
                        controller->config.partitions[entry->partition].name);
        priority_refresh(&controller->tree, entry);
        describe_entry(backfill, entry, out);
    }
}
