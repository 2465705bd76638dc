#include "policy/slurm/backfill.h"

bool backfill_init(struct backfill *backfill, struct controller *controller, struct preemption *preemption)
{
    struct sim *sim = controller->sim;
    *backfill = (struct backfill){
        .controller = controller,
        .preemption = preemption,
        .cursor = job_queue_cursor_create(&controller->queue),
        .allowed = nodes_new_set(&controller->nodes),
        .by_user = sim_allocate(sim, (size_t)sim_user_count(sim) + 1, sizeof(struct try_count)),
        .by_partition = sim_allocate(sim, controller->config.partition_count, sizeof(struct try_count)),
        .by_association = sim_allocate(sim, controller->accounts.all.count, sizeof(struct try_count)),
    };
    return backfill_plan_init(&backfill->planner, controller) && !sim_has_failed(sim);
}

void backfill_free(struct backfill *backfill)
{
    backfill_plan_free(&backfill->planner);
    VECTOR_FREE(backfill->reached);
}

static bool begin_pass(struct backfill *backfill)
{
    backfill->passes++;
    backfill->tested = 0;
    backfill->reached.count = backfill->planned = 0;
    job_queue_rewind(&backfill->controller->queue, backfill->cursor);
    return backfill_plan_begin(&backfill->planner);
}

/* Counts the job, unless its user, partition or association has had all its tries. */
static bool take_a_try(struct backfill *backfill, const struct slurm_job *job)
{
    const int64_t *parameters = backfill->controller->config.parameters.of;
    const int64_t most[] = {parameters[BF_MAX_JOB_USER], parameters[BF_MAX_JOB_PART], parameters[BF_MAX_JOB_ASSOC]};
    if (!most[0] && !most[1] && !most[2])
        return true;
    const uint32_t user = backfill->controller->accounts.all.items[job->association].user;
    struct try_count *const counts[] = {&backfill->by_user[user == SIM_NONE ? 0 : user + 1],
                                        &backfill->by_partition[job->partition],
                                        &backfill->by_association[job->association]};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (counts[i]->pass != backfill->passes)
            *counts[i] = (struct try_count){.pass = backfill->passes};
        if (most[i] > 0 && counts[i]->jobs == most[i])
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        counts[i]->jobs++;
    return true;
}

/* The next job that starts or may get a reservation, or NULL. Slurm looks at limits on the number of jobs before the
 * will-run test and at those on resources after it, so only the latter use up the pass's depth. */
static struct slurm_job *next_job(struct backfill *backfill, const struct avail_bitmaps **avail)
{
    struct controller *controller = backfill->controller;
    const int64_t *parameters = controller->config.parameters.of;
    while (backfill->tested < parameters[BF_MAX_JOB_TEST]) {
        struct slurm_job *job = job_queue_next(&controller->queue, backfill->cursor);
        if (!job)
            return NULL;
        const struct acct_limit *cap = parameters[ASSOC_LIMIT_STOP] ? NULL : controller_limit(controller, job);
        if (cap && cap->kind == TRES_JOBS)
            continue;
        *avail = avail_for_job(&controller->avail_cache, job);
        if (!*avail)
            return NULL;
        if (controller_lacks_nodes(controller, *avail, job) || !take_a_try(backfill, job))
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
        sim_out_of_memory(backfill->controller->sim);
}

/* Makes the reservations of the jobs ahead until one leaves the job no room within backfill->allowed, which shrinks.
 * Returns that one's beginning, or SIM_NEVER if all have been made. */
static sim_time plan_until_blocked(struct backfill *backfill, const struct slurm_job *job)
{
    struct controller *controller = backfill->controller;
    while (backfill->planned < backfill->reached.count) {
        const struct backfill_reservation reservation =
            backfill_plan_reserve(&backfill->planner, backfill->reached.items[backfill->planned++]);
        if (reservation.from > controller->now + job->span)
            continue;
        sim_set_without(backfill->allowed, backfill->allowed, reservation.nodes, controller->nodes.words);
        const struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, job);
        if (!avail || !controller_has_room(controller, avail, job, backfill->allowed))
            return reservation.from;
    }
    return SIM_NEVER;
}

/* By the reservations made so far; backfill->allowed receives the nodes that these leave it. */
static bool may_have_room(struct backfill *backfill, const struct avail_bitmaps *avail, const struct slurm_job *job)
{
    if (!controller_has_room(backfill->controller, avail, job, avail->possible))
        return false;
    backfill_plan_allowed_now(&backfill->planner, avail, job, backfill->allowed);
    return controller_has_room(backfill->controller, avail, job, backfill->allowed);
}

static bool try_to_start(struct backfill *backfill, const struct avail_bitmaps *avail, struct slurm_job *job)
{
    struct controller *controller = backfill->controller;
    if (!may_have_room(backfill, avail, job) || controller_limit(controller, job) ||
        plan_until_blocked(backfill, job) != SIM_NEVER)
        return false;
    avail = avail_for_job(&controller->avail_cache, job);
    if (!avail)
        return false;
    if (controller_start(controller, avail, job, backfill->allowed, backfill->cursor))
        return true;
    preempt_for(backfill->preemption, controller, avail, job, backfill->allowed);
    return false;
}

void backfill_run(struct backfill *backfill)
{
    if (!begin_pass(backfill))
        return;
    const int64_t most_starts = backfill->controller->config.parameters.of[BF_MAX_JOB_START];
    int64_t starts = 0;
    const struct avail_bitmaps *avail = NULL;
    for (struct slurm_job *job; (job = next_job(backfill, &avail));) {
        if (!try_to_start(backfill, avail, job))
            put_off(backfill, job);
        else if (++starts == most_starts)
            return;
    }
}

struct backfill_verdict backfill_verdict(struct backfill *backfill, const struct slurm_job *job)
{
    struct backfill_verdict verdict = {.start = SIM_NEVER};
    if (!begin_pass(backfill))
        return verdict;
    const struct avail_bitmaps *avail = NULL;
    const struct slurm_job *ahead = NULL;
    while ((ahead = next_job(backfill, &avail)) && ahead != job)
        put_off(backfill, ahead);
    verdict.reached = ahead;
    if (!verdict.reached)
        return verdict;
    if (may_have_room(backfill, avail, job)) {
        verdict.blocked_from = plan_until_blocked(backfill, job);
        verdict.fits = verdict.blocked_from == SIM_NEVER;
        verdict.blocked_by = verdict.fits ? NULL : backfill->reached.items[backfill->planned - 1];
    }
    while (backfill->planned < backfill->reached.count)
        backfill_plan_reserve(&backfill->planner, backfill->reached.items[backfill->planned++]);
    verdict.start = backfill_plan_reserve(&backfill->planner, job).start;
    return verdict;
}
