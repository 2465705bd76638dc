#include "policy/slurm/backfill_plan.h"

#include "policy/slurm/will_run.h"

#include <string.h>

/* Under assoc_limit_stop, the guess at when a limit will let a job start if the plan gives no better one. */
#define LIMIT_GUESS (500 * SIM_SECOND)

enum { SHORTAGES_OF_A_STEP = 4 };

static const struct backfill_reservation no_reservation = {SIM_NEVER, SIM_NEVER, NULL};

bool backfill_plan_init(struct backfill_plan *planner, struct controller *controller)
{
    *planner = (struct backfill_plan){
        .controller = controller,
        .plan.words = controller->nodes.words,
        .reservations = sim_allocate(controller->sim, controller->config.partition_count, sizeof(uint32_t)),
        .among = nodes_new_set(&controller->nodes),
        .allowed = nodes_new_set(&controller->nodes),
    };
    return !sim_has_failed(controller->sim);
}

void backfill_plan_free(struct backfill_plan *planner)
{
    node_space_free(&planner->plan);
    VECTOR_FREE(planner->shortages);
}

static bool make_room_for_shortages(struct backfill_plan *planner)
{
    while (planner->shortages.count < planner->plan.splits * SHORTAGES_OF_A_STEP)
        if (!VECTOR_PUSH(planner->shortages, (struct known_shortage){0}))
            return false;
    return true;
}

bool backfill_plan_begin(struct backfill_plan *planner)
{
    const struct controller *controller = planner->controller;
    memset(planner->reservations, 0, controller->config.partition_count * sizeof *planner->reservations);
    planner->overflowed = false;
    planner->failure_count = 0;
    if (node_space_begin(&planner->plan, controller->now) && make_room_for_shortages(planner))
        return true;
    sim_out_of_memory(controller->sim);
    return false;
}

void backfill_plan_allowed_now(struct backfill_plan *planner, const struct avail_bitmaps *avail,
                               const struct slurm_job *job, sim_node_word *allowed)
{
    const sim_time now = planner->controller->now;
    node_space_allowed(&planner->plan, 0, avail->possible, now + job->plan_span, allowed);
    windows_narrow(&planner->controller->windows, job, now, allowed);
}

/* One try of a search: a start from `from` on, which is in that step of the plan. */
struct start_try {
    sim_time from;
    size_t step;
    const sim_node_word *among; /* the nodes that windows leave the job */
    sim_time retry;             /* when to try again if this gives no start */
    sim_time deadline;
};

static void prepare_try(struct backfill_plan *planner, const struct avail_bitmaps *avail, const struct slurm_job *job,
                        sim_time horizon, struct start_try *attempt)
{
    const struct slurm_windows *windows = &planner->controller->windows;
    sim_time reopening = SIM_NEVER;
    attempt->among = avail->possible;
    if (windows->count > 0) {
        sim_set_copy(planner->among, avail->possible, planner->plan.words);
        const bool excluded = windows_narrow(windows, job, attempt->from, planner->among);
        attempt->among = excluded || job->window != SIM_NONE ? planner->among : avail->possible;
        reopening = excluded ? windows_retry(windows, attempt->from) : SIM_NEVER;
    }
    attempt->step = node_space_step_at(&planner->plan, attempt->step, attempt->from);
    attempt->retry =
        node_space_next_release(&planner->plan, attempt->step, attempt->among, attempt->from + job->plan_span);
    attempt->retry = reopening <= horizon ? earlier_of(attempt->retry, reopening) : attempt->retry;
    attempt->deadline = earlier_of(attempt->retry, horizon);
}

/* Whether too few unreserved nodes have any room by the deadline, which is why most tries fail. */
static bool is_short_of_nodes(struct backfill_plan *planner, const struct avail_bitmaps *avail,
                              const struct slurm_job *job, const struct start_try *attempt, uint32_t needed)
{
    const struct controller *controller = planner->controller;
    const sim_time to = attempt->from + job->plan_span;
    struct known_shortage *known =
        &planner->shortages.items[planner->plan.steps.items[attempt->step].number * SHORTAGES_OF_A_STEP +
                                  job->task_class % SHORTAGES_OF_A_STEP];
    const bool applies = known->pass == controller->passes && known->changes == controller->nodes.changes &&
                         known->task_class == job->task_class && known->deadline == attempt->deadline;
    if (applies && known->nodes.count < needed && known->nodes.to <= to)
        return true;
    const size_t openings =
        applies ? known->openings : timeline_count_by(&avail->openings, end_key_by(attempt->deadline));
    timeline_first_nodes(&avail->openings, openings, attempt->among, planner->allowed);
    const struct unreserved_nodes nodes = node_space_count(&planner->plan, attempt->step, planner->allowed, to, needed);
    if (attempt->among == avail->possible)
        *known = (struct known_shortage){
            controller->passes, controller->nodes.changes, attempt->deadline, openings, nodes, job->task_class};
    return nodes.count < needed;
}

/* A start that is later than the try's may reach into reservations. Whether that is so for any choice among
 * controller->usable, which saves making one. */
static bool must_overlap(struct backfill_plan *planner, const struct slurm_job *job, const struct start_try *attempt,
                         sim_time begin, sim_time end, uint32_t needed)
{
    const struct node_space *plan = &planner->plan;
    if (end <= attempt->from + job->plan_span)
        return false;
    sim_set_copy(planner->allowed, planner->controller->usable, plan->words);
    const size_t step = node_space_step_at(plan, attempt->step, begin);
    return node_space_count(plan, step, planner->allowed, end - 1, needed).count < needed;
}

