#include "policy/slurm/backfill.h"

#include "policy/slurm/running.h"

bool backfill_init(struct backfill *backfill, struct controller *controller, struct preemption *preemption)
{
    struct sim *sim = controller->sim;
    const size_t users = (size_t)sim_user_count(sim) + 1, partitions = controller->config.partition_count;
    *backfill = (struct backfill){
        .controller = controller,
        .preemption = preemption,
        .cursor = job_queue_cursor_create(&controller->queue),
        .allowed = nodes_new_set(&controller->nodes),
        .by_user = sim_allocate(sim, users, sizeof(struct try_count)),
        .by_partition = sim_allocate(sim, partitions, sizeof(struct try_count)),
        .by_association = sim_allocate(sim, controller->accounts.all.count, sizeof(struct try_count)),
    };
    if (controller->config.parameters.of[BF_MAX_JOB_USER_PART])
        backfill->by_user_and_partition = sim_allocate(sim, users * partitions, sizeof(struct try_count));
    return backfill_plan_init(&backfill->planner, controller) && !sim_has_failed(sim);
}

void backfill_free(struct backfill *backfill)
{
    backfill_plan_free(&backfill->planner);
    VECTOR_FREE(backfill->reached);
}

static bool begin_pass(struct backfill *backfill)
{
    backfill->controller->passes++;
    backfill->tested = 0;
    backfill->reached.count = backfill->planned = 0;
    backfill->room_ahead = false;
    backfill->refusals.count = 0;
    job_queue_rewind(&backfill->controller->queue, backfill->cursor);
    return backfill_plan_begin(&backfill->planner);
}

/* ---- Reservations, made as late as possible ---- */

static struct slurm_array *array_of(const struct backfill *backfill, const struct slurm_job *job)
{
    return jobs_array_in_pass(&backfill->controller->jobs, job, backfill->controller->passes);
}

static void put_off(struct backfill *backfill, struct slurm_job *job)
{
    struct slurm_array *array = array_of(backfill, job);
    if (array)
        array->put_off = true;
    if (!VECTOR_PUSH(backfill->reached, job))
        sim_out_of_memory(backfill->controller->sim);
}

static bool has_unplanned(const struct backfill *backfill)
{
    return backfill->planned < backfill->reached.count && !backfill->planner.overflowed;
}

static struct backfill_reservation plan_next(struct backfill *backfill)
{
    const struct controller *controller = backfill->controller;
    struct slurm_job *job = backfill->reached.items[backfill->planned++];
    const struct backfill_reservation reservation = backfill_plan_reserve(&backfill->planner, job);
    struct slurm_array *array = job->array == SIM_NONE || job->requeued ? NULL : &controller->jobs.arrays[job->array];
    /* The pass may have gone on to the array's next partition. */
    if (array && array->put_off && array->partition == job->partition) {
        array->put_off = false;
        array->skipped = reservation.start == SIM_NEVER ||
                         ++array->reservations >= controller->config.parameters.of[BF_MAX_JOB_ARRAY_RESV];
    }
    return reservation;
}

/* Makes the reservations of the jobs ahead until one leaves the job no room within backfill->allowed, which shrinks.
 * Returns that one's beginning, or SIM_NEVER if all have been made or the plan is full. */
static sim_time plan_until_blocked(struct backfill *backfill, const struct slurm_job *job)
{
    struct controller *controller = backfill->controller;
    while (has_unplanned(backfill)) {
        const struct backfill_reservation reservation = plan_next(backfill);
        if (reservation.start == SIM_NEVER || reservation.from > controller->now + job->plan_span)
            continue;
        sim_set_without(backfill->allowed, backfill->allowed, reservation.nodes, controller->nodes.words);
        const struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, job);
        if (!avail || !controller_has_room(controller, avail, job, backfill->allowed))
            return reservation.from;
    }
    return SIM_NEVER;
}

/* Whether a task is tried depends on the reservation of the task before it. So the plan is brought up to date, unless
 * neither this task nor a job further on could start anyway. Returns whether the pass goes on. */
static bool plan_for_array(struct backfill *backfill, const struct slurm_job *task)
{
    struct controller *controller = backfill->controller;
    if (!backfill->room_ahead) {
        const struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, task);
        backfill->room_ahead = (avail && controller_has_room(controller, avail, task, avail->possible)) ||
                               controller_any_has_room(controller, backfill->cursor);
    }
    while (backfill->room_ahead && has_unplanned(backfill))
        plan_next(backfill);
    return backfill->room_ahead && !backfill->planner.overflowed;
}

/* ---- Walking the queue ---- */

/* Counts the job, unless its user, partition or association has had all its tries. */
static bool take_a_try(struct backfill *backfill, const struct slurm_job *job)
{
    const struct controller *controller = backfill->controller;
    const int64_t *parameters = controller->config.parameters.of;
    const int64_t most[] = {parameters[BF_MAX_JOB_USER], parameters[BF_MAX_JOB_PART], parameters[BF_MAX_JOB_ASSOC],
                            parameters[BF_MAX_JOB_USER_PART]};
    if (!most[0] && !most[1] && !most[2] && !most[3])
        return true;
    const uint32_t named = controller->accounts.all.items[job->association].user;
    const size_t user = named == SIM_NONE ? 0 : (size_t)named + 1;
    struct try_count *const counts[] = {
        &backfill->by_user[user], &backfill->by_partition[job->partition], &backfill->by_association[job->association],
        most[3] ? &backfill->by_user_and_partition[user * controller->config.partition_count + job->partition]
                : &(struct try_count){0}};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (counts[i]->pass != controller->passes)
            *counts[i] = (struct try_count){.pass = controller->passes};
        if (most[i] > 0 && counts[i]->jobs == most[i])
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        counts[i]->jobs++;
    return true;
}

