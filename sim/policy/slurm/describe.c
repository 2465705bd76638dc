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
    if (job->profile->boost != 0)
        text_printf(out, "%s nice %lld", separator, -(long long)job->profile->boost);
    text_printf(out, ".");
}

static void describe_limit(const struct controller *controller, const struct slurm_job *job, const struct cap *cap,
                           struct text *out)
{
    char name[256];
    cap_name(&controller->limits, cap, name, sizeof name);
    const char *unit = cap->kind == SIM_MEMORY ? "M" : "";
    text_printf(out, "The limit %s holds it: %.15g%s in use, and it would add %.15g%s.", name,
                tres_shown(cap->kind, controller->limits.used.items[cap->counter]), unit,
                tres_shown(cap->kind, job->profile->wanted.of[cap->kind]), unit);
}

/* Returns the first job ahead that closes some of its nodes in the main pass, or NULL. */
static const struct slurm_job *describe_place(struct backfill *backfill, const struct slurm_job *job, struct text *out)
{
    struct controller *controller = backfill->controller;
    const struct nodes *nodes = &controller->nodes;
    const struct slurm_job *blocker = NULL;
    size_t place = 1;
    queue_rewind(&controller->queue, backfill->cursor);
    for (const struct slurm_job *ahead; (ahead = queue_next(&controller->queue, backfill->cursor)) != job; place++) {
        if (blocker || !sets_meet(nodes_of_partition(nodes, ahead->partition),
                                  nodes_of_partition(nodes, job->partition), nodes->words))
            continue;
        const struct view *view = outlook_view(&controller->outlook, ahead);
        if (controller_limit(controller, ahead)
                ? controller->config.parameters.of[ASSOC_LIMIT_STOP]
                : view && !controller_lacks_nodes(controller, view, ahead) &&
                      !outlook_fits(&controller->outlook, view, ahead, view->possible, GONE_NONE, controller->usable))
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
    const struct prospects prospects = backfill_prospects(backfill, job);
    if (!prospects.reached) {
        text_printf(out, " Backfill stops short of it, at bf_max_job_test or another bf_max_job limit.");
        return;
    }
    if (prospects.fits) {
        text_printf(out, " It delays no reservation, and waits for the next pass.");
        return;
    }
    if (prospects.shut_by)
        text_printf(out, " Within its %s of %s, nodes that it needs are reserved for job %s.",
                    job->limited ? "limit" : "runtime", duration_describe(job->span).text,
                    sim_job_name(controller->sim, prospects.shut_by->id));
    if (prospects.start != SIM_NEVER)
        text_printf(out, " Backfill plans to start it in %s.",
                    duration_describe(prospects.start - controller->now).text);
    else if (planner_is_full(&backfill->planner, job))
        text_printf(out, " It gets no reservation: jobs ahead have used up bf_job_part_count_reserve.");
    else
        text_printf(out, " It gets no reservation: backfill sees no start within bf_window.");
}

static void describe_queued(struct backfill *backfill, const struct slurm_job *job, struct text *out)
{
    struct controller *controller = backfill->controller;
    const struct nodes *nodes = &controller->nodes;
    const struct view *view = outlook_view(&controller->outlook, job);
    if (!view || controller_lacks_nodes(controller, view, job)) {
        text_printf(out, "Too many of its nodes are down or cannot be had, so it holds up no other job.");
        return;
    }
    const struct slurm_job *blocker = describe_place(backfill, job, out);
    if (blocker)
        text_printf(out, " The main pass stops at job %s.", sim_job_name(controller->sim, blocker->id));
    const uint32_t powering_down =
        set_count_both(nodes->powering_down, nodes_of_partition(nodes, job->partition), nodes->words, nodes->count);
    if (powering_down > 0)
        text_printf(out, " SuspendTimeout keeps %u of its partition's nodes from being woken.", powering_down);
    view = outlook_view(&controller->outlook, job);
    if (controller->config.backfill && view &&
        outlook_fits(&controller->outlook, view, job, view->possible, GONE_ALL, controller->usable))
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
    queue_reprioritize(&controller->queue, &controller->tree);
    const struct cap *cap = controller_limit(controller, job);
    if (cap)
        describe_limit(controller, job, cap, out);
    else
        describe_queued(backfill, job, out);
    if (controller->config.multifactor)
        describe_priority(controller, job, out);
}