static struct backfill_reservation add_reservation(struct backfill_plan *planner, const struct sim_selection *nodes,
                                                   sim_time start, sim_time begin, sim_time end)
{
    planner->overflowed = planner->plan.splits >= (size_t)planner->controller->config.parameters.of[BF_NODE_SPACE_SIZE];
    if (planner->overflowed)
        return no_reservation;
    planner->failure_count = 0;
    if (!node_space_reserve(&planner->plan, nodes, begin, end) || !make_room_for_shortages(planner)) {
        sim_out_of_memory(planner->controller->sim);
        planner->overflowed = true;
    }
    return (struct backfill_reservation){start, begin, nodes->nodes};
}

/* As in Slurm, the start that the will-run test gives is not checked against the windows. */
static struct backfill_reservation search(struct backfill_plan *planner, const struct avail_bitmaps *avail,
                                          const struct slurm_job *job)
{
    struct controller *controller = planner->controller;
    const struct slurm_config *config = &controller->config;
    const sim_time step = parameter_seconds(config, BF_RESOLUTION);
    const sim_time horizon = controller->now + config->parameters.of[BF_WINDOW] * SIM_MINUTE;
    const uint32_t fewest_nodes = avail_fewest_nodes(avail, job);
    for (struct start_try attempt = {.from = controller->now}; attempt.from <= horizon;) {
        if (controller->windows.count > 0 &&
            (attempt.from = windows_first_try(&controller->windows, job, attempt.from)) > horizon)
            break;
        prepare_try(planner, avail, job, horizon, &attempt);
        if (is_short_of_nodes(planner, avail, job, &attempt, fewest_nodes)) {
            attempt.from = attempt.retry;
            continue;
        }
        node_space_allowed(&planner->plan, attempt.step, attempt.among, attempt.from + job->plan_span,
                           planner->allowed);
        const struct will_run_result forecast =
            will_run_test(controller, avail, job, planner->allowed, attempt.deadline);
        sim_time start = later_of(attempt.from, forecast.start);
        if (start == controller->now && controller_limit(controller, job))
            start = attempt.retry != SIM_NEVER ? attempt.retry : start + LIMIT_GUESS;
        if (start > attempt.deadline) {
            attempt.from = attempt.retry;
            continue;
        }
        const sim_time begin = wall_floor(config, start, step);
        const sim_time end = later_of(wall_floor(config, start + job->plan_span, step), begin + step);
        if (!must_overlap(planner, job, &attempt, begin, end, fewest_nodes)) {
            const struct sim_selection *chosen =
                avail_select(&controller->avail_cache, avail, job, controller->usable, forecast.gone);
            if (!chosen)
                break;
            if (!node_space_overlaps(&planner->plan, chosen, begin, end))
                return add_reservation(planner, chosen, start, begin, end);
        }
        attempt.from = start > attempt.from ? start : start + step;
    }
    return no_reservation;
}

/* Whether the job's search depends on anything but its tasks and its span. */
static bool has_terms_of_its_own(const struct controller *controller, const struct slurm_job *job)
{
    return controller->windows.count > 0 || controller->config.has_topology || controller_limit(controller, job);
}

/* Jobs come in batches of one size, and a search that found nothing has left the plan as it was. */
static struct backfill_reservation search_unless_futile(struct backfill_plan *planner, const struct slurm_job *job)
{
    struct controller *controller = planner->controller;
    const struct failed_search own = {job->plan_span, controller->nodes.changes, job->task_class, job->tasks};
    const bool is_typical = !has_terms_of_its_own(controller, job);
    for (uint32_t i = planner->failure_count; is_typical && i-- > 0;)
        if (memcmp(&planner->failures[i], &own, sizeof own) == 0)
            return no_reservation;
    struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, job);
    if (!avail || !avail_update_openings(&controller->avail_cache, avail, job))
        return no_reservation;
    const struct backfill_reservation reservation = search(planner, avail, job);
    if (is_typical && reservation.start == SIM_NEVER) {
        planner->failure_count %= COUNT_OF(planner->failures);
        planner->failures[planner->failure_count++] = own;
    }
    return reservation;
}

enum reservation_bar backfill_plan_bar(const struct backfill_plan *planner, const struct slurm_job *job)
{
    const struct controller *controller = planner->controller;
    const int64_t *parameters = controller->config.parameters.of;
    if (controller->config.qoses[job->qos].flags & QOS_NO_RESERVE)
        return RESERVATION_NO_RESERVE;
    if (parameters[BF_JOB_PART_COUNT_RESERVE] > 0 &&
        planner->reservations[job->partition] >= parameters[BF_JOB_PART_COUNT_RESERVE])
        return RESERVATION_PARTITION_FULL;
    if (job->array != SIM_NONE && !job->requeued && parameters[BF_MAX_JOB_ARRAY_RESV] == 0)
        return RESERVATION_ARRAY_FULL;
    if (parameters[BF_ONE_RESV_PER_JOB]) {
        FOR_EACH_ENTRY(entry, &controller->jobs, job)
        {
            if (entry != job && entry->reserved_in == controller->passes)
                return RESERVATION_ONE_PER_JOB;
        }
    }
    return RESERVATION_ALLOWED;
}

struct backfill_reservation backfill_plan_reserve(struct backfill_plan *planner, struct slurm_job *job)
{
    const struct backfill_reservation reservation =
        backfill_plan_bar(planner, job) ? no_reservation : search_unless_futile(planner, job);
    if (reservation.start != SIM_NEVER) {
        planner->reservations[job->partition]++;
        job->reserved_in = planner->controller->passes;
    }
    return reservation;
}
