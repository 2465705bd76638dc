#include "policy/slurm/backfill_plan.h"

#include "policy/slurm/will_run.h"

#include <string.h>

/* Under assoc_limit_stop, the guess at when a limit will let a job start if the plan gives no better one. */
#define LIMIT_GUESS (500 * SIM_SECOND)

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
}

bool backfill_plan_begin(struct backfill_plan *planner)
{
    const struct controller *controller = planner->controller;
    memset(planner->reservations, 0, controller->config.partition_count * sizeof *planner->reservations);
    planner->overflowed = false;
    if (node_space_begin(&planner->plan, controller->now))
        return true;
    sim_out_of_memory(controller->sim);
    return false;
}

void backfill_plan_allowed_now(struct backfill_plan *planner, const struct avail_bitmaps *avail,
                               const struct slurm_job *job, sim_node_word *allowed)
{
    const sim_time now = planner->controller->now;
    node_space_allowed(&planner->plan, avail->possible, now, now + job->plan_span, allowed);
    windows_narrow(&planner->controller->windows, job, now, allowed);
}

/* Sets planner->allowed for a start at `from`, and returns when to try again if that gives none. */
static sim_time find_allowed(struct backfill_plan *planner, const struct avail_bitmaps *avail,
                             const struct slurm_job *job, sim_time from, sim_time horizon)
{
    const struct slurm_windows *windows = &planner->controller->windows;
    if (windows->count == 0)
        return node_space_allowed(&planner->plan, avail->possible, from, from + job->plan_span, planner->allowed);
    sim_set_copy(planner->among, avail->possible, planner->plan.words);
    const sim_time reopening =
        windows_narrow(windows, job, from, planner->among) ? windows_retry(windows, from) : SIM_NEVER;
    const sim_time retry =
        node_space_allowed(&planner->plan, planner->among, from, from + job->plan_span, planner->allowed);
    return reopening <= horizon ? earlier_of(retry, reopening) : retry;
}

static struct backfill_reservation add_reservation(struct backfill_plan *planner,
                                                   struct backfill_reservation reservation, sim_time end)
{
    planner->overflowed = planner->plan.splits >= (size_t)planner->controller->config.parameters.of[BF_NODE_SPACE_SIZE];
    if (planner->overflowed)
        return no_reservation;
    if (!node_space_reserve(&planner->plan, reservation.nodes, reservation.from, end))
        sim_out_of_memory(planner->controller->sim);
    return reservation;
}

/* As in Slurm, the start that the will-run test gives is not checked against the windows. */
static struct backfill_reservation search(struct backfill_plan *planner, struct avail_bitmaps *avail,
                                          const struct slurm_job *job)
{
    struct controller *controller = planner->controller;
    const struct slurm_config *config = &controller->config;
    const sim_time step = parameter_seconds(config, BF_RESOLUTION);
    const sim_time horizon = controller->now + config->parameters.of[BF_WINDOW] * SIM_MINUTE;
    for (sim_time from = controller->now; from <= horizon;) {
        if (controller->windows.count > 0 && (from = windows_first_try(&controller->windows, job, from)) > horizon)
            break;
        const sim_time retry = find_allowed(planner, avail, job, from, horizon), deadline = earlier_of(retry, horizon);
        const struct will_run_result forecast = will_run_test(controller, avail, job, planner->allowed, deadline);
        sim_time start = later_of(from, forecast.start);
        if (start == controller->now && controller_limit(controller, job))
            start = retry != SIM_NEVER ? retry : start + LIMIT_GUESS;
        if (start > deadline) {
            from = retry;
            continue;
        }
        const struct sim_selection *chosen =
            avail_select(&controller->avail_cache, avail, job, controller->usable, forecast.gone);
        if (!chosen)
            break;
        const sim_time begin = wall_floor(config, start, step);
        const sim_time end = later_of(wall_floor(config, start + job->plan_span, step), begin + step);
        if (!node_space_overlaps(&planner->plan, chosen->nodes, begin, end))
            return add_reservation(planner, (struct backfill_reservation){start, begin, chosen->nodes}, end);
        from = start > from ? start : start + step;
    }
    return no_reservation;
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
    struct controller *controller = planner->controller;
    struct avail_bitmaps *avail = backfill_plan_bar(planner, job) ? NULL : avail_for_job(&controller->avail_cache, job);
    const struct backfill_reservation reservation = avail ? search(planner, avail, job) : no_reservation;
    if (reservation.start != SIM_NEVER) {
        planner->reservations[job->partition]++;
        job->reserved_in = controller->passes;
    }
    return reservation;
}
