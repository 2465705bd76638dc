#include "policy/slurm/backfill.h"

#include "engine/inspect.h"

bool backfill_init(struct backfill *backfill, struct controller *controller, struct preemption *preemption)
{
    struct sim *sim = controller->sim;
    *backfill = (struct backfill){
        .controller = controller,
        .preemption = preemption,
        .cursor = queue_cursor_create(&controller->queue),
        .allowed = nodes_new_set(&controller->nodes),
        .by_user = sim_allocate(sim, inspect_trace(sim)->users.texts.count + 1, sizeof(struct tally)),
        .by_partition = sim_allocate(sim, controller->config.partition_count, sizeof(struct tally)),
        .by_association = sim_allocate(sim, controller->accounts.all.count, sizeof(struct tally)),
    };
    return planner_init(&backfill->planner, controller) && !sim_has_failed(sim);
}

void backfill_free(struct backfill *backfill)
{
    planner_free(&backfill->planner);
    VECTOR_FREE(backfill->reached);
}

static bool begin_pass(struct backfill *backfill)
{
    backfill->passes++;
    backfill->tested = 0;
    backfill->reached.count = backfill->planned = 0;
    queue_rewind(&backfill->controller->queue, backfill->cursor);
    return planner_begin(&backfill->planner);
}

/* Counts the job, unless its user, partition or association has had all its tries. */
static bool take_a_try(struct backfill *backfill, const struct slurm_job *job)
{
    const int64_t *parameters = backfill->controller->config.parameters.of;
    const int64_t most[] = {parameters[BF_MAX_JOB_USER], parameters[BF_MAX_JOB_PART], parameters[BF_MAX_JOB_ASSOC]};
    if (!most[0] && !most[1] && !most[2])
        return true;
    const uint32_t user = backfill->controller->accounts.all.items[job->association].user;
    struct tally *const tallies[] = {&backfill->by_user[user == SIM_NONE ? 0 : user + 1],
                                     &backfill->by_partition[job->partition],
                                     &backfill->by_association[job->association]};
    for (size_t i = 0; i < COUNT_OF(tallies); i++) {
        if (tallies[i]->pass != backfill->passes)
            *tallies[i] = (struct tally){.pass = backfill->passes};
        if (most[i] > 0 && tallies[i]->jobs == most[i])
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(tallies); i++)
        tallies[i]->jobs++;
    return true;
}

/* The next job that starts or may get a reservation, or NULL. Slurm looks at limits on the number of jobs before the
 * forecast and at those on resources after it, so only the latter use up the pass's depth. */
static struct slurm_job *next_job(struct backfill *backfill, const struct view **view)
{
    struct controller *controller = backfill->controller;
    const int64_t *parameters = controller->config.parameters.of;
    while (backfill->tested < parameters[BF_MAX_JOB_TEST]) {
        struct slurm_job *job = queue_next(&controller->queue, backfill->cursor);
        if (!job)
            return NULL;
        const struct cap *cap = parameters[ASSOC_LIMIT_STOP] ? NULL : controller_limit(controller, job);
        if (cap && cap->kind == TRES_JOBS)
            continue;
        *view = outlook_view(&controller->outlook, job);
        if (!*view)
            return NULL;
        if (controller_lacks_nodes(controller, *view, job) || !take_a_try(backfill, job))
            continue;
        backfill->tested++;
        if (!cap)
            return job;
    }
    return NULL;
}

static void put_off(struct backfill *backfill, const struct slurm_job *job)
{
    if (!VECTOR_PUSH(backfill->reached, job))
        run_out_of_memory(backfill->controller->sim);
}

/* Makes the reservations of the jobs ahead until one leaves the job no room within backfill->allowed, which shrinks.
 * Returns that one's beginning, or SIM_NEVER if all have been made. */
static sim_time plan_until_shut_out(struct backfill *backfill, const struct slurm_job *job)
{
    struct controller *controller = backfill->controller;
    while (backfill->planned < backfill->reached.count) {
        const struct reservation reservation =
            planner_reserve(&backfill->planner, backfill->reached.items[backfill->planned++]);
        if (reservation.from > controller->now + job->span)
            continue;
        set_without(backfill->allowed, backfill->allowed, controller->chooser.chosen, controller->nodes.words);
        const struct view *view = outlook_view(&controller->outlook, job);
        if (!view || !controller_has_room(controller, view, job, backfill->allowed))
            return reservation.from;
    }
    return SIM_NEVER;
}

/* By the reservations made so far; backfill->allowed receives the nodes that these leave it. */
static bool may_have_room(struct backfill *backfill, const struct view *view, const struct slurm_job *job)
{
    if (!controller_has_room(backfill->controller, view, job, view->possible))
        return false;
    planner_allowed_now(&backfill->planner, view, job, backfill->allowed);
    return controller_has_room(backfill->controller, view, job, backfill->allowed);
}

static bool try_to_start(struct backfill *backfill, const struct view *view, struct slurm_job *job)
{
    struct controller *controller = backfill->controller;
    if (!may_have_room(backfill, view, job) || controller_limit(controller, job) ||
        plan_until_shut_out(backfill, job) != SIM_NEVER)
        return false;
    view = outlook_view(&controller->outlook, job);
    if (!view)
        return false;
    if (controller_start(controller, view, job, backfill->allowed, backfill->cursor))
        return true;
    preempt_for(backfill->preemption, controller, view, job, backfill->allowed);
    return false;
}

void backfill_run(struct backfill *backfill)
{
    if (!begin_pass(backfill))
        return;
    const int64_t most_starts = backfill->controller->config.parameters.of[BF_MAX_JOB_START];
    int64_t starts = 0;
    const struct view *view = NULL;
    for (struct slurm_job *job; (job = next_job(backfill, &view));) {
        if (!try_to_start(backfill, view, job))
            put_off(backfill, job);
        else if (++starts == most_starts)
            return;
    }
}

struct prospects backfill_prospects(struct backfill *backfill, const struct slurm_job *job)
{
    struct prospects prospects = {.start = SIM_NEVER};
    if (!begin_pass(backfill))
        return prospects;
    const struct view *view = NULL;
    const struct slurm_job *ahead = NULL;
    while ((ahead = next_job(backfill, &view)) && ahead != job)
        put_off(backfill, ahead);
    prospects.reached = ahead;
    if (!prospects.reached)
        return prospects;
    if (may_have_room(backfill, view, job)) {
        prospects.shut_from = plan_until_shut_out(backfill, job);
        prospects.fits = prospects.shut_from == SIM_NEVER;
        prospects.shut_by = prospects.fits ? NULL : backfill->reached.items[backfill->planned - 1];
    }
    while (backfill->planned < backfill->reached.count)
        planner_reserve(&backfill->planner, backfill->reached.items[backfill->planned++]);
    prospects.start = planner_reserve(&backfill->planner, job).start;
    return prospects;
}
