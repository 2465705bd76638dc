#include "policy/slurm/describe.h"

#include "base/units.h"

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
}

static void describe_limit(const struct controller *controller, const struct slurm_job *job,
                           const struct acct_limit *cap, struct text *out)
{
    char name[256];
    acct_limit_name(&controller->limits, cap, name, sizeof name);
    const char *unit = cap->kind == SIM_MEMORY ? "M" : "";
    text_printf(out, "The limit %s holds it: %.15g%s in use, and it would add %.15g%s.", name,
                tres_shown(cap->kind, controller->limits.used.items[cap->counter]), unit,
                tres_shown(cap->kind, job->details->wanted.of[cap->kind]), unit);
}

/* Returns the first job ahead that closes some of its nodes in the main pass, or NULL. */
static const struct slurm_job *describe_place(struct backfill *backfill, const struct slurm_job *job, struct text *out)
{
    struct controller *controller = backfill->controller;
    const struct node_table *nodes = &controller->nodes;
    const struct slurm_job *blocker = NULL;
    size_t place = 1;
    job_queue_rewind(&controller->queue, backfill->cursor);
    for (const struct slurm_job *ahead; (ahead = job_queue_next(&controller->queue, backfill->cursor)) != job;
         place++) {
        if (blocker || !sim_sets_meet(nodes_of_partition(nodes, ahead->partition),
                                      nodes_of_partition(nodes, job->partition), nodes->words))
            continue;
        const struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, ahead);
        if (controller_limit(controller, ahead) ? controller->config.parameters.of[ASSOC_LIMIT_STOP]
                                                : avail && !controller_lacks_nodes(controller, avail, ahead) &&
                                                      !avail_fits(&controller->avail_cache, avail, ahead,
                                                                  avail->possible, GONE_NONE, controller->usable))
            blocker = ahead;
    }
    if (place == 1)
        text_printf(out, "It is first in the queue.");
    else
        text_printf(out, "It is number %zu in the queue.", place);
    return blocker;
}

static void describe_backfill(struct backfill *backfill, const struct slurm_job *job, struct text *out)
{
    struct controller *controller = backfill->controller;
    const struct backfill_verdict verdict = backfill_verdict(backfill, job);
    if (!verdict.reached) {
        text_printf(out, " Backfill stops short of it, at bf_max_job_test or another bf_max_job limit.");
        return;
    }
    if (verdict.fits) {
        text_printf(out, " It delays no reservation, and waits for the next pass.");
        return;
    }
    if (verdict.blocked_by)
        text_printf(out, " Within its %s of %s, nodes that it needs are reserved for job %s.",
                    job->limited ? "limit" : "runtime", duration_describe(job->span).text,
                    sim_job_name(controller->sim, verdict.blocked_by->id));
    if (verdict.start != SIM_NEVER)
        text_printf(out, " Backfill plans to start it in %s.", duration_describe(verdict.start - controller->now).text);
    else if (backfill_plan_is_full(&backfill->planner, job))
        text_printf(out, " It gets no reservation: jobs ahead have used up bf_job_part_count_reserve.");
    else
        text_printf(out, " It gets no reservation: backfill sees no start within bf_window.");
}

static void describe_queued(struct backfill *backfill, const struct slurm_job *job, struct text *out)
{
    struct controller *controller = backfill->controller;
    const struct node_table *nodes = &controller->nodes;
    const struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, job);
    if (!avail || controller_lacks_nodes(controller, avail, job)) {
        text_printf(out, "Too many of its nodes are down or cannot be had, so it holds up no other job.");
        return;
    }
    const struct slurm_job *blocker = describe_place(backfill, job, out);
    if (blocker)
        text_printf(out, " The main pass stops at job %s.", sim_job_name(controller->sim, blocker->id));
    const uint32_t powering_down =
        sim_set_count_both(nodes->powering_down, nodes_of_partition(nodes, job->partition), nodes->words, nodes->count);
    if (powering_down > 0)
        text_printf(out, " SuspendTimeout keeps %u of its partition's nodes from being woken.", powering_down);
    avail = avail_for_job(&controller->avail_cache, job);
    if (controller->config.backfill && avail &&
        avail_fits(&controller->avail_cache, avail, job, avail->possible, GONE_ALL, controller->usable))
        describe_backfill(backfill, job, out);
}

void describe_wait(struct backfill *backfill, const struct slurm_job *job, struct text *out)
{
    struct controller *controller = backfill->controller;
    if (!job->queued) {
        text_printf(out, "After a requeue it is not eligible for %s.",
                    duration_describe(controller->config.requeue_delay).text);
        return;
    }
    job_queue_reprioritize(&controller->queue, &controller->tree);
    const struct acct_limit *cap = controller_limit(controller, job);
    if (cap)
        describe_limit(controller, job, cap, out);
    else
        describe_queued(backfill, job, out);
    if (controller->config.multifactor)
        describe_priority(controller, job, out);
}