/* Whether the entry may start or get a reservation. Slurm looks at limits on the number of jobs before the will-run
 * test and at those on resources after it, so only the latter use up the pass's depth. */
static bool is_tried(struct backfill *backfill, const struct slurm_job *job, const struct avail_bitmaps **avail)
{
    struct controller *controller = backfill->controller;
    const struct acct_limit *limit =
        controller->config.parameters.of[ASSOC_LIMIT_STOP] ? NULL : controller_limit(controller, job);
    if ((limit && limit->kind == TRES_JOBS) || controller_lacks_licenses(controller, job))
        return false;
    *avail = avail_for_job(&controller->avail_cache, job);
    if (!*avail || controller_lacks_nodes(controller, *avail, job) || !take_a_try(backfill, job))
        return false;
    backfill->tested++;
    return !limit || acct_limit_is_on_nodes(limit);
}

/* NULL once the pass is over. */
static struct slurm_job *next_job(struct backfill *backfill, const struct avail_bitmaps **avail)
{
    struct controller *controller = backfill->controller;
    while (backfill->tested < controller->config.parameters.of[BF_MAX_JOB_TEST] && !backfill->planner.overflowed) {
        struct slurm_job *job = job_queue_next(&controller->queue, backfill->cursor);
        if (!job)
            return NULL;
        struct slurm_array *array = array_of(backfill, job);
        if (array && array->put_off && !plan_for_array(backfill, job))
            return NULL;
        if ((array && array->skipped) || jobs_throttled(&controller->jobs, job))
            continue;
        if (is_tried(backfill, job, avail))
            return job;
        if (array)
            array->skipped = true;
    }
    return NULL;
}

/* By the reservations made so far. If so, backfill->allowed receives the nodes that these leave it. */
static bool may_have_room(struct backfill *backfill, const struct avail_bitmaps *avail, const struct slurm_job *job)
{
    struct controller *controller = backfill->controller;
    if (refusals_cover(&backfill->refusals, job))
        return false;
    if (!controller_has_room(controller, avail, job, avail->possible)) {
        refusals_add(&backfill->refusals, &controller->jobs, job, 0);
        return false;
    }
    backfill_plan_allowed_now(&backfill->planner, avail, job, backfill->allowed);
    if (controller_has_room(controller, avail, job, backfill->allowed))
        return true;
    /* Windows leave each job nodes of its own. */
    if (controller->windows.count == 0)
        refusals_add(&backfill->refusals, &controller->jobs, job, job->plan_span);
    return false;
}

static enum start_result try_to_start(struct backfill *backfill, const struct avail_bitmaps *avail,
                                      struct slurm_job *job)
{
    struct controller *controller = backfill->controller;
    if (!may_have_room(backfill, avail, job))
        return START_NO_ROOM;
    const struct acct_limit *limit = controller_limit(controller, job);
    if ((limit && !acct_limit_is_on_nodes(limit)) || plan_until_blocked(backfill, job) != SIM_NEVER ||
        backfill->planner.overflowed)
        return START_NO_ROOM;
    avail = avail_for_job(&controller->avail_cache, job);
    if (!avail)
        return START_NO_ROOM;
    const enum start_result result = running_start(controller, avail, job, backfill->allowed, backfill->cursor);
    if (result == START_NO_ROOM && !limit)
        preempt_for(backfill->preemption, controller, avail, job, backfill->allowed);
    return result;
}

/* An entry that has not started gets a reservation in its turn, unless a limit on nodes holds it. */
static void pass_over(struct backfill *backfill, struct slurm_job *job, enum start_result result)
{
    const struct controller *controller = backfill->controller;
    struct slurm_array *array = NULL;
    if (controller->config.parameters.of[ASSOC_LIMIT_STOP] ||
        (result == START_NO_ROOM && !controller_limit(controller, job)))
        put_off(backfill, job);
    else if ((array = array_of(backfill, job)))
        array->skipped = true;
}

void backfill_run(struct backfill *backfill)
{
    if (!begin_pass(backfill))
        return;
    const int64_t most_starts = backfill->controller->config.parameters.of[BF_MAX_JOB_START];
    int64_t starts = 0;
    const struct avail_bitmaps *avail = NULL;
    for (struct slurm_job *job; (job = next_job(backfill, &avail));) {
        const enum start_result result = try_to_start(backfill, avail, job);
        if (result != START_DONE) {
            pass_over(backfill, job, result);
            continue;
        }
        if (++starts == most_starts)
            return;
        backfill->room_ahead = false;
        backfill->refusals.count = 0;
    }
}

struct backfill_verdict backfill_verdict(struct backfill *backfill, struct slurm_job *job)
{
    struct backfill_verdict verdict = {.start = SIM_NEVER};
    if (!begin_pass(backfill))
        return verdict;
    backfill->room_ahead = true;
    const struct avail_bitmaps *avail = NULL;
    struct slurm_job *ahead = NULL;
    while ((ahead = next_job(backfill, &avail)) && ahead != job)
        pass_over(backfill, ahead, START_NO_ROOM);
    if (ahead && may_have_room(backfill, avail, job)) {
        verdict.blocked_from = plan_until_blocked(backfill, job);
        verdict.fits = verdict.blocked_from == SIM_NEVER;
        verdict.blocked_by = verdict.fits ? NULL : backfill->reached.items[backfill->planned - 1];
    }
    while (has_unplanned(backfill))
        plan_next(backfill);
    verdict.reached = ahead && !backfill->planner.overflowed;
    if (verdict.reached && !verdict.fits)
        verdict.start = backfill_plan_reserve(&backfill->planner, job).start;

    return verdict;
}
